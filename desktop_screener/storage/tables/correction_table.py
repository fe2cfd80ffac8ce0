"""Corrections, which are annotations in JSON, and the history of corrected values."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import orjson
from sqlite_utils import Database

from desktop_screener.core.corrections import Correction
from desktop_screener.core.notices import Notice
from desktop_screener.storage.sql import IN_LIST, encode_json, get_table, get_timestamp
from desktop_screener.storage.tables import annotation_table
from desktop_screener.storage.tables.annotation_table import CORRECTION


class FieldChange(NamedTuple):
    """One event in the history of a record's values."""

    time: str
    action: str
    # None if the record has been removed.
    record_id: int | None
    name: str
    old_text: str
    new_text: str


def get_corrections(db: Database, record_ids: Sequence[int]) -> dict[int, list[Correction]]:
    """Return the corrections by record id, oldest first. Records with none are omitted."""
    rows = db.execute(
        f"""SELECT record_id, text FROM copies JOIN annotations ON copy_id = copies.id
        WHERE record_id {IN_LIST} AND kind = ? ORDER BY annotations.rowid""",
        [encode_json(record_ids), CORRECTION],
    )
    corrections: dict[int, list[Correction]] = {}
    for record_id, text in rows:
        corrections.setdefault(record_id, []).append(_parse_correction(text))
    return corrections


def list_copy_corrections(db: Database, record_id: int) -> list[tuple[int, Correction]]:
    """Return the (copy id, correction) pairs of `record_id`, oldest first."""
    rows = annotation_table.get_rows(db, CORRECTION, [record_id])
    return [(copy_id, _parse_correction(text)) for copy_id, text in rows]


def replace_corrections(
    db: Database, copy_ids: Sequence[int], corrections: Iterable[tuple[int, Correction]]
) -> None:
    """Replace the corrections on `copy_ids` with the (copy id, correction) pairs in `corrections`."""
    rows = [(copy_id, encode_json(tuple(correction))) for copy_id, correction in corrections]
    annotation_table.replace_rows(db, CORRECTION, copy_ids, rows)


def add_field_change(db: Database, action: str, record_id: int, name: str, texts: tuple[str, str]) -> None:
    """Append to the history that the field `name` changed from the first of `texts` to the second."""
    row = {"time": get_timestamp(), "action": action, "copy_id": record_id, "field": name}
    get_table(db, "field_changes").insert(row | {"old_text": texts[0], "new_text": texts[1]})


def list_field_changes(db: Database) -> list[FieldChange]:
    """Return the history, oldest first."""
    rows = db.execute(
        """SELECT time, action, record_id, field, old_text, new_text
        FROM field_changes LEFT JOIN copies ON copies.id = copy_id ORDER BY field_changes.rowid"""
    )
    return list(map(FieldChange._make, rows))


def _parse_correction(text: str) -> Correction:
    name, value, overridden_notice = orjson.loads(text)
    if isinstance(value, list):
        value = tuple(value)
    elif name == "notice" and value:
        value = Notice(value)
    return Correction(name, value, Notice(overridden_notice) if overridden_notice else None)
