"""Which extractor the pools are to be made by, while workers with several may run side by side.

It is the one that holds a lease, which all its workers renew. Another takes over only when the last
of them is gone, so no two rebuild each other's work in turn.
"""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.orm import Session

from descgen_workers.store.database import insert_missing
from descgen_workers.store.tables import Lease, Product

_LEASE = "extractor"


def lead(session: Session, extractor: str, now: datetime, seconds: float) -> bool:
    insert_missing(session, Lease, [{"name": _LEASE, "holder": extractor, "until": now}])
    lease = session.get_one(Lease, _LEASE, with_for_update=True)
    if lease.holder != extractor and lease.until > now:
        return False
    lease.holder, lease.until = extractor, now + timedelta(seconds=seconds)
    return True


def resign(session: Session, extractor: str, now: datetime) -> None:
    session.execute(update(Lease).where(Lease.name == _LEASE, Lease.holder == extractor).values(until=now))


def extractor_in_use(session: Session, until: datetime) -> str | None:
    """The one whose lease lasts beyond this time."""
    return session.scalar(select(Lease.holder).where(Lease.name == _LEASE, Lease.until > until))


def is_stale(extractor: str | None = None) -> ColumnElement[bool]:
    """For a query on products. By default, against the extractor that led last, if any did."""
    leader = select(Lease.holder).where(Lease.name == _LEASE).scalar_subquery()
    # Not `!=`, for which no index serves.
    other = (Product.extractor < (extractor or leader)) | (Product.extractor > (extractor or leader))
    return Product.extractor.is_(None) | other


def is_current() -> ColumnElement[bool]:
    """For a query on products: the opposite of `is_stale()`."""
    leader = select(Lease.holder).where(Lease.name == _LEASE).scalar_subquery()
    return Product.extractor == func.coalesce(leader, Product.extractor)
