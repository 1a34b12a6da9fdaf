import secrets

import pytest

from tests.processes.command import Shell


@pytest.fixture
def shell(tmp_path):
    """The embedded mode, in an empty folder."""
    with Shell(tmp_path, writer="extractive", quiet_seconds=0) as opened:
        yield opened


@pytest.fixture
def cluster(shell, kafka, postgres):
    shell.settings |= {
        "database_url": postgres.new_database(),
        "kafka_bootstrap_servers": kafka.address,
        "topic_prefix": f"{secrets.token_hex(4)}.",
        "topic_partitions": 4,
    }
    return shell
