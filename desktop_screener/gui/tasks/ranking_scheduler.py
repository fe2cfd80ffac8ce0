"""Retraining the model on the ranking thread, and keeping the queue filled."""

from collections.abc import Callable, Hashable
from functools import partial
from threading import Event

from PySide6.QtCore import QObject, QTimer, Signal
from shiboken6 import isValid

from desktop_screener.core.screening_state import Ranking, RankingRequest
from desktop_screener.gui.tasks.runner import ignore_result
from desktop_screener.gui.tasks.session import Session
from desktop_screener.ranking.ranker import Ranker
from desktop_screener.services import screening
from desktop_screener.services.rankers import RankerFactory
from desktop_screener.services.state import Change
from desktop_screener.util.progress import cancel_on
from desktop_screener.util.runtime import retain_freed_blocks, trim_heap

# Ranking starts after the window has painted, so that the two do not compete for the interpreter.
_START_DELAY_MS = 120
_RETRAIN_DELAY_MS = 1
_TRIM_INTERVAL = 50


class RankingScheduler(QObject):
    """Ranks after each change that affects the order. Changes during a ranking coalesce into one more."""

    error_changed = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # The cause of the latest ranking's failure, or "" if it succeeded.
        self.error_message = ""
        self._session = session
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._submit_ranking)
        self._latest_ranking: Ranking | None = None
        self._trimmed_label_count = 0
        self._cancelled = Event()
        self._ranker_factory = RankerFactory()
        self._replace_ranker()
        session.changed.connect(self._handle_changes)
        self._timer.start(_START_DELAY_MS if session.state.current else _RETRAIN_DELAY_MS)
        self._fill_queue()

    @property
    def is_busy(self) -> bool:
        """Whether a ranking is scheduled or running."""
        return self._timer.isActive() or self._session.workers.ranking.is_busy

    @property
    def reproducible_ranking(self) -> Ranking | None:
        """The latest ranking if reopening the project would give the same, or else None."""
        is_outdated = self.is_busy or self._session.is_saving or self.error_message
        return None if is_outdated or self._ranker_factory.has_replaced_rows else self._latest_ranking

    def query_model[T](
        self,
        query: Callable[[Ranker, RankingRequest], T],
        on_success: Callable[[T], object],
        *,
        owner: QObject,
        key: Hashable,
        on_failure: Callable[[Exception], object] | None = None,
    ) -> None:
        """Run `query` on the ranking thread, which owns the model. It is cancelled if the records change."""
        cancelled = self._cancelled

        def deliver[V](callback: Callable[[V], object], value: V) -> None:
            if isValid(owner) and not cancelled.is_set():
                callback(value)

        self._session.workers.ranking.submit(
            partial(query, self._ranker, self._session.state.ranking_request),
            partial(deliver, on_success),
            partial(deliver, on_failure or self._session.failed.emit),
            key=key,
        )

    def stop(self) -> None:
        """Cancel the scheduled and the running ranking, and free the features on the ranking thread."""
        self._timer.stop()
        # Reference cycles among the deleted pages keep this object until the next full collection.
        references = [self._ranker, self._ranker_factory]
        self._ranker_factory = RankerFactory()
        self._replace_ranker()
        self._cancelled.set()
        self._session.workers.ranking.submit(references.clear, ignore_result, ignore_result)

    def _replace_ranker(self) -> None:
        self._cancelled.set()
        self._cancelled = Event()
        self._ranker = self._ranker_factory.create_ranker(self._session.state, cancel_on(self._cancelled))

    def _handle_changes(self, changes: Change) -> None:
        if Change.TEXTS in changes:
            self._replace_ranker()
        if changes & (Change.TEXTS | Change.DECISIONS | Change.SETTINGS):
            self._timer.start(_RETRAIN_DELAY_MS)
        self._fill_queue()

    def _fill_queue(self) -> None:
        state = self._session.state
        if state.current is None and state.status.unread_count:
            command = partial(screening.fill_queue, wait_for_ranking=not self.error_message)
            self._session.run_command(command, key="fill queue")

    def _submit_ranking(self) -> None:
        self.query_model(
            self._rank, self._apply_ranking, owner=self, key="rank", on_failure=self._handle_failure
        )

    def _rank(self, ranker: Ranker, request: RankingRequest) -> Ranking:
        """Rank on the ranking thread, and return freed memory after every `_TRIM_INTERVAL` decisions."""
        ranking = ranker.rank(request)
        # The next training allocates the same temporary arrays.
        retain_freed_blocks()
        # A growing training matrix does not fit in the blocks that earlier ones freed.
        if abs(len(request.labels) - self._trimmed_label_count) >= _TRIM_INTERVAL:
            self._trimmed_label_count = len(request.labels)
            trim_heap()
        return ranking

    def _apply_ranking(self, ranking: Ranking) -> None:
        self._latest_ranking = ranking
        self._set_error_message("")
        command = partial(screening.apply_ranking, ranking=ranking, record_ids=self._session.state.record_ids)
        self._session.run_command(command, key="apply ranking")
        if self._ranker_factory.has_unsaved_features:
            self._session.workers.ranking.submit(
                self._ranker_factory.save_features, ignore_result, ignore_result, key="save features"
            )

    def _handle_failure(self, error: Exception) -> None:
        self._set_error_message(str(error) or type(error).__name__)
        self._fill_queue()

    def _set_error_message(self, message: str) -> None:
        if message != self.error_message:
            self.error_message = message
            self.error_changed.emit(message)
