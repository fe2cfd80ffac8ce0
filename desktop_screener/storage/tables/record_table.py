"""The deduplicated records and their full-text search index."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from desktop_screener.core.notices import Notice
from desktop_screener.core.records import Record, RecordText
from desktop_screener.storage.sql import (
    IN_LIST,
    encode_json,
    fetch_ids,
    fetch_integer,
    fetch_integers,
    get_table,
)
from desktop_screener.storage.tables import blocking_key_table, text_version_table

# Reads the index on `copies`, which is much smaller than `records`.
ALL_IDS_QUERY = "SELECT DISTINCT record_id AS id FROM copies ORDER BY 1"
# Every query on `records`, or on the search index, needs this condition. See `hidden_records` in the schema.
IS_VISIBLE = "rowid NOT IN hidden_records"
# The table expression for reading records.
VISIBLE_RECORDS = f"(SELECT * FROM records WHERE {IS_VISIBLE})"
_FIELD_NAMES = tuple(field.name for field in fields(Record))
_COLUMNS = ", ".join(_FIELD_NAMES)
# List fields are stored with one item per line. Their items contain no line breaks.
_LIST_FIELD_INDEXES = tuple(
    map(_FIELD_NAMES.index, ("authors", "keywords", "mesh", "publication_types", "registrations"))
)
_NOTICE_INDEX = _FIELD_NAMES.index("notice")
_INDEXED_COLUMNS = "title, abstract, authors, journal, keywords, mesh, doi, pmid, year"
# With the defaults, FTS5 writes small segments, and an import spends half its time merging them.
# A higher `automerge` leaves a large import's segments to the single edit that reaches `crisismerge`.
_INDEX_OPTIONS = {"hashsize": 8 * 1024 * 1024, "automerge": 8, "crisismerge": 256}
# For `add_records`. Each call adds a segment to the search index, and fewer segments need less merging.
INDEX_BATCH_SIZE = 4000
_get_field_values = attrgetter(*_FIELD_NAMES)


def add_records(db: Database, records: Mapping[int, Record], *, add_blocking_keys: bool = True) -> None:
    """Insert and index `records`, keyed by id. Without `add_blocking_keys`, the caller stores those."""
    if add_blocking_keys:
        # Imported on first use, to keep duplicate detection out of start-up.
        from desktop_screener.dedup.blocking import hash_record_keys

        blocking_key_table.add_keys(db, {id_: hash_record_keys(record) for id_, record in records.items()})
    db.conn.executemany("INSERT INTO words (words, rank) VALUES (?, ?)", _INDEX_OPTIONS.items())
    placeholders = ", ".join("?" for _ in _FIELD_NAMES)
    db.conn.executemany(
        f"INSERT INTO records (id, {_COLUMNS}) VALUES (?, {placeholders})",
        ((record_id, *_serialize_record(record)) for record_id, record in records.items()),
    )
    db.execute(
        f"""INSERT INTO words (rowid, {_INDEXED_COLUMNS})
        SELECT id, {_INDEXED_COLUMNS} FROM records WHERE id {IN_LIST}""",
        [encode_json(list(records))],
    )
    text_version_table.add_versions(db, list(records))


def remove_records(db: Database, record_ids: Iterable[int]) -> None:
    """Delete `record_ids` from the table and from the search index."""
    record_ids = list(record_ids)
    text_version_table.remove_versions(db, record_ids)
    parameters = [encode_json(record_ids)]
    db.execute(
        f"""INSERT INTO words (words, rowid, {_INDEXED_COLUMNS})
        SELECT 'delete', id, {_INDEXED_COLUMNS} FROM records WHERE id {IN_LIST}""",
        parameters,
    )
    get_table(db, "records").delete_where(f"id {IN_LIST}", parameters)


def hide_records(db: Database, record_ids: Sequence[int]) -> None:
    """Omit `record_ids` from all queries, but keep their rows for `unhide_records`."""
    db.execute("INSERT INTO hidden_records SELECT value FROM json_each(?)", [encode_json(record_ids)])


def unhide_records(db: Database, record_ids: Sequence[int]) -> list[int]:
    """Make `record_ids` visible, and return those that were hidden."""
    query = f"DELETE FROM hidden_records WHERE id {IN_LIST} RETURNING id"
    return fetch_integers(db, query, [encode_json(record_ids)])


def get_records(db: Database, record_ids: Sequence[int]) -> dict[int, Record]:
    """Return the records by id. Unknown ids are omitted."""
    rows = db.execute(
        f"SELECT id, {_COLUMNS} FROM {VISIBLE_RECORDS} WHERE id {IN_LIST}", [encode_json(record_ids)]
    )
    return {row[0]: _deserialize_record(row[1:]) for row in rows}


def get_short_citations(db: Database, record_ids: Sequence[int]) -> dict[int, Record]:
    """Return the records by id, with only their title, authors, year, DOI and PMID."""
    rows = db.execute(
        f"SELECT id, title, authors, year, doi, pmid FROM {VISIBLE_RECORDS} WHERE id {IN_LIST}",
        [encode_json(record_ids)],
    )
    return {
        record_id: Record(title, authors=_split_lines(authors), year=year, doi=doi, pmid=pmid)
        for record_id, title, authors, year, doi, pmid in rows
    }


def find_ids_by_value(db: Database, field_name: str, value: str) -> list[int]:
    """Return the ascending ids of the records whose indexed field `field_name` equals `value`."""
    # FTS5 splits the quoted value into words as it split the field.
    phrase = value.replace('"', '""')
    query = f"""SELECT id FROM {VISIBLE_RECORDS}
        WHERE id IN (SELECT rowid FROM words WHERE words MATCH ?) AND {field_name} = ? ORDER BY id"""
    return fetch_integers(db, query, [f'{field_name}: "{phrase}"', value])


def find_by_notices(db: Database, notices: Sequence[Notice]) -> NDArray[np.int64]:
    """Return the ids of records that have one of `notices`."""
    query = f"SELECT id FROM {VISIBLE_RECORDS} WHERE notice IS NOT NULL AND notice {IN_LIST}"
    return fetch_ids(db, query, [encode_json(notices)])


def has_notices(db: Database) -> bool:
    """Return whether any record has a notice."""
    return bool(db.execute(f"SELECT 1 FROM {VISIBLE_RECORDS} WHERE notice IS NOT NULL LIMIT 1").fetchall())


def has_registrations(db: Database) -> bool:
    """Return whether any record is a trial registry's."""
    return bool(db.execute(f"SELECT 1 FROM {VISIBLE_RECORDS} WHERE registrations != '' LIMIT 1").fetchall())


def get_titles(db: Database) -> dict[int, str]:
    """Return the title of every record by id."""
    return dict(db.execute(f"SELECT id, title FROM {VISIBLE_RECORDS}"))


def get_max_id(db: Database) -> int:
    """Return the highest id of any record, even a hidden one, which bounds their number without a scan."""
    return fetch_integer(db, "SELECT max(id) FROM records")


def get_citations(
    db: Database, abstract_length: int, record_ids: Sequence[int] | None = None
) -> dict[int, Record]:
    """Return those of `record_ids` that exist, or else all records, for duplicate detection.

    Keywords and MeSH terms are omitted, and abstracts are truncated to `abstract_length` characters.
    """
    expressions = {"abstract": f"substr(abstract, 1, {abstract_length:d})", "keywords": "''", "mesh": "''"}
    columns = ", ".join(expressions.get(name, name) for name in _FIELD_NAMES)
    query = f"SELECT id, {columns} FROM {VISIBLE_RECORDS}"
    if record_ids is None:
        rows = db.execute(query)
    else:
        rows = db.execute(f"{query} WHERE id {IN_LIST}", [encode_json(record_ids)])
    return {row[0]: _deserialize_record(row[1:]) for row in rows}


def get_abstract(db: Database, record_id: int) -> str:
    """Return the complete abstract of `record_id`, which must exist."""
    return str(db.execute("SELECT abstract FROM records WHERE id = ?", [record_id]).fetchone()[0])


def get_texts(db: Database, record_ids: Sequence[int]) -> list[RecordText]:
    """Return the texts in the order of `record_ids`. That of a merged or removed record is empty."""
    rows = db.execute(
        f"SELECT id, title, abstract, keywords, mesh FROM {VISIBLE_RECORDS} WHERE id {IN_LIST}",
        [encode_json(record_ids)],
    )
    texts = {
        record_id: RecordText(title, abstract, _split_lines(keywords) + _split_lines(mesh))
        for record_id, title, abstract, keywords, mesh in rows
    }
    empty_text = RecordText("")
    return [texts.get(record_id, empty_text) for record_id in record_ids]


def _serialize_record(record: Record) -> list[Any]:
    values = list(_get_field_values(record))
    for index in _LIST_FIELD_INDEXES:
        values[index] = "\n".join(values[index])
    return values


def _deserialize_record(row: Sequence[Any]) -> Record:
    values = list(row)
    for index in _LIST_FIELD_INDEXES:
        values[index] = _split_lines(values[index])
    if values[_NOTICE_INDEX]:
        values[_NOTICE_INDEX] = Notice(values[_NOTICE_INDEX])
    return Record(*values)


def _split_lines(text: str) -> tuple[str, ...]:
    return tuple(text.split("\n")) if text else ()
