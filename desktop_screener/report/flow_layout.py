"""The geometry of the PRISMA 2020 flow diagram, which the SVG and the DOCX diagram share.

All lengths are in pixels, from the top left corner.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise, zip_longest
from typing import NamedTuple

from desktop_screener.presentation.charts.canvas import FONT_SIZE, Point
from desktop_screener.presentation.charts.colors import ColorScheme
from desktop_screener.presentation.charts.wrapping import wrap_text
from desktop_screener.report import flow_labels
from desktop_screener.report.flow import FlowCounts
from desktop_screener.report.flow_labels import Entry, Row

LINE_HEIGHT = 17
BOX_PADDING = 8
# For each level of an entry.
INDENT = 10
# Above each entry but the first of its box.
ENTRY_SPACING = 3
_MARGIN = 8
_PHASE_WIDTH = 28
_ARROW_LENGTH = 24
_COLUMN_GAP = 14
_MIN_BOX_HEIGHT = 44
# These leave room for the vertical labels "Identification" and "Included".
_MIN_FIRST_ROW_HEIGHT = 110
_MIN_INCLUDED_ROW_HEIGHT = 76
# The candidates, in order of preference.
_BOX_WIDTHS = (520, 420, 340, 278, 230, 200, 180)
# The text area of a page, below its headings.
_PORTRAIT_SIZE = (640, 760)
_LANDSCAPE_SIZE = (970, 590)
# A landscape page must enlarge the text by at least this factor.
_MIN_LANDSCAPE_GAIN = 1.1


class ShapeKind(Enum):
    """The role of a shape, which selects its colors and its text style."""

    BOX = auto()
    MAIN_HEADING = auto()
    SECONDARY_HEADING = auto()
    # Its text reads from bottom to top.
    PHASE = auto()


class Shape(NamedTuple):
    """A rectangle with text. The text of a box is left-aligned, and any other is bold and centered."""

    kind: ShapeKind
    left: float
    top: float
    width: float
    height: float
    entries: Sequence[Entry]

    @property
    def right(self) -> float:
        """The x coordinate of the right edge."""
        return self.left + self.width

    @property
    def bottom(self) -> float:
        """The y coordinate of the bottom edge."""
        return self.top + self.height

    @property
    def center_x(self) -> float:
        """The x coordinate of the center."""
        return self.left + self.width / 2

    @property
    def center_y(self) -> float:
        """The y coordinate of the center."""
        return self.top + self.height / 2

    def get_colors(self, colors: ColorScheme) -> tuple[str, str]:
        """Return the fill and the outline color."""
        return {
            ShapeKind.BOX: (colors.page, colors.text),
            ShapeKind.MAIN_HEADING: (colors.maybe_background, colors.line),
            ShapeKind.SECONDARY_HEADING: (colors.panel, colors.line),
            ShapeKind.PHASE: (colors.accent_background, colors.line),
        }[self.kind]

    def wrap_entries(self) -> list[list[str]]:
        """Return the lines of each entry."""
        length = self.height if self.kind is ShapeKind.PHASE else self.width
        return _wrap_entries(self.entries, length, is_bold=self.kind is not ShapeKind.BOX)


@dataclass(frozen=True)
class FlowLayout:
    """The shapes and arrows of a diagram. An arrow is a polyline of horizontal and vertical segments."""

    shapes: Sequence[Shape]
    arrows: Sequence[Sequence[Point]]

    @property
    def size(self) -> tuple[float, float]:
        """The width and the height, including the margins."""
        return (
            max(shape.right for shape in self.shapes) + _MARGIN,
            max(shape.bottom for shape in self.shapes) + _MARGIN,
        )

    def compute_scale(self, max_width: float, max_height: float) -> float:
        """Return the factor, at most 1, that fits the diagram into `max_width` and `max_height`."""
        width, height = self.size
        return min(1, max_width / width, max_height / height)


def build_layout(flow: FlowCounts, *, is_landscape: bool = False) -> FlowLayout:
    """Return the layout of `flow` whose text is largest on a portrait page, or on one that `is_landscape`."""
    page_size = _LANDSCAPE_SIZE if is_landscape else _PORTRAIT_SIZE
    layouts = (
        _LayoutBuilder(flow, main_width, secondary_width).build_layout()
        for main_width in _BOX_WIDTHS
        for secondary_width in dict.fromkeys((main_width, min(_BOX_WIDTHS)))
    )
    return max(layouts, key=lambda layout: layout.compute_scale(*page_size))


def needs_landscape_page(flow: FlowCounts) -> bool:
    """Return whether the text of the diagram of `flow` is clearly larger on a landscape page."""
    landscape_scale = build_layout(flow, is_landscape=True).compute_scale(*_LANDSCAPE_SIZE)
    return landscape_scale >= _MIN_LANDSCAPE_GAIN * build_layout(flow).compute_scale(*_PORTRAIT_SIZE)


def measure_text_height(wrapped_entries: Sequence[Sequence[str]]) -> float:
    """Return the height of `wrapped_entries`, each of which is a list of lines."""
    return sum(map(len, wrapped_entries)) * LINE_HEIGHT + (len(wrapped_entries) - 1) * ENTRY_SPACING


class _LayoutBuilder:
    """Positions the columns from left to right: previous studies, databases and registers, other methods."""

    def __init__(self, flow: FlowCounts, main_width: int, secondary_width: int) -> None:
        """Use `main_width` for the boxes of databases and registers, and `secondary_width` for the others."""
        self._flow = flow
        self._main_width = main_width
        self._secondary_width = secondary_width
        self._shapes: list[Shape] = []
        self._arrows: list[list[Point]] = []
        self._database_rows = flow_labels.build_database_rows(flow.databases)
        self._included_index = len(self._database_rows)
        self._database_rows += flow_labels.build_included_rows(flow)
        self._other_rows = (
            flow_labels.build_other_method_rows(flow.other_methods) if flow.other_methods else []
        )
        self._previous_rows = []
        if flow.previous:
            entries = flow_labels.format_previous_studies(flow.previous, flow.previous_awaiting_count)
            self._previous_rows = [Row(entries)]
        self._heading_height = 2 * LINE_HEIGHT + BOX_PADDING
        self._heights = self._measure_rows()
        first_top = _MARGIN + self._heading_height + _COLUMN_GAP
        self._tops = [
            first_top + sum(self._heights[:index]) + index * _ARROW_LENGTH
            for index in range(len(self._heights))
        ]

    def build_layout(self) -> FlowLayout:
        """Return the layout. Call it once."""
        studies = "new studies" if self._flow.previous else "studies"
        previous_boxes = self._add_column(
            "Previous studies", ShapeKind.SECONDARY_HEADING, self._previous_rows
        )
        main_boxes = self._add_column(
            f"Identification of {studies} via databases and registers",
            ShapeKind.MAIN_HEADING,
            self._database_rows,
        )
        other_boxes = self._add_column(
            f"Identification of {studies} via other methods", ShapeKind.SECONDARY_HEADING, self._other_rows
        )
        if previous_boxes:
            self._add_elbow_arrow(previous_boxes[-1], (main_boxes[-1].left, main_boxes[-1].center_y))
        if other_boxes:
            included_box = main_boxes[self._included_index]
            self._add_elbow_arrow(other_boxes[-1], (included_box.right, included_box.center_y))
        self._add_phase("Identification", main_boxes[:1])
        self._add_phase("Screening", main_boxes[1 : self._included_index])
        self._add_phase("Included", main_boxes[self._included_index :])
        return FlowLayout(self._shapes, self._arrows)

    def _measure_rows(self) -> list[float]:
        heights = []
        widths = (self._secondary_width, self._main_width, self._secondary_width)
        for rows in zip_longest(self._previous_rows, self._database_rows, self._other_rows, fillvalue=Row()):
            text_height = max(
                measure_text_height(_wrap_entries(entries, width))
                for row, width in zip(rows, widths, strict=True)
                for entries in row
            )
            heights.append(max(text_height + 2 * BOX_PADDING, _MIN_BOX_HEIGHT))
        heights[0] = max(heights[0], _MIN_FIRST_ROW_HEIGHT)
        if not self._flow.previous:
            heights[-1] = max(heights[-1], _MIN_INCLUDED_ROW_HEIGHT)
        return heights

    def _add_column(self, heading: str, kind: ShapeKind, rows: Sequence[Row]) -> list[Shape]:
        """Add `rows` to the right of the existing shapes, and return their main boxes."""
        if not rows:
            return []
        left = max((shape.right for shape in self._shapes), default=_MARGIN + _PHASE_WIDTH) + _COLUMN_GAP
        box_width = self._main_width if kind is ShapeKind.MAIN_HEADING else self._secondary_width
        has_side_boxes = any(row.side_entries for row in rows)
        width = 2 * box_width + _ARROW_LENGTH if has_side_boxes else box_width
        self._shapes.append(Shape(kind, left, _MARGIN, width, self._heading_height, [Entry(heading)]))
        main_boxes = []
        for row, top, height in zip(rows, self._tops, self._heights, strict=False):
            if not row.main_entries:
                continue
            box = Shape(ShapeKind.BOX, left, top, box_width, height, row.main_entries)
            main_boxes.append(box)
            self._shapes.append(box)
            if row.side_entries:
                side_box = box._replace(left=box.right + _ARROW_LENGTH, entries=row.side_entries)
                self._shapes.append(side_box)
                self._arrows.append([(box.right, box.center_y), (side_box.left, box.center_y)])
        for upper, lower in pairwise(main_boxes):
            self._arrows.append([(upper.center_x, upper.bottom), (lower.center_x, lower.top)])
        return main_boxes

    def _add_elbow_arrow(self, source: Shape, target: Point) -> None:
        self._arrows.append([(source.center_x, source.bottom), (source.center_x, target[1]), target])

    def _add_phase(self, label: str, boxes: Sequence[Shape]) -> None:
        top = boxes[0].top
        height = boxes[-1].bottom - top
        self._shapes.append(Shape(ShapeKind.PHASE, _MARGIN, top, _PHASE_WIDTH, height, [Entry(label)]))


def _wrap_entries(entries: Sequence[Entry], box_width: float, *, is_bold: bool = False) -> list[list[str]]:
    padding = 0 if is_bold else 2 * BOX_PADDING
    return [
        wrap_text(text, box_width - padding - level * INDENT, FONT_SIZE, is_bold=is_bold)
        for text, level in entries
    ]
