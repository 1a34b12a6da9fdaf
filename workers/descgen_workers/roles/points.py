"""Keeping a product's points up to date, which is the first step of each of a writer's jobs."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import delete

from descgen.extract.pool import PooledSentence
from descgen.points.point import Point
from descgen.product_data import ProductData
from descgen.stages import language_of
from descgen_workers.bus.messages import Outgoing
from descgen_workers.roles import jobs
from descgen_workers.roles.suggestions import refresh_warnings
from descgen_workers.rules.points import quoted_reviews, without_reviews
from descgen_workers.rules.product_data import product_data
from descgen_workers.rules.timing import has_stale_points
from descgen_workers.service import Service, Transaction
from descgen_workers.store.points import replace_points, stored_points
from descgen_workers.store.tables import Job, Product
from descgen_workers.store.windows import Window, changed_reviews, read_window, store_readings


@dataclass(frozen=True)
class Case:
    data: ProductData
    window: Window
    language_tag: str | None
    changes: int


@dataclass(frozen=True)
class Found:
    points: list[Point]
    language: str
    newly_read: list[PooledSentence]


def read_case(tx: Transaction, claimed: jobs.Claimed) -> Case | None:
    """`None` if the points are up to date, or if the pool is not this writer's to read."""
    product = tx.session.get_one(Product, claimed.product)
    if not _is_due(product, claimed):
        return None
    window = read_window(tx.session, product, tx.settings.window, alarming=True)
    return Case(product_data(product), window, product.language, product.changes)


def find(service: Service, case: Case) -> Found:
    """Only the reviews that have no stored reading go through the reader."""
    window, models = case.window, service.models
    language = language_of(case.language_tag, window.sentences, service.settings)
    unread = {s.review_id for s in (*window.sentences, *window.alarming) if s.reading is None}
    with service.metrics.points_seconds.time():
        sentences, alarming = models.read(window.sentences), models.read(window.alarming)
        points = models.points(case.data, sentences, language, window.reviews, alarming)
    return Found(points, language.code, [s for s in (*sentences, *alarming) if s.review_id in unread])


def store(tx: Transaction, claimed: jobs.Claimed, case: Case, found: Found) -> None:
    """What changed while the models ran leaves the points behind `changes`, and so brings the next job."""
    product = tx.session.get_one(Product, claimed.product, with_for_update=True)
    if not _is_due(product, claimed) or case.changes < (product.points_changes or 0):
        return  # another writer was faster, or the pool is being rebuilt
    changed: set[str] = set()
    if product.changes != case.changes:
        used = quoted_reviews(found.points) | {sentence.review_id for sentence in found.newly_read}
        changed = changed_reviews(tx.session, product, case.window, used)
    store_readings(tx.session, product, [s for s in found.newly_read if s.review_id not in changed])
    product.points_changes, product.points_language = case.changes, found.language
    product.points_found_at = tx.now
    _replace(tx, product, found.points, changed)
    refresh_warnings(tx, product)
    if not has_stale_points(product) and claimed.kind != "points":
        tx.session.execute(delete(Job).filter_by(product=product.id, kind="points"))


def finish(tx: Transaction, claimed: jobs.Claimed) -> list[Outgoing]:
    """Close a job that was for the points alone."""
    if product := jobs.close(tx, claimed):
        jobs.schedule(tx, product)
    return []


def unquote(tx: Transaction, product: Product, reviews: Collection[str]) -> None:
    """These reviews were edited, hidden or erased. The caller holds the product's lock, and schedules."""
    points = stored_points(tx.session, product) if product.points_changes is not None else []
    if lost := quoted_reviews(points).intersection(reviews):
        _replace(tx, product, points, lost)


def discard(tx: Transaction, product: Product) -> None:
    replace_points(tx.session, product, [])
    product.points_changes = product.points_language = product.points_found_at = None


def _is_due(product: Product, claimed: jobs.Claimed) -> bool:
    return product.extractor == claimed.extractor and has_stale_points(product)


def _replace(tx: Transaction, product: Product, points: list[Point], lost: Collection[str]) -> None:
    staying = without_reviews(points, lost)
    replace_points(tx.session, product, staying)
    if staying != points:
        product.points_found_at = None  # so that the gaps are filled without the usual wait
