"""Dialogs that edit the search log: the description of a source, and the name of a round."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from desktop_screener.core.rounds import Round
from desktop_screener.core.sources import SourceType
from desktop_screener.gui.dialogs.base import Dialog
from desktop_screener.gui.widgets.controls import create_label, set_optional_text
from desktop_screener.presentation.search_tables import SOURCE_TYPE_LABELS
from desktop_screener.services import search_log
from desktop_screener.services.imports import Import
from desktop_screener.services.search_log import SourceDescription, SourceEdit


def create_source_type_box(source_types: Iterable[SourceType]) -> QComboBox:
    """Return a box whose items have the values of `source_types` as their data."""
    box = QComboBox()
    box.setAccessibleName("Type of source")
    for source_type in source_types:
        box.addItem(SOURCE_TYPE_LABELS[source_type], source_type.value)
    return box


class SourceDialog(Dialog):
    """Edits the description that `files` share."""

    def __init__(self, parent: QWidget, files: Sequence[Import]) -> None:
        super().__init__(parent, "Describe the source", "Save")
        source = search_log.describe_imports(files)
        self.name_field = QLineEdit(source.name)
        self.name_field.selectAll()
        self.type_box = create_source_type_box(SourceType)
        self.type_box.setCurrentIndex(self.type_box.findData(source.source_type.value))
        self.platform_field = QLineEdit(source.platform, placeholderText="Such as Ovid or EBSCOhost")
        self.date_field = QLineEdit(source.search_date, placeholderText="YYYY-MM-DD")
        self.strategy_field = QPlainTextEdit(source.strategy, tabChangesFocus=True)
        self.strategy_field.setFixedHeight(130)
        self.duplicates_field = QSpinBox(maximum=search_log.MAX_PRIOR_DUPLICATE_COUNT)
        self.duplicates_field.setValue(source.prior_duplicate_count)
        self.duplicates_field.setSuffix(" removed before import, as in EndNote")
        self.duplicates_field.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.error_label = create_label(role="error")
        self.error_label.hide()
        form = QFormLayout()
        for label, field in {
            "Name": self.name_field,
            "Type": self.type_box,
            "Platform": self.platform_field,
            "Date searched": self.date_field,
            "Strategy": self.strategy_field,
            "Prior duplicates": self.duplicates_field,
        }.items():
            field.setAccessibleName(label)
            form.addRow(label, field)
        subject = files[0].file if len(files) == 1 else f"{len(files)} files"
        hint = f"For {subject}. Files with the same type and name are counted together."
        self.set_content(create_label(hint, "muted"), form, self.error_label)
        # Read back from the fields, which can normalize a text.
        self._initial_values = asdict(self._get_description())
        self.name_field.textChanged.connect(self._validate_fields)
        self.date_field.textChanged.connect(self._validate_fields)

    def get_edit(self) -> SourceEdit:
        """Return the changed values, so that files keep the values in which they differ."""
        values = asdict(self._get_description())
        return SourceEdit(
            **{name: value for name, value in values.items() if value != self._initial_values[name]}
        )

    def _get_description(self) -> SourceDescription:
        return SourceDescription(
            source_type=SourceType(self.type_box.currentData()),
            name=self.name_field.text(),
            platform=self.platform_field.text(),
            search_date=self.date_field.text().strip(),
            strategy=self.strategy_field.toPlainText(),
            prior_duplicate_count=self.duplicates_field.value(),
        )

    def _validate_fields(self) -> None:
        message = search_log.find_edit_error(self.get_edit())
        set_optional_text(self.error_label, message)
        self.accept_button.setEnabled(not message)


class RoundNameDialog(Dialog):
    """Asks for another name for `round_`."""

    def __init__(self, parent: QWidget, round_: Round) -> None:
        super().__init__(parent, "Rename the round", "Save")
        self.name_field = QLineEdit(round_.name, maxLength=80)
        self.name_field.setAccessibleName("Name of the round")
        self.name_field.selectAll()
        self.name_field.textChanged.connect(lambda text: self.accept_button.setEnabled(bool(text.strip())))
        hint = "The report uses this name, such as Main search or Update 2027."
        self.set_content(create_label(hint, "muted"), self.name_field)
