"""Dialogs for a project that is damaged or cannot be saved."""

from collections.abc import Sequence

from PySide6.QtWidgets import QListWidget, QWidget

from desktop_screener.gui.dialogs.base import Dialog
from desktop_screener.gui.widgets.controls import create_label
from desktop_screener.services.recovery import Backup


class RestoreDialog(Dialog):
    """Selects one of a project's backups."""

    def __init__(self, parent: QWidget, backups: Sequence[Backup], problem: str = "") -> None:
        super().__init__(parent, "Restore from a backup", "Restore")
        self._backups = backups
        self.backup_list = QListWidget()
        self.backup_list.setAccessibleName("Backups")
        self.backup_list.addItems([f"{backup.time.astimezone():%A %d %B %Y, %H:%M}" for backup in backups])
        self.backup_list.setCurrentRow(0)
        self.accept_button.setEnabled(bool(backups))
        explanation = "The backup becomes a new project, and this file is left as it is."
        if not backups:
            explanation = "There are no backups beside it."
        self.explanation_label = create_label(f"{problem} {explanation}".strip())
        self.set_content(self.explanation_label, self.backup_list)
        self.backup_list.setVisible(bool(backups))

    def get_backup(self) -> Backup:
        """Return the selected backup."""
        return self._backups[self.backup_list.currentRow()]


class UnsavedEditsDialog(Dialog):
    """Reports that edits could not be saved before closing. Accepting it means discarding them."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "A note, tag or answer is not saved", "Close anyway")
        message = "The project could not be written to. Another program may be using it."
        hint = "Cancel to keep it open, then close it again later or save it elsewhere."
        self.set_content(create_label(message), create_label(hint, "muted"))
        self.set_cancel_as_default()


class WriteErrorDialog(Dialog):
    """Reports that the project rejects changes. Accepting it means saving the project elsewhere."""

    def __init__(self, parent: QWidget, message: str) -> None:
        super().__init__(parent, "The project cannot be saved", "Save it elsewhere…")
        hint = "Everything before this is safe. Save the project in another place to go on there."
        self.set_content(create_label(message), create_label(hint, "muted"))
        self.set_cancel_as_default()
