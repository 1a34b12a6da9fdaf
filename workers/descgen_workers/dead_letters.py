"""Records that cannot be handled: storing, erasing and replaying them."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import delete, select

from descgen_schemas import Topic
from descgen_workers.bus.kafka import MAX_MESSAGE_BYTES
from descgen_workers.bus.messages import PlatformTopic, Record, digest, full_name, review_tag
from descgen_workers.errors import BadEventError
from descgen_workers.service import Service, Transaction
from descgen_workers.store.locks import Key, lock_reviews
from descgen_workers.store.outbox import columns_of, enqueue, message_of
from descgen_workers.store.tables import NO_SHOP, DeadLetter, Outbox

_KEPT_BYTES = MAX_MESSAGE_BYTES * 3 // 4
_UNREADABLE = "unreadable"
_REPLAY_BATCH = 100


def store_dead_letter(tx: Transaction, record: Record, error: BadEventError) -> bool:
    """False if the record is stored already."""
    message = record.message
    # A platform's own record may hold a reviewer's name and address. It stays where it is.
    if is_foreign := isinstance(message.topic, PlatformTopic):
        message = replace(message, value=b"")
    letter_id = digest(record.lane, record.offset, message.time)[:16]
    named = _review_named_in(message.value or b"")
    erased = named is not None and lock_reviews(tx.session, {named})[named].erased
    if tx.session.get(DeadLetter, letter_id):
        return False
    truncated = erased or is_foreign or message.size > _KEPT_BYTES
    if truncated:
        message = replace(
            message, key=None, headers={}, value=b"" if erased else (message.value or b"")[:_KEPT_BYTES]
        )
    message = replace(message, quotes=review_tag(*named) if named else _unreadable(letter_id))
    facts = {
        "partition": record.partition,
        "offset": record.offset,
        "cause": error.cause,
        "detail": error.detail,
    }
    tx.session.add(
        DeadLetter(
            dead_letter_id=letter_id, failed_at=tx.now, truncated=truncated, **facts, **columns_of(message)
        )
    )
    origin = {
        "id": letter_id,
        "topic": full_name(message.topic, tx.settings.topic_prefix),
        "truncated": json.dumps(truncated),
        **facts,
    }
    headers = message.headers | {
        f"descgen_dead_{name}": str(value).encode() for name, value in origin.items()
    }
    enqueue(tx.session, [replace(message, topic=Topic.DEAD_LETTERS, headers=headers, time=tx.now)])
    return True


def erase_dead_letters(tx: Transaction, reviews: Collection[Key]) -> None:
    """Also those whose review is unknown, if the id stands anywhere in them: better one too many."""
    ids = b"|".join(re.escape(review_id.encode()) for _, review_id in reviews)
    mentions = re.compile(rb"(?<![\w-])(?:%s)(?![\w-])" % ids)
    unreadable = select(DeadLetter.quotes, DeadLetter.value).where(
        DeadLetter.topic.in_([Topic.REVIEWS, Topic.IMPORTS]), DeadLetter.quotes.startswith(_UNREADABLE)
    )
    rows = tx.session.execute(unreadable.execution_options(yield_per=100))
    tags = [tag for tag, value in rows if mentions.search(value or b"")]
    tx.session.execute(delete(Outbox).where(Outbox.quotes.in_(tags)))
    tx.session.execute(
        delete(DeadLetter).where(DeadLetter.quotes.in_(tags + [review_tag(*key) for key in reviews]))
    )


def replay(service: Service, letter_ids: Sequence[str]) -> int:
    """Send dead letters to their topics again, with their first time, so that they overtake nothing newer.

    Returns how many were sent. One that is truncated or oversized could never pass, and stays.
    """
    replayed = 0
    for start in range(0, len(letter_ids), _REPLAY_BATCH):
        chosen = DeadLetter.dead_letter_id.in_(letter_ids[start : start + _REPLAY_BATCH])
        query = select(DeadLetter).where(chosen, ~DeadLetter.truncated, DeadLetter.cause != "oversized")
        with service.database.read() as session:
            letters = session.scalars(query.order_by(DeadLetter.offset)).all()
        service.bus.send([message_of(letter) for letter in letters])
        with service.database.write() as session:
            sent = [letter.dead_letter_id for letter in letters]
            session.execute(delete(DeadLetter).where(DeadLetter.dead_letter_id.in_(sent)))
            # Erasure finds the outbox's copy of an unreadable record only through its dead letter.
            session.execute(
                delete(Outbox).where(
                    Outbox.topic == Topic.DEAD_LETTERS, Outbox.quotes.in_([*map(_unreadable, sent)])
                )
            )
        replayed += len(letters)
    return replayed


def _unreadable(letter_id: str) -> str:
    return f"{_UNREADABLE} {letter_id}"


def _review_named_in(value: bytes) -> Key | None:
    """By pattern, since the record may not be valid JSON. None unless it names exactly one."""
    review_id = _field(value, b"review_id") if value.count(b'"review_id"') == 1 else None
    return (_field(value, b"shop") or NO_SHOP, review_id) if review_id else None


def _field(value: bytes, name: bytes) -> str | None:
    found = re.search(rb'"%s"\s*:\s*("(?:[^"\\]|\\.){1,255}"|-?\d{1,255})' % name, value)
    try:
        text = str(json.loads(found[1])).strip() if found else ""
    except ValueError:
        return None
    return text if text and text.isprintable() else None
