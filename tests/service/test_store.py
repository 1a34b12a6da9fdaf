"""The stored format, and workers side by side."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event, text

from descgen_schemas import ReviewCreated, SuggestionApproved
from descgen_workers.bus.messages import Received
from descgen_workers.errors import SchemaAheadError
from descgen_workers.roles import approval, pool
from descgen_workers.store.schema import migrate, require_current
from descgen_workers.store.tables import Table
from tests.service.conftest import only_embedded


def test_the_migrations_build_the_tables_that_the_code_expects(platform):
    with platform.service.database.read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), Table.metadata) == []


@pytest.mark.parametrize("open_database", [migrate, require_current])
def test_a_database_from_a_newer_release_is_refused(platform, open_database):
    with platform.service.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SchemaAheadError):
        open_database(platform.service.database)


def run_at_once(platform, role, batches):
    handlers = [
        role.prepare(platform.service, [Received(e, platform.now) for e in batch]) for batch in batches
    ]
    with ThreadPoolExecutor(len(handlers)) as workers:
        list(workers.map(platform.service.run, handlers))


def test_workers_that_share_products_count_each_candidate_once(platform, facts):
    def review(number, product):
        return ReviewCreated(review_id=f"{product}-{number}", product_id=product, text=facts[number % 30])

    orders = ["abc", "cba", "bca", "acb"]
    run_at_once(
        platform,
        pool,
        [[review(n, p) for p in order for n in range(10 * w, 10 * w + 15)] for w, order in enumerate(orders)],
    )
    assert [platform.status(product)["candidates"] for product in "abc"] == [30, 30, 30]


def test_of_several_approvals_at_once_one_takes_effect(platform, facts):
    suggestion_id = platform.suggestion_for(facts[:20])["suggestion_id"]
    clicks = [
        [SuggestionApproved(suggestion_id=suggestion_id, seller_id="s1", actor=f"tab{n}")] for n in range(4)
    ]
    run_at_once(platform, approval, clicks)
    assert len(platform.events("description.updated")) == 1
    assert platform.refusals() == ["already_decided"] * 3


@only_embedded
def test_handling_reviews_scans_no_table(platform, facts):
    plans = []

    @event.listens_for(platform.service.database.engine, "before_cursor_execute")
    def explain(_connection, cursor, statement, parameters, *_):
        if statement.startswith("SELECT") and "WHERE" in statement:
            plans.extend(
                row[3] for row in cursor.connection.execute(f"EXPLAIN QUERY PLAN {statement}", parameters)
            )

    platform.send_reviews(facts[:3], shop="north", product_id="p2")
    assert platform.suggestion_for(facts[:20])
    platform.send("review.updated", review_id="r0", hidden=True)
    platform.settle()
    platform.rebuilding.step()
    assert any(plan.startswith("SEARCH reviews") for plan in plans)
    assert not [
        plan for plan in plans if plan.startswith("SCAN") and plan.split()[1] in Table.metadata.tables
    ]
