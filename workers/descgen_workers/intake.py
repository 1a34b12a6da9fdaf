"""What every way in shares, be it a file, the API, a webhook or a platform's topic."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from descgen import Product, Review
from descgen_schemas import Event, Topic
from descgen_schemas.fields import MAX_EVENT_BYTES
from descgen_workers.bus.codec import encode, validate
from descgen_workers.bus.messages import Message
from descgen_workers.errors import BadEventError
from descgen_workers.roles.pool import cleaned
from descgen_workers.service import Service
from descgen_workers.store.outbox import enqueue

NO_WORDS = {"text": "", "title": None, "pros": None, "cons": None}


def event_of(row: Product | Review, blanks: Mapping[str, object]) -> Event:
    """Raises `BadEventError`. A review that is not public goes without its words, to hide an earlier copy."""
    fields = {**blanks, **row.model_dump(exclude_none=True)}
    if isinstance(row, Product):
        return validate(Topic.PRODUCTS, None, fields)
    return validate(Topic.REVIEWS, None, fields | (NO_WORDS if row.hidden else {}))


def admitted(event: Event, time: datetime) -> Message:
    """Without contact data. Raises `BadEventError`."""
    message = encode(cleaned(event), time)
    if message.size > MAX_EVENT_BYTES:
        raise BadEventError("oversized", f"an event may have {MAX_EVENT_BYTES:,} bytes")
    return message


def accept(service: Service, events: Sequence[Event]) -> None:
    """All or none, through the outbox, so that a broker's outage refuses nothing."""
    now, messages = service.clock(), []
    for n, event in enumerate(events):
        try:
            # Of two events about one thing, the later in the list is the newer.
            messages.append(admitted(event, now + timedelta(microseconds=n)))
        except BadEventError as error:
            raise BadEventError(error.cause, f"body.{n}: {error.detail}") from None
    with service.transaction() as tx:
        enqueue(tx.session, messages)
