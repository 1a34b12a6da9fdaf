"""Reviews and products in: identity, order, and the threshold."""

import json
import random
from dataclasses import replace

import pytest
from sqlalchemy import select

from descgen import Product, Review
from descgen.extract.collect import read_pools
from descgen.extract.pool import window
from descgen_schemas import ReviewUpdated, Topic
from descgen_workers.backfill import backfill
from descgen_workers.bus.messages import Received
from descgen_workers.roles import pool
from descgen_workers.store import tables
from descgen_workers.store.windows import read_window

COMPLAINTS = ["The switch broke after a week.", "It leaks all over the counter.", "The paint peels off."]


def test_the_twentieth_candidate_brings_one_suggestion(platform, facts):
    assert platform.suggestion_for(facts[:19]) is None
    assert platform.status()["waiting_for"] == "19 of 20 sentences"

    platform.send_reviews(facts[19:20], first=19)
    platform.settle()

    [created] = platform.events("suggestion.created")
    assert (created["product_id"], created["seller_id"], created["cause"]) == ("p1", "s1", "first")
    assert created["text"] == " ".join(claim["text"] for claim in created["claims"])
    heading, *told = created["claims"]
    assert (heading["text"], bool(told)) == ("Kettle.", True)
    for claim in told:
        assert claim["evidence"][0] == {"review_id": f"r{facts.index(claim['text'])}", "text": claim["text"]}
    [message] = platform.messages(Topic.SELLER_APPROVAL)
    assert message.key == b"p1"
    assert {"ce_id", "ce_source", "ce_specversion", "ce_time", "content-type"} <= message.headers.keys()


def test_a_full_pool_waits_for_a_title_or_category(platform, facts):
    assert platform.suggestion_for(facts[:20], title=None) is None
    platform.send("product.upserted", product_id="p1", category="kettles")
    platform.settle()
    assert platform.pending()


def test_one_review_counts_five_at_most_and_copies_count_once(platform, facts):
    long_review = " ".join(facts[:12])
    platform.suggestion_for([long_review, long_review, long_review.upper(), facts[30], facts[30], "", None])
    assert platform.status()["candidates"] == 6


def test_the_reviews_topic_alone_is_enough(platform, facts):
    for number, text in enumerate(facts[:20]):
        review = {
            "review_id": number,
            "product_id": 42,
            "text": text,
            "product_title": "Kettle",
            "email": "x@example.com",
        }
        platform.send_raw(Topic.REVIEWS, json.dumps(review).encode(), key=None)
    platform.settle()

    [created] = platform.events("suggestion.created")
    assert (created["product_id"], created["seller_id"]) == ("42", "default")
    assert not platform.tables_holding("x@example.com")


def test_contact_data_is_masked_before_it_is_stored(platform):
    text = "Call (415) 555-0134 or mail jo&#64;example.com.\x00 Half an emoji \ud83d"
    platform.send("review.created", review_id="r1", product_id="p1", text=text, title="jo@example.com")
    platform.settle()
    assert platform.tables_holding("Call [phone] or mail [e-mail].") == {"product_reviews"}
    assert not platform.tables_holding("example.com")


def test_two_shops_each_have_their_own_product_and_reviews(platform, facts):
    platform.send_reviews(facts[:3], shop="north")
    platform.send_reviews(facts[3:5], shop="south")
    platform.send("review.deleted", review_id="r0", shop="south")
    platform.settle()
    assert [platform.status(shop=shop)["candidates"] for shop in ("north", "south")] == [3, 1]


def test_a_review_of_several_variants_is_edited_hidden_and_deleted_in_all(platform, facts):
    def pools_after(name, **data):
        platform.send(name, review_id="r1", **data)
        platform.settle()
        return platform.pool_texts()

    pools_after("review.created", product_id="red", text=facts[0])
    assert pools_after("review.created", product_id="blue", text=facts[0]) == [facts[0]] * 2
    assert pools_after("review.updated", product_id="red", text=facts[1]) == [facts[1]] * 2
    assert pools_after("review.updated", hidden=True) == []
    assert pools_after("review.updated", text=facts[2]) == []
    assert pools_after("review.updated", hidden=False) == [facts[2]] * 2
    assert pools_after("review.deleted") == []


def test_a_later_created_undoes_neither_an_edit_nor_a_delete(platform, facts):
    platform.send("review.updated", review_id="r0", text=facts[5])
    platform.send("review.deleted", review_id="r1")
    platform.send("review.updated", review_id="r2", hidden=True)
    platform.settle()
    platform.send_reviews(facts[:3], hidden=False)
    platform.settle()
    assert platform.pool_texts() == [facts[5]]


def test_of_records_in_one_millisecond_the_later_wins(platform, facts):
    for text in facts[:6]:
        platform.advance(milliseconds=-1)
        platform.send("review.updated", review_id="r1", product_id="p1", text=text)
    platform.settle()
    assert platform.pool_texts() == [facts[5]]


def test_any_order_keys_and_repeats_give_one_result(platform, facts):
    def at(day):
        return f"2026-01-{day:02}T00:00:00Z"

    events = [
        (
            "product.upserted",
            {"title": "Old", "description": "Own text.", "seller_id": "s1", "updated_at": at(1)},
        ),
        ("product.deleted", {"updated_at": at(2)}),
        ("product.upserted", {"title": "New", "updated_at": at(3)}),
        *[("review.created", {"review_id": f"r{n}", "text": facts[n], "seller_id": "s9"}) for n in range(5)],
        ("review.updated", {"review_id": "r0", "text": facts[10], "updated_at": at(2)}),
        ("review.updated", {"review_id": "r0", "text": facts[11], "updated_at": at(3)}),
        ("review.updated", {"review_id": "r1", "hidden": True, "updated_at": at(2)}),
        ("review.updated", {"review_id": "r1", "hidden": False, "updated_at": at(3)}),
        ("review.updated", {"review_id": "r2", "hidden": True, "updated_at": at(2)}),
        ("review.deleted", {"review_id": "r3"}),
    ]
    for seed in range(6):
        shuffle = random.Random(seed)
        for name, data in shuffle.sample(events * 2, 2 * len(events)):
            platform.send(
                name, key=shuffle.choice([None, b"a", b"c"]), shop=f"shop{seed}", product_id="p1", **data
            )
            if shuffle.random() < 0.2:
                platform.consume()
        platform.settle()
        status = platform.status(shop=f"shop{seed}")
        assert (status["title"], status["seller_id"], status["description"]) == ("New", "s1", "Own text.")
        assert status["waiting_for"] == "3 of 20 sentences"
    assert platform.pool_texts() == sorted([facts[11], facts[1], facts[4]] * 6)


def test_sending_everything_again_changes_nothing(platform, facts):
    suggestion = platform.suggestion_for(facts[:25], description="Own text.")
    approval = {"suggestion_id": suggestion["suggestion_id"], "event_id": "click-1"}
    platform.decide("suggestion.approved", **approval)

    def state():
        outgoing = [platform.messages(topic) for topic in (Topic.SELLER_APPROVAL, Topic.DESCRIPTION_UPDATES)]
        return outgoing, platform.status(), platform.rows("sentences"), platform.suggestions()

    before = state()
    platform.suggestion_for(facts[:25], description="Own text.")
    platform.decide("suggestion.approved", **approval)
    assert state() == before


def test_only_a_product_event_changes_the_owner_and_it_withdraws_the_suggestion(platform, facts):
    first = platform.suggestion_for(facts[:20])
    platform.send_reviews(["Nice."], first=50, seller_id="intruder")
    platform.settle()
    assert platform.pending() == first

    platform.send("product.upserted", product_id="p1", seller_id="s2")
    platform.settle()
    [withdrawn] = platform.events("suggestion.withdrawn")
    assert (withdrawn["seller_id"], withdrawn["reason"]) == ("s1", "owner_changed")
    assert (platform.pending()["seller_id"], platform.pending()["cause"]) == ("s2", "owner_changed")


def test_a_deleted_product_gets_one_tombstone_and_no_suggestion(platform, facts):
    platform.suggestion_for(facts[:20])
    platform.send("product.deleted", product_id="p1")
    platform.send("product.deleted", product_id="p1")
    platform.send_reviews(facts[20:60], first=20)
    platform.settle()

    assert [(m.key, m.value) for m in platform.messages(Topic.DESCRIPTION_UPDATES)] == [(b"p1", None)]
    assert [event["reason"] for event in platform.events("suggestion.withdrawn")] == ["product_deleted"]
    assert platform.pending() is None


def test_complaints_are_pooled_but_count_towards_no_threshold(platform, facts):
    assert platform.suggestion_for([*facts[:19], *COMPLAINTS]) is None
    assert platform.status()["waiting_for"] == "19 of 20 sentences"
    assert {row.text for row in platform.rows("sentences") if row.kind == "complaint"} == set(COMPLAINTS)


def test_the_same_reviews_give_the_window_that_describe_reads(platform, facts, extractor):
    texts = [f"{facts[n]} {COMPLAINTS[n % 3]} {facts[n + 40]}" for n in range(10)]
    ids = ["a-2", "B1", "a10", "_c", "b2", "10", "9", "É", "z", "A", "copy"]
    days = [None, None, None, None, None, None, "2026-01-01", "2026-01-01", "2026-01-01", "2025-01-01", None]
    reviews = [
        Review(review_id=id_, product_id="p1", text=text, created_at=day)
        for id_, text, day in zip(ids, [*texts, texts[0]], days, strict=True)
    ]
    backfill(platform.service, reviews, pytest.fail)
    platform.consume()

    [reviewed] = read_pools(reviews, [], extractor, None)
    with platform.service.database.read() as session:
        stored = read_window(session, session.scalars(select(tables.Product)).one(), 17).sentences
    assert [(s.review_id, s.text, s.kind, s.original) for s in stored] == [
        (s.review_id, s.text, s.kind, s.original) for s in window(reviewed.pool, 17)
    ]
    assert platform.status()["candidates"] == reviewed.candidates == 20


def test_a_date_that_comes_after_the_text_still_orders_the_review(platform, facts):
    platform.send("review.updated", review_id="r1", product_id="p1", text=facts[0])
    platform.settle()
    platform.send_reviews(facts[1:2], first=1, created_at="2020-01-01")
    platform.settle()
    assert [(row.text, row.written_at.year) for row in platform.rows("sentences")] == [(facts[0], 2020)]


def test_no_model_runs_inside_a_transaction_when_a_review_is_shown_again(platform, facts):
    platform.add_reviews(facts[:1], 0, hidden=True)
    shown = Received(ReviewUpdated(review_id="r0", hidden=False), platform.now)
    handler = pool.prepare(platform.service, [shown])
    platform.service.models.extract = None
    platform.service.run(handler)
    assert platform.pool_texts() == facts[:1]


def test_a_text_that_changed_while_the_models_ran_is_left_to_the_rebuild(platform, facts):
    platform.add_reviews(facts[:1], 0, hidden=True)
    shown = Received(ReviewUpdated(review_id="r0", hidden=False), platform.now)
    handler = pool.prepare(platform.service, [shown])
    platform.send("review.updated", review_id="r0", text=facts[1])
    platform.settle()
    platform.service.run(handler)
    assert platform.status()["waiting_for"] == "the pool is being rebuilt"
    assert platform.rebuilding.step()
    assert (platform.pool_texts(), platform.overview()["pools_stale"]) == ([facts[1]], 0)


def test_with_one_updated_at_the_event_sent_later_wins(platform, facts):
    for hidden in (True, False):
        platform.send(
            "review.updated",
            review_id="r1",
            product_id="p1",
            text=facts[0],
            hidden=hidden,
            updated_at="2026-01-01",
        )
    platform.settle()
    assert platform.pool_texts() == facts[:1]


def test_a_zero_time_counts_as_none(platform, facts):
    zero = "0001-01-01T00:00:00Z"
    message = platform.message(
        "review.created", review_id="r1", product_id="p1", text=facts[0], created_at=zero
    )
    platform.service.bus.send([replace(message, headers=message.headers | {"ce_time": zero.encode()})])
    platform.settle()
    assert platform.rows("sentences")[0].written_at.year > 2000


def test_an_undated_import_updates_an_earlier_import_but_no_live_event(platform):
    def import_product(**fields):
        platform.advance(seconds=1)
        backfill(platform.service, [Product(product_id="p1", **fields)], pytest.fail, seller="importer")
        platform.settle()

    import_product(title="First", description="From the file.")
    platform.send(
        "product.upserted", product_id="p1", seller_id="s1", description="Live.", updated_at="2020-01-01"
    )
    import_product(title="Second", description="From the file.")
    status = platform.status()
    assert (status["title"], status["seller_id"], status["description"]) == ("Second", "s1", "Live.")
