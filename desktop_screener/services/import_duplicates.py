"""Merging the duplicates among newly imported records."""

from bisect import insort
from collections import defaultdict
from functools import partial
from itertools import batched

from desktop_screener.core.records import Record
from desktop_screener.dedup.blocking import hash_record_keys
from desktop_screener.dedup.matching import find_duplicates
from desktop_screener.dedup.merging import merge_records
from desktop_screener.services.duplicate_candidates import load_candidates
from desktop_screener.services.regrouping import rebuild_records
from desktop_screener.storage.sql import Database
from desktop_screener.storage.tables import blocking_key_table, copy_table, record_table
from desktop_screener.util.progress import ProgressCallback, scale_progress

_BATCH_SIZE = 1000


def merge_duplicates(db: Database, new_records: dict[int, Record], progress: ProgressCallback) -> int:
    """Remove the duplicates from `new_records`, and return the number of pairs to check.

    They are compared with each other and with the stored records. The blocking keys of the remaining ones
    are stored here, where they are already computed.
    """
    candidates = load_candidates(db, new_records.values(), scale_progress(progress, start=0, size=0.3))
    matches = find_duplicates(
        candidates | new_records,
        min(new_records),
        scale_progress(progress, start=0.3, size=0.7),
        partial(record_table.get_abstract, db),
    )
    copy_table.set_record_ids(db, ((pair.first, pair.second) for pair in matches.certain))
    copy_table.set_merge_reasons(db, ((pair.reason, pair.second) for pair in matches.certain))
    copy_table.add_possible_duplicates(db, matches.possible)
    duplicate_ids: defaultdict[int, list[int]] = defaultdict(list)
    for pair in matches.certain:
        insort(duplicate_ids[pair.first], pair.second)
    changed_ids = []
    for batch in batched(duplicate_ids, _BATCH_SIZE, strict=False):
        stored_records = record_table.get_records(db, batch)
        for record_id in batch:
            original = stored_records.get(record_id) or new_records[record_id]
            merged = merge_records([original, *map(new_records.pop, duplicate_ids[record_id])])
            if record_id in new_records:
                new_records[record_id] = merged
            elif merged != original:
                changed_ids.append(record_id)
    rebuild_records(db, sorted(changed_ids))
    known_hashes = {id_: hashes for id_, hashes in matches.key_hashes.items() if id_ not in duplicate_ids}
    blocking_key_table.add_keys(
        db, {id_: known_hashes.get(id_) or hash_record_keys(record) for id_, record in new_records.items()}
    )
    return len(matches.possible)
