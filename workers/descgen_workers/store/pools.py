"""A product's candidates."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

import numpy as np
from sqlalchemy import delete, insert, select, tuple_
from sqlalchemy.orm import Session

from descgen.extract import Candidate
from descgen_workers.store import tables

_VECTOR = np.dtype("<f2")
_Row = tables.Candidate


def replace_candidates(
    session: Session, product: tables.Product, by_review: Mapping[str, tuple[datetime, Sequence[Candidate]]]
) -> set[tuple[str, str]]:
    """Set these reviews' candidates, and return each review id and fingerprint that left the pool."""
    of_reviews = (_Row.product == product.id) & _Row.review_id.in_(by_review)
    old = {
        (row.review_id, row.fingerprint)
        for row in session.execute(select(_Row.review_id, _Row.fingerprint).where(of_reviews))
    }
    rows = [
        {
            "product": product.id,
            "review_id": review_id,
            "fingerprint": candidate.fingerprint,
            "text": candidate.text,
            "score": candidate.score,
            "quotable": candidate.quotable,
            "vector": candidate.vector.astype(_VECTOR).tobytes(),
            "written_at": written_at,
        }
        for review_id, (written_at, candidates) in by_review.items()
        for candidate in candidates
    ]
    new = {(str(row["review_id"]), str(row["fingerprint"])) for row in rows}
    # Counting only what changes keeps the cost of a review independent of the pool's size.
    touched = {fingerprint for _, fingerprint in old | new}
    before = _count_present(session, product, touched)
    if old:
        session.execute(delete(_Row).where(of_reviews))
    if rows:
        session.execute(insert(_Row), rows)
    product.candidates += _count_present(session, product, touched) - before
    return old - new


def newest_candidates(session: Session, product: tables.Product, window: int) -> list[Candidate]:
    query = select(_Row).where(_Row.product == product.id)
    newest_first = query.order_by(_Row.written_at.desc(), _Row.fingerprint, _Row.review_id)
    return [
        Candidate(
            row.review_id,
            row.text,
            row.score,
            row.quotable,
            np.frombuffer(row.vector, _VECTOR).astype(np.float32),
        )
        for row in session.scalars(newest_first.limit(window))
    ]


def all_in_pool(session: Session, product: tables.Product, candidates: Sequence[Candidate]) -> bool:
    wanted = {(candidate.review_id, candidate.fingerprint) for candidate in candidates}
    present = select(_Row.review_id).where(
        _Row.product == product.id, tuple_(_Row.review_id, _Row.fingerprint).in_(wanted)
    )
    return len(session.scalars(present).all()) == len(wanted)


def _count_present(session: Session, product: tables.Product, fingerprints: Collection[str]) -> int:
    if not fingerprints:
        return 0
    present = select(_Row.fingerprint).where(_Row.product == product.id, _Row.fingerprint.in_(fingerprints))
    return len(session.scalars(present.distinct()).all())
