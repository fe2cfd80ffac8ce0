"""Widgets that display and save a `Figure`."""

from pathlib import Path
from typing import override

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from desktop_screener.core.errors import ScreenerError
from desktop_screener.gui import theme
from desktop_screener.gui.dialogs import file_dialogs
from desktop_screener.gui.dialogs.base import show_error
from desktop_screener.gui.widgets.controls import create_button
from desktop_screener.gui.widgets.layouts import Stretch, create_column, create_row
from desktop_screener.presentation.charts.canvas import Canvas, Figure, render_svg
from desktop_screener.rendering.images import IMAGE_SUFFIXES, create_renderer, save_image
from desktop_screener.util.files import find_unused_path


class FigureView(QWidget):
    """Paints a figure in the current color scheme. `name` is its accessible name."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.figure: Figure = lambda canvas: None
        self._canvas_size: tuple[float, float] | None = None

    def show_figure(self, figure: Figure, size: tuple[float, float] | None = None) -> None:
        """Draw `figure` at `size` and scale it to fit, or by default at the size of the view."""
        self.figure = figure
        self._canvas_size = size
        self.update()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        width, height = self._canvas_size or (self.width(), self.height())
        canvas = Canvas(width, height, theme.get_colors(), self.font().family())
        self.figure(canvas)
        renderer = create_renderer(canvas.to_svg())
        renderer.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
        with QPainter(self) as painter:
            renderer.render(painter, QRectF(self.rect()))


class FigureCard(QFrame):
    """A framed `FigureView` with a button that saves the figure at `saved_size`."""

    def __init__(self, name: str, saved_size: tuple[float, float] = (720, 450)) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setMinimumSize(300, 230)
        self.saved_size = saved_size
        self.view = FigureView(name)
        self.save_button = create_button("Save…", self._choose_destination, "small")
        self.save_button.setAccessibleName(f"Save the picture: {name}")
        self.view.setLayout(create_column(create_row(Stretch(), self.save_button), Stretch(), margin=8))
        self.setLayout(create_column(self.view, margin=1))

    def _choose_destination(self) -> None:
        file_name = f"{self.view.accessibleName()}.png"
        default_path = find_unused_path(file_dialogs.get_documents_directory() / file_name)
        file_dialogs.choose_destination(self, default_path, self._save_figure, IMAGE_SUFFIXES)

    def _save_figure(self, path: Path) -> None:
        try:
            save_image(render_svg(self.view.figure, *self.saved_size), path)
        except ScreenerError as error:
            show_error(self, str(error))
