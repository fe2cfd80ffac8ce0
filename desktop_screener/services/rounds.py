"""Assigning imports to rounds, and switching between rounds."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from desktop_screener.core.decision_log import QueuedRecord, SelectionMethod
from desktop_screener.core.errors import FileError
from desktop_screener.core.rounds import Round, RoundChoice
from desktop_screener.core.screening_state import ScreeningState
from desktop_screener.services.edit_history import record_edit
from desktop_screener.services.project import Project, ProjectReader, command
from desktop_screener.services.review_queue import ReviewQueue
from desktop_screener.services.state import Change, ProjectState
from desktop_screener.stopping.advice import AdviceKind
from desktop_screener.stopping.gaps import get_unread_voted_ids
from desktop_screener.stopping.status import ScreeningCounts, ScreeningStatus, get_status
from desktop_screener.storage.sql import Database
from desktop_screener.storage.tables import round_table, state_table
from desktop_screener.util.text import normalize_whitespace

# Records that join a round restart its evidence, which costs little after this many decisions.
_MAX_JOINING_DECISION_COUNT = 15


class QueueAbsence(NamedTuple):
    """A record that was missing from the queue of `round_id` after `start_step`, up to `end_step`."""

    record_id: int
    round_id: int
    start_step: int
    end_step: int
    # Its entry step if that queue offered nothing meanwhile.
    entry_step: int


def get_default_choice(reader: ProjectReader) -> RoundChoice:
    """Return the round that a search would be assigned to if it were imported now."""
    return choose_round(reader.state.status)


def choose_round(counts: ScreeningCounts) -> RoundChoice:
    """Return NEW if the round with `counts` has more than a few decisions, or is over half read."""
    read_count = counts.screened_count - counts.imported_count
    if counts.screened_count > _MAX_JOINING_DECISION_COUNT or 2 * read_count > counts.record_count:
        return RoundChoice.NEW
    return RoundChoice.CURRENT


def find_open_round(state: ProjectState) -> Round | None:
    """Return the oldest round other than the current one that has unread records and has not stopped."""
    for status in state.rounds:
        if status.round.id != state.round_id and status.unread_count and not status.advice.can_stop:
            return status.round
    return None


@command()
def switch_round(project: Project, round_id: int) -> None:
    """Make `round_id` the round that is screened."""
    _require_round(project, round_id)
    if round_id != project.screening.round_id:
        write_current_round(project, round_id)


def write_current_round(project: Project, round_id: int) -> None:
    """Select `round_id` and empty the queue, inside a command."""
    state_table.save_current_round_id(project.db, round_id)
    project.screening.select_round(round_id)
    project.review_queue = ReviewQueue()
    project.save_queue([], is_current=False)
    project.mark_changed(Change.DECISIONS)


@command(Change.RECORDS)
def rename_round(project: Project, round_id: int, name: str) -> None:
    """Set the name of `round_id` in the window and the report."""
    _require_round(project, round_id)
    name = normalize_whitespace(name)
    if not name:
        raise FileError(project.path, f"round {round_id} needs a name.")
    if any(status.round.name == name and status.round.id != round_id for status in project.state.rounds):
        raise FileError(project.path, f"another round is already named “{name}”.")
    previous, renamed = project.state.membership.get_round(round_id), Round(round_id, name)
    round_table.save_round(project.db, renamed)
    record_edit(
        project,
        f"renaming the round “{previous.name}”",
        undo=lambda project: round_table.save_round(project.db, previous),
        redo=lambda project: round_table.save_round(project.db, renamed),
        changes=Change.RECORDS,
    )


def select_next_record(screening: ScreeningState, excluded_ids: Collection[int] = ()) -> QueuedRecord | None:
    """Return the next record of the current round.

    Other reviewers' includes come first only if they are all that prevents the stop, because a run of them
    would reveal those decisions.
    """
    voted_ids = [
        record_id
        for record_id in get_unread_voted_ids(screening, screening.round_id)
        if record_id not in excluded_ids and not screening.decision_log.has_seen(record_id)
    ]
    if voted_ids and get_status(screening, screening.round_id).advice.kind is AdviceKind.MISSED_INCLUDES:
        return QueuedRecord(voted_ids[0], SelectionMethod.MANUAL)
    return screening.select_next_record(excluded_ids)


def save_absences(db: Database, absences: Iterable[QueueAbsence]) -> None:
    """Store for each absent record the last step that its queue took without it."""
    list_queue_steps: Callable[[int], list[int]] = cache(partial(round_table.list_queue_steps, db))
    entry_steps = []
    for absence in absences:
        is_empty_interval = absence.start_step >= absence.end_step
        queue_steps = [] if is_empty_interval else list_queue_steps(absence.round_id)
        index = bisect_right(queue_steps, absence.end_step)
        entry_step = absence.entry_step
        if index and queue_steps[index - 1] > absence.start_step:
            entry_step = max(entry_step, queue_steps[index - 1])
        entry_steps.append((absence.record_id, entry_step))
    round_table.set_entry_steps(db, entry_steps)


def _require_round(project: Project, round_id: int) -> None:
    if round_id not in project.screening.membership.record_counts:
        raise FileError(project.path, f"there is no round with the number {round_id}.")


def find_changed_stops(
    reader: ProjectReader, previous_statuses: Sequence[ScreeningStatus]
) -> list[ScreeningStatus]:
    """Return the statuses of the rounds that have stopped or reopened since `previous_statuses`."""
    could_stop = {status.round.id: status.advice.can_stop for status in previous_statuses}
    return [
        status
        for status in reader.state.rounds
        if status.round.id in could_stop and status.advice.can_stop != could_stop[status.round.id]
    ]
