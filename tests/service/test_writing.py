"""When a draft is written, and when it may become a suggestion."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from descgen import Product, Review
from descgen.errors import WriterUnavailableError
from descgen_workers.backfill import backfill
from descgen_workers.roles import jobs
from descgen_workers.runtime.pace import Pace
from descgen_workers.runtime.writing import Writing
from tests.endpoint import completion, failure
from tests.servers import eventually


@pytest.fixture
def with_llm(make_platform, endpoint):
    """A platform whose endpoint gives another text each time."""
    parts = itertools.cycle(["handle", "lid", "strap", "zipper"])
    endpoint.replies = [lambda _: completion(f"The {next(parts)} is sturdy.")]
    return lambda **settings: make_platform(**endpoint.settings, **settings)


def test_a_burst_costs_one_call_after_it_falls_quiet(with_llm, endpoint, facts):
    platform = with_llm(quiet_seconds=5)
    platform.suggestion_for(facts[:20])
    for first in (20, 40, 60):
        platform.advance(seconds=4)
        platform.add_reviews(facts[first : first + 20], first)
    assert not endpoint.requests

    platform.advance(seconds=5)
    platform.settle()
    assert len(endpoint.requests) == 1
    assert platform.events("suggestion.created")[0]["candidates"] == 80


def test_reviews_that_never_fall_quiet_are_written_about_after_the_maximum_wait(with_llm, facts):
    platform = with_llm(quiet_seconds=5, max_wait_seconds=10)
    platform.suggestion_for(facts[:20])
    pending = []
    for number in (20, 21, 22):
        platform.advance(seconds=4)
        platform.add_reviews([facts[number]], number)
        pending.append(bool(platform.pending()))
    assert pending == [False, False, True]


def test_a_job_waits_until_the_last_event_of_an_import_is_handled(with_llm, endpoint, facts):
    platform = with_llm()
    useful = [Review(review_id=f"r{n}", product_id="p1", text=text) for n, text in enumerate(facts)]
    filler = [Review(review_id=f"f{n}", product_id="p1", text="Nice.") for n in range(400)]
    rows = [*useful[:30], *filler, *useful[30:]]
    platform.send("product.upserted", product_id="p1", title="Kettle")
    platform.settle()
    backfill(platform.service, [*rows, Product(product_id="p1")], pytest.fail, seller="s1")

    eventually(lambda: platform.imports.step() and platform.rows("jobs"))
    platform.advance(seconds=400)
    assert not platform.writer.step()

    platform.settle()
    assert len(endpoint.requests) == 1
    assert platform.events("suggestion.created")[0]["candidates"] == len(facts)


def test_an_import_that_was_killed_holds_jobs_only_for_a_while(platform, facts, monkeypatch):
    monkeypatch.setattr("descgen_workers.backfill.note_sent", lambda *_: None)
    reviews = [
        Review(review_id=n, product_id="p1", product_title="Kettle", text=t) for n, t in enumerate(facts[:20])
    ]
    backfill(platform.service, reviews, pytest.fail)
    platform.settle()
    assert platform.pending() is None
    platform.advance(minutes=11)
    platform.settle()
    assert platform.pending()


def test_growth_by_twenty_replaces_a_pending_suggestion_after_an_hour(with_llm, facts):
    platform = with_llm()
    first = platform.suggestion_for(facts[:20])
    platform.add_reviews(facts[20:39], 20)
    assert not platform.rows("jobs")

    platform.add_reviews(facts[39:40], 39)
    platform.advance(minutes=59)
    platform.settle()
    assert platform.pending() == first

    platform.advance(minutes=2)
    platform.settle()
    assert platform.pending()["cause"] == "growth"
    [withdrawn] = platform.events("suggestion.withdrawn")
    assert (withdrawn["suggestion_id"], withdrawn["reason"]) == (first["suggestion_id"], "replaced")


def test_a_large_pool_must_also_grow_by_a_fifth(with_llm, endpoint, facts):
    platform = with_llm(growth_candidates=5, changed_sentences=0, pending_hold_seconds=0)
    platform.suggestion_for(facts[:50])
    platform.add_reviews(facts[50:59], 50)
    assert len(endpoint.requests) == 1
    platform.add_reviews(facts[59:60], 59)
    assert len(endpoint.requests) == 2


def test_growth_that_brings_too_few_new_facts_costs_no_call(with_llm, endpoint, facts):
    platform = with_llm(pending_hold_seconds=0, growth_candidates=4, changed_sentences=3)
    first = platform.suggestion_for(facts[:20])
    platform.add_reviews(facts[20:24], 20)
    assert (len(endpoint.requests), platform.pending(), platform.rows("jobs")) == (1, first, [])
    assert (
        platform.service.metrics.registry.get_sample_value("descgen_jobs_total", {"outcome": "skipped"}) == 1
    )


def test_a_rejected_suggestion_is_not_followed_for_growth_within_a_week(with_llm, facts):
    platform = with_llm()
    first = platform.suggestion_for(facts[:20])
    platform.add_reviews(facts[20:60], 20)
    platform.decide("suggestion.rejected", suggestion_id=first["suggestion_id"])
    platform.advance(days=6, hours=23)
    platform.settle()
    assert platform.pending() is None
    platform.advance(hours=2)
    platform.settle()
    assert platform.pending()


def test_the_seller_can_ask_for_another_text_at_once(platform, facts):
    first = platform.suggestion_for(facts[:20])
    platform.decide("suggestion.requested", product_id="p1")
    assert platform.pending()["cause"] == "requested"
    assert platform.pending()["text"] != first["text"]


def test_the_same_text_is_not_suggested_twice(make_platform, endpoint, facts):
    platform = make_platform(**endpoint.settings, rejected_hold_seconds=0)
    first = platform.suggestion_for(facts[:20])
    platform.decide("suggestion.rejected", suggestion_id=first["suggestion_id"])
    platform.add_reviews(facts[20:60], 20)
    platform.decide("suggestion.requested", product_id="p1")
    for _ in range(4):
        platform.advance(minutes=5)
        platform.settle()
    assert len(endpoint.requests) == 1 + 1 + 3
    assert (len(platform.events("suggestion.created")), platform.rows("jobs")) == (1, [])


def test_only_the_newest_candidates_are_selected_from(with_llm, endpoint, facts):
    platform = with_llm(window=20)
    platform.send_reviews(facts[20:40], first=20, created_at="2026-02-01")
    platform.send_reviews(facts[:20], created_at="2026-01-01", product_title="Kettle")
    platform.settle()
    prompt = endpoint.requests[0]["messages"][-1]["content"]
    assert any(fact in prompt for fact in facts[20:40])
    assert not any(fact in prompt for fact in facts[:20])


@pytest.mark.parametrize(
    ("name", "data", "suggested"),
    [
        ("review.deleted", {"review_id": "r0"}, ["The handle is lightweight."]),
        ("product.upserted", {"product_id": "p1", "title": "Toaster"}, ["The handle is lightweight."]),
        ("product.deleted", {"product_id": "p1"}, []),
    ],
)
def test_a_draft_is_dropped_if_what_it_rests_on_changed_meanwhile(
    with_llm, endpoint, facts, name, data, suggested
):
    platform = with_llm(threshold=2)

    def change_while_writing(_):
        platform.send(name, **data)
        platform.consume()  # would block if the writer held a lock
        return completion("The zipper is soft.")

    endpoint.replies = [change_while_writing, completion("The handle is lightweight.")]
    platform.suggestion_for([facts[0], facts[20], facts[43]])
    assert [suggestion["text"] for suggestion in platform.suggestions()] == suggested


def test_a_writer_whose_lease_ran_out_commits_nothing(with_llm, endpoint, facts):
    platform = with_llm()

    def overtaken(_):
        assert not Writing(platform.service).step()
        platform.advance(seconds=31)
        assert Writing(platform.service).step()
        return completion("The handle is sturdy.")

    endpoint.replies = [overtaken, completion("The lid is sturdy.")]
    platform.suggestion_for(facts[:20])
    assert [suggestion["text"] for suggestion in platform.suggestions()] == ["The lid is sturdy."]


def test_a_slow_draft_keeps_its_lease(with_llm, endpoint, facts):
    platform = with_llm(lease_seconds=0.3)

    def slow(_):
        platform.advance(minutes=10)
        eventually(lambda: platform.rows("jobs")[0].due_at > platform.now)
        with platform.service.transaction() as tx:
            assert jobs.claim(tx, platform.service.models.extractor_id) is None
        return completion()

    endpoint.replies = [slow]
    assert platform.suggestion_for(facts[:20])


def with_products_due(platform, facts, count):
    for number in range(count):
        platform.send_reviews(facts[:20], 100 * number, f"p{number}", product_title="Kettle")
    platform.consume()
    return platform


def all_at_once(platform, endpoint, reply):
    """Each loop takes a step, and no request is answered until all have come."""
    loops = [platform.writer, *platform.more_writers]
    together = threading.Barrier(len(loops), timeout=60)
    endpoint.replies = [lambda _: (together.wait(), reply)[1]]
    with ThreadPoolExecutor(len(loops)) as threads:
        return list(threads.map(Writing.step, loops))


def test_an_endpoint_that_has_answered_gets_several_requests_at_once(with_llm, endpoint, facts):
    platform = with_products_due(with_llm(), facts, 5)
    assert not any(loop.step() for loop in platform.more_writers)
    assert platform.writer.step()
    assert all_at_once(platform, endpoint, completion()) == [True] * 4
    assert sorted(s["product_id"] for s in platform.suggestions()) == [f"p{number}" for number in range(5)]


def test_requests_that_fail_together_are_one_outage_which_one_request_ends(with_llm, endpoint, facts):
    platform = with_products_due(with_llm(), facts, 5)
    platform.writer.step()
    all_at_once(platform, endpoint, failure(503))
    endpoint.replies = [completion()]
    platform.advance(seconds=3)
    assert not any(loop.step() for loop in platform.more_writers)
    platform.settle()
    assert len(platform.suggestions()) == 5


def test_after_a_refusal_requests_grow_slowly_and_no_product_is_blamed_for_the_crowd():
    pace, busy = Pace(now := datetime.now(UTC), timeout_seconds=120), WriterUnavailableError("429")
    for _ in range(2):
        slow, refused = pace.begin(), pace.begin()
        assert pace.not_answered(refused, now, jobs.Claimed(2, "draft", "", "", 0, ""), busy) == (2, False)
        pace.answered(slow, 1, seconds=1)
        pace.end(), pace.end()
        allowed = []
        for product in range(10, 20):
            allowed.append(pace.at_once)
            pace.answered(pace.begin(), product, seconds=1)
            pace.end()
        assert [*allowed, pace.at_once] == [1] * 10 + [2]


@pytest.mark.parametrize(("seconds", "at_once"), [(5, 12), (25, 2), (40, 1), (300, 1)])
def test_a_slow_endpoint_gets_no_more_requests_than_it_could_answer_in_a_row(seconds, at_once):
    pace = Pace(datetime.now(UTC), timeout_seconds=120)
    pace.answered(pace.begin(), 1, seconds)
    assert pace.at_once == at_once


def test_a_draft_waits_for_its_products_recheck(with_llm, facts):
    platform = with_llm(recheck_seconds=0)
    platform.suggestion_for(facts[:20])
    platform.send_reviews(facts[20:21], 20)
    platform.send("suggestion.requested", product_id="p1", seller_id="s1", actor="user-7")
    platform.consume()
    with platform.service.transaction() as tx:
        assert jobs.claim(tx, platform.service.models.extractor_id, ["recheck"])
    assert not platform.writer.step()
    platform.advance(seconds=31)  # its writer has died
    platform.settle()
    assert len(platform.suggestions()) == 2


def test_an_llm_outage_is_waited_out_and_no_other_writer_steps_in(with_llm, endpoint, facts):
    platform = with_llm()
    endpoint.replies = [
        failure(503),
        failure(429, retry_after=900),
        failure(401, "invalid_api_key"),
        completion(),
    ]
    platform.send_reviews(facts[:20], first=100, product_id="p2", product_title="Toaster")
    assert platform.suggestion_for(facts[:20]) is None
    calls = [len(endpoint.requests)]
    for seconds in (3, 890, 20, 290, 20):
        platform.advance(seconds=seconds)
        platform.settle()
        calls.append(len(endpoint.requests))
    assert calls == [1, 2, 2, 3, 3, 5]
    assert [suggestion["writer"] for suggestion in platform.suggestions()] == ["openai"] * 2
    assert not platform.dead_letters()


def test_a_product_whose_drafts_fail_backs_off_and_holds_up_no_other(with_llm, endpoint, facts):
    platform = with_llm()
    endpoint.replies = [
        lambda r: completion("I can't help with that.") if "Kettle" in str(r) else completion()
    ]
    platform.suggestion_for(facts[:20])
    platform.send_reviews(facts[:20], first=100, product_id="p2", product_title="Toaster")
    platform.settle()
    assert platform.pending()["product_id"] == "p2"
    assert platform.status()["job_error"] == "the model refused"

    for _ in range(60):
        platform.advance(seconds=1)
        platform.writer.step()
    assert platform.rows("jobs")[0].failures == 4  # after 0, 5, 15 and 35 seconds

    endpoint.replies = [completion()]
    platform.decide("suggestion.requested", product_id="p1")
    assert platform.status()["suggestion_status"] == "pending"
