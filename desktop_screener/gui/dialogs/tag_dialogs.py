"""Dialogs that tag several records, and that rename, merge and delete tags."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialogButtonBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from desktop_screener.gui.dialogs.base import Dialog
from desktop_screener.gui.dialogs.progress_dialog import ProgressDialog
from desktop_screener.gui.tasks.session import Session
from desktop_screener.gui.widgets.controls import create_button, create_label
from desktop_screener.gui.widgets.layouts import create_row
from desktop_screener.presentation import messages
from desktop_screener.services import annotations
from desktop_screener.services.state import Change


class TagRecordsDialog(Dialog):
    """Adds a tag to `record_ids`, or removes it from them."""

    def __init__(self, parent: QWidget, session: Session, record_ids: Sequence[int]) -> None:
        super().__init__(parent, f"Tag {messages.format_count(len(record_ids), 'record')}", "Add the tag")
        self._parent = parent
        self._session = session
        self._record_ids = record_ids
        self.tag_box = QComboBox(editable=True)
        self.tag_box.setAccessibleName("Tag")
        self.tag_box.addItems(session.state.tags)
        self.tag_box.setCurrentText("")
        self.set_content(create_label("Choose a tag, or type a new one.", "muted"), self.tag_box)
        self.tag_box.setFocus()
        self.remove_button = self.buttons.addButton("Take it off", QDialogButtonBox.ButtonRole.RejectRole)
        self.remove_button.clicked.connect(lambda: self._save_tag(present=False))
        self.accepted.connect(lambda: self._save_tag(present=True))

    def _save_tag(self, *, present: bool) -> None:
        tag = self.tag_box.currentText()
        self._session.run_command(
            partial(annotations.set_tag, tag=tag, record_ids=self._record_ids, present=present),
            indicator=ProgressDialog(self._parent, "Saving", can_cancel=False),
        )


class TagsDialog(Dialog):
    """Lists the project's tags with their record counts. Each change is saved immediately."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Tags", "Close", can_cancel=False)
        self._session = session
        self.tag_list = QListWidget()
        self.tag_list.setAccessibleName("Tags")
        self.name_field = QLineEdit(maxLength=60)
        self.name_field.setAccessibleName("New name")
        self.rename_button = create_button("Rename", self._rename_tag)
        self.delete_button = create_button("Delete…", self._confirm_deletion)
        # The size hint does not allow for the bold text of a default button.
        self.rename_button.setMinimumWidth(96)
        self._hint_label = create_label(role="muted")
        edit_row = create_row(self.name_field, self.rename_button, self.delete_button)
        self.set_content(self._hint_label, self.tag_list, edit_row)
        self.default_button = self.rename_button
        self.tag_list.setFocus()
        self.tag_list.currentRowChanged.connect(lambda: self.name_field.setText(self._get_selected_tag()))
        session.changed.connect(self._handle_changes)
        session.saving_changed.connect(self._update_controls)
        self._load_tags()

    def _get_selected_tag(self) -> str:
        item = self.tag_list.currentItem()
        return str(item.data(Qt.ItemDataRole.UserRole)) if item else ""

    def _handle_changes(self, changes: Change) -> None:
        if Change.TAGS in changes:
            self._load_tags()

    def _load_tags(self) -> None:
        self._is_loading = True
        self._update_controls()
        self._session.run_query(annotations.count_tags, self._show_tags, owner=self, key="tags")

    def _show_tags(self, record_counts: dict[str, int]) -> None:
        self.tag_list.clear()
        for tag, record_count in record_counts.items():
            item = QListWidgetItem(f"{tag}  ({messages.format_count(record_count, 'record')})", self.tag_list)
            item.setData(Qt.ItemDataRole.UserRole, tag)
        self.tag_list.setCurrentRow(0)
        self._hint_label.setText(
            "To merge two tags, give one the other’s name."
            if record_counts
            else "There are no tags yet. Press T while screening to add one."
        )
        self._is_loading = False
        self._update_controls()

    def _update_controls(self) -> None:
        """Enable editing only while the list is up to date and not empty."""
        is_enabled = self.tag_list.count() > 0 and not (self._is_loading or self._session.is_saving)
        for widget in (self.name_field, self.rename_button, self.delete_button):
            widget.setEnabled(is_enabled)

    def _rename_tag(self) -> None:
        old_name = self._get_selected_tag()
        self._session.run_command(
            partial(annotations.rename_tag, old_name=old_name, new_name=self.name_field.text())
        )

    def _confirm_deletion(self) -> None:
        tag = self._get_selected_tag()
        dialog = Dialog(self, f"Delete the tag “{tag}”?", "Delete")
        dialog.set_content(create_label("It is taken off every record. The records stay."))
        dialog.set_cancel_as_default()
        dialog.accepted.connect(lambda: self._session.run_command(partial(annotations.delete_tag, tag=tag)))
        dialog.open()
