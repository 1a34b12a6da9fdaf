"""A pool worker's time for one new review, for a product that has 10,000 and for one that has 100.

Each has a PostgreSQL database to itself, so that a scan of a whole table cannot slow both alike.
"""

import statistics
import time
from contextlib import ExitStack, closing

from benchmarks.inputs import Inputs, as_events
from benchmarks.stepped import bestseller, deliver, embedded
from descgen_workers.runtime.process import loops_for
from tests.servers import Postgres

_NEW = 100


def run(inputs: Inputs) -> None:
    reviews = bestseller(inputs)
    seconds: dict[int, list[float]] = {size: [] for size in (100, max(101, inputs.size(10_000)))}
    with closing(Postgres()) as postgres, ExitStack() as opened:
        services = {size: opened.enter_context(embedded(postgres.new_database())) for size in seconds}
        pools = {size: loops_for(service, "pool")[0] for size, service in services.items()}
        for size, service in services.items():
            deliver(service, reviews[:size], [pools[size]])
        for event in as_events(reviews[-_NEW:]):
            for size, service in services.items():
                service.bus.send([event])
                started = time.perf_counter()
                pools[size].step()
                seconds[size].append(time.perf_counter() - started)
    small, large = medians = [statistics.median(each) for each in seconds.values()]
    for size, median in zip(seconds, medians, strict=True):
        print(f"with {size:,} reviews: {median * 1000:.1f} ms, the median of {_NEW}")
    print(f"ratio {large / small:.2f}; the aim is at most 1.2")
