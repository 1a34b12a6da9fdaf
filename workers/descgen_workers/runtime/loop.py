"""The shape of every long-running piece of work."""

import time

import structlog

from descgen_workers.errors import is_outage, summary
from descgen_workers.rules.timing import backoff
from descgen_workers.service import Service

log = structlog.get_logger()


class Loop:
    """Repeats `step` until the service stops, and waits out failures."""

    idle_seconds = 0.2

    def __init__(self, service: Service, name: str) -> None:
        self.service = service
        self.name = name

    def step(self) -> bool:
        """Do one piece of work, and say whether there was any."""
        raise NotImplementedError

    def while_waiting(self) -> None:
        """Called a few times a second while a failure is waited out."""

    def close(self) -> None:
        """Give up what the loop holds."""

    def run(self) -> None:
        failures = 0
        try:
            while not self.service.stopping.is_set():
                self.service.health.beat(self.name)
                try:
                    if not self.step():
                        self.service.stopping.wait(self.idle_seconds)
                    failures = 0
                    self.service.health.report(self.name, None)
                except Exception as error:  # noqa: BLE001 - reported, and the same work is tried again
                    failures += 1
                    self._report(error)
                    self.wait(backoff(failures, first=0.5, longest=10))
        finally:
            self.close()

    def wait(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end and not self.service.stopping.wait(0.2):
            self.service.health.beat(self.name)
            self.while_waiting()

    def _report(self, error: Exception) -> None:
        self.service.health.report(self.name, summary(error))
        self.service.metrics.loop_failures.labels(self.name).inc()
        (log.warning if is_outage(error) else log.error)("waiting", loop=self.name, error=summary(error))
