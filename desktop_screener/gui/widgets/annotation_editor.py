"""The editor of a record's tags and note. Both are saved as they change."""

from functools import partial
from typing import override

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QLineEdit, QListView, QListWidget, QListWidgetItem, QPlainTextEdit

from desktop_screener.core.records import Annotation
from desktop_screener.gui.key_router import suppress_letter_shortcuts
from desktop_screener.gui.tasks.session import Session
from desktop_screener.gui.widgets.layouts import create_column
from desktop_screener.gui.widgets.record_editor import RecordEditor
from desktop_screener.services import annotations
from desktop_screener.services.state import RecordDetails


class AnnotationEditor(RecordEditor):
    """Edits the tags and the note of the record given to `show_details`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        # The note's text while it is newer than the saved one.
        self._unsaved_note: str | None = None
        self.tag_list = suppress_letter_shortcuts(QListWidget())
        self.tag_list.setAccessibleName("Tags")
        self.tag_list.setProperty("role", "tags")
        self.tag_list.setFlow(QListView.Flow.LeftToRight)
        self.tag_list.setWrapping(True)
        self.tag_list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.tag_list.setResizeMode(QListView.ResizeMode.Adjust)
        self.tag_list.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.tag_field = QLineEdit(placeholderText="Add a tag (T)", maxLength=60)
        self.tag_field.setAccessibleName("Add a tag")
        self.note_field = QPlainTextEdit(
            placeholderText="Note (N). Esc returns to the record.", tabChangesFocus=True
        )
        self.note_field.setAccessibleName("Note")
        self.note_field.setMinimumHeight(48)
        self.setLayout(
            create_column(
                self.hint_label, self.tag_list, self.tag_field, self.note_field, margin=10, spacing=6
            )
        )
        self.tag_list.hide()
        self.tag_list.itemChanged.connect(self._save_tag_state)
        self.tag_field.returnPressed.connect(self._save_typed_tag)
        self.tag_field.textEdited.connect(self._begin_edit)
        self.note_field.textChanged.connect(self._begin_edit)
        self.note_field.textChanged.connect(self._save_note)
        self.editing_finished.connect(self._save_typed_tag)
        session.flush_requested.connect(self._save_typed_tag)

    def focus_note(self) -> None:
        """Focus the note field, with the cursor at its end."""
        self.note_field.moveCursor(QTextCursor.MoveOperation.End)
        self.note_field.setFocus()

    @override
    def _display_details(self, details: RecordDetails | None) -> None:
        """Show the annotations in `details`, keeping edits of the same record that are not saved yet."""
        record_id = details.record_id if details else None
        annotation = details.annotation if details else Annotation()
        is_other_record = record_id != self._record_id
        if is_other_record:
            self._save_typed_tag()
            self._record_id = record_id
            self._unsaved_note = None
        self._show_tags(annotation)
        if is_other_record or (
            self._unsaved_note is None and self.note_field.toPlainText() != annotation.note
        ):
            with QSignalBlocker(self.note_field):
                self.note_field.setPlainText(annotation.note)
            if self.note_field.hasFocus():
                self.focus_note()
        self.setEnabled(details is not None)

    def _show_tags(self, annotation: Annotation) -> None:
        tags = list(self._session.state.tags)
        with QSignalBlocker(self.tag_list):
            if tags != [self.tag_list.item(row).text() for row in range(self.tag_list.count())]:
                self.tag_list.clear()
                self.tag_list.addItems(tags)
                self.tag_list.setVisible(bool(tags))
                self.tag_list.setMaximumHeight(28 if len(tags) <= 2 else 54)
            for row, tag in enumerate(tags):
                state = Qt.CheckState.Checked if tag in annotation.tags else Qt.CheckState.Unchecked
                self.tag_list.item(row).setCheckState(state)

    def _save_tag_state(self, item: QListWidgetItem) -> None:
        self._save_tag(item.text(), present=item.checkState() is Qt.CheckState.Checked)

    def _save_typed_tag(self) -> None:
        if tag := self.tag_field.text():
            self._save_tag(tag, present=True)
            self.tag_field.clear()

    def _save_tag(self, tag: str, *, present: bool) -> None:
        if self._record_id is not None:
            command = partial(annotations.set_tag, tag=tag, record_ids=[self._record_id], present=present)
            self._session.save_edit(command, key=("tag", self._record_id, tag))

    def _save_note(self) -> None:
        if self._record_id is None:
            return
        self._unsaved_note = note = self.note_field.toPlainText()

        def mark_saved(result: None) -> None:
            if self._unsaved_note == note:
                self._unsaved_note = None

        command = partial(annotations.set_note, record_id=self._record_id, note=note)
        self._session.save_edit(command, mark_saved, key=("note", self._record_id))
