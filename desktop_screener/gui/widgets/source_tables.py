"""The tables of the Searches page: the sources by round, and their overlap."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, override

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem

from desktop_screener.core.rounds import Round
from desktop_screener.gui.widgets.record_table import style_as_list
from desktop_screener.presentation import search_tables
from desktop_screener.presentation.search_tables import TextTable
from desktop_screener.services.imports import Import
from desktop_screener.services.search_log import LoggedSource

_DESCRIPTION_HEADERS = ("Source", "Type", "Searched")
_INDENT = "\N{EM SPACE}"
_MAX_TEXT_COLUMN_WIDTH = 170
_MIN_NAME_COLUMN_WIDTH = 180
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class RowTarget(NamedTuple):
    """What a row shows: the files of a source, one of them, or with no `files` a round."""

    round: Round
    files: Sequence[Import] = ()


class CountTable(QTableWidget):
    """A read-only table whose first `text_column_count` columns hold text, and the others counts."""

    def __init__(self, accessible_name: str, text_column_count: int = 1) -> None:
        super().__init__()
        self._text_column_count = text_column_count
        self.setAccessibleName(accessible_name)
        style_as_list(self)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.horizontalHeader().setHighlightSections(False)

    def show_table(self, table: TextTable) -> None:
        """Replace the contents with `table`, whose rows may omit trailing cells."""
        self.clearContents()
        self.setRowCount(len(table.rows))
        self.setColumnCount(len(table.headers))
        for column, text in enumerate(table.headers):
            self.setHorizontalHeaderItem(column, self._create_item(text, column))
        for row, cells in enumerate(table.rows):
            for column in range(len(table.headers)):
                self.setItem(
                    row, column, self._create_item(cells[column] if column < len(cells) else "", column)
                )
        self.resizeColumnsToContents()

    def _create_item(self, text: str, column: int) -> QTableWidgetItem:
        item = QTableWidgetItem(text)
        if column >= self._text_column_count:
            item.setTextAlignment(_RIGHT)
        return item


class SourceTable(CountTable):
    """Has a row for each round and each source, and one for each file of a source that has several."""

    def __init__(self) -> None:
        super().__init__("Sources", len(_DESCRIPTION_HEADERS))
        self._targets: list[RowTarget] = []

    def get_selected_target(self) -> RowTarget | None:
        """Return the subject of the selected row, if any."""
        rows = self.selectionModel().selectedRows()
        return self._targets[rows[0].row()] if rows else None

    def show_sources(self, sources: Sequence[LoggedSource]) -> None:
        """Show `sources`. The selection stays on its subject, unless an import was added or removed."""
        previous_target = self.get_selected_target()
        previous_ids = self._get_import_ids()
        self.clearSelection()
        yield_table = search_tables.format_yield_table(sources)
        rows = self._build_rows(sources, yield_table)
        self._targets = [target for target, _ in rows]
        count_headers = ["\n".join(header.rsplit(" ", 1)) for header in yield_table.headers[1:]]
        self.show_table(TextTable([*_DESCRIPTION_HEADERS, *count_headers], [cells for _, cells in rows]))
        for row, target in enumerate(self._targets):
            if not target.files and (item := self.item(row, 0)):
                font = item.font()
                font.setBold(True)
                item.setFont(font)
        for column in range(1, len(_DESCRIPTION_HEADERS)):
            self.setColumnWidth(column, min(self.columnWidth(column), _MAX_TEXT_COLUMN_WIDTH))
        self._fit_name_column()
        if rows:
            self.selectRow(
                self._find_row(previous_target if previous_ids == self._get_import_ids() else None)
            )

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_name_column()

    def _fit_name_column(self) -> None:
        """Give the names the remaining width. In a narrow window the table scrolls instead."""
        other_width = self.horizontalHeader().length() - self.columnWidth(0)
        self.setColumnWidth(0, max(_MIN_NAME_COLUMN_WIDTH, self.viewport().width() - other_width))

    def _get_import_ids(self) -> set[int]:
        return {file.id for target in self._targets for file in target.files}

    def _find_row(self, target: RowTarget | None) -> int:
        """Return the row that is most like `target`, or for None the row of the latest import."""
        if target and not target.files:
            return next(row for row, other in enumerate(self._targets) if other.round.id == target.round.id)
        import_ids = {file.id for file in target.files} if target else {max(self._get_import_ids())}
        file_counts = {
            row: len(other.files)
            for row, other in enumerate(self._targets)
            if import_ids <= {file.id for file in other.files}
        }
        return min(file_counts, key=file_counts.__getitem__, default=0)

    @staticmethod
    def _build_rows(
        sources: Sequence[LoggedSource], yield_table: TextTable
    ) -> list[tuple[RowTarget, list[str]]]:
        rows = []
        padding = [""] * (yield_table.headers.index("Records") - 1)
        pairs = zip(sources, yield_table.rows, strict=True)
        for round_, round_pairs in groupby(pairs, key=lambda pair: pair[0].round):
            rows.append((RowTarget(round_), [round_.name]))
            for source, (_, *counts) in round_pairs:
                type_label = search_tables.SOURCE_TYPE_LABELS[source.source_type]
                cells = [_INDENT + source.name, type_label, source.search_date, *counts]
                rows.append((RowTarget(round_, source.imports), cells))
                for file in source.imports if len(source.imports) > 1 else ():
                    cells = [
                        2 * _INDENT + file.file,
                        "",
                        file.search_date,
                        *padding,
                        f"{file.copy_count:,}",
                    ]
                    rows.append((RowTarget(round_, [file]), cells))
        return rows
