"""Turns at work that one process at a time may do, such as calling a shop."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from descgen_workers.store.database import insert_missing
from descgen_workers.store.tables import Lease

# Longer than all the calls of one delivery.
TURN = timedelta(minutes=3)


@dataclass(frozen=True)
class Turn:
    name: str
    holder: str


def free(session: Session, names: Collection[str], now: datetime) -> list[str]:
    """The one that has waited longest first."""
    until = dict(session.execute(select(Lease.name, Lease.until).where(Lease.name.in_(names))).all())
    return sorted((n for n in names if until.get(n, now) <= now), key=lambda n: (n in until, until.get(n), n))


def take(session: Session, name: str, now: datetime) -> Turn | None:
    insert_missing(session, Lease, [{"name": name, "holder": "", "until": now}])
    lease = session.get_one(Lease, name, with_for_update=True)
    if lease.until > now:
        return None
    lease.holder, lease.until = secrets.token_hex(8), now + TURN
    return Turn(name, lease.holder)


def hold(session: Session, turn: Turn, until: datetime) -> bool:
    """Nobody gets the next turn before then. False if another has taken this one over."""
    lease = session.get_one(Lease, turn.name, with_for_update=True)
    if lease.holder == turn.holder:
        lease.until = until
    return lease.holder == turn.holder
