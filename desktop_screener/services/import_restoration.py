"""Restoring a removed import, while keeping the work done since its removal."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial

from desktop_screener.core.decision_log import Action, Stage, Step
from desktop_screener.core.errors import FileError
from desktop_screener.dedup.matching import ABSTRACT_CHARACTERS, find_duplicates
from desktop_screener.formats.reader import MAX_RECORDS
from desktop_screener.services.imports import archive_import
from desktop_screener.services.project import Project, ProjectReader, command
from desktop_screener.services.regrouping import rebuild_records, regroup_copies
from desktop_screener.services.rounds import QueueAbsence, save_absences
from desktop_screener.services.state import Change
from desktop_screener.storage.sql import Database
from desktop_screener.storage.tables import (
    copy_table,
    import_table,
    record_table,
    removal_table,
    round_table,
    state_table,
    step_table,
    vote_table,
)
from desktop_screener.storage.tables.removal_table import RemovalContext
from desktop_screener.storage.tables.removal_table import RemovedImport as RemovedImport
from desktop_screener.storage.tables.state_table import QueueState
from desktop_screener.util.progress import ProgressCallback, ignore_progress


def list_removed_imports(reader: ProjectReader) -> list[RemovedImport]:
    """Return the imports that can be restored, the latest removal first."""
    with reader.begin_read() as db:
        return removal_table.list_removed_imports(db)


@command(Change.RECORDS)
def restore_import(project: Project, import_id: int, progress: ProgressCallback = ignore_progress) -> None:
    """Restore the records, decisions and annotations that were removed with `import_id`.

    If the same file was imported again meanwhile, the two imports become one, with the work on both.
    """
    write_restoration(project, import_id, progress)


def write_restoration(project: Project, import_id: int, progress: ProgressCallback = ignore_progress) -> None:
    """Restore `import_id`, inside a command that changes `Change.RECORDS`."""
    progress("Restoring records", 0)
    db = project.db
    removal_time = removal_table.get_removal_time(db, import_id)
    with project.connection.enlarge_page_cache():
        context = removal_table.restore_rows(db, import_id)
    if context is None or removal_time is None:
        raise FileError(project.path, f"there is no removed import with the number {import_id}.")
    later_import_ids = import_table.get_file_names(db).keys() - {*context.import_ids}
    restored_ids = _restore_records(db, import_id, context)
    repeat_ids = [
        id_ for id_ in import_table.find_identical_imports(db, import_id) if id_ in later_import_ids
    ]
    for repeat_id in repeat_ids:
        _link_identical_copies(db, import_id, repeat_id)
    if later_import_ids and restored_ids and not repeat_ids:
        _merge_duplicates(db, restored_ids, later_import_ids, progress)
    vote_table.delete_superseded_votes(db, import_table.get_copy_ids(db, import_id), removal_time)
    _restore_stopping_evidence(project, import_id, context)
    for repeat_id in repeat_ids:
        step_table.reassign_imported_decisions(db, repeat_id, import_id)
        archive_import(db, repeat_id)
        removal_table.delete_removal(db, repeat_id)
    if copy_table.count_copies(db) > MAX_RECORDS:
        raise FileError(project.path, f"import {import_id} would take it past {MAX_RECORDS:,} records.")
    file_name = import_table.get_file_names(db)[import_id]
    for stage in Stage:
        step = Step(step_table.get_revision(db, stage) + 1, Action.RESTORE_IMPORT)
        step_table.append_step(db, step, stage, details=file_name)
    state_table.save_queue(db, QueueState())
    progress("Restoring records", 1)


def _restore_records(db: Database, import_id: int, context: RemovalContext) -> list[int]:
    """Group the restored copies as before, and return the ids of the records that consist only of them."""
    archived_record_ids = copy_table.get_import_record_ids(db, import_id)
    # By archived record id, which may be that of a copy in another import.
    first_copy_ids: dict[int, int] = {}
    for copy_id, record_id in archived_record_ids.items():
        first_copy_ids.setdefault(record_id, copy_id)
    copy_table.set_record_ids(
        db,
        (
            (first_copy_ids[record_id], copy_id)
            for copy_id, record_id in archived_record_ids.items()
            if first_copy_ids[record_id] != record_id
        ),
    )
    own_ids = set(first_copy_ids.values())
    record_ids = copy_table.get_record_ids(db, (successor for _, successor in context.remaining_copies))
    links = {
        copy_id: record_ids[successor]
        for copy_id, successor in context.remaining_copies
        if copy_id in own_ids and successor in record_ids
    }
    _join_records(db, links)
    restored_ids = sorted(own_ids - links.keys())
    rebuild_records(db, sorted({*restored_ids}.difference(record_table.unhide_records(db, restored_ids))))
    return restored_ids


def _link_identical_copies(db: Database, import_id: int, repeat_id: int) -> None:
    """Merge the record of each copy in `repeat_id` with that of the copy at its position in `import_id`."""
    original_ids = import_table.get_copy_ids(db, import_id)
    repeated_ids = import_table.get_copy_ids(db, repeat_id)
    record_ids = copy_table.get_record_ids(db, [*original_ids, *repeated_ids])
    # The counts differ only if a table was read with another column mapping.
    pairs = zip(original_ids, repeated_ids, strict=False)
    _join_records(
        db, {record_ids[repeated_id]: record_ids[original_id] for original_id, repeated_id in pairs}
    )


def _join_records(db: Database, links: Mapping[int, int]) -> None:
    """Merge each record whose id is a key of `links` with the record whose id is the value."""
    groups: defaultdict[int, list[int]] = defaultdict(list)
    record_ids = copy_table.get_record_ids(db, copy_table.get_copy_ids(db, {*links, *links.values()}))
    for copy_id, record_id in record_ids.items():
        groups[links.get(record_id, record_id)].append(copy_id)
    regroup_copies(db, groups.values())


def _merge_duplicates(
    db: Database, restored_ids: list[int], import_ids: Collection[int], progress: ProgressCallback
) -> None:
    """Deduplicate `restored_ids` against the records of `import_ids`, which they were never compared with."""
    later_ids = [id_ for import_id in import_ids for id_ in import_table.get_record_ids(db, import_id)]
    records = record_table.get_citations(db, ABSTRACT_CHARACTERS, later_ids)
    # `find_duplicates` needs the new records to have the highest ids.
    id_offset = copy_table.get_next_id(db)
    records |= {id_offset + id_: record for id_, record in record_table.get_records(db, restored_ids).items()}
    matches = find_duplicates(
        dict(sorted(records.items())), id_offset, progress, partial(record_table.get_abstract, db)
    )
    certain = [
        pair._replace(second=pair.second - id_offset) for pair in matches.certain if pair.first < id_offset
    ]
    possible = [
        pair._replace(second=pair.second - id_offset) for pair in matches.possible if pair.first < id_offset
    ]
    _join_records(db, {pair.second: pair.first for pair in certain})
    copy_table.set_merge_reasons(db, ((pair.reason, max(pair.first, pair.second)) for pair in certain))
    copy_table.add_possible_duplicates(db, possible)


def _restore_stopping_evidence(project: Project, import_id: int, context: RemovalContext) -> None:
    """Exclude the restored records from the evidence that was gathered while they were missing."""
    db = project.db
    previous = project.screening
    revision = previous.decision_log.revision
    copy_ids = import_table.get_copy_ids(db, import_id)
    membership = round_table.load_membership(db, copy_ids)
    round_id = round_table.get_import_round_id(db, import_id)
    # The step at which each restored record was in the round again, through another of its copies or now.
    return_steps = {id_: revision for id_ in copy_ids if membership.get_round_id(id_)}
    for copy_id, record_id in copy_table.get_record_ids(
        db, copy_table.get_copy_ids(db, return_steps)
    ).items():
        if previous.membership.get_round_id(copy_id) == round_id:
            entry_step = previous.membership.entry_steps.item(copy_id)
            return_steps[record_id] = min(return_steps[record_id], entry_step)
    save_absences(
        db,
        (
            QueueAbsence(id_, round_id, context.revision, step_number, membership.entry_steps.item(id_))
            for id_, step_number in return_steps.items()
        ),
    )
    if revision == context.revision and import_table.get_file_names(db).keys() == {*context.import_ids}:
        state_table.save_sample(db, round_id, context.sample)
    elif state_table.load_sample(db, round_id) and (
        return_steps.keys() - step_table.load_decision_log(db).decisions.keys()
    ):
        state_table.save_sample(db, round_id, None)
