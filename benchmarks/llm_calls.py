"""How often the bestseller's growth calls the writer: review by review with no waiting, and as a backfill.

Pool, jobs and points are the service's own. A stand-in counts the drafts and passes every claim, and
re-checks are put off, so the calls that a failed claim would bring are not counted.
"""

import tempfile
from collections.abc import Sequence
from unittest.mock import patch

from sqlalchemy import select

import descgen
from benchmarks.inputs import Inputs
from benchmarks.stepped import bestseller, deliver, embedded
from descgen.write.brief import Brief
from descgen.write.draft import Draft
from descgen_workers.backfill import backfill
from descgen_workers.runtime.process import loops_for
from descgen_workers.store.tables import Product

_NO_WAITING = dict.fromkeys(("quiet_seconds", "pending_hold_seconds", "rejected_hold_seconds"), 0)


def unwritten(brief: Brief, *_: object) -> Draft:
    return Draft(tuple(brief.facts))


def calls_for(reviews: Sequence[descgen.Review], one_by_one: bool) -> tuple[int, int]:
    """And the pool's candidates in the end."""
    with (
        tempfile.TemporaryDirectory() as folder,
        embedded(
            f"sqlite:///{folder}/db", writer="extractive", recheck_seconds=1e9, **_NO_WAITING
        ) as service,
        patch("descgen_workers.roles.writer.write_draft", side_effect=unwritten) as write,
        patch("descgen.check.Checker.recheck", lambda _, claim: claim),
    ):
        pool, imports, *_ = loops_for(service, "pool")
        writer = loops_for(service, "writer")[0]
        if one_by_one:
            for review in reviews:
                deliver(service, [review], [pool, writer])
        else:
            backfill(service, [r.model_copy(update={"product_title": "A product"}) for r in reviews], print)
            while imports.step() | writer.step():  # the writer gets its chance after every batch
                pass
        with service.database.read() as session:
            return write.call_count, session.scalars(select(Product.candidates)).one()


def run(inputs: Inputs) -> None:
    reviews = bestseller(inputs)
    reviews = reviews[: inputs.size(len(reviews))]
    calls, candidates = calls_for(reviews, one_by_one=True)
    print(f"{len(reviews):,} reviews and {candidates:,} candidates, one by one: {calls} calls")
    fewer = candidates // 20 / max(calls, 1)
    print(f"{fewer:.1f} times fewer than one per 20 candidates; the aim is at least 10")
    print(f"as a backfill: {calls_for(reviews, one_by_one=False)[0]}; the aim is 1", flush=True)
