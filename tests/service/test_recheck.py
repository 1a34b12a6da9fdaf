"""Pending and approved claims are checked again when the evidence changes."""

import pytest

from descgen import Claim, Review
from descgen.write.draft import Draft
from descgen_workers.backfill import backfill
from descgen_workers.roles import jobs, recheck, writer
from tests.endpoint import completion, failure
from tests.servers import eventually
from tests.service.conftest import only_embedded
from tests.service.shoes import BREATHES, DISSENT, FITS, GRIPS, dispute, suggest

BOTH = f"{FITS} {GRIPS}"


def rechecks(platform):
    return platform.metric("descgen_recheck_seconds_count")


def failures(platform):
    return [(e["revision"], [c["text"] for c in e["claims"]]) for e in platform.events("claims.failed")]


def during_the_next_recheck(monkeypatch, meanwhile):
    judge = recheck.judge

    def slow(*arguments):
        monkeypatch.setattr(recheck, "judge", judge)
        verdicts = judge(*arguments)
        meanwhile()
        return verdicts

    monkeypatch.setattr(recheck, "judge", slow)


def test_complaints_withdraw_a_pending_suggestion_and_its_successor_says_why(scripted, endpoint):
    platform = scripted(BOTH, f"{GRIPS} {BREATHES}")
    first = suggest(platform)
    platform.add_reviews(DISSENT[:1], first=10)
    assert (platform.pending(), rechecks(platform), len(endpoint.requests)) == (first, 1, 1)

    dispute(platform)
    assert (platform.withdrawals(), failures(platform)) == (["claim_failed"], [(None, [FITS])])
    successor = platform.events("suggestion.created")[-1]
    [why] = successor["withheld"]
    assert (successor["cause"], why["text"], why["verdict"]) == ("claim_failed", FITS, "contested")
    assert why["evidence"]
    assert why["against"]


def test_approved_text_stays_live_and_a_rejected_successor_is_the_end_of_it(scripted, endpoint):
    platform = scripted(BOTH, GRIPS, BREATHES)
    suggest(platform)
    platform.approve()
    dispute(platform)
    successor = platform.pending()
    assert (successor["cause"], successor["withheld"][0]["text"]) == ("claim_failed", FITS)

    platform.decide("suggestion.rejected", suggestion_id=successor["suggestion_id"])
    platform.add_reviews(["It is much too small."], first=20)
    platform.advance(days=30)
    platform.settle()
    assert (platform.pending(), len(endpoint.requests), failures(platform)) == (None, 2, [(1, [FITS])])
    status = platform.status()
    assert (status["description"], [claim["text"] for claim in status["failed_claims"]]) == (BOTH, [FITS])


@only_embedded
@pytest.mark.parametrize(
    "reply", ["The sole is made of rubber.", f"{GRIPS} {FITS}"], ids=["nothing left", "a rejected text"]
)
def test_the_seller_is_told_even_if_no_new_text_comes_of_it(scripted, endpoint, reply):
    platform = scripted(GRIPS, BOTH, reply)
    platform.decide("suggestion.rejected", suggestion_id=suggest(platform)["suggestion_id"])
    platform.decide("suggestion.requested", product_id="p1")
    platform.approve()
    dispute(platform)
    assert (platform.pending(), failures(platform)) == (None, [(1, [FITS])])
    assert (len(endpoint.requests), platform.rows("jobs")) == (3, [])


@only_embedded
@pytest.mark.parametrize(
    ("wording", "failed"),
    [
        (f"Our best yet!\n- {FITS}", [(1, [FITS])]),
        (f"The shoe is true to size, we think. {GRIPS} It is made of gold.", []),
    ],
)
def test_only_claims_that_the_seller_left_as_they_were_are_rechecked(scripted, wording, failed):
    platform = scripted(BOTH, BREATHES)
    suggest(platform)
    platform.approve(text=wording)
    dispute(platform)
    assert failures(platform) == failed


@only_embedded
def test_a_text_that_comes_back_by_a_revert_is_rechecked(scripted):
    platform = scripted(BOTH, GRIPS)
    suggest(platform)
    platform.approve()
    platform.decide("description.reverted", product_id="p1", revision=0)
    dispute(platform)
    assert rechecks(platform) == 0
    platform.decide("description.reverted", product_id="p1", revision=1)
    assert failures(platform) == [(3, [FITS])]


def test_changed_product_data_fails_a_claim_and_an_echo_checks_nothing(scripted):
    platform = scripted(f"{GRIPS} The shoe weighs 250 g.", GRIPS)
    suggest(platform, attributes={"weight": "250 g"}, description="Made in Spain.")
    platform.approve()
    platform.send("product.upserted", product_id="p1", description=platform.status()["description"])
    platform.settle()
    assert rechecks(platform) == 0

    platform.send("product.upserted", product_id="p1", attributes={"weight": "400 g"})
    platform.settle()
    assert failures(platform) == [(1, ["The shoe weighs 250 g."])]
    assert platform.pending()["text"] == GRIPS


@only_embedded
@pytest.mark.parametrize("revision", [None, 1], ids=["pending", "live"])
def test_a_claim_that_todays_rules_forbid_fails(scripted, monkeypatch, revision):
    heals = "The shoe cures back pain."
    platform = scripted(GRIPS)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(writer, "write_draft", lambda *_: Draft((Claim(heals, "supported"),)))
        assert heals in suggest(platform)["text"]
    if revision:
        platform.approve()
    platform.add_reviews(["The laces are long."], first=20)

    [told] = platform.events("claims.failed")
    [claim] = told["claims"]
    assert (told["revision"], claim["text"], claim["verdict"], claim["reason"]) == (
        revision,
        heals,
        "forbidden",
        "health",
    )
    assert (platform.pending()["text"], platform.pending()["withheld"]) == (GRIPS, [claim])
    assert platform.status()["failed_claims"] == ([claim] if revision else [])


def test_rechecks_wait_for_quiet_for_the_interval_and_for_an_import(scripted):
    platform = scripted(BOTH, GRIPS, quiet_seconds=5, recheck_seconds=60)
    suggest(platform)
    counts = []
    for seconds, review in ((5, None), (1, 0), (4, 1), (4, None), (1, None), (1, 2), (50, None), (10, None)):
        platform.advance(seconds=seconds)
        platform.add_reviews(
            [] if review is None else ["The laces came apart." + "!" * review], 20 + (review or 0)
        )
        counts.append(rechecks(platform))
    assert counts == [0, 0, 0, 0, 1, 1, 1, 2]

    rows = [
        Review(review_id=f"i{n}", product_id="p1", text=t) for n, t in enumerate([*DISSENT, *[""] * 1200])
    ]
    backfill(platform.service, rows, pytest.fail)
    eventually(lambda: platform.imports.step() and platform.rows("jobs"))
    platform.advance(seconds=400)
    assert not platform.writer.step()
    platform.settle()
    assert rechecks(platform) == 3


def test_complaints_that_arrive_during_a_recheck_bring_another(scripted, monkeypatch):
    def complain():
        platform.send_reviews(DISSENT, first=10)
        platform.consume()  # would block if the writer held a lock

    platform = scripted(BOTH, GRIPS)
    suggest(platform)
    during_the_next_recheck(monkeypatch, complain)
    platform.add_reviews(DISSENT[:1], first=10)
    assert (rechecks(platform), platform.withdrawals()) == (2, ["claim_failed"])


@only_embedded
def test_complaints_that_arrive_during_a_draft_recheck_it(scripted):
    def complain(_):
        platform.send_reviews(DISSENT, first=10)
        platform.consume()
        return completion(BOTH)

    platform = scripted(complain, f"{GRIPS} {FITS}")
    assert suggest(platform)["text"] == GRIPS
    assert platform.withdrawals() == ["claim_failed"]


@only_embedded
def test_a_slow_recheck_keeps_its_lease(scripted, monkeypatch):
    def dawdle():
        platform.advance(minutes=10)
        eventually(lambda: platform.rows("jobs")[0].due_at > platform.now, 10)
        with platform.service.transaction() as tx:
            assert jobs.claim(tx, platform.service.models.extractor_id) is None

    platform = scripted(BOTH, GRIPS, lease_seconds=0.3)
    suggest(platform)
    during_the_next_recheck(monkeypatch, dawdle)
    dispute(platform)
    assert platform.withdrawals() == ["claim_failed"]


@only_embedded
def test_a_recheck_goes_on_while_the_llm_is_down(scripted):
    platform = scripted(BOTH, failure(429, retry_after=900))
    suggest(platform)
    platform.approve()
    platform.decide("suggestion.requested", product_id="p1")
    dispute(platform)
    assert failures(platform) == [(1, [FITS])]


@pytest.mark.parametrize("when", ["during", "after"])
def test_erasure_reaches_what_a_recheck_quotes(scripted, monkeypatch, when):
    def erase():
        platform.send("review.deleted", review_id="r10")
        platform.consume()

    platform = scripted(BOTH, GRIPS)
    suggest(platform)
    platform.approve()
    if when == "during":
        during_the_next_recheck(monkeypatch, erase)
    dispute(platform)
    if when == "after":
        assert platform.tables_holding("quokka") >= {"suggestions", "outbox"}
        erase()
        platform.settle()
    assert platform.tables_holding("quokka") == set()
    assert platform.pending()["withheld"][0]["text"] == FITS


@only_embedded
def test_erasure_reaches_a_failed_draft_where_its_successor_repeats_it(scripted):
    platform = scripted(f"{FITS} {BREATHES}", BREATHES)
    suggest(platform)
    platform.send("review.updated", review_id="r2", hidden=True)
    dispute(platform)
    assert platform.pending()["withheld"][0]["text"] == FITS

    platform.send("review.deleted", review_id="r2")
    platform.consume()
    assert platform.tables_holding(FITS) == set()


@only_embedded
def test_a_hidden_complaint_is_not_published_again(scripted):
    platform = scripted(BOTH, GRIPS, BREATHES)
    suggest(platform)
    platform.approve()
    dispute(platform)
    assert "quokka" in str(platform.pending()["withheld"])
    platform.send("review.updated", review_id="r10", hidden=True)
    platform.settle()
    platform.decide("suggestion.requested", product_id="p1")
    [why] = platform.pending()["withheld"]
    assert (platform.pending()["text"], why["text"], "quokka" in str(why)) == (BREATHES, FITS, False)


@only_embedded
@pytest.mark.parametrize(("wording", "drafts", "failed"), [(BOTH, 2, [(1, [GRIPS])]), (FITS, 1, [])])
def test_hidden_evidence_fails_a_claim_only_if_the_seller_kept_it(
    scripted, endpoint, wording, drafts, failed
):
    platform = scripted(BOTH, BREATHES)
    suggest(platform)
    platform.approve(text=wording)
    platform.send("review.updated", review_id="r2", hidden=True)
    platform.settle()
    assert (len(endpoint.requests), failures(platform)) == (drafts, failed)


@only_embedded
def test_a_text_in_a_language_that_the_product_no_longer_has_is_withdrawn(scripted):
    platform = scripted(BOTH, "O solado adere bem em pedra molhada.")
    suggest(platform)
    for language, withdrawals in (("en-GB", []), ("pt", ["language_changed"])):
        platform.send("product.upserted", product_id="p1", language=language)
        platform.settle()
        assert platform.withdrawals() == withdrawals
