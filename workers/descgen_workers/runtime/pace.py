"""How many drafts one process asks the LLM for at once, and how long it rests when there is no answer."""

import threading
from datetime import datetime, timedelta

from descgen.errors import WriterUnavailableError
from descgen_workers.roles.jobs import Claimed
from descgen_workers.rules.timing import backoff

HOUR = 3600
_REMEMBERED_DRAFTS = 1000


class Pace:
    """Shared by a writer's loops, each of which holds `lock` to use it."""

    def __init__(self, now: datetime, timeout_seconds: float) -> None:
        self.lock = threading.Lock()
        self.last_seller = ""
        self.rests_until = now
        self.at_once = 1
        self._timeout_seconds = timeout_seconds
        self._outages = self._drafts = 0
        self._unanswered: dict[int, int] = {}
        """For a product whose draft got no answer, how many others had been written by then."""

    def answered(self, product: int, seconds: float) -> None:
        self._outages, self._drafts = 0, self._drafts + 1
        self._unanswered.pop(product, None)
        # An endpoint that answers one request after another must still answer the last in good time.
        self.at_once = max(1, int(self._timeout_seconds / 2 / max(seconds, 0.001)))

    def rest(self, now: datetime, seconds: float) -> None:
        """One request then finds out whether the LLM is back."""
        self.rests_until, self.at_once = max(self.rests_until, now + timedelta(seconds=seconds)), 1

    def not_answered(
        self, now: datetime, claimed: Claimed, error: WriterUnavailableError
    ) -> tuple[float, bool]:
        """The job's wait, and whether it counts against the product.

        An endpoint may fail for one prompt alone. So a product that fails again after another has been
        written is taken for the cause, and backs off by itself.
        """
        asked = min(error.retry_after or 0, HOUR)
        before, self._unanswered[claimed.product] = self._unanswered.get(claimed.product), self._drafts
        self._unanswered = {
            key: at for key, at in self._unanswered.items() if self._drafts - at < _REMEMBERED_DRAFTS
        }
        is_cause = before is not None and before < self._drafts
        if not asked and (is_cause or claimed.failures):
            return backoff(claimed.failures + 1, first=60, longest=HOUR), is_cause
        # Requests that were under way together have met one outage.
        self._outages = max(1, self._outages + (now >= self.rests_until))
        self.rest(now, wait := max(backoff(self._outages, 2, 300), asked))
        return wait, False
