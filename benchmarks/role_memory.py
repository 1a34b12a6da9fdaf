"""The peak memory of each role's loop, in a process of its own, on real reviews.

Usage: python -m benchmarks.role_memory REVIEWS PRODUCTS

DESCGEN_WRITER chooses the writer. The roles share a temporary SQLite file, and no broker.
"""

import multiprocessing
import resource
import sys
import tempfile
import time

import descgen
from benchmarks.stepped import embedded
from descgen_workers.backfill import backfill
from descgen_workers.runtime.process import ROLES, Role, loops_for


def work(role: Role, database_url: str) -> None:
    with embedded(database_url, quiet_seconds=0) as service:
        loops, started = loops_for(service, role), time.monotonic()
        while any(loop.step() for loop in loops):
            pass
    gibibytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20  # on Linux
    print(f"{role:10} {gibibytes:5.2f} GiB, busy for {time.monotonic() - started:.0f} s")


def main(reviews: str, products: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with embedded(url := f"sqlite:///{folder}/descgen.db") as service:
            backfill(service, [*descgen.read_products(products), *descgen.read_reviews(reviews)], print)
        for role in ROLES:
            process = multiprocessing.get_context("spawn").Process(target=work, args=(role, url))
            process.start()
            process.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
