"""With no broker, roles read the outbox table, and a handled row is deleted."""

from collections.abc import Sequence

from sqlalchemy import delete, func, select

from descgen_schemas import Topic
from descgen_workers.bus.messages import Message, Record, lane
from descgen_workers.store.database import Database
from descgen_workers.store.outbox import enqueue, message_of
from descgen_workers.store.tables import Outbox

BATCH = 200


class EmbeddedBus:
    def __init__(self, database: Database) -> None:
        self._database = database

    def send(self, messages: Sequence[Message]) -> dict[str, int]:
        with self._database.write() as session:
            enqueue(session, messages)
            return {
                lane(topic, 0): session.scalar(select(func.max(Outbox.id)).where(Outbox.topic == topic)) or 0
                for topic in {message.topic for message in messages}
            }

    def subscribe(self, role: str, topics: Sequence[Topic]) -> "EmbeddedSubscription":
        return EmbeddedSubscription(self._database, topics)

    def check(self) -> None:
        """There is only the database, which is checked on its own."""

    def close(self) -> None:
        """The database's owner closes it."""


class EmbeddedSubscription:
    def __init__(self, database: Database, topics: Sequence[Topic]) -> None:
        self._database = database
        self._topics = topics

    def poll(self) -> list[Record]:
        with self._database.read() as session:
            rows = [
                row
                for topic in self._topics
                for row in session.scalars(
                    select(Outbox).where(Outbox.topic == topic).order_by(Outbox.id).limit(BATCH)
                )
            ]
        return [Record(message_of(row), 0, row.id) for row in sorted(rows, key=lambda row: row.id)[:BATCH]]

    def commit(self, records: Sequence[Record]) -> None:
        with self._database.write() as session:
            session.execute(delete(Outbox).where(Outbox.id.in_([record.offset for record in records])))

    def rewind(self, records: Sequence[Record]) -> None:
        """Rows that were not committed are still there."""

    def keep_alive(self) -> None:
        """There is no group."""

    def close(self) -> None:
        """Nothing is held between polls."""
