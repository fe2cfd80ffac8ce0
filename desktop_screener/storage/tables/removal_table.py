"""Removed imports and their archived rows. Table `removed_X` has `removal_id` and the columns of `X`."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from sqlite_utils import Database

from desktop_screener.core.decision_log import ValidationSample
from desktop_screener.storage.schema import ARCHIVED_TABLES, VERSION_4_ARCHIVED_TABLES
from desktop_screener.storage.sql import IN_LIST, encode_json, fetch_integers, get_table, get_timestamp
from desktop_screener.storage.tables import record_table

# The key by which decisions reference a step. An undo or redo has the key of its target.
_STEP_KEY = "(stage, coalesce(target, number))"


class RemovedImport(NamedTuple):
    """An import that can be restored."""

    id: int
    file: str
    source: str
    # The time of removal.
    time: str
    copy_count: int


class RemovalContext(NamedTuple):
    """The state of the project when an import was removed."""

    # Pairs of a removed copy's id and the id of a remaining copy of the same record.
    remaining_copies: Sequence[tuple[int, int]]
    import_ids: Sequence[int]
    # The number of the step that logged the removal.
    revision: int
    sample: ValidationSample | None


def add_removal(db: Database, import_id: int, context: RemovalContext) -> None:
    """Record the removal of `import_id` at the current time."""
    get_table(db, "removals").insert(
        {"import_id": import_id, "time": get_timestamp(), "context": encode_json(context)}
    )


def get_removal_time(db: Database, import_id: int) -> str | None:
    """Return the time at which `import_id` was removed, or None if it is not archived."""
    row = db.execute("SELECT time FROM removals WHERE import_id = ?", [import_id]).fetchone()
    return str(row[0]) if row else None


def delete_removal(db: Database, import_id: int) -> None:
    """Delete the archive of `import_id` permanently."""
    get_table(db, "removals").delete_where("import_id = ?", [import_id])
    copy_ids = fetch_integers(db, "SELECT id FROM removed_copies WHERE removal_id = ?", [import_id])
    record_table.remove_records(db, record_table.unhide_records(db, copy_ids))
    get_table(db, "originals").delete_where(f"copy_id {IN_LIST}", [encode_json(copy_ids)])
    for table in ARCHIVED_TABLES:
        if table != "steps":
            get_table(db, f"removed_{table}").delete_where("removal_id = ?", [import_id])
    # A step is archived once, but its decisions can be in the archives of several imports.
    get_table(db, "removed_steps").delete_where(
        f"{_STEP_KEY} NOT IN (SELECT stage, step FROM removed_decisions)"
    )


def archive_rows(
    db: Database, import_id: int, table: str, condition: str, parameters: Sequence[object]
) -> None:
    """Move the rows of `table` that meet the SQL `condition` to the archive of `import_id`."""
    cursor = db.execute(
        f"INSERT INTO removed_{table} SELECT ?, * FROM {table} WHERE {condition} ORDER BY rowid",
        [import_id, *parameters],
    )
    if cursor.rowcount:
        get_table(db, table).delete_where(condition, parameters)


def list_removed_imports(db: Database) -> list[RemovedImport]:
    """Return the removed imports, the latest removal first."""
    rows = db.execute(
        """SELECT id, file, source, removals.time,
            (SELECT count(*) FROM removed_copies WHERE removed_copies.removal_id = removals.import_id)
        FROM removals JOIN removed_imports ON id = import_id ORDER BY removals.time DESC"""
    )
    return [RemovedImport(*row) for row in rows]


def restore_rows(db: Database, import_id: int) -> RemovalContext | None:
    """Move the archived rows of `import_id` back and return its context, or None if it is not archived."""
    row = db.execute("DELETE FROM removals WHERE import_id = ? RETURNING context", [import_id]).fetchone()
    if row is None:
        return None
    removal_condition = f"removal_id = {import_id:d}"
    for table in ("imports", "copies", "votes", "annotations", *VERSION_4_ARCHIVED_TABLES):
        _restore_table(db, table, removal_condition)
    # Rows that reference another removed import stay archived until that one is restored too.
    _restore_table(db, "doubts", "first IN (SELECT id FROM copies) AND second IN (SELECT id FROM copies)")
    # A decision gets a new id, because its old one may have been reused.
    _restore_table(db, "decisions", removal_condition, omitted_column="id")
    _restore_table(db, "steps", f"{_STEP_KEY} IN (SELECT stage, step FROM decisions)")
    remaining_copies, import_ids, revision, sample = json.loads(row[0])
    return RemovalContext(
        remaining_copies=remaining_copies,
        import_ids=import_ids,
        revision=revision,
        sample=ValidationSample(*sample) if sample else None,
    )


def _restore_table(db: Database, table: str, condition: str, omitted_column: str = "") -> None:
    columns = ", ".join(name for name in get_table(db, table).columns_dict if name != omitted_column)
    db.execute(
        f"INSERT INTO {table} ({columns}) SELECT {columns} FROM removed_{table} "
        f"WHERE {condition} ORDER BY rowid"
    )
    get_table(db, f"removed_{table}").delete_where(condition)
