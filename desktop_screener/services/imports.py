"""Listing, naming and removing a project's imports."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from desktop_screener.core.decision_log import Stage, Verdict
from desktop_screener.core.errors import FileError
from desktop_screener.services.import_work import archive_work
from desktop_screener.services.project import Project, ProjectReader, command
from desktop_screener.services.regrouping import rebuild_records
from desktop_screener.services.rounds import QueueAbsence, save_absences
from desktop_screener.services.state import Change, ProjectState
from desktop_screener.storage.sql import Database
from desktop_screener.storage.tables import (
    annotation_table,
    copy_table,
    import_table,
    record_table,
    removal_table,
    round_table,
    state_table,
    step_table,
)
from desktop_screener.storage.tables.import_table import Import as Import
from desktop_screener.storage.tables.removal_table import RemovalContext
from desktop_screener.storage.tables.state_table import QueueState
from desktop_screener.util.progress import ProgressCallback, ignore_progress


@dataclass(frozen=True, kw_only=True)
class RemovalPreview:
    """What removing an import takes out of the project. Records that another import also holds stay."""

    record_count: int
    # The reviewer's own title and abstract decisions.
    verdict_counts: Counter[Verdict]
    annotated_count: int
    # Other reviewers' decisions, and full-text decisions.
    other_decision_count: int

    @property
    def decision_count(self) -> int:
        """The number of decisions of all reviewers and stages."""
        return self.verdict_counts.total() + self.other_decision_count


class _CopyGroups(NamedTuple):
    """The records that have a copy in one import."""

    # Those with no copy in another import.
    removed_ids: set[int]
    # For each of the others, the ascending ids of its copies in other imports.
    remaining_copies: dict[int, list[int]]
    # For each of the import's copies of those records, the first remaining copy.
    successors: dict[int, int]


def list_imports(reader: ProjectReader) -> list[Import]:
    """Return the imports with their counts, the earliest first."""
    with reader.begin_read() as db:
        return import_table.list_imports(db)


def get_file_names(reader: ProjectReader) -> dict[int, str]:
    """Return the file names by import id."""
    with reader.begin_read() as db:
        return import_table.get_file_names(db)


def preview_removal(reader: ProjectReader, import_id: int) -> RemovalPreview:
    """Return what `remove_import` would remove."""
    with reader.open_snapshot() as project:
        require_import(project, import_id)
        return _count_removed(project, import_id, _group_copies(project.db, import_id).removed_ids)


@command(Change.RECORDS)
def remove_import(project: Project, import_id: int, progress: ProgressCallback = ignore_progress) -> None:
    """Remove `import_id`, and archive its rows so that it can be restored."""
    write_removal(project, import_id, progress)


def write_removal(project: Project, import_id: int, progress: ProgressCallback = ignore_progress) -> None:
    """Remove `import_id`, inside a command that changes `Change.RECORDS`."""
    progress("Removing records", 0)
    require_import(project, import_id)
    db = project.db
    removed_ids, remaining_copies, successors = _group_copies(db, import_id)
    preview = _count_removed(project, import_id, removed_ids)
    file_name = import_table.get_file_names(db)[import_id]
    round_id = round_table.get_import_round_id(db, import_id)
    import_steps = step_table.get_import_steps(db, import_id)
    context = RemovalContext(
        remaining_copies=list(successors.items()),
        import_ids=list(import_table.get_file_names(db)),
        revision=step_table.get_revision(db) + 1,
        sample=project.screening.samples.get(round_id),
    )
    removal_table.add_removal(db, import_id, context)
    # A copy that is restored without its record's other copies has not been in this round's queue.
    unqueued_ids = [
        copy_id
        for copy_id, record_id in copy_table.get_record_ids(db, successors).items()
        if (
            record_id in project.state.decisions
            or project.state.membership.get_round_id(record_id) != round_id
        )
    ]
    round_table.set_entry_steps(db, ((id_, context.revision) for id_ in unqueued_ids))
    archive_work(db, import_id, list(successors))
    with project.connection.enlarge_page_cache():
        archive_import(db, import_id, progress)
    _requeue_remaining_records(project, remaining_copies, import_steps)
    details = f"{file_name} removed (records: {preview.record_count}, decisions: {preview.decision_count})"
    for stage in Stage:
        step_table.drop_empty_steps(db, stage, import_id, details)
    state_table.save_queue(db, QueueState())
    state_table.save_sample(db, round_id, None)
    progress("Removing records", 1)


def archive_import(db: Database, import_id: int, progress: ProgressCallback = ignore_progress) -> None:
    """Archive the rows of `import_id`. Work on a record that stays moves to another of its copies."""
    removed_ids, remaining_copies, successors = _group_copies(db, import_id)
    record_table.hide_records(db, sorted(removed_ids))
    record_table.remove_records(db, remaining_copies)
    progress("Removing records", 0.4)
    step_table.remove_imported_decisions(db, import_id)
    copy_table.remove_copies(db, import_id, successors)
    groups = remaining_copies.values()
    copy_table.set_record_ids(db, ((copy_ids[0], copy_id) for copy_ids in groups for copy_id in copy_ids))
    progress("Removing records", 0.7)
    rebuild_records(db, [copy_ids[0] for copy_ids in groups])
    import_table.remove_import(db, import_id)


def _requeue_remaining_records(
    project: Project, remaining_copies: dict[int, list[int]], import_steps: set[int]
) -> None:
    """Update the entry steps of the remaining records, which may have changed rounds or lost a decision."""
    previous = project.screening
    log = previous.decision_log
    membership = round_table.load_membership(
        project.db, [copy_ids[0] for copy_ids in remaining_copies.values()]
    )
    absences = []
    for old_id, copy_ids in remaining_copies.items():
        round_id = membership.get_round_id(copy_ids[0])
        if round_id != previous.membership.get_round_id(old_id):
            start_step = entry_step = 0
        else:
            is_reopened = old_id in log.decisions and log.get_verdict_without(old_id, import_steps) in (
                None,
                Verdict.SKIP,
            )
            start_step = log.get_step_numbers(old_id)[0] if is_reopened else log.revision
            entry_step = previous.membership.entry_steps.item(old_id)
        absences.append(QueueAbsence(copy_ids[0], round_id, start_step, log.revision, entry_step))
    save_absences(project.db, absences)
    for round_id in {absence.round_id for absence in absences if absence.start_step < absence.end_step}:
        state_table.save_sample(project.db, round_id, None)


def require_import(project: Project, import_id: int) -> None:
    """Raise `FileError` unless `project` has the import `import_id`."""
    if import_id not in get_file_names(project):
        raise FileError(project.path, f"there is no import with the number {import_id}.")


def _group_copies(db: Database, import_id: int) -> _CopyGroups:
    record_ids = copy_table.get_import_record_ids(db, import_id)
    remaining_copies: dict[int, list[int]] = {}
    for copy_id, record_id in copy_table.get_sibling_record_ids(db, import_id).items():
        remaining_copies.setdefault(record_id, []).append(copy_id)
    return _CopyGroups(
        removed_ids=set(record_ids.values()) - remaining_copies.keys(),
        remaining_copies=remaining_copies,
        successors={
            copy_id: remaining_copies[record_id][0]
            for copy_id, record_id in record_ids.items()
            if record_id in remaining_copies
        },
    )


def _count_removed(project: Project, import_id: int, removed_ids: set[int]) -> RemovalPreview:
    log = project.logs[Stage.ABSTRACT]
    import_steps = step_table.get_import_steps(project.db, import_id)
    # Without imported decisions, only those on the removed records are affected.
    affected_ids = log.decisions.keys() if import_steps else removed_ids & log.decisions.keys()
    return RemovalPreview(
        record_count=len(removed_ids),
        verdict_counts=Counter(
            log.decisions[id_].verdict
            for id_ in affected_ids
            if id_ in removed_ids or log.get_verdict_without(id_, import_steps) is not log.get_verdict(id_)
        ),
        annotated_count=annotation_table.count_annotated(project.db, list(removed_ids)),
        other_decision_count=_count_other_decisions(project.state, removed_ids),
    )


def _count_other_decisions(state: ProjectState, record_ids: set[int]) -> int:
    """Return the number of votes and of full-text decisions in effect on `record_ids`."""
    assessments = (state.get_decisions(Stage.FULL_TEXT), *state.full_text_reviewers.values())
    assessed_ids = [id_ for decisions in assessments for id_ in record_ids & decisions.keys()]
    # The consensus can take time in proportion to the project.
    sought_ids = set(state.consensus.full_text_ids) if assessed_ids else set()
    vote_count = sum(len(record_ids & votes.keys()) for votes in state.reviewers.values())
    return vote_count + sum(id_ in sought_ids for id_ in assessed_ids)
