"""Pools that another extractor made: the release before's, or another classifier's."""

from datetime import UTC, datetime

import pytest
from alembic import command
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from sqlalchemy import MetaData, insert, select
from sqlalchemy.exc import DBAPIError

from descgen.extract.classify import LABELS, weights_name
from descgen.models.hub import WEIGHTS
from descgen.text.split import fingerprint
from descgen_schemas import ReviewCreated
from descgen_workers.bus.messages import Received, digest
from descgen_workers.errors import is_outage
from descgen_workers.roles import pool, rebuild
from descgen_workers.runtime.rebuilding import Rebuilding
from descgen_workers.runtime.writing import Writing
from descgen_workers.seller.inbox import Filters, inbox
from descgen_workers.seller.products import product_detail
from descgen_workers.seller.scope import Seller
from descgen_workers.store.database import Database
from descgen_workers.store.schema import alembic_config
from tests.service.conftest import only_embedded
from tests.service.shoes import BREATHES, DISSENT, FITS, GRIPS, PRAISE, suggest

THEN = datetime(2026, 1, 1, tzinfo=UTC)
OLD_TABLES = MetaData()


def run_out(loop):
    steps = 0
    while loop.step():
        steps += 1
    return steps


def first_format(url):
    """As the release before left it: p1 has a live and a pending text, and p2 waits for its first."""
    reviews = {f"r{n}": text for n, text in enumerate([*PRAISE, *DISSENT])}
    candidates = dict(list(reviews.items())[: len(PRAISE)])
    product = {"shop": "", "seller_id": "s1", "title": "Trail Shoe", "deleted": False, "versions": {}}
    product |= {"own_text": "Own.", "candidates": len(candidates), "drafted_selection": []}
    suggestion = {"product": 1, "seller_id": "s1", "cause": "first", "withheld": [], "language": "en"}
    suggestion |= {"writer": "openai", "generative": True, "created_at": THEN}

    def suggested(status, text, review_id):
        evidence = [{"review_id": review_id, "text": reviews[review_id]}]
        claim = {"text": text, "verdict": "unchecked", "evidence": evidence, "against": [], "reason": None}
        return suggestion | {"suggestion_id": status, "status": status, "text": text, "claims": [claim]}

    rows = {
        "products": [
            product
            | {
                "product_id": "p1",
                "live_description": f"Own.\n\n{FITS}",
                "revision": 1,
                "owed": None,
                "drafted_candidates": len(candidates),
            },
            product
            | {
                "product_id": "p2",
                "live_description": "Own.",
                "revision": 0,
                "owed": "first",
                "drafted_candidates": 0,
            },
        ],
        "reviews": [
            {
                "shop": "",
                "review_id": id_,
                "written_at": THEN,
                "edit_version": "",
                "hidden": False,
                "hidden_version": "",
                "erased": False,
            }
            for id_ in reviews
        ],
        "product_reviews": [
            {
                "review_id": id_,
                "product": p,
                "version": "0",
                "pooled": digest(text),
                "original": {"text": text, "title": None, "rating": None, "language": "en"},
            }
            for id_, text in reviews.items()
            for p in (1, 2)
        ],
        "candidates": [
            {
                "product": p,
                "review_id": id_,
                "fingerprint": fingerprint(text),
                "text": text,
                "score": 0.9,
                "quotable": 0.9,
                "vector": bytes(768),
                "written_at": THEN,
            }
            for id_, text in candidates.items()
            for p in (1, 2)
        ],
        "jobs": [{"product": 2, "due_at": THEN, "waiting_since": THEN, "failures": 0}],
        "suggestions": [suggested("approved", FITS, "r0"), suggested("pending", GRIPS, "r2")],
        "sources": [
            {"suggestion": s, "review_id": id_, "fingerprint": fingerprint(text), "cited": id_ == cited}
            for s, cited in ((1, "r0"), (2, "r2"))
            for id_, text in candidates.items()
        ],
        "revisions": [
            {
                "product": 1,
                "revision": 1,
                "text": FITS,
                "placement": "append",
                "own_text": "Own.",
                "suggestion": 1,
                "cause": "approved",
                "actor": "user-7",
                "decided_at": THEN,
            }
        ],
    }
    database = Database(url)
    with database.write() as session:
        command.upgrade(alembic_config(session.connection()), "0001")
        OLD_TABLES.reflect(session.connection())
        for table, of_table in rows.items():
            session.execute(insert(OLD_TABLES.tables[table]), of_table)
    database.engine.dispose()


def test_a_database_of_the_first_format_opens_whole_and_its_claims_get_checked(scripted, endpoint):
    platform = scripted(BREATHES, before_setup=first_format)
    before, status = platform.suggestions(), platform.status()
    assert [(s["status"], s["claims"][0]["verdict"]) for s in before] == [
        ("approved", "unchecked"),
        ("pending", "unchecked"),
    ]
    assert (status["reviews"], status["candidates"], status["history"][0]["text"]) == (8, 4, FITS)
    platform.settle()
    assert (endpoint.requests, platform.suggestions(), platform.overview()["jobs_due"]) == ([], before, 0)

    run_out(platform.rebuilding)
    platform.settle()
    assert [(s["product_id"], s["status"], s["claims"][0]["verdict"]) for s in platform.suggestions()] == [
        ("p1", "approved", "contested"),
        ("p1", "pending", "supported"),
        ("p2", "pending", "supported"),
    ]
    assert [event["revision"] for event in platform.events("claims.failed")] == [1]
    assert (platform.status()["description"], platform.status()["review_languages"]) == (
        status["description"],
        {"en": 8},
    )


def test_an_old_database_is_whole_in_the_dashboard(make_platform):
    platform, seller = make_platform(before_setup=first_format), Seller("", "s1", "ana")
    with platform.service.reading() as tx:
        found, [live, _] = inbox(tx, seller, Filters(q="trail")), product_detail(tx, seller, "p1").history
    assert [(s.text, s.warnings) for s in found.items] == [(GRIPS, ["unchecked", "thin"])]
    assert (found.counts.warned, live.text, live.actor) == (1, FITS, "user-7")


def test_before_its_rebuild_an_old_pool_takes_repeats_decisions_and_erasures(scripted):
    platform = scripted(BREATHES, before_setup=first_format)
    platform.add_reviews(PRAISE, first=0, language="en")
    platform.decide("suggestion.approved", suggestion_id="pending")
    assert (platform.status()["description"], platform.withdrawals()) == (f"Own.\n\n{GRIPS}", [])
    platform.send("review.deleted", review_id="r0")
    platform.settle()
    assert platform.tables_holding(PRAISE[0]) == set()


def test_a_worker_of_the_release_before_waits_and_changes_nothing(make_platform):
    platform = make_platform(before_setup=first_format)
    # Its pool, writer and approval roles each start by reading a product.
    with pytest.raises(DBAPIError) as raised, platform.service.database.write() as session:
        session.execute(select(OLD_TABLES.tables["products"]))
    assert is_outage(raised.value)


@pytest.fixture(scope="module")
def strict_classifier(tmp_path_factory):
    """The shipped one, bent until it finds nothing usable."""
    folder, name = tmp_path_factory.mktemp("classifier"), weights_name("en")
    tensors = load_file(WEIGHTS / name)
    tensors["head.bias"][LABELS.index("listing")] += 100
    with safe_open(WEIGHTS / name, framework="np") as file:
        save_file(tensors, folder / name, file.metadata())
    return folder


def test_another_classifier_rebuilds_idle_pools_in_steps_and_withdraws_nothing(
    scripted, strict_classifier, monkeypatch
):
    monkeypatch.setattr(rebuild, "REVIEWS_PER_STEP", 3)
    platform = scripted(f"{FITS} {GRIPS}", BREATHES)
    first = suggest(platform)
    service = platform.another_worker(classifier=strict_classifier)
    rebuilding, writer = Rebuilding(service), Writing(service)
    platform.send("product.upserted", product_id="p1", category="shoes")
    platform.consume()

    assert not writer.step()
    assert rebuilding.step()
    assert not writer.step()
    assert not platform.writer.step()
    assert platform.status()["waiting_for"] == "the pool is being rebuilt"
    assert run_out(rebuilding) == 1
    assert run_out(writer) == 1
    assert (platform.status()["candidates"], platform.pending()) == (0, first)

    platform.send("review.updated", review_id="r2", hidden=True)
    platform.consume()
    assert platform.withdrawals() == ["evidence_withdrawn"]


@only_embedded
def test_sentences_that_a_rebuild_adds_are_no_growth(scripted, endpoint, facts):
    growing = {"growth_candidates": 2, "changed_sentences": 0, "pending_hold_seconds": 0}
    platform = scripted("The handle is sturdy.", max_per_review=1, **growing)
    platform.suggestion_for([facts[0], " ".join(facts[21:25]), " ".join(facts[45:49])])
    service = platform.another_worker(max_per_review=5)
    run_out(Rebuilding(service))
    run_out(Writing(service))
    assert (platform.status()["candidates"], len(endpoint.requests)) == (9, 1)


def test_workers_with_two_extractors_do_not_undo_each_others_work(platform, facts):
    platform.add_reviews([" ".join(facts[:3])], first=0)
    service = platform.another_worker(max_per_review=1)
    old, new = platform.rebuilding, Rebuilding(service)
    assert not old.step()
    review = ReviewCreated(review_id="r1", product_id="p1", text=" ".join(facts[3:6]))
    service.run(pool.prepare(service, [Received(review, platform.now)]))

    steps = []
    for _ in range(4):
        platform.advance(seconds=20)
        steps.append((run_out(old), run_out(new)))
    assert (steps, platform.status()["candidates"]) == ([(1, 0), (0, 0), (0, 0), (0, 0)], 6)

    platform.advance(seconds=31)
    assert (run_out(new), run_out(old), platform.status()["candidates"]) == (1, 0, 2)


def test_a_review_that_changes_during_a_rebuild_is_not_brought_back(platform, facts):
    platform.add_reviews(facts[:3], first=0)
    service = platform.another_worker(max_per_review=1)
    extract = service.models.extract

    def meanwhile(texts):
        service.models.extract = extract
        platform.send("review.deleted", review_id="r0")
        platform.send("review.updated", review_id="r1", text=facts[9])
        platform.consume()  # would block if the rebuild held a lock
        return extract(texts)

    service.models.extract = meanwhile
    assert run_out(Rebuilding(service)) == 2
    assert platform.pool_texts() == sorted([facts[9], facts[2]])
