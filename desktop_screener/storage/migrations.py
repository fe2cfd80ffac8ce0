"""The migrations that upgrade a project file to the current format version."""

from collections.abc import Callable, Iterable

from sqlite_utils import Database

from desktop_screener.storage import schema
from desktop_screener.storage.record_migration import (
    add_blocking_keys,
    add_notices_and_corrections,
    add_registrations,
)
from desktop_screener.storage.round_migration import add_rounds
from desktop_screener.storage.sql import edit_schema


def _create_initial_tables(db: Database) -> None:
    db.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
    db.executescript(schema.VERSION_1_TABLES)


def _add_removed_imports_and_merge_history(db: Database) -> None:
    # The absolute path at the time of import. No output may replace that file.
    db.table("imports").add_column("path", str, not_null_default="")
    db.executescript(schema.VERSION_2_TABLES)
    _create_archives(db, schema.VERSION_2_ARCHIVED_TABLES)


def _add_version_4_tables(db: Database) -> None:
    db.executescript(schema.VERSION_4_TABLES)
    _create_archives(db, schema.VERSION_4_ARCHIVED_TABLES)
    add_notices_and_corrections(db)
    add_registrations(db)


def _add_version_5_tables(db: Database) -> None:
    db.executescript(schema.VERSION_5_TEXT_VERSIONS)
    # SQLite's documented way to drop a foreign key without copying the table.
    with edit_schema(db):
        db.execute(
            """UPDATE sqlite_master SET sql = replace(sql, ' REFERENCES copies', '')
            WHERE name IN ('records', 'originals')"""
        )
    db.executescript(schema.VERSION_5_HIDDEN_RECORDS)


def _add_version_6_indexes(db: Database) -> None:
    db.executescript(schema.VERSION_6_INDEXES)
    add_blocking_keys(db)


def _create_archives(db: Database, tables: Iterable[str]) -> None:
    for table in tables:
        db.execute(f"CREATE TABLE removed_{table} AS SELECT 0 AS removal_id, * FROM {table} WHERE 0")


# A released migration never changes. The format version is the number of migrations applied.
MIGRATIONS: list[Callable[[Database], None]] = [
    _create_initial_tables,
    _add_removed_imports_and_merge_history,
    add_rounds,
    _add_version_4_tables,
    _add_version_5_tables,
    _add_version_6_indexes,
]


def get_format_version(db: Database) -> int:
    """Return the format version of `db`, which is 0 for an empty database."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: Database) -> None:
    """Apply the pending migrations, in one transaction per migration."""
    for version in range(get_format_version(db), len(MIGRATIONS)):
        with db.atomic():
            MIGRATIONS[version](db)
            db.execute(f"PRAGMA user_version = {version + 1}")
