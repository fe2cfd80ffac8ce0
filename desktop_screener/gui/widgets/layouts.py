"""Declarative construction of box layouts and their containers."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)


@dataclass(frozen=True)
class Spacing:
    """Empty space of fixed size."""

    pixels: int


class Stretch:
    """Empty space with a stretch factor of 1."""


@dataclass(frozen=True)
class Stretched:
    """A widget or layout with a stretch factor, as in `create_row(label, Stretched(field))`."""

    item: QWidget | QLayout
    factor: int = 1


type LayoutItem = QWidget | QLayout | Spacing | Stretch | Stretched


def create_column(*items: LayoutItem, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    """Return a layout of `items` from top to bottom."""
    return _populate_layout(QVBoxLayout(), items, margin, spacing)


def create_row(*items: LayoutItem, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    """Return a layout of `items` from left to right."""
    return _populate_layout(QHBoxLayout(), items, margin, spacing)


def create_frame(role: str, layout: QLayout) -> QFrame:
    """Return a frame that contains `layout`. `role` selects its rule in the style sheet."""
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def create_centered_row(layout: QLayout, width: int) -> QHBoxLayout:
    """Return a row that centers `layout` at a fixed `width`."""
    content = create_frame("", layout)
    content.setFixedWidth(width)
    return create_row(Stretch(), content, Stretch())


def create_scroll_area(layout: QLayout) -> QScrollArea:
    """Return a transparent area that scrolls `layout` vertically."""
    content = create_frame("clear", layout)
    content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    area = QScrollArea(widgetResizable=True)
    area.setProperty("role", "clear")
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def _populate_layout[Layout: QBoxLayout](
    layout: Layout, items: tuple[LayoutItem, ...], margin: int, spacing: int
) -> Layout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        match item:
            case Stretch():
                layout.addStretch(1)
            case Spacing(pixels):
                layout.addSpacing(pixels)
            case Stretched(child, factor):
                _add_child(layout, child, factor)
            case _:
                _add_child(layout, item, stretch_factor=0)
    return layout


def _add_child(layout: QBoxLayout, child: QWidget | QLayout, stretch_factor: int) -> None:
    if isinstance(child, QLayout):
        layout.addLayout(child, stretch_factor)
    else:
        layout.addWidget(child, stretch_factor)
