"""The part of a pool that the careful models read, and the readings that they leave for the next time."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, takewhile
from operator import attrgetter

from sqlalchemy import ColumnElement, Select, func, select, update
from sqlalchemy.orm import Session

from descgen.extract.pool import (
    ALARMING_COMPLAINTS,
    PooledSentence,
    count_reviews,
    distinct_reviews,
    fitting_reviews,
)
from descgen_workers.store.sentences import reading_columns, sentence_of
from descgen_workers.store.tables import HAS_ALARM, Product, Sentence


@dataclass(frozen=True)
class Window:
    sentences: list[PooledSentence] = field(default_factory=list)
    reviews: int = 0
    """How many the product has pooled in all, if the window was cut short. Otherwise 0."""
    alarming: list[PooledSentence] = field(default_factory=list)
    """The whole reviews of the most alarming complaints beyond the window."""
    as_stored: Mapping[str, list[PooledSentence]] = field(default_factory=dict)
    """Each review as it was stored, copied sentences included. It tells whether one has changed since."""


def read_window(session: Session, product: Product, candidates: int, *, alarming: bool = False) -> Window:
    """In the order of `descgen.extract.collect`, so that the same reviews give the same window."""
    as_stored: dict[str, list[PooledSentence]] = {}

    def noted(sentences: Iterable[PooledSentence]) -> Iterator[PooledSentence]:
        for sentence in sentences:
            as_stored.setdefault(sentence.review_id, []).append(sentence)
            yield sentence

    with session.execute(_newest_first(product).execution_options(yield_per=500)) as rows:
        sentences, rest = fitting_reviews(distinct_reviews(noted(map(sentence_of, rows))), candidates)
        if not (beyond := next(rest, None)):
            return Window(sentences, as_stored=as_stored)
    passed = takewhile(lambda review: review[0].review_id != beyond[0].review_id, as_stored.values())
    originals = {review[0].original for review in passed}
    # The table tells exact copies. Near ones are known only as far as the window reaches.
    near_copies = len(originals) - count_reviews(sentences)
    in_all = select(func.count(Sentence.original.distinct())).where(Sentence.product == product.id)
    older = _reviews(session, product, _alarming_reviews(session, product, originals)) if alarming else {}
    distinct = distinct_reviews(chain(sentences, *older.values())) if older else ()
    return Window(
        sentences,
        session.scalars(in_all).one() - near_copies,
        [sentence for review in distinct if review[0].review_id in older for sentence in review],
        as_stored | older,
    )


def changed_reviews(session: Session, product: Product, window: Window, among: Collection[str]) -> set[str]:
    """Those of these reviews that were edited, hidden or erased since the window was read."""
    now = _reviews(session, product, among)
    return {review_id for review_id in among if now.get(review_id) != window.as_stored[review_id]}


def store_readings(session: Session, product: Product, sentences: Sequence[PooledSentence]) -> None:
    """The caller holds the product's lock, and knows that their reviews have not changed."""
    rows = [
        {"product": product.id, "review_id": s.review_id, "fingerprint": s.fingerprint}
        | reading_columns(s.reading)
        for s in sentences
        if s.reading
    ]
    if rows:
        session.execute(update(Sentence), rows)


def _newest_first(product: Product, *conditions: ColumnElement[bool]) -> Select[Sentence]:
    query = select(Sentence.__table__).where(Sentence.product == product.id, *conditions)
    return query.order_by(Sentence.written_at.desc(), Sentence.review_id.desc(), Sentence.position)


def _reviews(session: Session, product: Product, ids: Collection[str]) -> dict[str, list[PooledSentence]]:
    """Newest first."""
    # Sorted here, or SQLite would walk the whole pool in the order of its dates.
    query = select(Sentence.__table__).where(Sentence.product == product.id, Sentence.review_id.in_(ids))
    rows = sorted(
        session.execute(query), key=lambda r: (r.written_at, r.review_id, -r.position), reverse=True
    )
    return {id_: [*map(sentence_of, of_review)] for id_, of_review in groupby(rows, attrgetter("review_id"))}


def _alarming_reviews(session: Session, product: Product, in_window: Collection[str]) -> set[str]:
    """The reviews of the most alarming complaints, except these originals'. Exact copies take one place."""
    query = select(Sentence.review_id, Sentence.original, Sentence.fingerprint).where(
        Sentence.product == product.id, HAS_ALARM
    )
    highest = query.order_by(Sentence.alarm.desc(), Sentence.written_at.desc(), Sentence.review_id.desc())
    complaints: dict[tuple[str, str], str] = {}
    with session.execute(highest.execution_options(yield_per=200)) as rows:
        for review_id, original, fingerprint in rows:
            if original not in in_window:
                complaints.setdefault((original, fingerprint), review_id)
            if len(complaints) == ALARMING_COMPLAINTS:
                break
    return set(complaints.values())
