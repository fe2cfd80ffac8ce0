"""The parts of migrations that derive new data from the stored records."""

import orjson
from sqlite_utils import Database

from desktop_screener.core.notices import Notice, get_most_severe
from desktop_screener.core.records import Record
from desktop_screener.storage import schema
from desktop_screener.storage.tables import blocking_key_table

# The fields of every copy with a notice contain one of these in some letter case. No other is parsed.
_SUBSTRINGS = (
    *("retract", "errat", "corrigend", "correction", "of concern", "ofconcern", "tombstone", ", pg "),
    *("rin: ", "rri: ", "rof: ", "ein: ", "efr: ", "eci: ", "ecf: "),
)


def add_blocking_keys(db: Database) -> None:
    """Index every stored record, also a hidden one, under its blocking keys."""
    # Imported on first use, to keep duplicate detection out of start-up.
    from desktop_screener.dedup.blocking import hash_record_keys

    rows = db.query(
        """SELECT id, title, abstract, authors, year, journal, volume, pages, doi, pmid, registrations
        FROM records"""
    )
    key_hashes = {}
    for row in rows:
        record_id = row.pop("id")
        for name in ("authors", "registrations"):
            row[name] = tuple(filter(None, row[name].split("\n")))
        key_hashes[record_id] = hash_record_keys(Record(**row))
    blocking_key_table.add_keys(db, key_hashes)


def add_registrations(db: Database) -> None:
    """Extract the registration numbers of the stored records from their copies."""
    # Imported on first use, to keep the formats out of start-up.
    from desktop_screener.formats.fields import build_record

    # An article with a volume and an identifier is not parsed, unless its journal or author may be a number.
    rows = db.execute(
        """SELECT record_id, fields FROM records
        JOIN copies ON record_id = records.id JOIN originals ON copy_id = copies.id
        WHERE volume = '' OR doi || pmid = '' OR journal || authors GLOB '*[0-9]*' ORDER BY copy_id"""
    )
    registrations: dict[int, tuple[str, ...]] = {}
    for record_id, fields_json in rows:
        if numbers := build_record(map(tuple, orjson.loads(fields_json))).registrations:
            registrations[record_id] = registrations.get(record_id, ()) + numbers
    db.conn.executemany(
        "UPDATE records SET registrations = ? WHERE id = ?",
        (("\n".join(dict.fromkeys(numbers)), record_id) for record_id, numbers in registrations.items()),
    )


def add_notices_and_corrections(db: Database) -> None:
    """Detect the notices of the stored records, and convert pasted abstracts to corrections."""
    from desktop_screener.formats.fields import build_record

    db.executescript(schema.VERSION_4_RECORD_TABLES)
    for table in ("annotations", "removed_annotations"):
        db.execute(
            f"""UPDATE {table} SET kind = 'correction', text = json_array('abstract', text, NULL)
            WHERE kind = 'abstract'"""
        )
    notices: dict[int, Notice | None] = {}
    rows = db.execute("SELECT record_id, fields FROM originals JOIN copies ON copies.id = copy_id")
    for record_id, fields_json in rows:
        if any(map(fields_json.lower().__contains__, _SUBSTRINGS)):
            notice = build_record(map(tuple, orjson.loads(fields_json))).notice
            notices[record_id] = get_most_severe([notices.get(record_id), notice])
    db.conn.executemany(
        "UPDATE records SET notice = ? WHERE id = ?",
        ((notice, record_id) for record_id, notice in notices.items() if notice),
    )
