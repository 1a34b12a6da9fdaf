"""A deleted review leaves no text behind."""

import json

import pytest

from descgen_schemas import Topic
from descgen_workers.dead_letters import replay
from descgen_workers.roles.history import prune
from tests.endpoint import completion

SECRET = "The quokka handle is sturdy and easy to clean."


@pytest.fixture
def reviews(facts):
    return [f"{SECRET} My neighbour's quokka bit me.", facts[21], facts[85], facts[43]]


def erase(platform, review_id="r0"):
    platform.send("review.deleted", review_id=review_id)
    platform.settle()


def test_erasure_reaches_pools_drafts_the_outbox_and_dead_letters(make_platform, reviews):
    platform = make_platform(threshold=3)
    first = platform.suggestion_for(reviews)
    platform.decide("suggestion.rejected", suggestion_id=first["suggestion_id"])
    platform.decide("suggestion.requested", product_id="p1")
    platform.send_raw(Topic.REVIEWS, json.dumps({"review_id": "r0", "text": SECRET}).encode()[:-3])
    platform.send_raw(Topic.REVIEWS, json.dumps({"id": "r0", "body": SECRET}).encode())
    platform.send_raw(
        Topic.REVIEWS, json.dumps([{"review_id": "r7"}, {"review_id": "r0", "text": SECRET}]).encode()
    )
    platform.send_raw(Topic.REVIEWS, json.dumps({"id": "r00", "body": "Of another review."}).encode())
    platform.settle()
    replay(platform.service, [letter["dead_letter_id"] for letter in platform.dead_letters()])
    platform.settle()
    assert platform.tables_holding("quokka") == {
        "product_reviews",
        "sentences",
        "suggestions",
        "outbox",
        "dead_letters",
    }

    erase(platform)

    assert platform.tables_holding("quokka") == set()
    assert len(platform.rows("sentences")) == 3
    assert len(platform.dead_letters()) == 1
    assert [event["reason"] for event in platform.events("suggestion.withdrawn")] == ["evidence_withdrawn"]
    assert platform.pending()["cause"] == "evidence_withdrawn"


def test_an_erased_review_stays_out_however_it_comes_back(platform):
    erase(platform)
    platform.send_reviews([SECRET])
    platform.send("review.updated", review_id="r0", product_id="p1", text=SECRET, updated_at="2090-01-01")
    platform.send("review.created", review_id="r0", text=SECRET)
    platform.settle()
    assert platform.tables_holding("quokka") == set()


def test_approved_wording_stays_and_brings_a_successor_even_below_the_threshold(
    make_platform, endpoint, reviews
):
    platform = make_platform(**endpoint.settings, threshold=4)
    endpoint.replies = [
        completion("Its quokka handle is sturdy and cleans easily."),
        completion("The lid is light and fits in a bag."),
    ]
    first = platform.suggestion_for(reviews)
    assert first["claims"][0]["evidence"][0]["text"] == SECRET
    platform.decide("suggestion.approved", suggestion_id=first["suggestion_id"])

    erase(platform)

    assert platform.tables_holding(SECRET) == set()
    assert platform.status()["description"] == first["text"]
    assert platform.pending()["cause"] == "evidence_withdrawn"
    assert len(platform.events("description.updated")) == 1


def test_a_draft_that_the_seller_reworded_is_erased_too(make_platform, reviews):
    platform = make_platform(threshold=3)
    first = platform.suggestion_for(reviews)
    assert SECRET in first["text"]
    platform.decide("suggestion.approved", suggestion_id=first["suggestion_id"], text="A sturdy kettle.")
    erase(platform)
    assert platform.tables_holding("quokka") == set()


def test_a_pool_that_falls_below_the_threshold_waits_again(make_platform, reviews):
    platform = make_platform(threshold=4)
    platform.suggestion_for(reviews)
    platform.send("review.updated", review_id="r0", hidden=True)
    platform.settle()
    assert (platform.pending(), platform.status()["waiting_for"]) == (None, "3 of 4 sentences")

    platform.send("review.updated", review_id="r0", hidden=False)
    platform.settle()
    assert SECRET in platform.pending()["text"]


def test_an_edit_withdraws_a_suggestion_only_if_a_cited_sentence_goes(make_platform, reviews):
    platform = make_platform(threshold=3)
    first = platform.suggestion_for(reviews)
    platform.send("review.updated", review_id="r0", text=f"{SECRET} Edited to fix a typo.")
    platform.settle()
    assert platform.pending() == first
    assert platform.tables_holding("neighbour") == set()

    platform.send("review.updated", review_id="r0", text="It broke.")
    platform.settle()
    assert SECRET not in platform.pending()["text"]


def test_stored_messages_that_quote_reviews_expire_within_28_days(make_platform, reviews):
    platform = make_platform(threshold=3)
    platform.suggestion_for(reviews)
    platform.send_raw(Topic.REVIEWS, SECRET.encode())
    platform.settle()
    for days, holding in ((25, {"outbox", "dead_letters"}), (2, set())):
        platform.advance(days=days)
        with platform.service.transaction() as tx:
            prune(tx)
        assert platform.tables_holding("quokka") & {"outbox", "dead_letters"} == holding


def test_a_review_that_the_writer_saw_but_did_not_cite_matters_only_when_erased(
    make_platform, endpoint, reviews
):
    platform = make_platform(**endpoint.settings, threshold=2)
    endpoint.replies = [completion("The zipper is soft and smooth.")]
    first = platform.suggestion_for(["The battery lasts all day when streaming movies.", *reviews[2:]])
    assert "streaming" in str(endpoint.requests)
    platform.send("review.updated", review_id="r0", hidden=True)
    platform.settle()
    assert platform.pending() == first

    erase(platform)
    assert [(s["status"], bool(s["text"])) for s in platform.suggestions()] == [
        ("withdrawn", False),
        ("pending", True),
    ]
