"""Messages as table rows."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import insert
from sqlalchemy.orm import Session

from descgen_schemas import Topic
from descgen_workers.bus.messages import Message
from descgen_workers.store.tables import DeadLetter, Outbox


def enqueue(session: Session, messages: Sequence[Message]) -> None:
    if messages:
        # One batch with its nulls spelled out, so that ids follow the order of the messages.
        session.execute(
            insert(Outbox).execution_options(render_nulls=True), [columns_of(m) for m in messages]
        )


def columns_of(message: Message) -> dict[str, Any]:
    return {
        "topic": str(message.topic),
        "key": message.key,
        "value": message.value,
        # Latin-1 maps every byte to a character and back.
        "headers": {name: value.decode("latin-1") for name, value in message.headers.items()},
        "time": message.time,
        "quotes": message.quotes,
    }


def message_of(row: Outbox | DeadLetter) -> Message:
    headers = {name: value.encode("latin-1") for name, value in row.headers.items()}
    return Message(Topic(row.topic), row.key, row.value, headers, row.time, row.quotes)
