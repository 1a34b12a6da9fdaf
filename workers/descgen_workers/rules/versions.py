"""Which of two events is newer, whatever the order in which they arrive."""

from datetime import datetime

from descgen_workers.bus.messages import Received, digest


def version(received: Received, value: object, *, edit: bool = False) -> str:
    """Sorts as text: any edit above any creation, then by time, and a tie by the value itself."""
    stated: datetime | None = getattr(received.event, "updated_at", None)
    time, sequence = (stated, 0) if stated else (received.time, received.sequence)
    # True sorts above False, so that a delete or a hide wins a tie.
    tie = str(value) if isinstance(value, bool) else digest(value)[:8]
    return f"{edit:d} {time.isoformat(timespec='microseconds')} {sequence:019d} {tie}"
