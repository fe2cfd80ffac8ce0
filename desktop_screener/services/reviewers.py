"""Merging a second reviewer's work, and measuring agreement."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from desktop_screener.core.decision_log import Decision, SelectionMethod, Stage, Verdict
from desktop_screener.core.errors import FileError
from desktop_screener.services.archive import extract_if_archive
from desktop_screener.services.merge.annotations import (
    AnnotationUpdate,
    IncomingAnnotations,
    read_annotations,
    update_annotations,
)
from desktop_screener.services.merge.blinding import record_removed_merge
from desktop_screener.services.merge.history import IncomingFile, resolve_file
from desktop_screener.services.merge.matching import RecordMatch, get_unmatched_ids, match_records
from desktop_screener.services.merge.omissions import count_omissions
from desktop_screener.services.merge.reading import StageWork, read_work
from desktop_screener.services.merge.undo import track_merged_files
from desktop_screener.services.merge.votes import (
    VoteUpdate,
    compare_votes,
    count_contradictions,
    update_votes,
)
from desktop_screener.services.project import Project, ProjectReader, command
from desktop_screener.services.state import Change, CommandResult
from desktop_screener.storage.connection import Connection
from desktop_screener.storage.tables import (
    import_table,
    record_table,
    state_table,
    vote_table,
)
from desktop_screener.storage.tables.vote_table import MergedFile
from desktop_screener.util.progress import ProgressCallback, ignore_progress
from desktop_screener.util.text import normalize_whitespace


@dataclass(frozen=True)
class Agreement:
    """Agreement on whether to exclude, over the records that both reviewers read at one stage."""

    shared_count: int
    agreed_count: int
    # Cohen's kappa. It is None with no shared records, or if both always gave the same one verdict.
    kappa: float | None


@dataclass(frozen=True, kw_only=True)
class StageSummary:
    """What merging a reviewer's file did at one stage."""

    decision_count: int
    # The number of decisions merged earlier that the reviewer has undone since.
    withdrawn_count: int
    # The number of records that another file of the same reviewer decides differently.
    contradicted_count: int
    agreement: Agreement
    open_conflict_count: int


@dataclass(frozen=True, kw_only=True)
class MergeSummary:
    """What merging a reviewer's file did."""

    reviewer: str
    is_changed: bool
    # Whether a later state of the file had been merged, so that this one was ignored.
    is_older: bool
    abstract: StageSummary
    full_text: StageSummary
    # The number of answers, notes, tags and PDFs that are merged, by singular noun.
    annotation_counts: dict[str, int]
    # The titles of the decided records that this project lacks.
    unmatched_titles: list[str]
    # The number of items in the file that the merge did not take over, by singular noun.
    omitted_counts: dict[str, int]


class _Source(NamedTuple):
    """Everything that a merge reads from a reviewer's file."""

    file: IncomingFile
    work: Mapping[Stage, StageWork]
    annotations: IncomingAnnotations
    matches: Sequence[RecordMatch]
    unmatched_titles: list[str]
    omitted_counts: dict[str, int]


class ReviewerSummary(NamedTuple):
    """One reviewer's progress. `agreement` is with the project's own reviewer, for whom it is None."""

    name: str
    # The number of records at the stage.
    record_count: int
    screened_count: int
    relevant_count: int
    agreement: Agreement | None


def select_screened(decisions: Mapping[int, Decision]) -> dict[int, Decision]:
    """Return `decisions` without those on unread records: bulk decisions and reports not retrieved."""
    return {
        id_: decision
        for id_, decision in decisions.items()
        if decision.method is not SelectionMethod.BULK and decision.verdict is not Verdict.NOT_RETRIEVED
    }


def compute_agreement(first: Mapping[int, Decision], second: Mapping[int, Decision]) -> Agreement:
    """Return the agreement between two reviewers' decisions on the records that both read."""
    first, second = select_screened(first), select_screened(second)
    counts = Counter(
        (decision.verdict is Verdict.EXCLUDE, second[record_id].verdict is Verdict.EXCLUDE)
        for record_id, decision in first.items()
        if record_id in second
    )
    total = counts.total()
    agreed_count = counts[True, True] + counts[False, False]
    # The agreement expected by chance, multiplied by `total` squared.
    expected = sum(
        (counts[is_exclude, True] + counts[is_exclude, False])
        * (counts[True, is_exclude] + counts[False, is_exclude])
        for is_exclude in (True, False)
    )
    kappa = (agreed_count * total - expected) / (total**2 - expected) if expected < total**2 else None
    return Agreement(total, agreed_count, kappa)


def summarize_reviewers(reader: ProjectReader, stage: Stage = Stage.ABSTRACT) -> list[ReviewerSummary]:
    """Return a summary of the project's own reviewer, followed by one for each other at `stage`."""
    state = reader.state
    own_decisions, reviewers, _ = state.consensus.get_stage_decisions(stage)
    record_count = len(state.consensus.full_text_ids if stage.is_full_text else state.record_ids)

    def summarize(
        name: str, decisions: Mapping[int, Decision], agreement: Agreement | None
    ) -> ReviewerSummary:
        decisions = select_screened(decisions)
        relevant_count = sum(decision.verdict is not Verdict.EXCLUDE for decision in decisions.values())
        return ReviewerSummary(name, record_count, len(decisions), relevant_count, agreement)

    return [
        summarize(state.settings.reviewer, own_decisions, None),
        *(
            summarize(name, decisions, compute_agreement(own_decisions, decisions))
            for name, decisions in reviewers.items()
        ),
    ]


def merge_reviewer(
    project: Project, other_path: Path, name: str = "", progress: ProgressCallback = ignore_progress
) -> CommandResult[MergeSummary]:
    """Merge the work in `other_path`, a project or an archive that is only read, optionally under `name`."""
    if other_path.exists() and project.path.samefile(other_path):
        raise FileError(
            other_path, "this is the project itself. Choose the file that your colleague screened."
        )
    db = project.db
    with (
        project.begin_transaction(Change.REVIEWERS),
        extract_if_archive(other_path, progress) as project_path,
    ):
        source = _read_source(project, project_path, other_path, name, progress)
        merged_files = vote_table.list_merged_files(db)
        file, is_older = resolve_file(
            source.file, merged_files, partial(compare_votes, db, source.matches, source.work[Stage.ABSTRACT])
        )
        if is_older:
            updates = dict.fromkeys(source.work, VoteUpdate())
            annotation_update = AnnotationUpdate(False, Counter(), Counter(), ())
        else:
            updates, annotation_update = _store_source(project, source, file, progress)
        contradicted_counts = {
            stage: count_contradictions(db, file, stage, merged_files) for stage in source.work
        }
    is_renamed = any(
        old.screening == file.screening and old.reviewer != file.reviewer for old in merged_files
    )
    consensus = project.state.consensus
    matched_ids = {match.other_id for match in source.matches}

    def summarize_stage(stage: Stage) -> StageSummary:
        decisions = consensus.get_stage_decisions(stage)
        return StageSummary(
            decision_count=len(source.work[stage].decisions.keys() & matched_ids),
            withdrawn_count=updates[stage].withdrawn_count,
            contradicted_count=contradicted_counts[stage],
            agreement=compute_agreement(decisions.own_decisions, decisions.reviewers.get(file.reviewer, {})),
            open_conflict_count=len(decisions.open_conflict_ids),
        )

    summary = MergeSummary(
        reviewer=file.reviewer,
        is_changed=is_renamed
        or annotation_update.is_changed
        or any(update.is_changed for update in updates.values()),
        is_older=is_older,
        abstract=summarize_stage(Stage.ABSTRACT),
        full_text=summarize_stage(Stage.FULL_TEXT),
        annotation_counts=dict(annotation_update.merged_counts),
        unmatched_titles=source.unmatched_titles,
        omitted_counts=dict(annotation_update.omitted_counts) | source.omitted_counts,
    )
    return project.create_result(summary)


@command(Change.REVIEWERS)
def remove_reviewer(project: Project, name: str) -> None:
    """Remove the decisions, notes, tags and answers of the reviewer `name`. Their PDFs stay attached."""
    screenings = [
        file.screening for file in vote_table.list_merged_files(project.db) if file.reviewer == name
    ]
    with track_merged_files(project, f"the removal of the reviewer {name}", screenings):
        for screening in screenings:
            record_removed_merge(project.db, screening)
        vote_table.remove_reviewer(project.db, name)


def _read_source(
    project: Project, project_path: Path, other_path: Path, name: str, progress: ProgressCallback
) -> _Source:
    """Read the reviewer's file at `project_path`, which was extracted from `other_path` or is that file."""
    db = project.db
    with (
        Connection.open(project_path, read_only=True) as connection,
        connection.begin_read() as other_db,
        connection.enlarge_page_cache(),
    ):
        work = read_work(db, other_db)
        logged_ids = {id_ for stage_work in work.values() for id_ in stage_work.logged}
        if not logged_ids:
            raise FileError(
                other_path,
                "it holds no decisions of its own. Notes and answers merge only along with decisions.",
            )
        decided_ids = {id_ for stage_work in work.values() for id_ in stage_work.decisions}
        annotations = read_annotations(project, other_db, project_path)
        matches = match_records(db, other_db, logged_ids | annotations.items.keys(), progress)
        unmatched_ids = get_unmatched_ids(decided_ids, matches)
        if decided_ids and len(unmatched_ids) == len(decided_ids):
            raise FileError(other_path, "none of the records decided in it is in this project.")
        return _Source(
            file=IncomingFile(
                steps={stage: stage_work.steps for stage, stage_work in work.items()},
                effective_steps=[(stage, number) for stage in work for number in work[stage].effective_steps],
                requested_name=normalize_whitespace(name),
                settings_name=state_table.load_settings(other_db).reviewer,
                file_stem=normalize_whitespace(other_path.stem),
                created_at=import_table.get_creation_time(other_db),
                annotation_time=state_table.load_annotation_time(other_db),
            ),
            work=work,
            annotations=annotations,
            matches=matches,
            unmatched_titles=[
                record.title for record in record_table.get_records(other_db, unmatched_ids).values()
            ],
            omitted_counts=count_omissions(
                db, project.logs[Stage.ABSTRACT], other_db, work[Stage.ABSTRACT].log
            ),
        )


def _store_source(
    project: Project, source: _Source, file: MergedFile, progress: ProgressCallback
) -> tuple[dict[Stage, VoteUpdate], AnnotationUpdate]:
    """Store the votes and annotations of `source` as those of `file`, in one undoable edit."""
    db = project.db
    with (
        project.connection.enlarge_page_cache(),
        track_merged_files(project, f"the merge of {file.reviewer}’s file", [file.screening]) as added_pdfs,
    ):
        # This comes first, so that the rows of a renamed reviewer keep their times.
        vote_table.save_merged_file(db, file)
        updates = {
            stage: update_votes(db, file, stage, source.matches, work) for stage, work in source.work.items()
        }
        annotation_update = update_annotations(project, file, source.matches, source.annotations, progress)
        added_pdfs.extend(annotation_update.added_pdfs)
        blind_flags = {stage: update.is_blind for stage, update in updates.items()}
        vote_table.save_merged_file(
            db,
            replace(
                file, is_blind=blind_flags[Stage.ABSTRACT], is_full_text_blind=blind_flags[Stage.FULL_TEXT]
            ),
        )
    return updates, annotation_update
