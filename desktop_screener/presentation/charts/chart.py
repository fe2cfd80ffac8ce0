"""A line chart and its axes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from desktop_screener.presentation.charts.canvas import LABEL_FONT_SIZE, MARGIN, Canvas, Point
from desktop_screener.presentation.charts.labels import estimate_text_width

_MIN_X_TICK_SPACING = 62
_MIN_Y_TICK_SPACING = 24


@dataclass(frozen=True)
class Line:
    """A data series. `color` is the name of a `ColorScheme` field."""

    name: str
    points: Sequence[Point]
    color: str = "accent"
    dashed: bool = False


@dataclass(frozen=True)
class Band:
    """The shaded area between two series, such as the bounds of a confidence interval."""

    name: str
    lower: Sequence[Point]
    upper: Sequence[Point]


@dataclass(frozen=True)
class Axis:
    """A linear axis. `style` is the format specification of its tick labels, such as ".0%"."""

    name: str
    maximum: float
    minimum: float = 0
    style: str = ",.0f"

    @property
    def _span(self) -> float:
        return (self.maximum - self.minimum) or 1

    def normalize_value(self, value: float) -> float:
        """Return the position of `value` on the axis, clamped to the range 0 to 1."""
        return min(1, max(0, (value - self.minimum) / self._span))

    def compute_ticks(self, max_interval_count: float) -> list[float]:
        """Return the multiples of a step of 1, 2 or 5 times a power of ten that lie on the axis.

        The step is the smallest that divides the axis into at most `max_interval_count` intervals.
        """
        min_step = self._span / max(1, max_interval_count)
        if self.style.endswith(".0f"):
            min_step = max(min_step, 1)
        magnitude = 10 ** math.floor(math.log10(min_step))
        step = next(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude >= min_step)
        first_index = math.ceil(self.minimum / step)
        last_index = math.floor(self.maximum / step + 1e-9)
        return [step * index for index in range(first_index, last_index + 1)]


class _Margins(NamedTuple):
    # Excludes the width of the y tick labels.
    left: int
    right: int
    bottom: int
    x_name_offset: int


_FULL_MARGINS = _Margins(left=44, right=24, bottom=48, x_name_offset=36)
_COMPACT_MARGINS = _Margins(left=8, right=14, bottom=34, x_name_offset=30)


@dataclass(frozen=True)
class LineChart:
    """A `Figure` of lines. An empty `title` selects the compact layout, without legend or y axis name."""

    title: str
    x: Axis
    y: Axis
    lines: Sequence[Line]
    band: Band | None = None

    def __call__(self, canvas: Canvas) -> None:
        colors = canvas.colors
        margins = _FULL_MARGINS if self.title else _COMPACT_MARGINS
        top = self._draw_header(canvas) if self.title else 8
        bottom = canvas.height - margins.bottom
        y_ticks = self.y.compute_ticks((bottom - top) / _MIN_Y_TICK_SPACING)
        y_labels = {tick: format(tick, self.y.style) for tick in y_ticks}
        left = max(map(estimate_text_width, y_labels.values()), default=0) + margins.left
        # The last tick label can be centered on the right edge of the plot area.
        label_overhang = estimate_text_width(format(self.x.maximum, self.x.style)) / 2
        right = canvas.width - max(margins.right, label_overhang)

        def project_x(value: float) -> float:
            return left + (right - left) * self.x.normalize_value(value)

        def project_y(value: float) -> float:
            return bottom - (bottom - top) * self.y.normalize_value(value)

        def project_points(points: Sequence[Point]) -> list[Point]:
            return [(project_x(x), project_y(y)) for x, y in points]

        if self.band and self.band.lower:
            outline = project_points([*self.band.lower, *reversed(self.band.upper)])
            canvas.draw_polygon(outline, colors.accent_background)
        for tick, label in y_labels.items():
            grid_line = project_points([(self.x.minimum, tick), (self.x.maximum, tick)])
            canvas.draw_line(grid_line, colors.line, width=0.6)
            canvas.draw_label(left - 6, project_y(tick) + 4, label, "end")
        for tick in self.x.compute_ticks((right - left) / _MIN_X_TICK_SPACING):
            canvas.draw_label(project_x(tick), bottom + 16, format(tick, self.x.style), "middle")
        canvas.draw_line([(left, bottom), (right, bottom)], colors.muted)
        canvas.draw_label((left + right) / 2, bottom + margins.x_name_offset, self.x.name, "middle")
        if self.title:
            canvas.draw_label(24, (top + bottom) / 2, self.y.name, "middle", vertical=True)
        for line in reversed(self.lines):
            color = getattr(colors, line.color)
            width = 1.3 if line.dashed else 2
            canvas.draw_line(project_points(line.points), color, width, dashed=line.dashed)

    def _draw_header(self, canvas: Canvas) -> float:
        """Draw the title and the legend, and return the y coordinate of the top of the plot area."""
        colors = canvas.colors
        canvas.draw_title(self.title)
        entries: list[Line | Band] = [*self.lines]
        if self.band:
            entries.append(self.band)
        x: float = MARGIN
        y = 44
        for entry in entries:
            entry_width = 40 + estimate_text_width(entry.name, LABEL_FONT_SIZE)
            if x + entry_width > canvas.width and x > MARGIN:
                x = MARGIN
                y += 18
            if isinstance(entry, Band):
                canvas.draw_rectangle(x, y - 5, 20, 10, fill=colors.accent_background, outline=colors.line)
            else:
                color = getattr(colors, entry.color)
                canvas.draw_line([(x, y), (x + 20, y)], color, width=2, dashed=entry.dashed)
            canvas.draw_label(x + 26, y + 4, entry.name)
            x += entry_width
        return y + 22
