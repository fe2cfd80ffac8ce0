"""Drawing the PRISMA 2020 flow diagram on a canvas."""

import math
from collections.abc import Sequence

from desktop_screener.presentation.charts.canvas import Canvas, Point
from desktop_screener.report.flow import FlowCounts
from desktop_screener.report.flow_labels import NO_BREAK_SPACE
from desktop_screener.report.flow_layout import (
    BOX_PADDING,
    ENTRY_SPACING,
    INDENT,
    LINE_HEIGHT,
    Shape,
    ShapeKind,
    build_layout,
    measure_text_height,
)

# All lengths are in pixels. This one is measured from the top of a line.
_BASELINE_OFFSET = 13
_ARROWHEAD_LENGTH = 9
_ARROWHEAD_HALF_WIDTH = 4


class FlowDiagram:
    """A figure of `flow`. Draw it on a canvas whose width and height are `size`."""

    def __init__(self, flow: FlowCounts, *, is_landscape: bool = False) -> None:
        self._layout = build_layout(flow, is_landscape=is_landscape)
        self.size = self._layout.size

    def __call__(self, canvas: Canvas) -> None:
        """Draw the diagram on `canvas`."""
        for shape in self._layout.shapes:
            colors = shape.get_colors(canvas.colors)
            canvas.draw_rectangle(shape.left, shape.top, shape.width, shape.height, *colors)
            _draw_entries(canvas, shape)
        for points in self._layout.arrows:
            _draw_arrow(canvas, points)


def _draw_entries(canvas: Canvas, shape: Shape) -> None:
    color = canvas.colors.text
    if shape.kind is ShapeKind.PHASE:
        x = shape.center_x - LINE_HEIGHT / 2 + _BASELINE_OFFSET
        canvas.draw_text(x, shape.center_y, shape.entries[0].text, color, "middle", bold=True, vertical=True)
        return
    wrapped_entries = shape.wrap_entries()
    y = shape.center_y - measure_text_height(wrapped_entries) / 2 + _BASELINE_OFFSET
    for entry, lines in zip(shape.entries, wrapped_entries, strict=True):
        for line in lines:
            text = line.replace(NO_BREAK_SPACE, " ")
            if shape.kind is ShapeKind.BOX:
                canvas.draw_text(shape.left + BOX_PADDING + entry.level * INDENT, y, text, color)
            else:
                canvas.draw_text(shape.center_x, y, text, color, "middle", bold=True)
            y += LINE_HEIGHT
        y += ENTRY_SPACING


def _draw_arrow(canvas: Canvas, points: Sequence[Point]) -> None:
    (start_x, start_y), (x, y) = points[-2:]
    length = math.hypot(x - start_x, y - start_y)
    unit_x, unit_y = (x - start_x) / length, (y - start_y) / length
    head_base = [
        (x - _ARROWHEAD_LENGTH * unit_x - offset * unit_y, y - _ARROWHEAD_LENGTH * unit_y + offset * unit_x)
        for offset in (-_ARROWHEAD_HALF_WIDTH, _ARROWHEAD_HALF_WIDTH)
    ]
    canvas.draw_line(points, canvas.colors.text)
    canvas.draw_polygon([(x, y), *head_base], canvas.colors.text)
