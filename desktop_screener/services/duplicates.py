"""Merging and separating records manually, and listing possible duplicates."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from desktop_screener.core.decision_log import (
    Action,
    Decision,
    DecisionLog,
    Regrouping,
    SelectionMethod,
    Stage,
    Step,
    Verdict,
)
from desktop_screener.core.errors import FileError
from desktop_screener.core.records import Record, Source
from desktop_screener.services import decisions
from desktop_screener.services.project import Project, ProjectReader, command
from desktop_screener.services.regrouping import apply_regroupings
from desktop_screener.services.state import PossibleDuplicate, ProjectState
from desktop_screener.storage.tables import copy_table, round_table, step_table

_MANUAL_MERGE_REASON = "You marked it as a copy."


class ImportedCopy(NamedTuple):
    """One of the imported entries that a record is built from."""

    copy_id: int
    source: Source
    merge_reason: str
    record: Record


def list_possible_duplicates(reader: ProjectReader) -> list[PossibleDuplicate]:
    """Return the pairs that are neither merged nor dismissed."""
    with reader.begin_read() as db:
        return [PossibleDuplicate(*pair) for pair in copy_table.list_possible_duplicates(db)]


def list_merged_record_ids(reader: ProjectReader) -> list[int]:
    """Return the ids of the records that have more than one copy."""
    with reader.begin_read() as db:
        return copy_table.list_merged_record_ids(db)


def get_copies(reader: ProjectReader, record_id: int) -> list[ImportedCopy]:
    """Return the copies of `record_id`, the earliest first."""
    # Imported on first use, to keep the formats out of start-up.
    from desktop_screener.formats.fields import build_record

    with reader.begin_read() as db:
        copies = copy_table.get_copies(db, [record_id]).get(record_id, [])
    return [
        ImportedCopy(copy.id, copy.source, copy.merge_reason, build_record(copy.fields)) for copy in copies
    ]


@command()
def merge_records(project: Project, first_id: int, second_id: int) -> None:
    """Merge two records in one undoable step. Of two decisions, the more inclusive stays in effect."""
    if first_id == second_id:
        raise FileError(project.path, f"record {first_id} cannot be merged with itself.")
    project.require_records([first_id, second_id])
    write_merges(project, [(first_id, second_id)])


def write_merges(project: Project, clusters: Sequence[Collection[int]]) -> None:
    """Make one record of each of the disjoint `clusters` of record ids, in one step, inside a command."""
    if not clusters:
        return
    for stage in (Stage.CONSENSUS, Stage.FULL_TEXT, Stage.FULL_TEXT_CONSENSUS):
        if repeated := _select_decisions_to_repeat(project.logs[stage], clusters):
            project.append_step(stage, Action.DECIDE, repeated)
    regroupings = []
    for first_id, *other_ids in map(sorted, clusters):
        first_copy_ids = copy_table.get_copy_ids(project.db, [first_id])
        regroupings += [
            Regrouping(True, first_copy_ids, copy_table.get_copy_ids(project.db, [other_id]))
            for other_id in other_ids
        ]
        copy_table.set_merge_reasons(project.db, [(_MANUAL_MERGE_REASON, other_id) for other_id in other_ids])
    _write_regroupings(
        project, regroupings, _select_decisions_to_repeat(project.logs[Stage.ABSTRACT], clusters)
    )


@command()
def separate_copy(project: Project, record_id: int, copy_id: int) -> None:
    """Make `copy_id` a record of its own, in one undoable step.

    A part that was never read is marked as skipped, which blocks the advice to stop until it is decided.
    """
    other_ids = copy_table.get_copy_ids(project.db, [record_id])
    if copy_id not in other_ids or len(other_ids) == 1:
        return
    other_ids.remove(copy_id)
    step_numbers = project.logs[Stage.ABSTRACT].get_step_numbers(record_id)
    decided_ids = step_table.get_decided_copy_ids(project.db, record_id, step_numbers)
    skips = [
        Decision(min(part), Verdict.SKIP, SelectionMethod.MANUAL)
        for part in (other_ids, [copy_id])
        if decided_ids and decided_ids.isdisjoint(part)
    ]
    separation = Regrouping(
        is_merge=False,
        first_copy_ids=other_ids,
        second_copy_ids=[copy_id],
        previous_entry_steps=round_table.get_entry_steps(project.db, [min(other_ids), copy_id]),
    )
    _write_regroupings(project, [separation], skips)
    copy_table.dismiss_possible_duplicates(project.db, other_ids, [copy_id])


def can_undo_redo(state: ProjectState, action: Action) -> bool:
    """Return whether `action` would act on a merge or a separation."""
    step = state.logs[Stage.ABSTRACT].get_target_step(action)
    return bool(step and step.regroupings)


@command()
def apply_undo_redo(project: Project, action: Action) -> Step | None:
    """Undo or redo a merge or a separation and return its step, or None if `action` would act on none."""
    if not can_undo_redo(project.state, action):
        return None
    return decisions.write_undo_redo(project, Stage.ABSTRACT, action)


def _select_decisions_to_repeat(log: DecisionLog, clusters: Sequence[Collection[int]]) -> list[Decision]:
    """Return the most inclusive decision of each cluster, which must be logged again to be the latest."""
    repeated = []
    for record_ids in clusters:
        existing = [log.decisions[id_] for id_ in sorted(record_ids) if id_ in log.decisions]
        if existing and sum(map(log.has_seen, record_ids)) > 1:
            decision = max(existing, key=Decision.get_inclusiveness)
            is_bulk = all(other.method is SelectionMethod.BULK for other in existing)
            repeated.append(decision if is_bulk else decision._replace(method=SelectionMethod.MANUAL))
    return repeated


def _write_regroupings(
    project: Project, regroupings: Sequence[Regrouping], step_decisions: Sequence[Decision]
) -> None:
    record_ids = apply_regroupings(project.db, regroupings)
    project.append_step(Stage.ABSTRACT, Action.DECIDE, step_decisions, regroupings=regroupings)
    project.save_queue(project.queue.records, is_current=False)
    project.mark_regrouped(record_ids)
