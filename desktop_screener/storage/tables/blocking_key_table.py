"""The index from blocking keys to records, which selects the records that a new one is compared with."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from desktop_screener.storage.sql import encode_json, fetch_columns, fetch_integers

# An entry is a 32-bit key hash followed by this many bits of a record id.
_ID_BIT_COUNT = 31
_ID_MASK = 2**_ID_BIT_COUNT - 1


def add_keys(db: Database, key_hashes: Mapping[int, Sequence[int]]) -> None:
    """Index each record id in `key_hashes` under its nonzero hashes."""
    hashes = np.fromiter(chain.from_iterable(key_hashes.values()), np.int64)
    record_ids = np.fromiter(key_hashes, np.int64).repeat(list(map(len, key_hashes.values())))
    _insert_entries(db, hashes, record_ids)


def copy_keys(source_db: Database, db: Database, record_ids: Sequence[int]) -> None:
    """Index the records 1, 2, ... of `db` under the keys that `record_ids` have in `source_db`."""
    [entries] = fetch_columns(source_db, ["entry"], "blocking_keys")
    source_ids = entries & _ID_MASK
    new_ids = np.zeros(max(source_ids.max(initial=0), max(record_ids, default=0)) + 1, np.int64)
    new_ids[list(record_ids)] = np.arange(1, len(record_ids) + 1)
    _insert_entries(db, entries >> _ID_BIT_COUNT, new_ids[source_ids])


def find_record_ids(db: Database, hashes: Iterable[int]) -> list[int]:
    """Return the ids of the records that have or once had one of `hashes`, even if they no longer exist."""
    query = f"""SELECT DISTINCT entry & {_ID_MASK} FROM json_each(?) CROSS JOIN blocking_keys
        ON entry BETWEEN (value << {_ID_BIT_COUNT}) AND (value << {_ID_BIT_COUNT} | {_ID_MASK})"""
    return fetch_integers(db, query, [encode_json(sorted(set(hashes)))])


def _insert_entries(db: Database, hashes: NDArray[np.int64], record_ids: NDArray[np.int64]) -> None:
    """Insert the pairs of `hashes` and `record_ids` in which neither is 0."""
    # Ascending entries are inserted without returning to a page.
    entries = np.sort((hashes << _ID_BIT_COUNT | record_ids)[(hashes != 0) & (record_ids != 0)])
    db.execute(
        "INSERT OR IGNORE INTO blocking_keys SELECT value FROM json_each(?)", [encode_json(entries.tolist())]
    )
