"""A database of every format, as the release of that format left it, opens whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from sqlalchemy import MetaData, create_engine, func, insert, select

from descgen_workers.seller.inbox import Filters, inbox
from descgen_workers.seller.scope import Seller
from descgen_workers.store import schema
from descgen_workers.store.database import Database
from tests.service.test_rebuild import run_out

FIXTURES = Path(__file__).parents[1] / "formats"
FORMATS = sorted(path.name[:4] for path in Path(schema.__file__).parent.glob("migrations/versions/0*.py"))
APPROVED = "Own text.\n\nThe lid is easy to clean. It pours."


def restore(version, folder, url):
    """A format with no fixture fails here: make one with tools/store_format.py."""
    file = url.removeprefix("sqlite:///") if url.startswith("sqlite") else folder / "old.db"
    with closing(sqlite3.connect(file)) as stored:
        stored.executescript((FIXTURES / f"{version}.sql").read_text("utf-8"))
    if not url.startswith("sqlite"):
        copy_to_postgresql(create_engine(f"sqlite:///{file}"), Database(url), version)


def copy_to_postgresql(source, target, version):
    old, new = MetaData(), MetaData()
    with source.connect() as stored, target.write() as session:
        command.upgrade(schema.alembic_config(session.connection()), version)
        old.reflect(stored)
        new.reflect(session.connection())
        session.connection().exec_driver_sql("SET LOCAL timezone = 'UTC'")
        for table in (
            table for table in new.sorted_tables if table.name not in {"alembic_version", "outbox"}
        ):
            rows = stored.execute(select(old.tables[table.name])).mappings().all()
            for row in rows:
                session.execute(insert(table), {name: v for name, v in row.items() if v is not None})
            if rows and "id" in table.c:
                session.execute(select(func.setval(f"{table.name}_id_seq", max(row["id"] for row in rows))))
    source.dispose()
    target.engine.dispose()


@pytest.mark.parametrize("version", FORMATS)
def test_it_opens_whole_and_work_goes_on(make_platform, tmp_path, version):
    platform = make_platform(before_setup=lambda url: restore(version, tmp_path, url), threshold=3)
    kettle, history = platform.status("kettle", "north"), sorted(s["status"] for s in platform.suggestions())
    assert (kettle["description"], kettle["history"][0]["actor"], kettle["reviews"]) == (
        APPROVED,
        "operator",
        4,
    )
    assert (history, platform.status("jug", "north")["reviews"]) == (["approved", "pending", "rejected"], 5)
    assert "Too short" in {row.rejection_reason for row in platform.rows("suggestions")}
    with platform.service.reading() as tx:
        [pending] = inbox(tx, Seller("north", "s1", "ana"), Filters(q="JUG")).items

    platform.advance(days=max(0, (pending.created_at - platform.now).days) + 2)
    platform.decide("suggestion.approved", suggestion_id=pending.suggestion_id, shop="north")
    platform.decide("description.reverted", product_id="kettle", revision=0, from_revision=1, shop="north")
    platform.send("review.created", review_id="kettle4", product_id="kettle", shop="north", text="A quokka.")
    run_out(platform.rebuilding)
    platform.settle()
    assert [platform.status(name, "north")["description"] for name in ("kettle", "jug")] == [
        "Own text.",
        f"Own text.\n\n{pending.text}",
    ]
    assert (platform.tables_holding("quokka"), platform.overview()["pools_stale"]) == (set(), 0)
    assert [row.points_changes == row.change_count for row in platform.rows("products")] == [True, True]
    assert all(row.reading for row in platform.rows("sentences"))
