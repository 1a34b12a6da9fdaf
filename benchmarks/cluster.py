"""Real `descgen worker pool` processes, on Kafka and PostgreSQL over loopback."""

import os
import re
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import func, select

import descgen
from benchmarks.inputs import as_events
from descgen_workers.service import Service
from descgen_workers.settings import ServiceSettings
from descgen_workers.store.tables import Review
from tests.servers import Kafka, Postgres

_LONGEST_STALL = 180


@dataclass(frozen=True)
class Workers:
    service: Service
    processes: list[subprocess.Popen[bytes]]

    def seconds_for(self, reviews: Sequence[descgen.Review]) -> float:
        """From the first one sent to the last one committed. Their ids are new."""
        events = as_events(reviews)
        stored, started = self._stored(), time.perf_counter()
        goal, moved = stored + len({review.review_id for review in reviews}), started
        for start in range(0, len(events), 5000):
            self.service.bus.send(events[start : start + 5000])
        while stored < goal:
            time.sleep(min(max(0.05, (goal - stored) / 2000), 10))  # counting takes a core too
            if (now := self._stored()) > stored:
                stored, moved = now, time.perf_counter()
            if time.perf_counter() - moved > _LONGEST_STALL or any(p.poll() for p in self.processes):
                raise RuntimeError("the workers have stopped")
        return time.perf_counter() - started

    def megabytes(self) -> float:
        """The first worker's peak so far, on Linux."""
        status = Path(f"/proc/{self.processes[0].pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6

    def database_bytes(self) -> int:
        with self.service.database.read() as session:
            return int(session.scalar(select(func.pg_database_size(func.current_database()))) or 0)

    def _stored(self) -> int:
        with self.service.database.read() as session:
            return session.scalar(select(func.count()).select_from(Review)) or 0


class Cluster(ExitStack):
    def __init__(self, warm_up: Sequence[descgen.Review]) -> None:
        super().__init__()
        self._warm_up = warm_up
        self._kafka = self.enter_context(closing(Kafka()))
        self._postgres = self.enter_context(closing(Postgres()))

    @contextmanager
    def workers(self, count: int = 1, threads: int | None = None) -> Iterator[Workers]:
        """On new topics and a new database, with their models loaded."""
        own = {
            "database_url": self._postgres.new_database(),
            "kafka_bootstrap_servers": self._kafka.address,
            "topic_prefix": f"{secrets.token_hex(4)}.",
            "log_level": "error",
        }
        variables = os.environ | {f"DESCGEN_{name.upper()}": value for name, value in own.items()}
        variables |= {"OMP_NUM_THREADS": str(threads)} if threads else {}
        command = [sys.executable, "-m", "descgen_workers", "worker", "pool", "--port", "0"]
        with closing(Service(ServiceSettings(**own))) as service, ExitStack() as running:
            service.set_up()
            workers = Workers(service, [])
            for _ in range(count):
                workers.processes.append(subprocess.Popen(command, env=variables))  # noqa: S603
                running.callback(workers.processes[-1].wait)
                running.callback(workers.processes[-1].kill)
            # Twice, since a worker may join during the first round. The products spread over the partitions.
            for again in range(2):
                ids = [{"review_id": f"warm-{again}-{n}", "product_id": f"warm-{n % 97}"} for n in range(999)]
                workers.seconds_for(
                    [r.model_copy(update=i) for r, i in zip(self._warm_up, ids, strict=False)]
                )
            yield workers
