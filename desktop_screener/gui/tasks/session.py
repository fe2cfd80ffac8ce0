"""The window's access to an open project: its latest state, `run_command` and `run_query`."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from threading import Event
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from shiboken6 import isValid

from desktop_screener.core.errors import CorruptIndexError, CorruptProjectError, FileError, TaskCancelledError
from desktop_screener.gui.tasks.runner import ProgressIndicator, Workers, ignore_result
from desktop_screener.services import recovery
from desktop_screener.services.project import Project, ProjectReader
from desktop_screener.services.state import CommandResult, ProjectState
from desktop_screener.services.state_reader import open_reader

# Returns whether it handled the error. An unhandled error is emitted as `Session.failed`.
type ErrorHandler = Callable[[Exception], bool]
type _Command[T] = Callable[[Project], CommandResult[T]]

QUERY_RETRY_DELAY_MS = 1000


@dataclass(frozen=True, kw_only=True)
class _PendingQuery:
    function: Callable[[ProjectReader], Any]
    on_success: Callable[[Any], object]
    on_failure: ErrorHandler | None
    owner: QObject
    key: Hashable
    indicator: ProgressIndicator | None
    cancelled: Event
    can_retry: bool
    is_retry: bool = False

    def execute(self, state: ProjectState) -> object:
        """Run the query on `state`, in the calling thread."""
        if self.cancelled.is_set():
            raise TaskCancelledError
        with open_reader(state, self.cancelled) as reader:
            return self.function(reader)


class Session(QObject):
    """Runs services off the main thread. Views read `state`, and redraw when `changed` names their data."""

    # Emitted with the `Change` flags after `state` has been replaced.
    changed = Signal(object)
    saving_changed = Signal(bool)
    failed = Signal(Exception)
    # Asks the editors to pass any text that they have not submitted to `save_edit`.
    flush_requested = Signal()

    def __init__(self, project: Project, workers: Workers, parent: QObject) -> None:
        """Wrap `project`, which was opened on the thread of `workers.commands` and is used only there."""
        super().__init__(parent)
        self.state: ProjectState = project.state
        self.workers = workers
        self._project = project
        self._saving_count = 0
        self._is_closed = False
        # The latest background write of each key, until it has been committed.
        self._unsaved_writes: dict[Hashable, _Command[Any]] = {}
        self._has_failed_writes = False
        # The keys in `_unsaved_writes` that hold the reviewer's input.
        self.unsaved_edit_keys: set[Hashable] = set()
        # Set on the command thread when a command fails, and replaced whenever `is_saving` becomes True.
        self._command_failed = Event()
        # The cancellation event of the latest query of each key.
        self._latest_queries: dict[Hashable, Event] = {}
        self._is_rebuilding_index = False
        self._has_rebuilt_index = False

    @property
    def is_saving(self) -> bool:
        """Whether a command is pending that may replace the record on screen. No key may decide meanwhile."""
        return self._saving_count > 0

    @property
    def accepts_decisions(self) -> bool:
        """Whether a key is meant for the record on screen, and not for the next one or a pending dialog."""
        return not (self.is_saving or self.workers.is_dialog_pending)

    def run_command[T](
        self,
        command: _Command[T],
        on_success: Callable[[T], object] = ignore_result,
        *,
        owner: QObject | None = None,
        on_failure: ErrorHandler | None = None,
        key: Hashable = None,
        indicator: ProgressIndicator | None = None,
        cancel_after_failure: bool = False,
    ) -> None:
        """Run `command` after all earlier ones, then emit `changed` and pass its value to `on_success`.

        A command with a `key` is a background write, such as an autosave: it replaces a queued one with the
        same key, and does not set `is_saving`. It must be idempotent, because after a `FileError` it is
        retried before the next command without a key, and on closing.

        With `cancel_after_failure`, it is dropped if a command without a key that it is queued behind fails.
        An undo or a redo needs this, because it would apply to another step than the intended one.

        If `owner` has been deleted or the session closed, the command runs but its callbacks do not.
        """
        if self._is_closed:
            return
        if key is None:
            self.retry_failed_writes(self)
        else:
            self._unsaved_writes[key] = command
        saving_increment = int(key is None)
        if not self.is_saving:
            self._command_failed = Event()
        command_failed = self._command_failed

        def execute_command() -> CommandResult[T]:
            if cancel_after_failure and command_failed.is_set():
                raise TaskCancelledError
            try:
                return command(self._project)
            except Exception:
                if key is None:
                    command_failed.set()
                raise

        def can_call_back() -> bool:
            return not self._is_closed and (owner is None or isValid(owner))

        def discard_unsaved_write() -> None:
            if self._unsaved_writes.get(key) is command:
                del self._unsaved_writes[key]
                self.unsaved_edit_keys.discard(key)

        def handle_result(result: CommandResult[T]) -> None:
            discard_unsaved_write()
            if self._is_closed:
                return
            self.state = result.state
            self._add_saving_count(-saving_increment)
            if result.changes:
                self.changed.emit(result.changes)
            if can_call_back():
                on_success(result.value)

        def handle_error(error: Exception) -> None:
            if key is not None and isinstance(error, FileError):
                self._has_failed_writes = True
            else:
                discard_unsaved_write()
            self._add_saving_count(-saving_increment)
            self._handle_error(on_failure if can_call_back() else None, error)

        self._add_saving_count(saving_increment)
        self.workers.commands.submit(
            execute_command, handle_result, handle_error, key=key, indicator=indicator
        )

    def save_edit[T](
        self, command: _Command[T], on_success: Callable[[T], object] = ignore_result, *, key: Hashable
    ) -> None:
        """Run `command` as a background write, and keep `key` in `unsaved_edit_keys` until it commits."""
        self.unsaved_edit_keys.add(key)
        self.run_command(command, on_success, key=key)

    def discard_unsaved_edits(self) -> None:
        """Stop retrying the writes of `unsaved_edit_keys`."""
        for key in self.unsaved_edit_keys:
            self._unsaved_writes.pop(key, None)
        self.unsaved_edit_keys.clear()

    def run_query[T](
        self,
        query: Callable[[ProjectReader], T],
        on_success: Callable[[T], object],
        *,
        owner: QObject,
        on_failure: ErrorHandler | None = None,
        key: Hashable = None,
        indicator: ProgressIndicator | None = None,
    ) -> None:
        """Run `query` on `state` with a read-only connection, and pass its result to `on_success`.

        The result is dropped if `owner` has been deleted. A later query of `owner` with the same `key`
        cancels this one, as does closing the session.

        A query with a `key` and no `indicator` loads a view. After an unhandled `FileError`, such as a lock
        timeout, it is retried until it succeeds or is cancelled. Only its first failure is reported.
        """
        if self._is_closed:
            return
        cancelled = Event()
        pending = _PendingQuery(
            function=query,
            on_success=on_success,
            on_failure=on_failure,
            owner=owner,
            key=cancelled if key is None else (id(owner), key),
            indicator=indicator,
            can_retry=key is not None and indicator is None,
            cancelled=cancelled,
        )
        if pending.key in self._latest_queries:
            self._latest_queries[pending.key].set()
        self._latest_queries[pending.key] = cancelled
        self._submit_query(pending)

    def run_snapshot_query[T](
        self,
        query: Callable[[ProjectReader], T],
        on_success: Callable[[T], object],
        *,
        owner: QObject,
        indicator: ProgressIndicator,
    ) -> None:
        """Run `query`, which calls `open_snapshot`, on the command thread, after all earlier commands.

        That thread has the project in memory, while a query thread would load every decision again.
        """
        self.flush_requested.emit()
        self.run_command(
            lambda project: project.create_result(query(project)),
            on_success,
            owner=owner,
            indicator=indicator,
        )

    def retry_failed_writes(self, source: Session) -> None:
        """Run the failed background writes of `source`, which is this session or that of the original file.

        Their failure has been reported, so it is not reported again.
        """
        if source._has_failed_writes:
            source._has_failed_writes = False
            self.unsaved_edit_keys |= source.unsaved_edit_keys
            for key, command in list(source._unsaved_writes.items()):
                self.run_command(command, on_failure=lambda error: True, key=key)

    def close(self) -> None:
        """Cancel the queries, and close the project after the queued commands, which may emit `failed`."""
        self._is_closed = True
        for cancelled in self._latest_queries.values():
            cancelled.set()
        if self._has_failed_writes:
            for command in self._unsaved_writes.values():
                self.workers.commands.submit(partial(command, self._project), ignore_result, ignore_result)
        self.workers.commands.submit(self._project.close, ignore_result, ignore_result)

    def _submit_query(self, query: _PendingQuery) -> None:
        if self._latest_queries.get(query.key) is query.cancelled and not self._is_closed:
            self.workers.queries.submit(
                partial(query.execute, self.state),
                partial(self._handle_query_result, query),
                partial(self._handle_query_error, query),
                key=query.key,
                indicator=query.indicator,
            )

    def _finish_query(self, query: _PendingQuery) -> bool:
        """Unregister `query`, and return whether its callbacks may run."""
        if query.cancelled.is_set():
            return False
        del self._latest_queries[query.key]
        return isValid(query.owner)

    def _handle_query_result(self, query: _PendingQuery, result: object) -> None:
        if self._finish_query(query):
            query.on_success(result)

    def _handle_query_error(self, query: _PendingQuery, error: Exception) -> None:
        if not self._finish_query(query) or (query.on_failure is not None and query.on_failure(error)):
            return
        is_transient = isinstance(error, FileError) and not isinstance(error, CorruptProjectError)
        if is_transient and query.can_retry:
            self._latest_queries.setdefault(query.key, query.cancelled)
            QTimer.singleShot(
                QUERY_RETRY_DELAY_MS, self, partial(self._submit_query, replace(query, is_retry=True))
            )
        if not (query.is_retry and is_transient):
            self._handle_error(None, error)

    def _add_saving_count(self, increment: int) -> None:
        was_saving = self.is_saving
        self._saving_count += increment
        if self.is_saving != was_saving and not self._is_closed:
            self.saving_changed.emit(self.is_saving)

    def _handle_error(self, handler: ErrorHandler | None, error: Exception) -> None:
        is_handled = handler is not None and handler(error)
        if is_handled or isinstance(error, TaskCancelledError):
            return
        # The index is rebuilt once, because views repeat their search after each rebuild.
        if not isinstance(error, CorruptIndexError) or self._has_rebuilt_index:
            self.failed.emit(error)
        elif not self._is_rebuilding_index:
            self._is_rebuilding_index = True
            self.run_command(
                recovery.rebuild_search_index, self._finish_rebuild, on_failure=self._finish_rebuild
            )

    def _finish_rebuild(self, result: Exception | None) -> bool:
        self._has_rebuilt_index = True
        return False
