"""Checking the index of blocking keys against the stored records."""

from desktop_screener.dedup.blocking import hash_record_keys
from desktop_screener.dedup.citation import ABSTRACT_CHARACTERS
from desktop_screener.storage.tables import blocking_key_table, record_table


def find_missing_keys(db):
    """Return by record id a key hash under which the index lacks that record."""
    return {
        record_id: key_hash
        for record_id, record in record_table.get_citations(db, ABSTRACT_CHARACTERS).items()
        for key_hash in filter(None, hash_record_keys(record))
        if record_id not in blocking_key_table.find_record_ids(db, [key_hash])
    }
