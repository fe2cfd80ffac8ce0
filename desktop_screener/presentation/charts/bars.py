"""A horizontal bar chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from desktop_screener.presentation.charts.canvas import LABEL_FONT_SIZE, MARGIN, Canvas
from desktop_screener.presentation.charts.labels import estimate_text_width, truncate_label

_HEADER_HEIGHT = 62
_ROW_HEIGHT = 20


class Bar(NamedTuple):
    """One bar, with `name` to its left and `text` to its right."""

    name: str
    size: float
    text: str
    hollow: bool = False


@dataclass(frozen=True)
class BarChart:
    """A `Figure` with one row for each bar, scaled to the longest."""

    title: str
    subtitle: str
    bars: Sequence[Bar]

    @property
    def height(self) -> int:
        """The canvas height that fits all bars."""
        return _HEADER_HEIGHT + _ROW_HEIGHT * len(self.bars) + MARGIN

    def __call__(self, canvas: Canvas) -> None:
        colors = canvas.colors
        canvas.draw_title(self.title)
        subtitle = truncate_label(self.subtitle, canvas.width - 2 * MARGIN, LABEL_FONT_SIZE)
        canvas.draw_label(MARGIN, 48, subtitle)
        if not self.bars:
            return
        max_name_width = max(estimate_text_width(bar.name, LABEL_FONT_SIZE) for bar in self.bars)
        max_text_width = max(estimate_text_width(bar.text, LABEL_FONT_SIZE) for bar in self.bars)
        name_width = min(canvas.width * 0.45, max_name_width + 8)
        plot_width = canvas.width - name_width - 44 - max_text_width
        max_size = max(bar.size for bar in self.bars) or 1
        for index, bar in enumerate(self.bars):
            top = _HEADER_HEIGHT + _ROW_HEIGHT * index
            length = max(1, plot_width * bar.size / max_size)
            outline = colors.exclude if bar.hollow else colors.accent
            fill = colors.exclude_background if bar.hollow else outline
            name = truncate_label(bar.name, name_width, LABEL_FONT_SIZE)
            canvas.draw_text(MARGIN, top + 14, name, colors.text, size=LABEL_FONT_SIZE)
            canvas.draw_rectangle(name_width + 20, top + 4, length, 12, fill=fill, outline=outline)
            canvas.draw_label(name_width + length + 26, top + 14, bar.text)
