"""Migrations, and whether a database is at this release's version."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select

from descgen_workers.errors import SchemaAheadError, SchemaBehindError
from descgen_workers.store.database import Database

_MIGRATIONS = Path(__file__).parent / "migrations"
_MIGRATION_LOCK = int.from_bytes(b"descgen")


def migrate(database: Database) -> None:
    with database.write() as session:
        if not database.file:
            session.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        if not _is_current(session.connection()):
            command.upgrade(alembic_config(session.connection()), "head")


def require_current(database: Database) -> None:
    if database.file and not database.file.exists():
        raise SchemaBehindError(f"there is no database at {database.file}; run `descgen setup`")
    with database.read() as session:
        if not _is_current(session.connection()):
            raise SchemaBehindError("the database's tables are missing or out of date; run `descgen setup`")


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    return config


def _is_current(connection: Connection) -> bool:
    scripts = ScriptDirectory(str(_MIGRATIONS))
    stored = MigrationContext.configure(connection).get_current_revision()
    if stored and stored not in {script.revision for script in scripts.walk_revisions()}:
        raise SchemaAheadError(f"the database has format {stored}, from a newer descgen or another program")
    return stored == scripts.get_current_head()
