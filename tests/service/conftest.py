from contextlib import ExitStack, closing

import psycopg
import pytest

from tests.endpoint import completion
from tests.service.platform import Platform


def _drop(url):
    """At once: files that have reached the disk take far longer to delete."""
    server, _, name = url.rpartition("/")
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["embedded", "kafka"])
def make_platform(request, tmp_path):
    """Every behaviour test runs twice: on SQLite with no broker, and on PostgreSQL with Kafka."""
    with ExitStack() as opened:

        def make(before_setup=lambda url: None, **settings):
            url, kafka = f"sqlite:///{tmp_path}/descgen.db", None
            if request.param == "kafka":
                postgres, kafka = map(request.getfixturevalue, ("postgres", "kafka"))
                url = postgres.new_database()
                opened.callback(_drop, url)
            before_setup(url)
            return opened.enter_context(closing(Platform(url, kafka, **settings)))

        yield make


@pytest.fixture
def platform(make_platform):
    return make_platform()


@pytest.fixture
def scripted(make_platform, endpoint):
    """A platform whose LLM gives these texts in turn, and then the last one again."""

    def make(*texts, **settings):
        endpoint.replies = [completion(text) if isinstance(text, str) else text for text in texts]
        return make_platform(**endpoint.settings | {"threshold": 3, "recheck_seconds": 0} | settings)

    return make


only_embedded = pytest.mark.parametrize("make_platform", ["embedded"], indirect=True)
only_kafka = pytest.mark.parametrize("make_platform", ["kafka"], indirect=True)
