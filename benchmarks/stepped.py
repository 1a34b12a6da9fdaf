"""The service in this process, with no broker, and its roles stepped by hand."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import descgen
from benchmarks.inputs import Inputs, as_events
from descgen_workers.runtime.loop import Loop
from descgen_workers.service import Service
from descgen_workers.settings import ServiceSettings


@contextmanager
def embedded(database_url: str, **settings: Any) -> Iterator[Service]:
    own = ServiceSettings(database_url=database_url, kafka_bootstrap_servers="", **settings)
    with closing(Service(own)) as service:
        service.set_up()
        yield service


def deliver(service: Service, reviews: Sequence[descgen.Review], loops: Sequence[Loop]) -> None:
    service.bus.send(as_events(reviews))
    for loop in loops:
        while loop.step():
            pass


def bestseller(inputs: Inputs) -> list[descgen.Review]:
    """The reviews of the most reviewed product in `devices`, oldest first."""
    reviews = inputs.reviews("devices")
    [(product_id, _)] = Counter(review.product_id for review in reviews).most_common(1)
    return sorted((r for r in reviews if r.product_id == product_id), key=lambda r: str(r.created_at))
