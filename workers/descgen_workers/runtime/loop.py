"""The shape of every long-running piece of work."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

import structlog

from descgen_workers.errors import is_outage, summary
from descgen_workers.rules.timing import backoff
from descgen_workers.service import Service, Transaction

MODEL_THREAD = "models"

_Result = TypeVar("_Result")
log = structlog.get_logger()


class StoppedError(Exception):
    """The service stopped before the work was done."""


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
                    self.report(error, self.name)
                    self.wait(backoff(failures, first=0.5, longest=10))
        finally:
            self.close()

    def wait(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end and not self.service.stopping.wait(min(0.2, seconds)):
            self.service.health.beat(self.name)
            self.while_waiting()

    def attend(self, work: Callable[[], _Result], renew: Callable[[Transaction], object]) -> _Result:
        """Runs models in a thread of their own, outside any transaction, while this one keeps a lease."""
        result: Future[_Result] = Future()

        def run() -> None:
            try:
                result.set_result(work())
            except Exception as error:  # noqa: BLE001 - raised again by `result.result()`
                result.set_exception(error)

        threading.Thread(target=run, name=MODEL_THREAD, daemon=True).start()
        settings = self.service.settings
        renewed = last_running = time.monotonic()
        while not wait([result], timeout=0.1).done:
            self.service.health.beat(self.name)
            if not self.service.stopping.is_set():
                last_running = time.monotonic()
            elif time.monotonic() - last_running >= settings.shutdown_seconds:
                raise StoppedError
            if time.monotonic() - renewed > settings.lease_seconds / 3:
                renewed = time.monotonic()
                self._renew(renew)
        return result.result()

    def _renew(self, renew: Callable[[Transaction], object]) -> None:
        try:
            with self.service.transaction() as tx:
                renew(tx)
        except Exception as error:
            if not is_outage(error):
                raise
            # Leaving now would start the work a second time, beside the thread that is still at it.
            log.warning("lease_not_renewed", error=summary(error))

    def report(self, error: Exception, name: str) -> None:
        self.service.health.report(name, summary(error))
        self.service.metrics.loop_failures.labels(name).inc()
        (log.warning if is_outage(error) else log.error)("waiting", loop=name, error=summary(error))
