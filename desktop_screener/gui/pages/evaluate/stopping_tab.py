"""The tab that pools the outcomes with only the studies that were found by a cutoff."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import override

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from desktop_screener.evaluation.impact import charts, tables
from desktop_screener.evaluation.impact.analysis import ImpactAnalysis
from desktop_screener.evaluation.impact.outcome_change import OutcomeChange
from desktop_screener.evaluation.impact.project_data import ProjectEvaluation
from desktop_screener.evaluation.meta_analysis.pooling import list_estimable_measures, set_outcome_pooling
from desktop_screener.evaluation.meta_analysis.studies import MEASURE_NAMES, Outcome
from desktop_screener.gui.pages.evaluate.controller import OUTCOME_DATA_HINT, EvaluationController
from desktop_screener.gui.pages.evaluate.model import EvaluationModel
from desktop_screener.gui.pages.evaluate.widgets import (
    EvaluationTab,
    OptionBox,
    ResponsiveRow,
    TextTable,
    create_caption,
    create_card,
    create_spin_box,
)
from desktop_screener.gui.widgets.controls import create_button, create_label, set_optional_text
from desktop_screener.gui.widgets.figure_view import FigureCard
from desktop_screener.gui.widgets.layouts import Spacing, Stretch, Stretched, create_column, create_row
from desktop_screener.presentation.charts.bars import BarChart
from desktop_screener.presentation.charts.forest import ForestPlot

_PROMPT_HEADING = "Would stopping early have changed your result?"
_CUSTOM_CUTOFF = "Your choice"
_CHART_HEIGHT = 330
_SAVED_CHART_WIDTH = 820


class StoppingTab(EvaluationTab):
    """Shows how each outcome changes at the selected cutoff."""

    def __init__(
        self, model: EvaluationModel, controller: EvaluationController, show_studies: Callable[[], object]
    ) -> None:
        super().__init__(model)
        self._changes: list[OutcomeChange] = []
        self.add_button = create_button("Add outcome data…", controller.add_outcome_data, "primary")
        self.template_button = create_button("Save the template…", controller.save_template)
        self.simulate_button = create_button("Simulate this project…", controller.simulate_project, "primary")
        self.link_button = create_button("Link the studies", show_studies, "primary")
        self.cutoff_bar = CutoffBar()
        self.conclusion_label = create_label(role="heading")
        self.summary_label = create_label(role="muted")
        self.table = TextTable("Outcomes", text_column_count=2, max_visible_rows=5)
        self.outcome_view = OutcomeView(model)
        self.set_content(
            create_column(
                self.cutoff_bar,
                create_column(self.conclusion_label, self.summary_label, spacing=2),
                create_card(self.table),
                self.outcome_view,
                Stretch(),
                margin=16,
                spacing=12,
            ),
            prompt_buttons=(self.add_button, self.template_button, self.simulate_button, self.link_button),
        )
        self.cutoff_bar.changed.connect(self._show_changes)
        self.table.currentCellChanged.connect(self._show_selected_outcome)

    @override
    def refresh(self, evaluation: ProjectEvaluation) -> None:
        analyses = [analysis for order, analysis in evaluation.orders if analysis and order.screened_count]
        if evaluation.review is None:
            text = (
                "This page pools each outcome again without the studies that a stop would have missed. "
                f"{OUTCOME_DATA_HINT}"
            )
            self.show_prompt(_PROMPT_HEADING, text, self.add_button, self.template_button)
        elif analyses:
            self.show_content()
            self.cutoff_bar.set_analyses(analyses)
        elif evaluation.project.analysis:
            text = (
                f"The outcome data is ready: {evaluation.review.source}. "
                "You have not screened any records yet. Screen some first, or let a simulation do it."
            )
            self.show_prompt(_PROMPT_HEADING, text, self.simulate_button)
        else:
            text = "None of your studies was found among the records by its DOI, PMID or title."
            self.show_prompt("Say which record belongs to which study", text, self.link_button)

    def _show_changes(self) -> None:
        analysis = self.cutoff_bar.analysis
        self._changes = analysis.compute_changes(self.cutoff_bar.screened_count)
        source_text = f"Outcome data: {analysis.review.source}."
        if unlinked_count := len(analysis.unlinked_studies):
            source_text += (
                f" Studies that are not linked to a record, and so counted as found: {unlinked_count}."
            )
        self.conclusion_label.setText(tables.format_conclusion(self._changes))
        self.summary_label.setText(f"{tables.format_summary(self._changes)}\n{source_text}")
        rows = [tables.format_change_row(change) for change in self._changes]
        self.table.set_rows(tables.CHANGE_HEADINGS, rows)
        self.table.ensure_selection()
        self._show_selected_outcome()

    def _show_selected_outcome(self) -> None:
        change = self._changes[self.table.currentRow()]
        self.outcome_view.show_change(self.cutoff_bar.analysis, change, self.cutoff_bar.screened_count)


class CutoffBar(QWidget):
    """Selects a screening order, and a preset or custom cutoff in it."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._analyses: dict[str, ImpactAnalysis] = {}
        self._presets: dict[str, int] = {}
        self.order_box = OptionBox("Order of reading", self._load_presets)
        self.preset_box = OptionBox("Where to stop", self._apply_cutoff)
        self.count_field = create_spin_box("Records read", minimum=0, maximum=0, value=0)
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setAccessibleName("Records read")
        self._total_label = create_caption("")
        self._slider.valueChanged.connect(self.count_field.setValue)
        self.count_field.valueChanged.connect(self._select_custom_cutoff)
        self.setLayout(
            create_row(
                create_caption("Order"),
                self.order_box,
                Spacing(8),
                create_caption("Stop"),
                self.preset_box,
                Spacing(8),
                Stretched(self._slider),
                self.count_field,
                self._total_label,
            )
        )

    @property
    def analysis(self) -> ImpactAnalysis:
        """The analysis of the selected order."""
        return self._analyses[self.order_box.currentText()]

    @property
    def screened_count(self) -> int:
        """The number of records screened at the selected cutoff."""
        return self.count_field.value()

    def set_analyses(self, analyses: Sequence[ImpactAnalysis]) -> None:
        """List the orders of `analyses`. Select the first new one, or else keep the selection."""
        analyses_by_name = {analysis.order.name: analysis for analysis in analyses}
        new_names = [name for name in analyses_by_name if name not in self._analyses]
        self._analyses = analyses_by_name
        selected_name = new_names[0] if new_names else self.order_box.currentText()
        self.order_box.set_options(list(analyses_by_name), selected_name)
        self._load_presets()

    def _load_presets(self) -> None:
        order = self.analysis.order
        self._presets = order.list_preset_cutoffs()
        self.preset_box.set_options([*self._presets, _CUSTOM_CUTOFF], self.preset_box.currentText())
        self._total_label.setText(f"of {len(order.records):,} records")
        self._apply_cutoff()

    def _apply_cutoff(self) -> None:
        screened_count = self._presets.get(self.preset_box.currentText(), self.screened_count)
        for control in (self.count_field, self._slider):
            with QSignalBlocker(control):
                control.setMaximum(self.analysis.order.screened_count)
                control.setValue(screened_count)
        self.changed.emit()

    def _select_custom_cutoff(self) -> None:
        with QSignalBlocker(self.preset_box):
            self.preset_box.setCurrentText(_CUSTOM_CUTOFF)
        self._apply_cutoff()


class OutcomeView(QWidget):
    """The charts of one outcome at a cutoff, and the controls for its effect measure and pooling method."""

    _outcome: Outcome

    def __init__(self, model: EvaluationModel) -> None:
        super().__init__()
        self._model = model
        self._measures_by_name: dict[str, str] = {}
        self.forest_card = FigureCard("Forest plot")
        self.history_card = FigureCard("Pooled effect as records are read")
        self.history_card.setFixedHeight(_CHART_HEIGHT)
        self.influence_card = FigureCard("Influence by publication")
        self.measure_box = OptionBox("Effect measure", self._save_pooling)
        self.method_box = OptionBox("Method", self._save_pooling)
        self.note_label = create_label(role="error")
        pooling_row = create_row(create_caption("Pool as"), self.measure_box, self.method_box, Stretch())
        cards = ResponsiveRow(
            create_column(self.forest_card, pooling_row, Stretch(), spacing=12),
            create_column(self.history_card, self.influence_card, Stretch(), spacing=12),
        )
        self.setLayout(create_column(self.note_label, cards))

    def show_change(self, analysis: ImpactAnalysis, change: OutcomeChange, screened_count: int) -> None:
        """Show the outcome of `change` after `screened_count` records of the order of `analysis`."""
        outcome = change.outcome
        self._outcome = outcome
        forest_plot = charts.create_forest_plot(change, screened_count)
        _show_at_full_height(self.forest_card, forest_plot, min_height=_CHART_HEIGHT)
        influence_chart = charts.create_influence_chart(analysis, change, screened_count)
        _show_at_full_height(self.influence_card, influence_chart)
        history_chart = charts.create_effect_history_chart(analysis, change, screened_count)
        self.history_card.view.show_figure(history_chart)
        self._measures_by_name = {
            _get_measure_name(measure): measure for measure in list_estimable_measures(outcome)
        }
        self.measure_box.set_options(list(self._measures_by_name), _get_measure_name(outcome.measure))
        method_names = [method.display_name for method in outcome.supported_methods]
        self.method_box.set_options(method_names, outcome.method.display_name)
        set_optional_text(self.note_label, outcome.note)

    def _save_pooling(self) -> None:
        measure = self._measures_by_name[self.measure_box.currentText()]
        method = self._outcome.supported_methods[self.method_box.currentIndex()]
        self._model.update_review(
            partial(set_outcome_pooling, outcome=self._outcome, measure=measure, method=method)
        )


def _get_measure_name(measure: str) -> str:
    return MEASURE_NAMES.get(measure, measure)


def _show_at_full_height(card: FigureCard, figure: ForestPlot | BarChart, min_height: int = 0) -> None:
    card.setFixedHeight(max(min_height, figure.height + 2))
    card.saved_size = (_SAVED_CHART_WIDTH, figure.height)
    card.view.show_figure(figure)
