"""A seller drops sentences, pauses suggestions, and asks for another style."""

import json

import pytest

from descgen_schemas import Topic
from tests.service.conftest import only_embedded
from tests.service.shoes import BREATHES, FITS, GRIPS, PRAISE, dispute, suggest

ALL = f"{FITS} {GRIPS} {BREATHES}"
GRIPS_REWORDED = "On wet rock, the sole has a good grip."


def drop(platform, suggestion, sentence, **more):
    platform.decide("sentence.dropped", suggestion_id=suggestion["suggestion_id"], sentence=sentence, **more)


def ask(platform, **wish):
    platform.decide("suggestion.requested", product_id="p1", **wish)
    return platform.pending()


def test_a_dropped_sentence_is_not_approved_and_does_not_come_back_in_any_words(scripted, endpoint):
    platform = scripted(ALL, f"{GRIPS_REWORDED} {BREATHES} {GRIPS}")
    drop(platform, suggest(platform), 1)
    platform.approve()
    assert platform.status()["description"] == f"{FITS} {BREATHES}"

    second = ask(platform)
    assert (second["text"], [claim["text"] for claim in second["withheld"]]) == (
        f"Trail shoes. {BREATHES}",
        [GRIPS_REWORDED, GRIPS],
    )
    assert ["wet rock" in str(request) for request in endpoint.requests] == [True, False]


@only_embedded
def test_a_sentence_that_is_allowed_again_comes_back_whichever_event_arrives_last(scripted):
    platform = scripted(ALL, GRIPS_REWORDED)
    said = {
        "suggestion_id": suggest(platform)["suggestion_id"],
        "sentence": 1,
        "seller_id": "s1",
        "actor": "a",
    }
    events = [platform.message("sentence.dropped", **said, dropped=dropped) for dropped in (True, False)]
    platform.service.bus.send(events[::-1])
    assert ask(platform)["text"] == GRIPS_REWORDED


@only_embedded
@pytest.mark.parametrize(
    ("wording", "next_text"),
    [
        (f"{FITS} {BREATHES}", BREATHES),
        (f"{FITS} It really grips wet rock.", f"Trail shoes. {GRIPS}"),
        ("Made for the hills.", f"{BREATHES} {GRIPS}"),
    ],
)
def test_an_edit_drops_what_it_deletes_and_not_what_it_rewords(scripted, wording, next_text):
    platform = scripted(ALL, f"{BREATHES} {GRIPS}")
    suggest(platform)
    platform.approve(text=wording)
    assert ask(platform)["text"] == next_text


@only_embedded
def test_with_every_sentence_dropped_there_is_nothing_to_approve(scripted):
    platform = scripted(FITS)
    first = suggest(platform)
    drop(platform, first, 1)
    drop(platform, first, 0, seller_id="s2")
    drop(platform, first, 0)
    platform.approve()
    assert platform.refusals() == ["unknown_sentence", "not_owner", "nothing_left"]

    bare = {
        "type": "suggestion.approved",
        "suggestion_id": first["suggestion_id"],
        "seller_id": "s1",
        "actor": "a",
    }
    for _ in range(2):
        platform.send_raw(Topic.DECISIONS, json.dumps(bare).encode())
        drop(platform, first, 0, dropped=False)
    assert platform.status()["description"] == FITS


@only_embedded
def test_what_is_left_after_a_drop_is_not_offered_as_new_nor_withdrawn_for_the_dropped(scripted):
    platform = scripted(f"{FITS} {GRIPS}", GRIPS)
    first = suggest(platform)
    drop(platform, first, 0)
    dispute(platform)
    assert (ask(platform)["suggestion_id"], platform.withdrawals()) == (first["suggestion_id"], [])
    drop(platform, first, 0, dropped=False)
    assert platform.withdrawals()[0] == "claim_failed"


@only_embedded
def test_a_request_that_left_nothing_does_not_break_a_later_pause(scripted, endpoint):
    platform = scripted(FITS, "The sole is made of leather.", GRIPS)
    suggest(platform)
    ask(platform)
    platform.decide("suggestions.paused")
    platform.send("product.upserted", product_id="p1", title="Hill Shoe")
    platform.settle()
    assert len(endpoint.requests) == 2


def test_erasure_takes_a_dropped_sentences_words_and_it_still_stays_out(scripted):
    platform = scripted(ALL)
    drop(platform, suggest(platform), 0)
    platform.send("review.deleted", review_id="r0")
    platform.settle()
    assert platform.pending()["text"].endswith(f"shoes. {GRIPS} {BREATHES}")
    assert [claim["reason"] for claim in platform.pending()["withheld"]] == ["dropped"]
    assert ([row.text for row in platform.rows("dropped_sentences")], platform.suggestions()[0]["text"]) == (
        [None],
        None,
    )


@pytest.mark.parametrize("scope", [{}, {"product_id": "p1"}])
def test_while_paused_nothing_is_written_and_resuming_catches_up(scripted, endpoint, scope):
    platform = scripted(FITS)
    platform.send("product.upserted", product_id="p1", seller_id="s1")
    platform.decide("suggestions.paused", **scope)
    assert suggest(platform) is None
    assert (endpoint.requests, platform.overview()["jobs_due"]) == ([], 0)
    assert platform.status()["waiting_for"] == "the seller has paused suggestions"

    platform.decide("suggestions.paused", **scope, paused=False)
    assert platform.pending()["text"] == FITS
    assert [(row.decision, row.actor) for row in platform.rows("activities")] == [
        ("suggestions.paused", "user-7"),
        ("suggestions.resumed", "user-7"),
    ]


@only_embedded
@pytest.mark.parametrize("scope", [{}, {"product_id": "p1"}])
def test_while_paused_live_claims_are_still_checked_and_a_request_is_still_met(scripted, scope):
    platform = scripted(FITS, GRIPS)
    suggest(platform)
    platform.approve()
    platform.decide("suggestions.paused", **scope)
    dispute(platform)
    assert (len(platform.events("claims.failed")), platform.pending()) == (1, None)
    assert ask(platform)["text"] == GRIPS


@only_embedded
@pytest.mark.parametrize("scope", [{}, {"product_id": "p1"}])
def test_a_new_owner_is_not_bound_by_the_former_ones_choices(scripted, scope):
    platform = scripted(ALL)
    drop(platform, suggest(platform), 0)
    platform.decide("suggestions.paused", **scope)
    platform.send("product.upserted", product_id="p1", seller_id="s2")
    platform.settle()
    assert (platform.pending()["seller_id"], platform.pending()["text"]) == ("s2", ALL)


@only_embedded
def test_a_rejections_reason_goes_to_the_writer_of_the_next_draft(scripted, endpoint):
    platform = scripted(FITS, GRIPS)
    platform.decide("suggestion.rejected", suggestion_id=suggest(platform)["suggestion_id"], reason="Too dry")
    ask(platform)
    assert ['"Too dry"' in request["messages"][-1]["content"] for request in endpoint.requests] == [
        False,
        True,
    ]


@only_embedded
def test_a_wish_holds_for_one_text(scripted, endpoint):
    platform = scripted(FITS, GRIPS, BREATHES)
    suggest(platform)
    ask(platform, length="long", tone="formal")
    ask(platform)
    prompts = [request["messages"][-1]["content"] for request in endpoint.requests]
    assert ["formal" in prompt for prompt in prompts] == [False, True, False]


@only_embedded
def test_a_request_outlives_a_withdrawal_that_comes_before_the_writer(scripted):
    platform = scripted(FITS, GRIPS)
    suggest(platform)
    for name, said in (
        ("suggestion.requested", {"product_id": "p1"}),
        ("style.updated", {"banned_words": ["size"]}),
    ):
        platform.send(name, seller_id="s1", actor="a", **said)
    platform.settle()
    assert (platform.withdrawals(), platform.pending()["cause"]) == (["style_changed"], "requested")


@only_embedded
def test_decisions_are_measured(scripted):
    platform = scripted(f"{FITS} {GRIPS}", BREATHES)
    platform.suggestion_for(PRAISE)
    platform.advance(hours=2)
    platform.approve(text=FITS)
    platform.decide("suggestion.rejected", suggestion_id=ask(platform)["suggestion_id"])
    platform.decide("description.reverted", product_id="p1", revision=0)

    counts = [
        platform.metric("descgen_decisions_total", decision=d) for d in ("approved", "rejected", "reverted")
    ]
    assert counts == [1, 1, 1]
    assert platform.metric("descgen_edit_size_sum") == pytest.approx(1 - 2 * 6 / (13 + 6), abs=0.001)
    assert platform.metric("descgen_decision_seconds_sum") == pytest.approx(7200, abs=1)
