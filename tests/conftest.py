import os
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

import descgen
from descgen.extract.extractor import Extractor
from descgen.extract.review import ReviewText
from tests.endpoint import Endpoint
from tests.servers import ROOT, Kafka, MissingServerError, Postgres

SMALL_WRITER = "HuggingFaceTB/SmolLM2-360M-Instruct"
EXAMPLE_REVIEWS = ROOT / "examples/reviews.jsonl"
EXAMPLE_PRODUCTS = ROOT / "examples/products.jsonl"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

# A developer's own settings must not point the tests at a real database.
for _name in [name for name in os.environ if name.startswith("DESCGEN_") and name != "DESCGEN_TEST_DATA"]:
    del os.environ[_name]


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")
    parser.addoption("--long", action="store_true", help="run the fault suite in its long form")
    parser.addoption("--fault-seed", type=int, default=1)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped under --no-skips: {report.longrepr[-1]}"
    return report


def started(server):
    try:
        return closing(server())
    except MissingServerError as missing:
        pytest.skip(str(missing))


@pytest.fixture(scope="session")
def kafka():
    with started(Kafka) as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with started(Postgres) as server:
        yield server


@pytest.fixture
def endpoint():
    with closing(Endpoint()) as server:
        yield server


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("DESCGEN_TEST_DATA", "no data"))
    if not (folder / "reviews").is_dir():
        pytest.skip("DESCGEN_TEST_DATA does not name a folder with real reviews; see docs/development.md")
    return folder


@pytest.fixture(scope="session")
def extractor():
    return Extractor(descgen.Settings())


@pytest.fixture(scope="session")
def facts(extractor):
    """Distinct sentences that the real classifier finds usable; each run of 20 names 20 parts."""
    parts = ["handle", "lid", "strap", "zipper", "cord", "screen", "pocket", "wheel", "blade", "spout"]
    parts += ["frame", "cushion", "battery", "button", "filter", "tray", "hinge", "cover", "shelf", "lens"]
    virtues = [
        "is sturdy and easy to clean",
        "is lightweight and fits easily in a bag",
        "is soft, smooth and comfortable to use",
        "is compact and easy to store",
        "is large, bright and easy to see",
        "is quiet and easy to adjust",
    ]
    sentences = [f"The {part} {virtue}." for virtue in virtues for part in parts]
    extracted = extractor.extract([ReviewText(sentence) for sentence in sentences])
    assert [s.text for review in extracted for s in review.sentences if not s.candidate] == []
    return sentences
