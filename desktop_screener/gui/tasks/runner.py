"""Running functions on worker threads, with callbacks on the main thread."""

import logging
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol

from PySide6.QtCore import QObject, Qt, Signal

from desktop_screener.core.errors import ScreenerError, TaskCancelledError

logger = logging.getLogger(__name__)
_QUERY_THREAD_COUNT = 3


class ProgressIndicator(Protocol):
    """Something to show while a task runs."""

    def start(self) -> None:
        """Handle the submission of the task."""

    def finish(self) -> None:
        """Handle the end of the task, before its callback runs."""


@dataclass(eq=False)
class _Task:
    on_success: Callable[[Any], object]
    on_failure: Callable[[Exception], object]
    key: Hashable
    indicator: ProgressIndicator | None
    future: Future[Any]


class TaskRunner(QObject):
    """A thread pool whose callbacks run on the main thread. With one thread, tasks run in order."""

    # Emitted after the callback of the last task.
    became_idle = Signal()
    _task_finished = Signal(object)

    def __init__(self, name: str, thread_count: int = 1) -> None:
        super().__init__()
        self._executor = ThreadPoolExecutor(thread_count, thread_name_prefix=name)
        self._tasks: list[_Task] = []
        self._is_shut_down = False
        self._task_finished.connect(self._deliver_result, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        """Whether any task is queued, running, or waiting for its callback."""
        return bool(self._tasks)

    @property
    def has_indicator(self) -> bool:
        """Whether any pending task has a progress indicator."""
        return any(task.indicator for task in self._tasks)

    def submit[T](
        self,
        function: Callable[[], T],
        on_success: Callable[[T], object],
        on_failure: Callable[[Exception], object],
        *,
        key: Hashable = None,
        indicator: ProgressIndicator | None = None,
    ) -> None:
        """Queue `function`, and later pass its result or its logged exception to a callback.

        A queued task with the same `key` that has not started is cancelled and gets no callback, unless a
        task without a key, which may depend on it, is queued after it.
        """
        if self._is_shut_down:
            return
        if key is not None:
            self._cancel_queued_tasks(key)
        future = self._executor.submit(_call_with_logging, function)
        task = _Task(
            on_success=on_success, on_failure=on_failure, key=key, indicator=indicator, future=future
        )
        self._tasks.append(task)
        if indicator:
            indicator.start()
        # The callback must not refer to `task`, or that cycle would keep the result in memory.
        future.add_done_callback(self._emit_finished)

    def shutdown(self, *, wait: bool) -> None:
        """Drop all callbacks and later tasks. With `wait`, run the queued tasks, or else cancel them."""
        self._is_shut_down = True
        self._tasks.clear()
        self._executor.shutdown(wait=wait, cancel_futures=not wait)

    def _cancel_queued_tasks(self, key: Hashable) -> None:
        for task in self._tasks[::-1]:
            if task.key is None:
                break
            if task.key == key and task.future.cancel():
                self._remove_task(task)

    def _remove_task(self, task: _Task) -> None:
        self._tasks.remove(task)
        if task.indicator:
            task.indicator.finish()

    def _emit_finished(self, future: Future[Any]) -> None:
        if not (self._is_shut_down or future.cancelled()):
            self._task_finished.emit(future)

    def _deliver_result(self, future: Future[Any]) -> None:
        task = next((task for task in self._tasks if task.future is future), None)
        if task is None:
            return
        self._remove_task(task)
        try:
            result = task.future.result()
        except Exception as error:
            task.on_failure(error)
        else:
            task.on_success(result)
        finally:
            if not self._tasks:
                self.became_idle.emit()


class Workers:
    """All worker threads of a window."""

    def __init__(self) -> None:
        # The only thread with a writable connection. It also opens and closes projects.
        self.commands = TaskRunner("commands")
        self.queries = TaskRunner("queries", _QUERY_THREAD_COUNT)
        self.ranking = TaskRunner("ranking")

    @property
    def is_busy(self) -> bool:
        """Whether any runner has a task."""
        return self.commands.is_busy or self.queries.is_busy or self.ranking.is_busy

    @property
    def is_dialog_pending(self) -> bool:
        """Whether a task's progress dialog, or the dialog for its result, is open or about to open."""
        return self.commands.has_indicator or self.queries.has_indicator

    def shutdown(self) -> None:
        """Cancel queries and rankings, and wait for the commands."""
        self.queries.shutdown(wait=False)
        self.ranking.shutdown(wait=False)
        self.commands.shutdown(wait=True)

    def join(self) -> None:
        """After `shutdown`, wait for the queries and the ranking that were running."""
        self.queries.shutdown(wait=True)
        self.ranking.shutdown(wait=True)


def ignore_result(result: object) -> None:
    """Do nothing. This is the callback for a result that is not needed."""


def _call_with_logging[T](function: Callable[[], T]) -> T:
    try:
        return function()
    except TaskCancelledError:
        raise
    except Exception as error:
        level = logging.INFO if isinstance(error, ScreenerError) else logging.ERROR
        logger.log(level, "A task failed", exc_info=True)
        raise
