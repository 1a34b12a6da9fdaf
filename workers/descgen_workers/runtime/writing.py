"""The writer's loop: claim a job, keep its lease through a slow draft, and back off from failures."""

import threading
import time
from concurrent.futures import Future, wait
from datetime import timedelta
from functools import partial

import structlog

from descgen.draft import Draft, write_draft
from descgen.errors import BadDraftError, WriterAccessError, WriterUnavailableError
from descgen.write.brief import Brief
from descgen_workers.errors import is_outage, summary
from descgen_workers.roles import jobs
from descgen_workers.roles.writer import finish, read_assignment
from descgen_workers.rules.timing import backoff
from descgen_workers.runtime.loop import Loop
from descgen_workers.service import Service
from descgen_workers.store.tables import Product

HOUR = 3600
NO_ACCESS_SECONDS = 300

log = structlog.get_logger()


class _StoppedError(Exception):
    """The service stopped before the draft was done."""


class Writing(Loop):
    idle_seconds = 0.5

    def __init__(self, service: Service) -> None:
        super().__init__(service, "writer")
        self._outages = 0
        self._rests_until = service.clock()

    def step(self) -> bool:
        if self.service.clock() < self._rests_until:
            return False
        with self.service.transaction() as tx:
            claimed = jobs.claim(tx)
            if claimed is None:
                return False
            product = tx.session.get_one(Product, claimed.product)
        with structlog.contextvars.bound_contextvars(
            shop=product.shop or None, product_id=product.product_id
        ):
            try:
                outcome = self._work_on(claimed)
            except Exception as error:
                if is_outage(error):
                    raise  # the lease runs out, and the job is due again
                outcome = self._give_up(claimed, error)
            self.service.metrics.jobs.labels(outcome).inc()
        return True

    def _work_on(self, claimed: jobs.Claimed) -> str:
        with self.service.reading() as tx:
            assignment = read_assignment(tx, claimed)
        draft = self._draft(claimed, assignment.brief) if assignment.worth_writing else None
        if draft and not draft.text:
            raise BadDraftError("no sentence is fit for a listing")
        generative = self.service.writer.generative
        suggested = self.service.run(
            partial(finish, claimed=claimed, assignment=assignment, draft=draft, generative=generative)
        )
        outcome = "suggested" if suggested else "discarded" if draft else "skipped"
        log.info("job_done", outcome=outcome)
        return outcome

    def _draft(self, claimed: jobs.Claimed, brief: Brief) -> Draft:
        """Writes in a thread of its own, outside any transaction, while this one renews the lease."""
        result: Future[Draft] = Future()

        def write() -> None:
            try:
                with self.service.metrics.draft_seconds.time():
                    result.set_result(write_draft(brief, self.service.writer, self.service.encoder))
            except Exception as error:  # noqa: BLE001 - raised again by `result.result()`
                result.set_exception(error)

        threading.Thread(target=write, name="draft", daemon=True).start()
        settings = self.service.settings
        renewed = last_running = time.monotonic()
        while not wait([result], timeout=0.1).done:
            self.service.health.beat(self.name)
            if not self.service.stopping.is_set():
                last_running = time.monotonic()
            elif time.monotonic() - last_running >= settings.shutdown_seconds:
                raise _StoppedError
            if time.monotonic() - renewed > settings.lease_seconds / 3:
                renewed = time.monotonic()
                self._renew(claimed)
        draft = result.result()
        self._outages = 0
        return draft

    def _renew(self, claimed: jobs.Claimed) -> None:
        try:
            with self.service.transaction() as tx:
                jobs.renew(tx, claimed)
        except Exception as error:
            if not is_outage(error):
                raise
            # Leaving now would start a second draft beside the one that is still being written.
            log.warning("lease_not_renewed", error=summary(error))

    def _give_up(self, claimed: jobs.Claimed, error: Exception) -> str:
        if isinstance(error, _StoppedError):
            outcome, seconds = "handed_back", 0.0
        elif isinstance(error, WriterAccessError):
            outcome, seconds = "unavailable", NO_ACCESS_SECONDS
        elif isinstance(error, WriterUnavailableError):
            self._outages += 1
            outcome, seconds = (
                "unavailable",
                max(backoff(self._outages, 2, 300), min(error.retry_after or 0, HOUR)),
            )
        else:
            outcome, seconds = "failed", backoff(claimed.failures + 1, first=5, longest=24 * HOUR)
        reason = None if outcome == "handed_back" else summary(error)
        with self.service.transaction() as tx:
            jobs.hand_back(tx, claimed, seconds, reason, failed=outcome == "failed")
        if outcome == "unavailable":  # every other job would fail alike
            self._rests_until = tx.now + timedelta(seconds=seconds)
        log.warning("job_not_done", outcome=outcome, error=reason, retry_in_seconds=seconds)
        return outcome
