"""Matching the records of a reviewer's file to the copies in this project."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import NamedTuple

from desktop_screener.core.records import Record
from desktop_screener.dedup.findings import have_different_findings
from desktop_screener.dedup.matching import find_duplicates
from desktop_screener.services.duplicate_candidates import load_candidates
from desktop_screener.storage.sql import Database
from desktop_screener.storage.tables import copy_table, record_table
from desktop_screener.util.progress import ProgressCallback, scale_progress


class RecordMatch(NamedTuple):
    """A record in the other file, and a copy in this project that is the same publication."""

    other_id: int
    copy_id: int


def match_records(
    db: Database, other_db: Database, other_ids: Collection[int], progress: ProgressCallback
) -> list[RecordMatch]:
    """Match all records by position in the same export file, and the remaining `other_ids` as duplicates."""
    progress("Matching records", 0)
    copy_ids = {origin: copy_id for copy_id, _, origin in copy_table.iterate_origins(db)}
    matches = [
        RecordMatch(other_id, copy_ids[origin])
        for _, other_id, origin in copy_table.iterate_origins(other_db)
        if origin in copy_ids
    ]
    if unmatched_ids := get_unmatched_ids(other_ids, matches):
        other_records = record_table.get_records(other_db, unmatched_ids)
        records = load_candidates(db, other_records.values(), scale_progress(progress, start=0, size=0.7))
        # `find_duplicates` needs the new records to have the highest ids.
        id_offset = copy_table.get_next_id(db)
        combined = records | {id_offset + other_id: record for other_id, record in other_records.items()}
        pairs = find_duplicates(
            combined,
            id_offset,
            scale_progress(progress, start=0.7, size=0.3),
            partial(record_table.get_abstract, db),
        ).certain
        matches += [
            RecordMatch(pair.second - id_offset, pair.first) for pair in pairs if pair.first < id_offset
        ]
        matches += _match_identical(
            db, records, {id_: other_records[id_] for id_ in get_unmatched_ids(unmatched_ids, matches)}
        )
    return matches


def get_unmatched_ids(other_ids: Collection[int], matches: Collection[RecordMatch]) -> list[int]:
    """Return the `other_ids` that are not in `matches`, in ascending order."""
    return sorted({*other_ids} - {match.other_id for match in matches})


def _match_identical(
    db: Database, records: Mapping[int, Record], other_records: Mapping[int, Record]
) -> list[RecordMatch]:
    """Match records that are too sparse for deduplication but equal exactly one of `records`."""

    def get_key(record: Record) -> tuple[object, ...]:
        return record.title.casefold(), record.year, record.doi, record.pmid, record.registration

    candidate_ids: dict[object, list[int]] = {get_key(record): [] for record in other_records.values()}
    for record_id, record in records.items():
        if record.title and get_key(record) in candidate_ids:
            candidate_ids[get_key(record)].append(record_id)
    return [
        RecordMatch(other_id, candidate_ids[get_key(record)][0])
        for other_id, record in other_records.items()
        if len(candidate_ids[get_key(record)]) == 1
        and (
            record.doi
            or record.pmid
            or record.registration
            or not have_different_findings(
                record.abstract, record_table.get_abstract(db, candidate_ids[get_key(record)][0])
            )
        )
    ]
