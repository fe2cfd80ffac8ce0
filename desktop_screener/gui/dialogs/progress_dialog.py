"""The modal dialog for a task that the reviewer has to wait for."""

from threading import Event
from typing import override

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget
from shiboken6 import isValid

from desktop_screener.core.errors import TaskCancelledError
from desktop_screener.gui.dialogs.base import Dialog
from desktop_screener.gui.widgets.controls import create_label

_OPEN_DELAY_MS = 200
_UPDATE_INTERVAL_MS = 100


class ProgressDialog(Dialog):
    """A `ProgressIndicator` that opens only if its task is not done within a moment.

    Pass it as `indicator`, and `report_progress` as the service's `progress`.
    """

    def __init__(self, parent: QWidget, title: str, *, can_cancel: bool = True) -> None:
        """Create the dialog. `can_cancel` must be False if the task does not call `report_progress`."""
        super().__init__(parent, title, "", can_cancel=can_cancel)
        self.buttons.removeButton(self.accept_button)
        self._activity_label = create_label("One moment", "muted")
        self.progress_bar = QProgressBar(maximum=0)
        self.set_content(self._activity_label, self.progress_bar)
        # Whether closing the project or the window cancels the task, instead of waiting for it.
        self.cancel_on_close = True
        self._cancelled = Event()
        self._latest_progress: tuple[str, float] | None = None
        self._open_timer = QTimer(self, singleShot=True, interval=_OPEN_DELAY_MS)
        self._open_timer.timeout.connect(self.open)
        self._update_timer = QTimer(self, interval=_UPDATE_INTERVAL_MS)
        self._update_timer.timeout.connect(self._show_progress)

    def start(self) -> None:
        """Schedule the dialog to open."""
        self._open_timer.start()
        self._update_timer.start()

    def finish(self) -> None:
        """Close and delete the dialog, unless it was deleted with its parent."""
        if isValid(self):
            self._open_timer.stop()
            self.accept()
            self.deleteLater()

    def report_progress(self, activity: str, fraction: float) -> None:
        """Update the dialog from any thread. Raise `TaskCancelledError` if it was rejected or deleted."""
        if self._cancelled.is_set() or not isValid(self):
            raise TaskCancelledError
        self._latest_progress = (activity, fraction)

    @override
    def reject(self) -> None:
        # The dialog stays open until the task has rolled back.
        self._cancelled.set()
        self.buttons.setEnabled(False)

    def _show_progress(self) -> None:
        if self._latest_progress:
            activity, fraction = self._latest_progress
            self._activity_label.setText(activity)
            self.progress_bar.setMaximum(100)
            self.progress_bar.setValue(round(fraction * 100))
