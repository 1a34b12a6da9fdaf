"""A product's pooled sentences."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session

from descgen.extract.extractor import Extracted
from descgen.extract.pool import Quote
from descgen.extract.review import ReviewText
from descgen_workers.bus.messages import digest
from descgen_workers.store.sentences import row_of
from descgen_workers.store.tables import Product, ProductReview, Review, Sentence

# An unsupported tag is taken at its word, and may be any text.
_LANGUAGE_CHARACTERS = 16


class Entry(NamedTuple):
    """What a pool is to hold of one review."""

    review: Review
    link: ProductReview
    text: ReviewText | None
    extracted: Extracted | None
    """`None` for a text that no model has read yet, which is left to the rebuild."""


def refill(session: Session, entries: Mapping[Product, Sequence[Entry]], extractor: str) -> None:
    """Replace these reviews' sentences, in a few statements for all. The caller holds the products' locks."""
    replaced = {product: ids for product in entries if (ids := _pooled_reviews(entries[product]))}
    rows = [row for product in entries for row in _noted(product, entries[product], extractor)]
    stale = [
        (Sentence.product == product.id) & Sentence.review_id.in_(ids) for product, ids in replaced.items()
    ]
    marks = select(Sentence.product, Sentence.fingerprint, Sentence.kind)
    old = [tuple(row) for of_reviews in stale for row in session.execute(marks.where(of_reviews))]
    new = [(row["product"], row["fingerprint"], row["kind"]) for row in rows]

    # Counting only what changes keeps the cost of a review independent of the pool's size.
    touched = {(id_, fingerprint) for id_, fingerprint, kind in (*old, *new) if kind == "candidate"}
    before = _present_candidates(session, touched)
    for of_reviews in stale:
        session.execute(delete(Sentence).where(of_reviews))
    if rows:
        session.execute(insert(Sentence), rows)
    after = _present_candidates(session, touched) if old else touched
    growth = Counter(id_ for id_, _ in after)
    growth.subtract(id_ for id_, _ in before)
    changed = {id_ for id_, _, _ in (*old, *new)}
    for product in entries:
        product.candidates += growth[product.id]
        product.changes += product.id in changed


def redate(session: Session, review: Review, links: Iterable[ProductReview]) -> None:
    products = [link.product for link in links]
    of_review = Sentence.product.in_(products) & (Sentence.review_id == review.review_id)
    session.execute(update(Sentence).where(of_review).values(written_at=review.written_at))


def all_in_pool(session: Session, product: Product, quotes: Collection[Quote]) -> bool:
    of_reviews = Sentence.review_id.in_({quote.review_id for quote in quotes})
    query = select(Sentence.review_id, Sentence.text).where(Sentence.product == product.id, of_reviews)
    return {Quote(*row) for row in session.execute(query)}.issuperset(quotes)


def _pooled_reviews(entries: Iterable[Entry]) -> list[str]:
    return [entry.link.review_id for entry in entries if entry.link.pooled]


def _noted(product: Product, entries: Iterable[Entry], extractor: str) -> list[dict[str, Any]]:
    """Notes on each link what is pooled of it, and returns the rows of those sentences."""
    rows: list[dict[str, Any]] = []
    for review, link, text, extracted in entries:
        link.pooled = text and digest(*text)
        link.extractor = None if text and not extracted else extractor
        link.language = (
            extracted.language[:_LANGUAGE_CHARACTERS] if extracted and extracted.has_words else None
        )
        if text and link.extractor != product.extractor:
            product.extractor = None
        pooled = extracted.pooled(review.review_id) if extracted else []
        rows += [row_of(sentence, product.id, review.written_at, n) for n, sentence in enumerate(pooled)]
    return rows


def _present_candidates(session: Session, among: set[tuple[int, str]]) -> set[tuple[int, str]]:
    """Of these pairs of a product and a fingerprint."""
    if not among:
        return set()
    # Not `(product, fingerprint) IN …`, for which SQLite scans the table.
    present = select(Sentence.product, Sentence.fingerprint).where(
        Sentence.product.in_({id_ for id_, _ in among}),
        Sentence.fingerprint.in_({fingerprint for _, fingerprint in among}),
        Sentence.kind == "candidate",
    )
    return among & {(id_, fingerprint) for id_, fingerprint in session.execute(present.distinct())}
