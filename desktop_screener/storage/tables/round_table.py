"""The rounds, and the assignment of imports and records to them."""

from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from desktop_screener.core.decision_log import Verdict
from desktop_screener.core.rounds import Round, RoundMembership
from desktop_screener.storage.sql import (
    IN_LIST,
    encode_json,
    fetch_columns,
    fetch_ids,
    fetch_integer,
    fetch_integers,
    get_table,
)


def list_rounds(db: Database) -> list[Round]:
    """Return all rounds, oldest first, including those without records."""
    return [Round(*row) for row in db.execute("SELECT id, name FROM rounds ORDER BY id")]


def add_round(db: Database) -> Round:
    """Insert a round with a default name, and return it."""
    round_id = fetch_integer(db, "SELECT max(id) FROM rounds") + 1
    round_ = Round(round_id, f"Round {round_id}")
    save_round(db, round_)
    return round_


def save_round(db: Database, round_: Round) -> None:
    """Insert `round_`, or replace the round with its id."""
    get_table(db, "rounds").insert(round_._asdict(), replace=True)


def assign_import(
    db: Database, import_id: int, round_id: int, *, entry_step: int = 0, is_decided: bool = False
) -> None:
    """Add the records of `import_id` to `round_id` at `entry_step` of the decision log."""
    get_table(db, "imports").update(import_id, {"round_id": round_id, "is_decided": is_decided})
    if entry_step:
        db.execute("UPDATE copies SET entry_step = ? WHERE import_id = ?", [entry_step, import_id])


def get_import_round_id(db: Database, import_id: int) -> int:
    """Return the id of the round of `import_id`."""
    return fetch_integer(db, "SELECT round_id FROM imports WHERE id = ?", [import_id])


def find_round_of_format(db: Database, format_name: str) -> int:
    """Return the id of the latest round whose imports, even if removed, all have `format_name`, or 0.

    The first round is never returned, because it is that of the searches.
    """
    query = """SELECT max(round_id) FROM (
        SELECT round_id FROM (
            SELECT round_id, format FROM imports UNION SELECT round_id, format FROM removed_imports
        ) WHERE round_id > 1 GROUP BY round_id HAVING min(format = ?)
    )"""
    return fetch_integer(db, query, [format_name])


def get_entry_steps(db: Database, copy_ids: Collection[int]) -> tuple[tuple[int, int], ...]:
    """Return the (copy id, entry step) of each of `copy_ids`."""
    return tuple(db.execute(f"SELECT id, entry_step FROM copies WHERE id {IN_LIST}", [encode_json(copy_ids)]))


def set_entry_steps(db: Database, entry_steps: Iterable[tuple[int, int]]) -> None:
    """Store `entry_steps` of (record_id, step number)."""
    db.conn.executemany(
        "UPDATE copies SET entry_step = ? WHERE id = ?", ((step, id_) for id_, step in entry_steps)
    )


def list_queue_steps(db: Database, round_id: int) -> list[int]:
    """Return the ascending steps that the queue of `round_id` led to, even if undone or archived."""
    query = """SELECT number FROM steps WHERE round_id = ?
        UNION SELECT number FROM removed_steps WHERE round_id = ? ORDER BY number"""
    return fetch_integers(db, query, [round_id, round_id])


def load_membership(db: Database, record_ids: Collection[int] | None = None) -> RoundMembership:
    """Return the round of each record, which is the round of its first copy.

    With `record_ids`, the result holds only those records.
    """
    condition, parameters = _build_record_condition(record_ids)
    member_ids, round_ids, entry_steps = fetch_columns(
        db,
        ("copies.id", "round_id", "entry_step"),
        f"""copies JOIN imports ON imports.id = import_id
        WHERE {condition} AND record_id = copies.id AND round_id IS NOT NULL""",
        parameters,
    )
    prior_ids = fetch_ids(
        db,
        f"""SELECT record_id AS id FROM copies
        WHERE {condition} AND import_id IN (SELECT id FROM imports WHERE is_decided)
        AND NOT EXISTS (
            SELECT 1 FROM copies other JOIN imports ON imports.id = other.import_id
            WHERE other.record_id = copies.record_id AND NOT is_decided
            AND imports.round_id = (
                SELECT round_id FROM copies first JOIN imports ON imports.id = first.import_id
                WHERE first.id = copies.record_id
            )
        )""",
        parameters,
    )
    size = fetch_integer(db, "SELECT max(id) FROM copies") + 1

    def index_by_id[T: np.generic](ids: NDArray[np.int64], values: NDArray[T]) -> NDArray[T]:
        array = np.zeros(size, values.dtype)
        array[ids] = values
        return array

    return RoundMembership(
        rounds=tuple(list_rounds(db)),
        round_ids=index_by_id(member_ids, round_ids.astype(np.intc)),
        entry_steps=index_by_id(member_ids, entry_steps.astype(np.intc)),
        is_prior=index_by_id(prior_ids, np.ones(len(prior_ids), bool)),
    )


def load_voted_include_ids(db: Database, record_ids: Collection[int] | None = None) -> NDArray[np.int64]:
    """Return the ascending ids of the records that another reviewer included or marked as maybe.

    With `record_ids`, only those records are considered.
    """
    condition, parameters = _build_record_condition(record_ids)
    # CROSS JOIN fixes the join order. For all records, an exclude then costs no lookup.
    tables = "votes CROSS JOIN copies" if record_ids is None else "copies CROSS JOIN votes"
    query = f"""SELECT DISTINCT record_id AS id FROM {tables} ON copies.id = copy_id
        WHERE {condition} AND verdict != ? ORDER BY record_id"""
    return fetch_ids(db, query, [*parameters, Verdict.EXCLUDE])


def _build_record_condition(record_ids: Collection[int] | None) -> tuple[str, list[str]]:
    """Return the SQL condition and its parameters for the copies of `record_ids`, or for all if None."""
    if record_ids is None:
        return "TRUE", []
    return f"record_id {IN_LIST}", [encode_json(list(record_ids))]
