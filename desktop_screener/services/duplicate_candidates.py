"""Loading the stored records that new records must be compared with."""

from collections.abc import Collection

from desktop_screener.core.records import Record
from desktop_screener.dedup.blocking import hash_record_keys
from desktop_screener.dedup.matching import ABSTRACT_CHARACTERS
from desktop_screener.storage.sql import Database
from desktop_screener.storage.tables import blocking_key_table, record_table
from desktop_screener.util.progress import ProgressCallback, ignore_progress

# With more new records per stored record, selecting the candidates can take longer than it saves.
_MAX_NEW_RECORD_RATIO = 0.5
_PROGRESS_INTERVAL = 1000


def load_candidates(
    db: Database, new_records: Collection[Record], progress: ProgressCallback = ignore_progress
) -> dict[int, Record]:
    """Return by id a superset of the stored records that share a title or a blocking key with `new_records`.

    Those blocks stay complete, so omitting all other stored records does not change `find_duplicates`.
    The records lack keywords and MeSH terms, and their abstracts are truncated to `ABSTRACT_CHARACTERS`.
    """
    if len(new_records) > _MAX_NEW_RECORD_RATIO * record_table.get_max_id(db):
        return record_table.get_citations(db, ABSTRACT_CHARACTERS)
    hashes: set[int] = set()
    for index, record in enumerate(new_records):
        if index % _PROGRESS_INTERVAL == 0:
            progress("Looking for duplicates", index / len(new_records))
        hashes.update(hash_record_keys(record))
    return record_table.get_citations(db, ABSTRACT_CHARACTERS, blocking_key_table.find_record_ids(db, hashes))
