"""The dialog that creates a project."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QRadioButton, QSizePolicy, QWidget

from desktop_screener.gui.dialogs import file_dialogs
from desktop_screener.gui.dialogs.base import Dialog
from desktop_screener.gui.widgets.controls import create_button, create_label, set_optional_text
from desktop_screener.gui.widgets.layouts import Spacing, create_row
from desktop_screener.gui.widgets.question_field import QuestionField
from desktop_screener.presentation import messages
from desktop_screener.services import project_names


class NewProjectDialog(Dialog):
    """Asks for the name, directory, review question and stages of a project that will import `files`."""

    def __init__(self, parent: QWidget, files: Sequence[Path]) -> None:
        super().__init__(parent, "New project", "Start screening")
        self._directory = file_dialogs.get_documents_directory()
        self.name_field = QLineEdit(project_names.suggest_project_name(self._directory, date.today()))
        self.name_field.setAccessibleName("Project name")
        self.name_field.selectAll()
        self.name_field.textChanged.connect(self._update_state)
        self.question_field = QuestionField()
        self.two_stage_button = QRadioButton("Yes, my includes go on to full text")
        self.two_stage_button.setChecked(True)
        self.single_stage_button = QRadioButton("No, my decisions on titles and abstracts are final")
        self.error_label = create_label(role="error")
        self._directory_label = create_label(role="muted")
        self._directory_label.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        source = files[0].name if len(files) == 1 else messages.format_count(len(files), "file")
        self.set_content(
            create_label(f"From {source}", "muted"),
            Spacing(4),
            create_label("Name", "strong"),
            self.name_field,
            self.error_label,
            create_row(self._directory_label, create_button("Change folder…", self._choose_directory)),
            Spacing(4),
            self.question_field,
            Spacing(4),
            create_label("Will full-text assessment follow?", "strong"),
            self.two_stage_button,
            self.single_stage_button,
            create_label("The advice on when to stop depends on it.", "muted"),
        )
        self._update_state()
        self.name_field.setFocus()

    @property
    def path(self) -> Path:
        """The path of the project file to create."""
        return project_names.build_project_path(self.name_field.text(), self._directory)

    def _choose_directory(self) -> None:
        file_dialogs.choose_directory(
            self, "Choose a folder for the project", self._directory, self._set_directory
        )

    def _set_directory(self, directory: Path) -> None:
        self._directory = directory
        self._update_state()

    def _update_state(self) -> None:
        error_message = project_names.validate_project_name(self.name_field.text(), self._directory)
        set_optional_text(self.error_label, error_message)
        self.accept_button.setEnabled(not error_message)
        directory = self.fontMetrics().elidedText(str(self._directory), Qt.TextElideMode.ElideMiddle, 280)
        self._directory_label.setText(f"Saved in {directory}")
