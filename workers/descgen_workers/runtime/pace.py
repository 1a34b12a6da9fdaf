"""How many drafts one process asks the LLM for at once, and how long it rests when there is no answer."""

import math
import threading
from datetime import datetime, timedelta
from typing import NamedTuple

from descgen.errors import WriterUnavailableError
from descgen_workers.roles.jobs import Claimed
from descgen_workers.rules.timing import backoff

HOUR = 3600
_REMEMBERED_DRAFTS = 1000
# After a failure, so many answers allow one more request at once.
_ANSWERS_PER_STEP = 10


class Attempt(NamedTuple):
    number: int
    rests_before: int
    began_alone: bool


class Pace:
    """Shared by a writer's loops, each of which holds `lock` to use it."""

    def __init__(self, now: datetime, timeout_seconds: float) -> None:
        self.lock = threading.Lock()
        self.last_seller = ""
        self.rests_until = now
        self.at_once = 1
        self._timeout_seconds = timeout_seconds
        self._attempts = self._under_way = self._rests = self._outages = self._drafts = 0
        self._answers_since_rest = math.inf
        self._unanswered: dict[int, int] = {}
        """For a product whose draft got no answer, how many others had been written by then."""

    def begin(self) -> Attempt:
        self._attempts, self._under_way = self._attempts + 1, self._under_way + 1
        return Attempt(self._attempts, self._rests, began_alone=self._under_way == 1)

    def end(self) -> None:
        self._under_way -= 1

    def answered(self, attempt: Attempt, product: int, seconds: float) -> None:
        self._unanswered.pop(product, None)
        if attempt.rests_before == self._rests:  # or the answer may be older than the failure
            self._outages, self._drafts = 0, self._drafts + 1
            self._answers_since_rest += 1
            # An endpoint that answers one request after another must still answer the last in good time.
            in_good_time = self._timeout_seconds / 2 / max(seconds, 0.001)
            self.at_once = max(1, int(min(in_good_time, 1 + self._answers_since_rest / _ANSWERS_PER_STEP)))

    def rest(self, now: datetime, seconds: float) -> None:
        """One request then finds out whether the LLM is back."""
        self.rests_until = max(self.rests_until, now + timedelta(seconds=seconds))
        self._rests, self._answers_since_rest, self.at_once = self._rests + 1, 0, 1

    def not_answered(
        self, attempt: Attempt, now: datetime, claimed: Claimed, error: WriterUnavailableError
    ) -> tuple[float, bool]:
        """The job's wait, and whether it counts against the product.

        An endpoint may fail for one prompt alone. So a product that fails again, with no request beside it,
        after another has been written is taken for the cause, and backs off by itself.
        """
        asked = min(error.retry_after or 0, HOUR)
        before, self._unanswered[claimed.product] = self._unanswered.get(claimed.product), self._drafts
        self._unanswered = {
            key: at for key, at in self._unanswered.items() if self._drafts - at < _REMEMBERED_DRAFTS
        }
        was_alone = attempt.began_alone and attempt.number == self._attempts
        is_cause = was_alone and before is not None and before < self._drafts
        if not asked and (is_cause or claimed.failures):
            return backoff(claimed.failures + 1, first=60, longest=HOUR), is_cause
        # Requests that were under way together have met one outage.
        self._outages += attempt.rests_before == self._rests
        self.rest(now, wait := max(backoff(self._outages, 2, 300), asked))
        return wait, False
