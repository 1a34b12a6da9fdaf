"""What Kafka and PostgreSQL cost, and how pool workers scale with the backlog and with their number."""

import time
from collections.abc import Sequence

import descgen
from benchmarks.cluster import Cluster
from benchmarks.inputs import Inputs
from descgen.extract.collect import extract_all
from descgen.extract.extractor import Extractor

_HOUSEHOLD = 32_000


def beside_extraction(inputs: Inputs) -> None:
    reviews = inputs.household(inputs.size(_HOUSEHOLD))
    _seconds_to_extract(inputs.warm_up())
    alone = len(reviews) / _seconds_to_extract(reviews)
    print(f"{len(reviews):,} reviews, extraction alone: {alone:.0f} reviews/s", flush=True)
    with Cluster(inputs.warm_up()) as cluster, cluster.workers() as worker:
        rate = len(reviews) / worker.seconds_for(reviews)
    print(f"through one pool worker: {rate:.0f} reviews/s")
    print(f"ratio {rate / alone:.2f}; the aim is at least 0.7")


def tenfold_backlog(inputs: Inputs) -> None:
    seconds = []
    with Cluster(inputs.warm_up()) as cluster:
        for count in (inputs.size(_HOUSEHOLD), 10 * inputs.size(_HOUSEHOLD)):
            with cluster.workers() as worker:
                empty = worker.database_bytes()
                seconds.append(worker.seconds_for(inputs.household(count)))
                print(
                    f"{count:,} reviews: {seconds[-1]:.1f} s, a peak of {worker.megabytes():.0f} MB,"
                    f" {(worker.database_bytes() - empty) / count:.0f} bytes of database each",
                    flush=True,
                )
    print(f"ratio {seconds[1] / seconds[0]:.1f}; the aim is at most 11")


def two_beside_one(inputs: Inputs) -> None:
    reviews, rates = inputs.household(inputs.size(_HOUSEHOLD)), []
    with Cluster(inputs.warm_up()) as cluster:
        for count in (1, 2):
            with cluster.workers(count, threads=1) as workers:
                rates.append(len(reviews) / workers.seconds_for(reviews))
            print(f"{len(reviews):,} reviews, {count} of one thread: {rates[-1]:.0f} reviews/s", flush=True)
    print(f"ratio {rates[1] / rates[0]:.2f}; the aim is at least 1.6")


def _seconds_to_extract(reviews: Sequence[descgen.Review]) -> float:
    """With a vector for every pooled sentence, as in the service."""
    started = time.perf_counter()
    for _ in extract_all(reviews, Extractor(descgen.Settings()), None):
        pass
    return time.perf_counter() - started
