"""The base class of the widgets that edit one record's annotations or answers."""

from typing import override

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QWidget

from desktop_screener.gui.widgets.controls import create_label
from desktop_screener.services.state import RecordDetails


class RecordEditor(QWidget):
    """Edits the record given to `show_details`.

    From the first typed character until the focus leaves, it stays on its record, so that a text is never
    split between two records. A subclass lays out `hint_label`, which says so.
    """

    # Emitted on Escape, to return the focus to the record.
    editing_finished = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.hint_label = create_label("Editing the previous record until Esc.", "error")
        self.hint_label.hide()
        self._record_id: int | None = None
        self._latest_details: RecordDetails | None = None
        self._is_editing = False
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._handle_focus_change)

    def show_details(self, details: RecordDetails | None) -> None:
        """Show `details`. If they are another record's, wait for the end of an edit in progress."""
        self._latest_details = details
        record_id = details.record_id if details else None
        # Without a record the fields are removed or disabled, and typed letters would act as shortcuts.
        if details is None and isinstance(self._get_focused_child(), QLineEdit | QPlainTextEdit):
            self._begin_edit()
        is_deferred = self._is_editing and record_id != self._record_id
        self.hint_label.setVisible(is_deferred)
        if not is_deferred:
            self._display_details(details)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.editing_finished.emit()
        else:
            super().keyPressEvent(event)

    def _display_details(self, details: RecordDetails | None) -> None:
        """Fill the fields from `details`, and set `_record_id`."""
        raise NotImplementedError

    def _begin_edit(self) -> None:
        self._is_editing = self._record_id is not None and self._get_focused_child() is not None

    def _get_focused_child(self) -> QWidget | None:
        # Unlike the application's focus widget, the window's persists while another window is active.
        focus_widget = self.window().focusWidget()
        return focus_widget if focus_widget is not None and self.isAncestorOf(focus_widget) else None

    def _handle_focus_change(self) -> None:
        if self._is_editing and self._get_focused_child() is None:
            self._is_editing = False
            if not self.hint_label.isHidden():
                self.show_details(self._latest_details)
