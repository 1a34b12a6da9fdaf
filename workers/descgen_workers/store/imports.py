"""Running imports, which hold back their products' jobs until the last event is handled."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, exists
from sqlalchemy.orm import Session

from descgen_workers.bus.messages import Record
from descgen_workers.store.tables import Import, Product

# An importer that was killed never says that it has finished.
ABANDONED_AFTER = timedelta(minutes=10)


def holds_product(now: datetime) -> ColumnElement[bool]:
    return exists().where(Import.import_id == Product.import_id, Import.active_at > now - ABANDONED_AFTER)


def note_sent(session: Session, import_id: str, last_offsets: Mapping[str, int], now: datetime) -> None:
    running = session.get(Import, import_id, with_for_update=True)
    if running:
        running.sent = dict(last_offsets)
        _touch(session, running, now)


def note_handled(session: Session, records: Iterable[Record], now: datetime) -> None:
    reached: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        if record.message.import_id:
            reached[record.message.import_id].append(record)
    for import_id in sorted(reached):
        if running := session.get(Import, import_id, with_for_update=True):
            handled = dict(running.handled)
            for record in reached[import_id]:
                handled[record.lane] = max(record.offset, handled.get(record.lane, -1))
            running.handled = handled
            _touch(session, running, now)


def _touch(session: Session, running: Import, now: datetime) -> None:
    running.active_at = now
    if running.sent is not None and all(
        running.handled.get(lane, -1) >= last for lane, last in running.sent.items()
    ):
        session.delete(running)
