"""One `openai` writer on the same products, with an endpoint that answers in 5 s, and at once.

The endpoint answers with some of the prompt's notes, and the check of them is the real one.
"""

import json
import re
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from sqlalchemy import func, select

import descgen
from benchmarks.inputs import Inputs
from benchmarks.stepped import deliver, embedded
from descgen.models import entail
from descgen_workers.runtime.process import loops_for
from descgen_workers.store.tables import Job
from tests.endpoint import Endpoint, completion

_PRODUCTS, _REVIEWS, _SENTENCES = 40, 40, 6


def seconds_for(reviews: Sequence[descgen.Review], delay: float) -> float:
    def answer(request: Any) -> Any:
        time.sleep(delay)
        notes = re.findall(r'^- (".*")$', request["messages"][0]["content"], re.MULTILINE)[-_SENTENCES:]
        return completion(" ".join(f"{json.loads(note).rstrip('.!').capitalize()}." for note in notes))

    entail._loaded.cache_clear()  # with the answers that it remembers
    with (
        closing(Endpoint()) as endpoint,
        tempfile.TemporaryDirectory() as folder,
        embedded(f"sqlite:///{folder}/db", quiet_seconds=0, **endpoint.settings) as service,
    ):
        endpoint.replies = [answer]
        deliver(service, reviews, loops_for(service, "pool"))
        loops = [threading.Thread(target=loop.run) for loop in loops_for(service, "writer")]
        started = time.perf_counter()
        for loop in loops:
            loop.start()
        while True:
            with service.database.read() as session:
                if not session.scalar(select(func.count()).where(Job.kind == "draft", Job.failures == 0)):
                    break
            time.sleep(0.2)
        seconds = time.perf_counter() - started
        service.stopping.set()
        for loop in loops:
            loop.join()
        print(f"answering in {delay} s: {len(endpoint.requests)} requests in {seconds:.1f} s", flush=True)
        return seconds


def run(inputs: Inputs) -> None:
    reviews = inputs.of_products("clothing", inputs.size(_PRODUCTS), _REVIEWS)
    at_once, slow = (seconds_for(reviews, delay) for delay in (0, 5))
    print(f"ratio {at_once / slow:.2f}; the aim is at least 0.8")
