"""Writing as a leased job: scheduling it, claiming it, and giving it up."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import ColumnElement, select

from descgen_workers.roles.suggestions import latest_suggestion
from descgen_workers.rules.timing import due_at, wanted_draft
from descgen_workers.service import Transaction
from descgen_workers.store.imports import holds_product
from descgen_workers.store.tables import Job, Product


@dataclass(frozen=True)
class Claimed:
    product: int
    lease: str
    failures: int


def schedule(tx: Transaction, product: Product) -> None:
    """Bring the job in line with the product, whose lock the caller holds."""
    job = tx.session.get(Job, product.id, with_for_update=True)
    wanted = wanted_draft(product, None, tx.settings)
    if wanted and wanted.cause == "growth":
        wanted = wanted_draft(product, latest_suggestion(tx, product), tx.settings)
    if not wanted:
        if job:
            tx.session.delete(job)
    elif job is None:
        job = Job(product=product.id, waiting_since=tx.now)
        job.due_at = due_at(job, wanted, tx.now, tx.settings)
        tx.session.add(job)
    elif job.lease is None:  # a writer that holds the job schedules again when it is done
        job.due_at = due_at(job, wanted, tx.now, tx.settings)


def forgive_failures(tx: Transaction, product: Product) -> None:
    """A seller who asks should not wait out a backoff."""
    if job := tx.session.get(Job, product.id, with_for_update=True):
        job.retry_at, job.failures = None, 0


def is_due(tx: Transaction) -> ColumnElement[bool]:
    """For a query that joins jobs and products."""
    return (Job.due_at <= tx.now) & ~holds_product(tx.now)


def claim(tx: Transaction) -> Claimed | None:
    oldest = select(Job).join(Product).where(is_due(tx)).order_by(Job.due_at).limit(1)
    job = tx.session.scalar(oldest.with_for_update(of=Job, skip_locked=True))
    if job is None:
        return None
    job.lease = secrets.token_hex(8)
    job.due_at = tx.now + timedelta(seconds=tx.settings.lease_seconds)
    return Claimed(job.product, job.lease, job.failures)


def held(tx: Transaction, claimed: Claimed) -> Job | None:
    """The job, locked, unless it was dropped or another writer has taken it."""
    job = tx.session.get(Job, claimed.product, with_for_update=True)
    return job if job and job.lease == claimed.lease else None


def renew(tx: Transaction, claimed: Claimed) -> None:
    if job := held(tx, claimed):
        job.due_at = tx.now + timedelta(seconds=tx.settings.lease_seconds)


def hand_back(
    tx: Transaction, claimed: Claimed, wait: float = 0, error: str | None = None, failed: bool = False
) -> None:
    """`failed` counts against this product; an outage does not."""
    if job := held(tx, claimed):
        job.lease = None
        job.due_at = job.retry_at = tx.now + timedelta(seconds=wait)
        job.error = error or job.error
        job.failures += failed
