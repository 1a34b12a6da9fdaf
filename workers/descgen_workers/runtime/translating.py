"""A platform's own topic, passed on to descgen's as its events."""

from collections.abc import Sequence
from datetime import timedelta

from descgen.errors import InputError
from descgen.files.rows import LeftOut
from descgen_workers.bus.messages import PlatformTopic, Received, Record
from descgen_workers.connectors.config import TopicMapping
from descgen_workers.connectors.topics import events_of
from descgen_workers.errors import BadEventError
from descgen_workers.intake import admitted
from descgen_workers.runtime.consumer import Consumer
from descgen_workers.service import Handler, Service

# More than this in a row is a wrong mapping or format: stop instead of draining the topic.
MAX_BAD_RECORDS_IN_A_ROW = 100


class Translating(Consumer):
    def __init__(self, service: Service, mapping: TopicMapping) -> None:
        if not service.kafka:
            raise InputError(f"reading the topic {mapping.name} needs DESCGEN_KAFKA_BOOTSTRAP_SERVERS")
        topics = [PlatformTopic(mapping.name)]
        super().__init__(service, f"sources.{mapping.name}", topics, _pass_on, self._translated)
        self._mapping = mapping
        self._bad_in_a_row = 0

    def _translated(self, record: Record) -> list[Received]:
        message = record.message
        try:
            events = events_of(self._mapping, message.key, message.value, message.time)
        except LeftOut:
            events = []
        self._bad_in_a_row = 0
        self.service.metrics.source_records.labels("topic", "accepted" if events else "left_out").inc()
        return [Received(event, message.time) for event in events]

    def dead_letter(self, record: Record, error: BadEventError) -> bool:
        if self._bad_in_a_row >= MAX_BAD_RECORDS_IN_A_ROW:
            raise InputError(f"{self._mapping.name}: stopped at one bad record after another: {error.detail}")
        is_new = super().dead_letter(record, error)
        self._bad_in_a_row += is_new
        return is_new


def _pass_on(service: Service, events: Sequence[Received]) -> Handler:
    """Of two changes with one `updated_at`, the later in the topic is the newer."""
    now = service.clock()
    service.bus.send([admitted(e.event, now + timedelta(microseconds=n)) for n, e in enumerate(events)])
    return lambda _: []
