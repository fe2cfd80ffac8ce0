"""Building the immutable `ProjectState` that a project publishes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from desktop_screener.core.decision_log import Decision, Stage
from desktop_screener.core.errors import CorruptProjectError
from desktop_screener.core.record_map import RecordMap
from desktop_screener.services.consensus import AbstractConsensus, load_resolutions
from desktop_screener.services.state import (
    STAGE_CHANGES,
    Change,
    LogState,
    ProjectState,
)
from desktop_screener.stopping.key_papers import classify_key_papers
from desktop_screener.stopping.status import ScreeningStatus, get_statuses, update_outcomes
from desktop_screener.storage.tables import (
    annotation_table,
    copy_table,
    state_table,
    vote_table,
)

if TYPE_CHECKING:
    from desktop_screener.services.project import Project

# For each costly field of `ProjectState`: the changes that invalidate it, and the function that loads it.
_STATE_LOADERS: dict[str, tuple[Change, Callable[[Project], Any]]] = {
    "questions": (Change.QUESTIONS, lambda project: state_table.load_questions(project.db)),
    "duplicate_count": (
        Change.RECORDS,
        lambda project: copy_table.count_copies(project.db) - len(project.screening.record_ids),
    ),
    "possible_duplicate_count": (
        Change.POSSIBLE_DUPLICATES,
        lambda project: copy_table.count_possible_duplicates(project.db),
    ),
    "reviewers": (
        Change.REVIEWERS,
        lambda project: {
            name: RecordMap(votes) for name, votes in vote_table.load_decisions(project.db).items()
        },
    ),
    "resolutions": (
        Change.CONSENSUS | Change.REVIEWERS,
        lambda project: load_resolutions(project.db, project.logs),
    ),
    "full_text_reviewers": (
        Change.REVIEWERS | Change.MEMBERSHIP,
        lambda project: vote_table.load_decisions(project.db, Stage.FULL_TEXT),
    ),
    "full_text_resolutions": (
        Change.FULL_TEXT | Change.REVIEWERS,
        lambda project: load_resolutions(project.db, project.logs, Stage.FULL_TEXT),
    ),
    "is_full_text_copy": (Change.RECORDS, lambda project: project.logs[Stage.ABSTRACT].is_seeded),
    "tags": (Change.TAGS, lambda project: annotation_table.list_tags(project.db)),
    "has_pdfs": (Change.PDFS, lambda project: annotation_table.has_kind(project.db, annotation_table.PDF)),
    "has_screened": (Change.DECISIONS, lambda project: project.screening.has_screened),
    "key_papers": (
        Change.DECISIONS | Change.SAMPLE | Change.KEY_PAPERS,
        lambda project: classify_key_papers(project.screening),
    ),
    "sequence": (Change.DECISIONS, lambda project: project.screening.decision_log.get_sequence()),
    "ranking_request": (
        Change.DECISIONS | Change.SETTINGS,
        lambda project: project.screening.create_ranking_request(),
    ),
}


def build_state(project: Project, changes: Change) -> ProjectState:
    """Return a state in which the parts named by `changes` are read again, and the others are reused."""
    current_id = project.review_queue.record_id
    if current_id is None and project.queue.records:
        current_id = project.queue.records[0].record_id
    with translate_decoding_errors(project.path):
        parts = {
            name: load(project) if changes & flags else getattr(project.state, name)
            for name, (flags, load) in _STATE_LOADERS.items()
        }
        if project.regrouped_ids:
            parts["reviewers"] = _update_regrouped_votes(project, parts["reviewers"])
        rounds = _build_statuses(project, changes)
    logs = {stage: _build_log_state(project, stage, changes) for stage in project.logs}
    consensus = AbstractConsensus(logs[Stage.ABSTRACT].decisions, parts["reviewers"], parts["resolutions"])
    if Change.REVIEWERS not in changes:
        consensus = project.state.abstract_consensus.update(
            consensus, project.decided_ids | project.regrouped_ids
        )
    return ProjectState(
        location=project.connection.location,
        settings=project.screening.settings,
        record_ids=project.screening.record_ids,
        membership=project.screening.membership,
        round_id=project.screening.round_id,
        rounds=rounds,
        logs=logs,
        abstract_consensus=consensus,
        edits=project.edits,
        review_queue=project.review_queue,
        current=None if current_id is None else project.get_record_details(current_id),
        **parts,
    )


def _update_regrouped_votes(
    project: Project, reviewers: Mapping[str, RecordMap[Decision]]
) -> dict[str, RecordMap[Decision]]:
    """Return `reviewers` with the title and abstract votes on `project.regrouped_ids` read again."""
    updated_reviewers = dict(reviewers)
    for name, votes in vote_table.load_decisions(project.db, record_ids=project.regrouped_ids).items():
        updated_reviewers[name] = reviewers[name].replace_items(project.regrouped_ids, votes)
    return updated_reviewers


def _build_statuses(project: Project, changes: Change) -> Sequence[ScreeningStatus]:
    """Return the statuses of the rounds, reusing those that `changes` cannot have altered."""
    screening = project.screening
    if changes & (Change.SETTINGS | Change.SAMPLE | Change.KEY_PAPERS | Change.REVIEWERS):
        return get_statuses(screening)
    statuses = project.state.rounds
    if Change.DECISIONS in changes:
        # A key paper can match records in several rounds.
        record_ids = project.decided_ids.union(*(paper.record_ids for paper in screening.key_papers))
        changed_ids = set(map(screening.membership.get_round_id, record_ids))
        statuses = get_statuses(
            screening, [status for status in statuses if status.round.id not in changed_ids]
        )
    if Change.FULL_TEXT in changes:
        statuses = tuple(update_outcomes(status, screening) for status in statuses)
    return statuses


def _build_log_state(project: Project, stage: Stage, changes: Change) -> LogState:
    log = project.logs[stage]
    # An edit discards the redoable step without changing a decision.
    if changes & STAGE_CHANGES[stage] or log.redoable_step is not project.state.logs[stage].redoable_step:
        return LogState.from_log(log)
    return project.state.logs[stage]


@contextmanager
def translate_decoding_errors(path: Path) -> Iterator[None]:
    """Raise `CorruptProjectError` for `path` if the block meets a stored value that it cannot decode."""
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        raise CorruptProjectError(path) from error
