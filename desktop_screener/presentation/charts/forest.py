"""A forest plot."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from desktop_screener.presentation.charts.canvas import LABEL_FONT_SIZE, MARGIN, Canvas
from desktop_screener.presentation.charts.chart import Axis
from desktop_screener.presentation.charts.labels import estimate_text_width, get_title_width, truncate_label

_HEADER_HEIGHT = 80
_ROW_HEIGHT = 19
_TOTALS_GAP = 10
_FOOTER_HEIGHT = 52
_WEIGHT_COLUMN_WIDTH = 56
_MIN_TICK_SPACING = 40
_MARK_TEXT = "missed"
_MARK_FONT_SIZE = 11


class ForestRow(NamedTuple):
    """A study or a pooled total. `text` is the formatted `interval`."""

    name: str
    text: str
    # The estimate, lower bound and upper bound; None if the effect is not estimable.
    interval: tuple[float, float, float] | None
    weight: float | None = None
    # A marked row is drawn hollow, so that the distinction does not depend on color.
    marked: bool = False


@dataclass(frozen=True)
class ForestPlot:
    """A `Figure` with one row for each study and total. The axis is logarithmic if `is_ratio`."""

    title: str
    subtitle: str
    measure: str
    is_ratio: bool
    studies: Sequence[ForestRow]
    totals: Sequence[ForestRow]
    interval_heading: str

    @property
    def height(self) -> int:
        """The canvas height that fits all rows."""
        return _HEADER_HEIGHT + _ROW_HEIGHT * len(self._rows) + _TOTALS_GAP + _FOOTER_HEIGHT

    @property
    def _rows(self) -> list[ForestRow]:
        return [*self.studies, *self.totals]

    def __call__(self, canvas: Canvas) -> None:
        colors = canvas.colors
        max_name_width = max(estimate_text_width(row.name, LABEL_FONT_SIZE) for row in self._rows)
        name_width = min(canvas.width * 0.24, max_name_width + 8)
        left = MARGIN + name_width + estimate_text_width(_MARK_TEXT, _MARK_FONT_SIZE) + MARGIN
        text_right = canvas.width - MARGIN - _WEIGHT_COLUMN_WIDTH
        right = text_right - max(estimate_text_width(row.text, 11) for row in self._rows) - 16
        self._draw_header(canvas, text_right)
        project_x = self._draw_axis(canvas, left, right)
        for index, row in enumerate(self._rows):
            is_total = index >= len(self.studies)
            y = _HEADER_HEIGHT + _ROW_HEIGHT * (index + 0.5) + (_TOTALS_GAP if is_total else 0)
            name = row.name if is_total else truncate_label(row.name, name_width, LABEL_FONT_SIZE)
            canvas.draw_text(MARGIN, y + 4, name, colors.text, size=LABEL_FONT_SIZE, bold=is_total)
            canvas.draw_text(text_right, y + 4, row.text, colors.text, "end", size=LABEL_FONT_SIZE)
            if row.weight is not None:
                canvas.draw_label(canvas.width - MARGIN, y + 4, f"{row.weight:.1%}", "end")
            if row.marked and not is_total:
                canvas.draw_text(left - 10, y + 4, _MARK_TEXT, colors.exclude, "end", size=_MARK_FONT_SIZE)
            if row.interval:
                draw_marker = _draw_total_marker if is_total else _draw_study_marker
                draw_marker(canvas, row, y, [project_x(value) for value in row.interval])

    def _draw_header(self, canvas: Canvas, text_right: float) -> None:
        """Draw the titles, the column headings, and the rules above and below the studies."""
        right = canvas.width - MARGIN
        canvas.draw_title(truncate_label(self.title, get_title_width(canvas.width), 15))
        canvas.draw_label(MARGIN, 46, truncate_label(self.subtitle, right - MARGIN, LABEL_FONT_SIZE))
        baseline = _HEADER_HEIGHT - 9
        canvas.draw_label(MARGIN, baseline, "Study")
        canvas.draw_label(text_right, baseline, self.interval_heading, "end")
        canvas.draw_label(right, baseline, "Weight", "end")
        for y in (_HEADER_HEIGHT - 3, _HEADER_HEIGHT + _ROW_HEIGHT * len(self.studies) + _TOTALS_GAP / 2):
            canvas.draw_line([(MARGIN, y), (right, y)], canvas.colors.line)

    def _draw_axis(self, canvas: Canvas, left: float, right: float) -> Callable[[float], float]:
        """Draw the axis and the line of no effect, and return the mapping from value to x coordinate."""
        color = canvas.colors.muted
        bottom = self.height - _FOOTER_HEIGHT + 4
        scale_value: Callable[[float], float] = math.log10 if self.is_ratio else float
        values = [0, *(scale_value(value) for row in self._rows for value in row.interval or ())]
        padding = (max(values) - min(values)) * 0.03
        axis = Axis(self.measure, maximum=max(values) + padding, minimum=min(values) - padding, style=",g")

        def project_x(value: float) -> float:
            return left + (right - left) * axis.normalize_value(scale_value(value))

        compute_ticks = _compute_log_ticks if self.is_ratio else Axis.compute_ticks
        for tick in compute_ticks(axis, (right - left) / _MIN_TICK_SPACING):
            x = project_x(tick)
            canvas.draw_line([(x, bottom), (x, bottom + 4)], color)
            canvas.draw_label(x, bottom + 17, f"{tick:,g}".replace("-", "−"), "middle")
        canvas.draw_line([(left, bottom), (right, bottom)], color)
        no_effect_x = project_x(1 if self.is_ratio else 0)
        canvas.draw_line([(no_effect_x, _HEADER_HEIGHT - 3), (no_effect_x, bottom)], color)
        name = truncate_label(self.measure, canvas.width * 0.6, LABEL_FONT_SIZE)
        canvas.draw_label((left + right) / 2, bottom + 35, name, "middle")
        return project_x


def _compute_log_ticks(axis: Axis, max_interval_count: float) -> list[float]:
    """Return tick values for an `axis` whose bounds are base-10 logarithms."""
    exponents = range(math.floor(axis.minimum), math.ceil(axis.maximum) + 1)
    for factors in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3)):
        if len(factors) * (axis.maximum - axis.minimum) <= max_interval_count:
            ticks = (factor * 10.0**exponent for exponent in exponents for factor in factors)
            return [tick for tick in ticks if axis.minimum <= math.log10(tick) <= axis.maximum]
    exponent_axis = Axis("", maximum=axis.maximum, minimum=axis.minimum)
    return [10.0**exponent for exponent in exponent_axis.compute_ticks(max_interval_count)]


def _draw_study_marker(canvas: Canvas, row: ForestRow, y: float, x_coordinates: Sequence[float]) -> None:
    """Draw the interval as a line, and the estimate as a square whose size grows with the weight."""
    x, lower_x, upper_x = x_coordinates
    color = canvas.colors.exclude if row.marked else canvas.colors.text
    fill = canvas.colors.page if row.marked else color
    radius = 2.5 + 6 * math.sqrt(row.weight or 0)
    canvas.draw_line([(lower_x, y), (upper_x, y)], color, width=1.2, dashed=row.marked)
    canvas.draw_rectangle(x - radius, y - radius, 2 * radius, 2 * radius, fill=fill, outline=color)


def _draw_total_marker(canvas: Canvas, row: ForestRow, y: float, x_coordinates: Sequence[float]) -> None:
    """Draw the interval as a diamond."""
    x, lower_x, upper_x = x_coordinates
    color = canvas.colors.accent if row.marked else canvas.colors.text
    fill = canvas.colors.accent_background if row.marked else color
    canvas.draw_polygon([(lower_x, y), (x, y - 6), (upper_x, y), (x, y + 6)], fill=fill, outline=color)
