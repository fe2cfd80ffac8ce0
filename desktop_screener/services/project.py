"""An open project: its connection, its in-memory state, and the transactions that keep the two equal."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Concatenate, Self

from desktop_screener.core.decision_log import (
    Action,
    Decision,
    DecisionLog,
    QueuedRecord,
    Regrouping,
    SelectionMethod,
    Stage,
    Step,
)
from desktop_screener.core.errors import FileError
from desktop_screener.core.records import Record
from desktop_screener.core.screening_state import Ranking, ScreeningState
from desktop_screener.services.consensus import load_combined_verdicts
from desktop_screener.services.edit_stack import EditStack
from desktop_screener.services.key_paper_tracking import track_key_papers, update_matches
from desktop_screener.services.review_queue import ReviewQueue
from desktop_screener.services.screening_loader import load_screening_state, reload_screening_state
from desktop_screener.services.state import (
    STAGE_CHANGES,
    Change,
    CommandResult,
    ProjectState,
    RecordDetails,
)
from desktop_screener.services.state_builder import build_state, translate_decoding_errors
from desktop_screener.storage.connection import Connection, create_replaced_file_error
from desktop_screener.storage.sql import Database
from desktop_screener.storage.tables import (
    annotation_table,
    key_paper_table,
    record_table,
    round_table,
    state_table,
    step_table,
    text_version_table,
)
from desktop_screener.storage.tables.state_table import QueueState

_SAVED_RANKING_LENGTH = 50


class ProjectReader:
    """A published state, with a connection for the data that the state does not hold."""

    state: ProjectState

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.path = connection.path

    def begin_read(self) -> AbstractContextManager[Database]:
        """Start a read transaction. Keep it short, because no decision can be committed until it ends."""
        return self.connection.begin_read()

    @contextmanager
    def open_snapshot(self) -> Iterator[Project]:
        """Yield the project inside one read transaction, so that its state matches its tables."""
        with self.begin_read():
            yield Project(self.connection)

    def get_records(self, record_ids: Sequence[int]) -> dict[int, Record]:
        """Return the records with `record_ids`, omitting those that do not exist."""
        with self.begin_read() as db:
            return record_table.get_records(db, record_ids)

    def get_record_details(self, record_id: int) -> RecordDetails:
        """Return the record `record_id` with its annotations. A record that does not exist is empty."""
        with self.begin_read() as db:
            return RecordDetails(
                record_id=record_id,
                record=record_table.get_records(db, [record_id]).get(record_id, Record()),
                annotation=annotation_table.get_annotations(db, [record_id])[record_id],
                answers=annotation_table.get_answers(db, [record_id]).get(record_id, {}),
            )


class Project(ProjectReader):
    """The writable side of a project. It is mutable, so only the thread that opened it may use it.

    Other threads see `state`, which is replaced after each commit.
    """

    logs: dict[Stage, DecisionLog]
    screening: ScreeningState
    queue: QueueState
    # What `state` was built from, to return to after a failed transaction.
    _published_screening: ScreeningState
    _published_queue: QueueState
    _published_text_checksum: int | None
    _data_version: int
    # None if it is unknown, which differs from any computed checksum.
    _text_checksum: int | None

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.edits = EditStack()
        self.review_queue = ReviewQueue()
        # The records whose title and abstract decision or resolution has changed since `state` was built.
        self.decided_ids: set[int] = set()
        # The records that the running command has added or removed, or among which it has moved copies.
        self.regrouped_ids: set[int] = set()
        # The changes that `state` does not reflect yet, and those that no `CommandResult` has reported yet.
        self._pending_changes = Change.NONE
        self._unreported_changes = Change.NONE
        # Whether a failed transaction may have left the in-memory state ahead of the file.
        self._needs_reload = False
        with self.begin_read():
            self._load()
            self._publish(build_state(self, ~Change.NONE))

    @classmethod
    def open(cls, path: Path, *, verify: bool = True) -> Self:
        """Open the project at `path`. `verify` checks the integrity of the whole file first."""
        connection = Connection.open(path, verify=verify)
        try:
            return cls(connection)
        except BaseException:
            connection.close()
            raise

    def close(self) -> None:
        """Close the connection."""
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def db(self) -> Database:
        """The database, for use inside a command."""
        return self.connection.db

    @contextmanager
    def open_snapshot(self) -> Iterator[Project]:
        """Yield this project, up to date, inside one read transaction."""
        with self.begin_read():
            self.reload_if_stale()
            yield self

    @contextmanager
    def begin_transaction(self, changes: Change = Change.NONE) -> Iterator[None]:
        """Run the block in a write transaction on the latest data, and publish `state` after the commit."""
        total_changes = self.db.conn.total_changes
        try:
            with self.connection.begin_write():
                self.reload_if_stale()
                self.mark_changed(changes)
                yield
                if self.edits.has_new_edit(self.state.edits):
                    self._discard_redoable_steps()
                has_changed_records = bool(self._pending_changes & (Change.RECORDS | Change.MEMBERSHIP))
                if has_changed_records:
                    update_matches(
                        self.db, None if Change.RECORDS in self._pending_changes else self.regrouped_ids
                    )
                if self._pending_changes & (Change.ANNOTATIONS | Change.TAGS | Change.QUOTATIONS):
                    state_table.update_annotation_time(self.db)
                state = self._track_key_papers(self._apply_pending_changes())
                if has_changed_records and state_table.load_queue(self.db).records:
                    # Reloading can change their selection method, which must also apply after reopening.
                    state_table.save_queue(self.db, self.queue)
        except BaseException:
            # A command appends to a log only after writing, so without a write the logs are unchanged.
            has_written = self.db.conn.total_changes != total_changes
            self._needs_reload |= has_written or self.screening is not self._published_screening
            self._discard_pending_changes()
            raise
        self._publish(state)

    def reload_if_stale(self) -> bool:
        """Load what other connections have committed, and return whether there was anything."""
        self.connection.location.check_file_identity()
        with self.begin_read() as db:
            is_modified = self.connection.get_data_version() != self._data_version
            if is_modified or self._needs_reload:
                # The log only grows, so a shorter one means that an older file was copied over this one.
                if step_table.get_revision(db) < self.state.logs[Stage.ABSTRACT].revision:
                    raise create_replaced_file_error(self.path)
                # Stays set if loading fails partway.
                self._needs_reload = True
                self.mark_changed(Change.RECORDS)
                self._publish(self._apply_pending_changes())
                self._needs_reload = False
        return is_modified

    def publish_changes(self, changes: Change) -> None:
        """Publish `changes` that were made in memory only."""
        if self._needs_reload:
            self.reload_if_stale()
        self.mark_changed(changes)
        with self.begin_read():
            self._publish(self._apply_pending_changes())

    def create_result[T](self, value: T) -> CommandResult[T]:
        """Return `value` with the published state and the changes since the previous result."""
        result = CommandResult(self.state, self._unreported_changes, value)
        self._unreported_changes = Change.NONE
        return result

    def mark_changed(self, changes: Change) -> None:
        """Add `changes` to those of the running command."""
        self._pending_changes |= changes

    def has_pending_change(self, change: Change) -> bool:
        """Return whether the running command has marked `change`."""
        return change in self._pending_changes

    def mark_values_changed(self) -> None:
        """Publish that the command changed a record's fields, as `Change.RECORDS` but without a reload."""
        self.mark_changed(Change.POSSIBLE_DUPLICATES)
        self._unreported_changes |= ~Change.TEXTS

    def mark_regrouped(self, record_ids: Iterable[int]) -> None:
        """Publish that the command added or removed `record_ids`, or changed their copies."""
        self.regrouped_ids.update(record_ids)
        self.mark_changed(Change.MEMBERSHIP)

    def require_records(self, record_ids: Iterable[int]) -> None:
        """Raise `FileError` if any of `record_ids` does not exist."""
        for record_id in record_ids:
            if not self.screening.has_record(record_id):
                raise FileError(self.path, f"there is no record with the id {record_id}.")

    def append_step(
        self,
        stage: Stage,
        action: Action,
        decisions: Iterable[Decision] = (),
        *,
        regroupings: Sequence[Regrouping] = (),
        target: Step | None = None,
        round_id: int | None = None,
    ) -> Step:
        """Write a step to the log of `stage`, and return it. An undo or a redo acts on `target`."""
        log = self.logs[stage]
        step = Step(
            log.revision + 1,
            action,
            tuple(decisions),
            tuple(regroupings),
            target.number if target else None,
            round_id,
        )
        step_table.append_step(self.db, step, stage, target=step.target)
        log.append(step)
        if target is None:
            self.edits = EditStack(self.edits.applied if regroupings else ())
        self.mark_changed(STAGE_CHANGES[stage])
        if not stage.is_full_text:
            record_ids = [decision.record_id for decision in (target or step).decisions]
            self.decided_ids.update(record_ids)
            # A title and abstract decision can reopen a resolved conflict.
            resolutions = self.logs[Stage.CONSENSUS].decisions
            if resolutions and not resolutions.keys().isdisjoint(record_ids):
                self.mark_changed(Change.CONSENSUS)
        return step

    def save_queue(self, records: Iterable[QueuedRecord], *, is_current: bool) -> None:
        """Queue `records`. `is_current` says that the first was selected after the latest decision."""
        self.queue = QueueState(
            records=tuple(dict.fromkeys(records)),
            revision=self.screening.decision_log.revision if is_current else None,
            upcoming_ids=tuple(self.screening.get_top_unseen_ids(_SAVED_RANKING_LENGTH)),
        )
        state_table.save_queue(self.db, self.queue)
        self.mark_changed(Change.QUEUE)

    def _publish(self, state: ProjectState) -> None:
        self.state = state
        self._published_screening = self.screening
        self._published_queue = self.queue
        self._published_text_checksum = self._text_checksum
        self.decided_ids = set()
        self.regrouped_ids = set()
        self._unreported_changes |= self._pending_changes
        self._pending_changes = Change.NONE

    def _discard_redoable_steps(self) -> None:
        for stage, log in self.logs.items():
            if step := log.redoable_step:
                state_table.save_discarded_step(self.db, stage, step.number)
                log.discarded_step_number = step.number

    def _discard_pending_changes(self) -> None:
        self.screening = self._published_screening
        self.queue = self._published_queue
        self._text_checksum = self._published_text_checksum
        self.edits = self.state.edits
        self.review_queue = self.state.review_queue
        self.regrouped_ids = set()
        self._pending_changes = Change.NONE

    def _apply_pending_changes(self) -> ProjectState:
        changes = self._pending_changes
        if Change.RECORDS in changes or (Change.MEMBERSHIP | Change.REVIEWERS) in changes:
            self._reload(self._load)
            self.mark_changed(~Change.TEXTS)
        elif Change.MEMBERSHIP in changes:
            self._reload(self._load_regrouped_records)
            self._unreported_changes |= ~Change.TEXTS
            self.mark_changed(~(Change.TEXTS | Change.REVIEWERS))
        elif Change.REVIEWERS in changes:
            self.screening.voted_include_ids = round_table.load_voted_include_ids(self.db)
            self.screening.combined_full_text_verdicts = load_combined_verdicts(self.db, self.logs)
        elif Change.FULL_TEXT in changes:
            self.screening.combined_full_text_verdicts = load_combined_verdicts(
                self.db, self.logs, self.state.full_text_reviewers
            )
        if Change.KEY_PAPERS in self._pending_changes:
            self.screening.key_papers = key_paper_table.load_key_papers(self.db)
        self.queue = replace(self.queue, records=self._filter_undecided(self.queue.records))
        return build_state(self, self._pending_changes)

    def _track_key_papers(self, state: ProjectState) -> ProjectState:
        """Store what the running transaction shows about the key papers, and return `state` with it."""
        papers = track_key_papers(self.state, state)
        if papers == self.screening.key_papers:
            return state
        key_paper_table.save_key_papers(self.db, papers)
        self.screening.key_papers = papers
        self.mark_changed(Change.KEY_PAPERS)
        return build_state(self, self._pending_changes)

    def _reload(self, load: Callable[[], None]) -> None:
        """Load the project again by calling `load`, keeping the record that is on screen."""
        queued_records = self.queue.records
        round_id = self.screening.round_id
        previous_start_step = self.screening.get_coverage(round_id).start_step
        load()
        if self.screening.round_id != round_id:
            queued_records = ()
        elif self.screening.get_coverage(round_id).start_step > previous_start_step:
            # They were not selected from the new set of records, so they are no evidence about it.
            queued_records = tuple(
                record._replace(method=SelectionMethod.MANUAL) for record in queued_records
            )
        self.queue = replace(self.queue, records=self._filter_undecided(queued_records) or self.queue.records)
        self.review_queue = self.review_queue.drop_missing(self.screening.has_record)
        if self._text_checksum is None or self._text_checksum != self._published_text_checksum:
            self.mark_changed(Change.TEXTS)

    def _load(self) -> None:
        db = self.db
        with translate_decoding_errors(self.path):
            self.logs = {stage: step_table.load_decision_log(db, stage) for stage in Stage}
            for stage_name, step_number in state_table.load_discarded_steps(db).items():
                self.logs[Stage(stage_name)].discarded_step_number = step_number
            self._replace_screening(load_screening_state(db, self.logs[Stage.ABSTRACT]))
        self._data_version = self.connection.get_data_version()
        self._text_checksum = text_version_table.compute_checksum(db)

    def _load_regrouped_records(self) -> None:
        with translate_decoding_errors(self.path):
            for stage, log in self.logs.items():
                decisions = step_table.get_decisions_by_step(self.db, self.regrouped_ids, stage)
                log.replace_decisions(self.regrouped_ids, decisions)
            self._replace_screening(reload_screening_state(self.db, self.screening, self.regrouped_ids))
        # Computing it would read the text version of every record.
        self._text_checksum = None

    def _replace_screening(self, screening: ScreeningState) -> None:
        """Make the newly loaded `screening` current, with the full-text decisions and the stored queue."""
        self.screening = screening
        screening.full_text_log = self.logs[Stage.FULL_TEXT]
        screening.combined_full_text_verdicts = load_combined_verdicts(self.db, self.logs)
        queue = state_table.load_queue(self.db)
        self.queue = replace(queue, records=self._filter_undecided(queue.records))
        screening.ranking = Ranking(-1, queue.upcoming_ids, screening.round_id)

    def _filter_undecided(self, records: Iterable[QueuedRecord]) -> tuple[QueuedRecord, ...]:
        decisions = self.screening.decision_log.decisions
        return tuple(
            record
            for record in records
            if record.record_id not in decisions and self.screening.is_in_round(record.record_id)
        )


def command[**P, T](
    changes: Change = Change.NONE,
) -> Callable[[Callable[Concatenate[Project, P], T]], Callable[Concatenate[Project, P], CommandResult[T]]]:
    """Return a decorator that runs a function in one transaction, and wraps its value in a `CommandResult`.

    `changes` is what the function always changes. It can add more with `Project.mark_changed`.
    """

    def decorate(
        function: Callable[Concatenate[Project, P], T],
    ) -> Callable[Concatenate[Project, P], CommandResult[T]]:
        @wraps(function)
        def run_in_transaction(project: Project, /, *args: P.args, **kwargs: P.kwargs) -> CommandResult[T]:
            with project.begin_transaction(changes):
                value = function(project, *args, **kwargs)
            return project.create_result(value)

        return run_in_transaction

    return decorate


def refresh(project: Project) -> CommandResult[bool]:
    """Load what other programs have written. The value is whether there was anything."""
    return project.create_result(project.reload_if_stale())
