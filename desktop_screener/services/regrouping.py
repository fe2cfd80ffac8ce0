"""Building records from groups of imported copies. All functions run inside a write transaction."""

from collections.abc import Iterable, Sequence
from itertools import batched

from desktop_screener.core.corrections import apply_corrections
from desktop_screener.core.decision_log import Action, Regrouping, Step
from desktop_screener.core.records import Record
from desktop_screener.dedup.merging import merge_records
from desktop_screener.storage.sql import Database
from desktop_screener.storage.tables import (
    copy_table,
    correction_table,
    record_table,
    round_table,
    step_table,
)

_BATCH_SIZE = 500


def build_imported_records(db: Database, record_ids: Sequence[int]) -> dict[int, Record]:
    """Return the records that the copies of `record_ids` describe, without corrections."""
    # Imported on first use, to keep the formats out of start-up.
    from desktop_screener.formats.fields import build_records

    return {
        record_id: merge_records(build_records(copy.fields for copy in copies))
        for record_id, copies in copy_table.get_copies(db, record_ids).items()
    }


def build_copy_records(db: Database, record_id: int) -> dict[int, Record]:
    """Return by ascending copy id the record that each copy of `record_id` describes by itself."""
    from desktop_screener.formats.fields import build_record

    copies = copy_table.get_copies(db, [record_id]).get(record_id, ())
    return {copy.id: build_record(copy.fields) for copy in copies}


def rebuild_records(db: Database, record_ids: Iterable[int]) -> None:
    """Build `record_ids` again from their copies and corrections, and remove those that have no copies."""
    for batch in batched(record_ids, _BATCH_SIZE, strict=False):
        record_table.remove_records(db, batch)
        records = build_imported_records(db, batch)
        for record_id, corrections in correction_table.get_corrections(db, batch).items():
            records[record_id] = apply_corrections(records[record_id], corrections)
        record_table.add_records(db, records)


def regroup_copies(db: Database, groups: Iterable[Sequence[int]]) -> None:
    """Make one record of each of `groups`, which together must hold all copies of the affected records."""
    rebuild_records(db, sorted(_assign_copies(db, groups)))


def undo_or_redo_regroupings(db: Database, step: Step, action: Action) -> set[int]:
    """Revert or repeat the merges or the separation of `step`. The result is as for `apply_regroupings`."""
    is_undo = action is Action.UNDO
    # The steps after `step` are undone before it, so all remaining evidence is about the records before it.
    is_reversible = not step_table.has_removal_after(db, step.number)
    if is_undo and is_reversible:
        round_table.set_entry_steps(db, step.regroupings[0].previous_entry_steps)
    were_queued = is_reversible and step.regroupings[0].is_merge
    return apply_regroupings(db, step.regroupings, reverse=is_undo, keep_entry_steps=were_queued)


def apply_regroupings(
    db: Database, regroupings: Sequence[Regrouping], *, reverse: bool = False, keep_entry_steps: bool = False
) -> set[int]:
    """Apply or `reverse` merges or separations, allowing for copies that were added or removed since.

    Return the ids of the affected records, both before and after.
    """
    affected_ids: set[int] = set()
    for regrouping in reversed(regroupings) if reverse else regroupings:
        first = copy_table.get_record_ids(db, regrouping.first_copy_ids)
        second = copy_table.get_record_ids(db, regrouping.second_copy_ids)
        if not (first and second):
            continue
        copy_ids = copy_table.get_copy_ids(db, {*first.values(), *second.values()})
        if regrouping.is_merge != reverse:
            affected_ids |= _assign_copies(db, [copy_ids])
            continue
        parts = [[copy_id for copy_id in copy_ids if copy_id not in second], list(second)]
        affected_ids |= _assign_copies(db, parts)
        if not keep_entry_steps:
            # Neither part has been in the queue as a record of its own.
            revision = step_table.get_revision(db)
            round_table.set_entry_steps(db, ((min(part), revision) for part in parts if part))
    rebuild_records(db, sorted(affected_ids))
    return affected_ids


def _assign_copies(db: Database, groups: Iterable[Sequence[int]]) -> set[int]:
    """Give each of `groups` its lowest copy id as record id, and return the old and the new record ids."""
    links = [(min(group), copy_id) for group in groups for copy_id in group]
    previous_ids = copy_table.get_record_ids(db, (copy_id for _, copy_id in links)).values()
    copy_table.set_record_ids(db, links)
    return {*previous_ids, *(record_id for record_id, _ in links)}
