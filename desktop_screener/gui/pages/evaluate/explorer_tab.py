"""The tab that computes the metrics of a hypothetical review."""

from fractions import Fraction

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSlider, QWidget

from desktop_screener.evaluation.metrics.charts import create_metric_charts
from desktop_screener.evaluation.metrics.confusion_matrix import METRIC_NAMES, ConfusionMatrix
from desktop_screener.gui.pages.evaluate.widgets import create_caption, create_spin_box
from desktop_screener.gui.widgets.controls import create_label
from desktop_screener.gui.widgets.figure_view import FigureCard
from desktop_screener.gui.widgets.layouts import (
    Stretched,
    create_column,
    create_frame,
    create_row,
    create_scroll_area,
)
from desktop_screener.presentation import messages
from desktop_screener.stopping.status import ScreeningCounts

_MAX_RECORD_COUNT = 10_000_000
_TIME_SAVED_CAPTION = "Time saved"
_CHART_NAMES = ("Work saved", "Hours saved", "Precision", "Normalised precision")


class ExplorerTab(QWidget):
    """Shows the metrics and charts of an editable confusion matrix, initialized from `counts`."""

    def __init__(self, counts: ScreeningCounts) -> None:
        super().__init__()
        record_count = max(2, counts.record_count)
        include_count = counts.include_count + counts.maybe_count
        if not include_count:
            include_count = max(1, record_count // 20)
        self.record_field = create_spin_box(
            "Records", minimum=2, maximum=_MAX_RECORD_COUNT, value=record_count
        )
        self.include_field = create_spin_box(
            "Includes", minimum=1, maximum=record_count - 1, value=include_count
        )
        self.recall_field = create_spin_box("Recall", minimum=1, maximum=100, value=95, suffix="%")
        self.seconds_field = create_spin_box("Time a record", minimum=1, maximum=3600, value=30, suffix=" s")
        self.true_negative_field = create_spin_box(
            "Excludes left unread",
            minimum=0,
            maximum=_MAX_RECORD_COUNT,
            value=(record_count - include_count) * 2 // 3,
        )
        self._fields = (
            self.record_field,
            self.include_field,
            self.recall_field,
            self.seconds_field,
            self.true_negative_field,
        )
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setAccessibleName(self.true_negative_field.accessibleName())
        self.value_labels = {
            caption: create_label(role="heading") for caption in (*METRIC_NAMES.values(), _TIME_SAVED_CAPTION)
        }
        self._cards = [FigureCard(name) for name in _CHART_NAMES]
        self._build_layout()
        self._update_metrics()
        self._slider.valueChanged.connect(self.true_negative_field.setValue)
        for field in self._fields:
            field.valueChanged.connect(self._update_metrics)

    def _build_layout(self) -> None:
        labeled_fields = [
            create_column(create_caption(field.accessibleName()), field, spacing=2) for field in self._fields
        ]
        input_row = create_row(*labeled_fields, spacing=12)
        input_row.addWidget(self._slider, 1, Qt.AlignmentFlag.AlignBottom)
        tiles = [
            create_frame("card", create_column(create_caption(caption), label, margin=8, spacing=0))
            for caption, label in self.value_labels.items()
        ]
        chart_grid = QGridLayout()
        chart_grid.setSpacing(12)
        for index, card in enumerate(self._cards):
            chart_grid.addWidget(card, index // 2, index % 2)
        content = create_column(input_row, create_row(*tiles), Stretched(chart_grid), margin=16, spacing=12)
        self.setLayout(create_column(create_scroll_area(content)))

    def _update_metrics(self) -> None:
        record_count = self.record_field.value()
        self.include_field.setMaximum(record_count - 1)
        for control in (self.true_negative_field, self._slider):
            control.setMaximum(record_count - self.include_field.value())
        self._slider.setValue(self.true_negative_field.value())
        matrix = ConfusionMatrix(
            record_count=record_count,
            include_count=self.include_field.value(),
            recall=Fraction(self.recall_field.value(), 100),
            true_negatives=self.true_negative_field.value(),
        )
        metrics = matrix.compute_metrics()
        for key, name in METRIC_NAMES.items():
            self.value_labels[name].setText(f"{metrics[key]:z.3f}".replace("-", "−"))
        seconds_per_record = self.seconds_field.value()
        time_saved = messages.format_duration(matrix.unscreened_count * seconds_per_record)
        self.value_labels[_TIME_SAVED_CAPTION].setText(time_saved)
        for card, chart in zip(self._cards, create_metric_charts(matrix, seconds_per_record), strict=True):
            card.view.show_figure(chart)
