"""Widgets that the tabs of the Evaluate page share."""

from collections.abc import Callable, Sequence
from html import escape
from typing import override

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QLabel,
    QLayout,
    QPushButton,
    QSpinBox,
    QStackedWidget,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from desktop_screener.evaluation.impact.project_data import ProjectEvaluation
from desktop_screener.gui.pages.evaluate.model import EvaluationModel
from desktop_screener.gui.widgets.controls import create_label
from desktop_screener.gui.widgets.layouts import (
    Spacing,
    Stretch,
    create_centered_row,
    create_column,
    create_frame,
    create_row,
    create_scroll_area,
)
from desktop_screener.gui.widgets.record_table import style_as_list

_MIN_TWO_COLUMN_WIDTH = 940
_ROW_HEIGHT = 26
_MAX_COLUMN_WIDTH = 280
_MIN_STRETCH_COLUMN_WIDTH = 160
_MAX_LENGTH_WITHOUT_TOOLTIP = 30


class EvaluationTab(QStackedWidget):
    """A view of `model` that shows its content, or a prompt with the next step if there is none.

    It is refreshed only while visible.
    """

    def __init__(self, model: EvaluationModel) -> None:
        super().__init__()
        self.model = model
        self._is_stale = True
        self.prompt_heading = create_label("Reading the project…", "heading")
        self._prompt_text = create_label(role="muted")
        self._prompt_buttons: Sequence[QPushButton] = ()
        model.changed.connect(self._handle_model_change)

    def set_content(self, layout: QLayout, *, prompt_buttons: Sequence[QPushButton]) -> None:
        """Lay out the prompt, with every button that it may show, and the content."""
        self._prompt_buttons = prompt_buttons
        prompt = create_column(
            self.prompt_heading, self._prompt_text, Spacing(8), create_row(*prompt_buttons, Stretch())
        )
        centered_prompt = create_column(Stretch(), create_centered_row(prompt, 520), Stretch(), Spacing(80))
        self.addWidget(create_frame("clear", centered_prompt))
        self.addWidget(create_scroll_area(layout))
        for button in prompt_buttons:
            button.hide()

    def refresh(self, evaluation: ProjectEvaluation) -> None:
        """Redraw the tab for `evaluation`."""
        raise NotImplementedError

    def show_prompt(self, heading: str, text: str, *buttons: QPushButton) -> None:
        """Show a prompt with `buttons` instead of the content."""
        self.prompt_heading.setText(heading)
        self._prompt_text.setText(text)
        for button in self._prompt_buttons:
            button.setVisible(button in buttons)
        self.setCurrentIndex(0)

    def show_content(self) -> None:
        """Show the content instead of the prompt."""
        self.setCurrentIndex(1)

    @override
    def showEvent(self, event: QShowEvent) -> None:
        self._refresh_if_stale()

    def _handle_model_change(self) -> None:
        self._is_stale = True
        if self.isVisible():
            self._refresh_if_stale()

    def _refresh_if_stale(self) -> None:
        if self._is_stale and self.model.evaluation:
            self._is_stale = False
            self.refresh(self.model.evaluation)


class TextTable(QTableWidget):
    """A read-only table of strings, with one column that takes the remaining width."""

    def __init__(
        self, name: str, *, text_column_count: int, stretch_column: int = 0, max_visible_rows: int = 0
    ) -> None:
        """Create the table. Columns from index `text_column_count` hold numbers, and are right-aligned.

        With `max_visible_rows`, the height fits the rows up to that count.
        """
        super().__init__()
        self._text_column_count = text_column_count
        self._stretch_column = stretch_column
        self._max_visible_rows = max_visible_rows
        self.setAccessibleName(name)
        style_as_list(self)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)

    def set_rows(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        """Replace all cells, keeping the index of the selected row."""
        with QSignalBlocker(self):
            self.setRowCount(len(rows))
            self.setColumnCount(len(headings))
            for column, heading in enumerate(headings):
                self.setHorizontalHeaderItem(column, self._create_item(heading, column))
            for row, cells in enumerate(rows):
                for column, text in enumerate(cells):
                    self.setItem(row, column, self._create_item(text, column))
        header = self.horizontalHeader()
        for column in range(len(headings)):
            content_width = max(header.sectionSizeHint(column), self.sizeHintForColumn(column))
            header.resizeSection(column, min(content_width, _MAX_COLUMN_WIDTH))
        self._update_geometry()

    def ensure_selection(self) -> None:
        """Select the first row, without emitting a signal, if no row is selected."""
        if not self.selectedIndexes():
            with QSignalBlocker(self):
                self.selectRow(0)

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._update_geometry()

    def _update_geometry(self) -> None:
        header = self.horizontalHeader()
        available_width = self.viewport().width() - header.length() + header.sectionSize(self._stretch_column)
        header.resizeSection(self._stretch_column, max(available_width, _MIN_STRETCH_COLUMN_WIDTH))
        if self._max_visible_rows:
            height = header.sizeHint().height() + _ROW_HEIGHT * min(self.rowCount(), self._max_visible_rows)
            if available_width < _MIN_STRETCH_COLUMN_WIDTH:
                height += self.horizontalScrollBar().sizeHint().height()
            self.setFixedHeight(height + 2)

    def _create_item(self, text: str, column: int) -> QTableWidgetItem:
        item = QTableWidgetItem(text)
        is_text = column < self._text_column_count
        alignment = Qt.AlignmentFlag.AlignLeft if is_text else Qt.AlignmentFlag.AlignRight
        item.setTextAlignment(alignment | Qt.AlignmentFlag.AlignVCenter)
        if len(text) > _MAX_LENGTH_WITHOUT_TOOLTIP:
            item.setToolTip(f"<p>{escape(text)}</p>")
        return item


class ResponsiveRow(QWidget):
    """Two items in a row with widths of 3 to 2, or in a column if the widget is narrow."""

    def __init__(self, wide_item: QWidget | QLayout, narrow_item: QWidget | QLayout) -> None:
        super().__init__()
        self._layout = create_row(wide_item, narrow_item, spacing=12)
        self.setLayout(self._layout)

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        is_row = self.width() >= _MIN_TWO_COLUMN_WIDTH
        direction = QBoxLayout.Direction.LeftToRight if is_row else QBoxLayout.Direction.TopToBottom
        self._layout.setDirection(direction)
        self._layout.setStretch(0, 3 if is_row else 0)
        self._layout.setStretch(1, 2 if is_row else 0)


class OptionBox(QComboBox):
    """A combo box that calls `on_selected` when the selection changes, except in `set_options`."""

    def __init__(self, name: str, on_selected: Callable[[], object]) -> None:
        super().__init__(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setAccessibleName(name)
        self.setMaximumWidth(280)
        self.currentIndexChanged.connect(lambda: on_selected())

    def set_options(self, options: Sequence[str], selected_option: str) -> None:
        """Replace the items, and select `selected_option`, or the first item if that is absent."""
        with QSignalBlocker(self):
            self.clear()
            self.addItems(options)
            self.setCurrentText(selected_option)


def create_card(widget: QWidget) -> QWidget:
    """Return a card frame around `widget`."""
    return create_frame("card", create_column(widget, margin=4))


def create_caption(text: str) -> QLabel:
    """Return a muted label of one line."""
    label = create_label(text, "muted")
    label.setWordWrap(False)
    return label


def create_spin_box(name: str, *, minimum: int, maximum: int, value: int, suffix: str = "") -> QSpinBox:
    """Return an integer field that emits a typed value only when editing has finished."""
    spin_box = QSpinBox(minimum=minimum, maximum=maximum, value=value, suffix=suffix)
    spin_box.setKeyboardTracking(False)
    spin_box.setGroupSeparatorShown(True)
    spin_box.setAccessibleName(name)
    return spin_box
