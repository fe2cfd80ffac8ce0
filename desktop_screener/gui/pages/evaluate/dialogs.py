"""The dialogs of the Evaluate page."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from desktop_screener.core.records import Record
from desktop_screener.core.settings import ModelName
from desktop_screener.evaluation.impact.linking import search_linkable_records
from desktop_screener.evaluation.impact.orders import MODEL_NAMES
from desktop_screener.evaluation.simulation.dataset import DEFAULT_LABEL_COLUMN
from desktop_screener.gui.dialogs.base import Dialog
from desktop_screener.gui.pages.evaluate.widgets import TextTable, create_card
from desktop_screener.gui.tasks.session import Session
from desktop_screener.gui.widgets.controls import create_label
from desktop_screener.gui.widgets.layouts import LayoutItem, Spacing
from desktop_screener.presentation import messages

LABEL_COLUMN_CAPTION = "Column of decisions"
_MAX_MATCHES = 100
_HINTS_BY_MATCH_COUNT = {
    0: "No record has all these words. Try fewer.",
    _MAX_MATCHES: "Type more to narrow the list.",
}


class LinkDialog(Dialog):
    """Searches `records` for a publication of `study`, and passes the selected one to `on_selected`."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        *,
        study: str,
        records: Sequence[Record],
        on_selected: Callable[[Record], object],
    ) -> None:
        super().__init__(parent, f"Which record reports {study}?", "Link")
        self._session = session
        self._records = records
        self._matches: list[Record] = []
        self.search_field = QLineEdit(study, placeholderText="Author, year, or words of the title")
        self.search_field.setAccessibleName("Search the records")
        self.table = TextTable("Records", text_column_count=3, stretch_column=2)
        self.table.setMinimumSize(760, 280)
        self.hint_label = create_label(role="muted")
        self.set_content(self.search_field, create_card(self.table), self.hint_label)
        self.search_field.textChanged.connect(self._start_search)
        self.table.doubleClicked.connect(self.accept)
        self.accepted.connect(lambda: on_selected(self._matches[self.table.currentRow()]))
        self._start_search(study)
        self.search_field.selectAll()
        self.search_field.setFocus()

    def _start_search(self, search_text: str) -> None:
        # Otherwise Enter would link a match of the previous search.
        self.accept_button.setEnabled(False)
        self._session.run_query(
            lambda _: search_linkable_records(self._records, search_text, _MAX_MATCHES),
            self._show_matches,
            owner=self,
            key="search",
        )

    def _show_matches(self, matches: list[Record]) -> None:
        self._matches = matches
        rows = [
            (next(iter(record.authors), ""), str(record.year or ""), messages.format_title(record))
            for record in matches
        ]
        self.table.set_rows(("First author", "Year", "Title"), rows)
        self.table.ensure_selection()
        self.accept_button.setEnabled(bool(matches))
        self.hint_label.setText(_HINTS_BY_MATCH_COUNT.get(len(matches), ""))


class SimulationDialog(Dialog):
    """Asks which models to simulate. `label_source` is a sentence on where the true labels come from."""

    def __init__(self, parent: QWidget, label_source: str, *, has_column_field: bool) -> None:
        super().__init__(parent, "Simulate screening", "Simulate")
        self.model_checkboxes = {model: QCheckBox(name) for model, name in MODEL_NAMES.items()}
        for checkbox in self.model_checkboxes.values():
            checkbox.setChecked(True)
            checkbox.toggled.connect(lambda: self.accept_button.setEnabled(bool(self.selected_models)))
        self.column_field = QLineEdit(
            placeholderText=f"{DEFAULT_LABEL_COLUMN}, or leave empty if the file has only one"
        )
        self.column_field.setAccessibleName(LABEL_COLUMN_CAPTION)
        explanation = (
            f"Each model screens all the records from the start. {label_source} Your project is not changed."
        )
        items: list[LayoutItem] = [create_label(explanation), *self.model_checkboxes.values()]
        if has_column_field:
            items += [Spacing(4), create_label(LABEL_COLUMN_CAPTION, "strong"), self.column_field]
        self.set_content(*items)

    @property
    def selected_models(self) -> list[ModelName]:
        """The models that are checked."""
        return [model for model, checkbox in self.model_checkboxes.items() if checkbox.isChecked()]

    @property
    def label_column(self) -> str | None:
        """The name of the label column, or None to detect it."""
        return self.column_field.text().strip() or None


class TopicDialog(Dialog):
    """Asks for one of a run's `topics`, and passes it to `on_selected`."""

    def __init__(self, parent: QWidget, topics: Sequence[str], on_selected: Callable[[str], object]) -> None:
        super().__init__(parent, "Which topic is your review?", "Add")
        self.topic_box = QComboBox()
        self.topic_box.setAccessibleName("Topic")
        self.topic_box.addItems(topics)
        self.set_content(self.topic_box)
        self.topic_box.setFocus()
        self.accepted.connect(lambda: on_selected(self.topic_box.currentText()))
