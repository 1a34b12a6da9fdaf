"""When a product gets a draft, a re-check or new points."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from descgen.stages import waiting_for
from descgen.text.split import mark
from descgen_schemas.suggestions import DraftCause
from descgen_workers.settings import ServiceSettings
from descgen_workers.store.tables import Job, Product, Suggestion


@dataclass(frozen=True)
class Wanted:
    cause: DraftCause
    not_before: datetime | None = None


def obstacle(product: Product, settings: ServiceSettings) -> str | None:
    """What keeps the product from any draft."""
    if product.deleted:
        return "the product is deleted"
    # Approved wording that lost its evidence needs a successor, even from a pool that has shrunk.
    threshold = 1 if product.revision else settings.threshold
    return waiting_for(product.candidates, threshold, product.known_title, product.category, product.language)


def owe(product: Product, cause: DraftCause) -> None:
    """A seller's request asks for the most, a text that differs; lost evidence says more than its effect."""
    if product.owed != "requested" and (product.owed, cause) != ("evidence_withdrawn", "claim_failed"):
        product.owed = cause


def wanted_draft(product: Product, latest: Suggestion | None, settings: ServiceSettings) -> Wanted | None:
    if obstacle(product, settings) or (product.paused and product.owed != "requested"):
        return None
    if product.owed:
        return Wanted(product.owed)
    growth = product.candidates - product.drafted_candidates
    if growth < max(settings.growth_candidates, round(settings.growth_ratio * product.drafted_candidates, 6)):
        return None
    if latest and latest.status == "pending":
        return Wanted("growth", latest.created_at + timedelta(seconds=settings.pending_hold_seconds))
    if latest and latest.status == "rejected" and latest.closed_at:
        return Wanted("growth", latest.closed_at + timedelta(seconds=settings.rejected_hold_seconds))
    return Wanted("growth")


def has_stale_points(product: Product) -> bool:
    return not product.deleted and product.points_changes != product.changes


def wants_points(product: Product, has_texts: bool, settings: ServiceSettings) -> bool:
    """One that has points keeps them current, even if its pool shrinks below the threshold."""
    is_far_enough = (
        has_texts or product.points_changes is not None or product.candidates >= settings.threshold
    )
    return is_far_enough and has_stale_points(product)


def next_look(last: datetime | None, settings: ServiceSettings) -> datetime | None:
    """The earliest time for a product's next re-check, or for the next count of its points."""
    return last and last + timedelta(seconds=settings.recheck_seconds)


def due_at(job: Job, not_before: datetime | None, now: datetime, settings: ServiceSettings) -> datetime:
    quiet = now + timedelta(seconds=settings.quiet_seconds)
    at_the_latest = job.waiting_since + timedelta(seconds=settings.max_wait_seconds)
    return max(time for time in (min(quiet, at_the_latest), not_before, job.retry_at) if time)


def selection_changed(drafted: Iterable[str], fingerprints: Iterable[str], settings: ServiceSettings) -> bool:
    """Whether a grown pool has enough new things to say. `drafted` holds the last selection's marks."""
    return len(set(map(mark, fingerprints)) - set(drafted)) >= settings.changed_sentences


def backoff(failures: int, first: float, longest: float) -> float:
    """Seconds to wait after this many failures in a row."""
    return float(min(longest, first * 2 ** min(failures - 1, 30)))
