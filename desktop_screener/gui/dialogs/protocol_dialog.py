"""The dialog that edits the review question, criteria, exclusion reasons and highlighted terms."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import IntEnum

from PySide6.QtWidgets import (
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from desktop_screener.core.settings import MAX_REASONS, Protocol, Settings
from desktop_screener.gui.dialogs.base import Dialog
from desktop_screener.gui.tasks.ranking_scheduler import RankingScheduler
from desktop_screener.gui.widgets.controls import create_label
from desktop_screener.gui.widgets.layouts import Stretch, create_column, create_frame, create_row
from desktop_screener.gui.widgets.question_field import QuestionField
from desktop_screener.util.text import normalize_whitespace

_MAX_SUGGESTIONS = 20


class ProtocolTab(IntEnum):
    """The index of a tab of `ProtocolDialog`."""

    CRITERIA = 0
    REASONS = 1
    TERMS = 2


class TermEditor:
    """A field with one term per line, and a list of suggestions that a click moves into it."""

    def __init__(self, name: str, terms: Sequence[str]) -> None:
        self.field = _create_text_field(name, "\n".join(terms))
        self.suggestion_list = QListWidget()
        self.suggestion_list.setAccessibleName(f"Suggested {name.lower()}")
        self.suggestion_list.itemClicked.connect(self._accept_suggestion)
        self.suggestion_list.itemActivated.connect(self._accept_suggestion)

    def get_terms(self) -> tuple[str, ...]:
        """Return the distinct terms in the field."""
        return _normalize_entries(self.field.toPlainText().splitlines())

    def _accept_suggestion(self, item: QListWidgetItem) -> None:
        # One click can emit both signals.
        if not item.isHidden():
            self.field.appendPlainText(item.text())
            item.setHidden(True)


class ProtocolDialog(Dialog):
    """Edits the question and the `Protocol` of `settings`. It opens on `tab`."""

    def __init__(
        self, parent: QWidget, settings: Settings, ranking: RankingScheduler, tab: ProtocolTab
    ) -> None:
        super().__init__(parent, "Protocol", "Save")
        self._settings = settings
        protocol = settings.protocol
        self.question_field = QuestionField(settings.question)
        self.population_field = QLineEdit(protocol.population)
        self.intervention_field = QLineEdit(protocol.intervention)
        self.comparison_field = QLineEdit(protocol.comparison)
        self.outcome_field = QLineEdit(protocol.outcome)
        self.inclusion_field = _create_text_field("Include if", protocol.inclusion)
        self.exclusion_field = _create_text_field("Exclude if", protocol.exclusion)
        self.reason_fields = [QLineEdit(maxLength=80) for _ in range(MAX_REASONS)]
        for field, reason in zip(self.reason_fields, protocol.reasons, strict=False):
            field.setText(reason)
        self.include_term_editor = TermEditor("Include terms", protocol.include_terms)
        self.exclude_term_editor = TermEditor("Exclude terms", protocol.exclude_terms)
        self._suggestion_label = create_label("Looking for terms to suggest…", "muted")
        self.tabs = QTabWidget()
        self.tabs.addTab(self._create_criteria_tab(), "Question and criteria")
        self.tabs.addTab(self._create_reasons_tab(), "Reasons")
        self.tabs.addTab(self._create_terms_tab(), "Highlighted terms")
        self.tabs.setCurrentIndex(tab)
        self.set_content(self.tabs)
        self.resize(720, 640)
        first_fields: dict[ProtocolTab, QWidget] = {
            ProtocolTab.CRITERIA: self.question_field.editor,
            ProtocolTab.REASONS: self.reason_fields[0],
            ProtocolTab.TERMS: self.include_term_editor.field,
        }
        first_fields[tab].setFocus()
        ranking.query_model(
            lambda ranker, request: ranker.suggest_terms(request, _MAX_SUGGESTIONS),
            self._show_suggestions,
            owner=self,
            key="suggest terms",
        )

    def get_settings(self) -> Settings:
        """Return the settings with the edited question and protocol."""
        protocol = Protocol(
            population=self.population_field.text().strip(),
            intervention=self.intervention_field.text().strip(),
            comparison=self.comparison_field.text().strip(),
            outcome=self.outcome_field.text().strip(),
            inclusion=self.inclusion_field.toPlainText().strip(),
            exclusion=self.exclusion_field.toPlainText().strip(),
            reasons=_normalize_entries(field.text() for field in self.reason_fields),
            include_terms=self.include_term_editor.get_terms(),
            exclude_terms=self.exclude_term_editor.get_terms(),
        )
        return replace(self._settings, question=self.question_field.get_text(), protocol=protocol)

    def _create_criteria_tab(self) -> QWidget:
        pico_fields = {
            "Population": self.population_field,
            "Intervention": self.intervention_field,
            "Comparison": self.comparison_field,
            "Outcome": self.outcome_field,
        }
        criteria_row = create_row(
            _create_titled_column(self.inclusion_field), _create_titled_column(self.exclusion_field)
        )
        layout = create_column(self.question_field, _create_form(pico_fields), criteria_row, margin=10)
        return create_frame("", layout)

    def _create_reasons_tab(self) -> QWidget:
        hint_label = create_label("Pressing a reason’s number excludes the record for that reason.", "muted")
        form = _create_form({f"Key {number}": field for number, field in enumerate(self.reason_fields, 1)})
        return create_frame("", create_column(hint_label, form, Stretch(), margin=10))

    def _create_terms_tab(self) -> QWidget:
        hint_label = create_label(
            "One word or phrase a line. End one with * for any ending: random* finds randomised.", "muted"
        )
        editors = (self.include_term_editor, self.exclude_term_editor)
        layout = create_column(
            hint_label,
            create_row(*(_create_titled_column(editor.field) for editor in editors)),
            self._suggestion_label,
            create_row(*(editor.suggestion_list for editor in editors)),
            margin=10,
        )
        return create_frame("", layout)

    def _show_suggestions(self, suggestions: tuple[list[str], list[str]]) -> None:
        editors = (self.include_term_editor, self.exclude_term_editor)
        existing_terms = {term.lower() for editor in editors for term in editor.get_terms()}
        for editor, terms in zip(editors, suggestions, strict=True):
            editor.suggestion_list.addItems([term for term in terms if term not in existing_terms])
        self._suggestion_label.setText(
            "Suggested from your decisions. Click one to add it."
            if any(suggestions)
            else "Terms are suggested here once you have includes and excludes."
        )


def _normalize_entries(texts: Iterable[str]) -> tuple[str, ...]:
    """Return `texts` with normalized whitespace, without blanks and duplicates."""
    return tuple(dict.fromkeys(filter(None, map(normalize_whitespace, texts))))


def _create_text_field(name: str, text: str) -> QPlainTextEdit:
    field = QPlainTextEdit(text, tabChangesFocus=True)
    field.setAccessibleName(name)
    return field


def _create_titled_column(field: QWidget) -> QVBoxLayout:
    return create_column(create_label(field.accessibleName(), "strong"), field, spacing=4)


def _create_form(fields_by_name: dict[str, QLineEdit]) -> QFormLayout:
    form = QFormLayout()
    for name, field in fields_by_name.items():
        field.setAccessibleName(name)
        form.addRow(create_label(name), field)
    return form
