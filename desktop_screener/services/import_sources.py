"""Filling in the search log for a newly imported file, and recognizing screening exports."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

from desktop_screener.core.records import Record
from desktop_screener.core.sources import SourceType
from desktop_screener.dedup.findings import have_different_findings
from desktop_screener.dedup.matching import ABSTRACT_CHARACTERS
from desktop_screener.formats.provenance import Provenance
from desktop_screener.services.duplicate_candidates import load_candidates
from desktop_screener.storage.sql import Database
from desktop_screener.storage.tables import copy_table, record_table, source_table
from desktop_screener.util.text import normalize_whitespace, replace_control_characters

_MERGE_REASON = "One is a screening export of the other."
# Duplicate detection leaves a few sparse records of another tool's export apart.
_MIN_EXPORT_OVERLAP = 0.9


def match_export(db: Database, entries: Mapping[int, Record]) -> dict[int, int] | None:
    """Return the id of the identical stored record by copy id, for the `entries` of an export that have one.

    Return None if most titles are new to the project, because then the export is their source.
    Duplicate detection alone would leave apart the records that have little more than a title.
    """
    stored_records = load_candidates(db, entries.values())
    titles = {record.title.casefold() for record in stored_records.values()}
    if 2 * sum(record.title.casefold() in titles for record in entries.values()) <= len(entries):
        return None
    ids_by_key: defaultdict[Hashable, list[int]] = defaultdict(list)
    # An export is in ascending order of id, so identical records pair up in that order.
    for record_id in sorted(stored_records, reverse=True):
        ids_by_key[_get_key(stored_records[record_id])].append(record_id)
    matched_ids = {}
    for copy_id, record in entries.items():
        candidate_ids = ids_by_key.get(_get_key(record), [])
        for index in reversed(range(len(candidate_ids))):
            if not have_different_findings(
                record.abstract, record_table.get_abstract(db, candidate_ids[index])
            ):
                matched_ids[copy_id] = candidate_ids.pop(index)
                break
    return matched_ids


def merge_exported_copies(db: Database, record_ids: Mapping[int, int]) -> None:
    """Assign each copy in the result of `match_export` to its record."""
    copy_table.set_record_ids(db, ((record_id, copy_id) for copy_id, record_id in record_ids.items()))
    copy_table.set_merge_reasons(db, ((_MERGE_REASON, copy_id) for copy_id in record_ids))


def has_earlier_records(db: Database, copy_ids: Sequence[int]) -> bool:
    """Return whether nearly all `copy_ids`, the ascending ids of one import, belong to earlier records."""
    record_ids = copy_table.get_record_ids(db, copy_ids).values()
    return sum(record_id < copy_ids[0] for record_id in record_ids) >= _MIN_EXPORT_OVERLAP * len(copy_ids)


def save_source(db: Database, import_id: int, source_type: SourceType, provenance: Provenance) -> None:
    """Store `source_type` and what `provenance` states. Without a stated name, the import keeps its own."""
    values = {
        "source_type": source_type,
        "source": normalize_whitespace(provenance.name),
        "platform": normalize_whitespace(provenance.platform),
        "search_date": provenance.search_date,
        "strategy": replace_control_characters(provenance.strategy),
    }
    source_table.update_source(db, import_id, {name: value for name, value in values.items() if value})


def _get_key(record: Record) -> Hashable:
    abstract = record.abstract[:ABSTRACT_CHARACTERS]
    return (
        record.title,
        abstract,
        record.authors,
        record.year,
        record.journal,
        record.volume,
        record.pages,
        record.doi,
        record.registration,
    )
