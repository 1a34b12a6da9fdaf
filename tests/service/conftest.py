from contextlib import ExitStack, closing

import pytest

from tests.service.platform import Platform


@pytest.fixture(params=["embedded", "kafka"])
def make_platform(request, tmp_path):
    """Every behaviour test runs twice: on SQLite with no broker, and on PostgreSQL with Kafka."""
    with ExitStack() as opened:

        def make(**settings):
            if request.param == "embedded":
                platform = Platform(f"sqlite:///{tmp_path}/descgen.db", None, **settings)
            else:
                postgres, kafka = map(request.getfixturevalue, ("postgres", "kafka"))
                platform = Platform(postgres.new_database(), kafka, **settings)
            return opened.enter_context(closing(platform))

        yield make


@pytest.fixture
def platform(make_platform):
    return make_platform()


only_kafka = pytest.mark.parametrize("make_platform", ["kafka"], indirect=True)
