"""Measuring and truncating the text in a chart."""

from desktop_screener.presentation.charts.canvas import FONT_SIZE

_CHARACTER_WIDTH_EM = 0.56
_SAVE_BUTTON_WIDTH = 120


def estimate_text_width(text: str, size: float = FONT_SIZE) -> float:
    """Return a high estimate of the width of `text` in pixels, because the viewer selects the font."""
    return len(text) * size * _CHARACTER_WIDTH_EM


def truncate_label(text: str, width: float, size: float = FONT_SIZE) -> str:
    """Return `text`, truncated with an ellipsis if it exceeds `width` pixels at font size `size`."""
    max_length = max(2, int(width / estimate_text_width("x", size)))
    return text if len(text) <= max_length else f"{text[: max_length - 1].rstrip()}…"


def get_title_width(canvas_width: float) -> float:
    """Return the width available to a title beside the window's Save button."""
    return canvas_width - _SAVE_BUTTON_WIDTH
