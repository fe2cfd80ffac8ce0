"""The figures behind the recall estimate, which the recall panel shows on request."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from desktop_screener.gui.actions import Actions
from desktop_screener.gui.widgets.controls import ActionButton, create_label, set_optional_text
from desktop_screener.gui.widgets.figure_view import FigureView
from desktop_screener.gui.widgets.layouts import Stretch, create_column, create_row
from desktop_screener.presentation import advice_messages, messages
from desktop_screener.presentation.charts import progress_charts
from desktop_screener.services.screening import ScreeningOverview

_CHART_HEIGHT = 90


class RecallDetails(QWidget):
    """Shows the counts, the interval, the published test, SWIFT's estimate and the includes chart."""

    def __init__(self, app_actions: Actions) -> None:
        super().__init__()
        self.counts_label = create_label(role="muted")
        self.interval_label = create_label()
        self.published_test_label = create_label()
        self.read_on_box = QCheckBox("Read on until it passes")
        self.read_on_box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.sample_button = ActionButton(app_actions.check_sample, "Check a sample…", "small")
        self.chart_view = FigureView("Includes found against records read")
        self.chart_view.setFixedHeight(_CHART_HEIGHT)
        self.setLayout(
            create_column(
                self.counts_label,
                self.interval_label,
                self.published_test_label,
                self.read_on_box,
                create_row(self.sample_button, Stretch()),
                self.chart_view,
                spacing=6,
            )
        )

    def show_overview(self, overview: ScreeningOverview) -> None:
        """Update all figures from `overview`, whose published test must have been evaluated."""
        status, test = overview.status, overview.published_test
        advice = status.advice
        self.counts_label.setText(messages.format_decision_counts(status))
        set_optional_text(self.interval_label, advice_messages.format_estimate_details(status))
        set_optional_text(self.published_test_label, advice_messages.format_published_test(test))
        can_read_on = advice.can_stop and test is not None and bool(test.excludes_to_pass)
        self.read_on_box.setVisible(can_read_on or self.read_on_box.isChecked())
        self.sample_button.setVisible(advice.can_stop and status.unread_count > 0)
        self.chart_view.show_figure(progress_charts.build_includes_chart(status, compact=True))
