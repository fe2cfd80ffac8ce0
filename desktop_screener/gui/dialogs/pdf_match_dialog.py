"""The dialog that assigns PDFs with an uncertain match to records."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QLabel,
    QListView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from desktop_screener.gui.dialogs.base import Dialog
from desktop_screener.gui.widgets.controls import create_label
from desktop_screener.gui.widgets.layouts import Stretched, create_row
from desktop_screener.gui.widgets.record_table import style_as_list
from desktop_screener.services.pdf_matching import PdfMatch

_HEADINGS = ("PDF", "Doubt", "Record")
_RECORD_COLUMN = _HEADINGS.index("Record")
_RECORD_ID_ROLE = Qt.ItemDataRole.UserRole


class PdfMatchDialog(Dialog):
    """Lists the PDFs in `matches`. `record_labels` maps record IDs to their labels, in display order.

    All rows share one combo box, because one for each row would be slow to build.
    """

    def __init__(
        self, parent: QWidget, record_labels: Mapping[int, str], matches: Mapping[Path, PdfMatch]
    ) -> None:
        subject = "record is this PDF" if len(matches) == 1 else f"records are these {len(matches):,} PDFs"
        super().__init__(parent, f"Which {subject} for?", "Add those ticked")
        self._record_labels = record_labels
        self._record_ids = list(record_labels)
        self._paths = list(matches)
        self._record_items = [QTableWidgetItem("No likely record") for _ in matches]
        self.table = self._create_table(len(matches))
        for row, (path, match) in enumerate(matches.items()):
            items = (QTableWidgetItem(path.name), QTableWidgetItem(match.reason), self._record_items[row])
            for column, item in enumerate(items):
                self.table.setItem(row, column, item)
            if match.record_id:
                self._set_record(row, match.record_id, Qt.CheckState.Unchecked)
        self.record_box = self._create_record_box()
        self.record_box.activated.connect(self._assign_record)
        self.table.currentCellChanged.connect(lambda row, *_: self._select_row(row))
        self.set_content(
            create_label(
                "Tick each guess that is right, or select a PDF and choose its record below.", "muted"
            ),
            self.table,
            create_row(QLabel("The selected PDF is for"), Stretched(self.record_box)),
        )
        self.table.setCurrentCell(0, _RECORD_COLUMN)
        self.resize(1040, 560)

    def get_assignments(self) -> dict[Path, int]:
        """Return the record ID for each checked PDF."""
        return {
            path: item.data(_RECORD_ID_ROLE)
            for path, item in zip(self._paths, self._record_items, strict=True)
            if item.checkState() is Qt.CheckState.Checked
        }

    def _create_table(self, row_count: int) -> QTableWidget:
        table = QTableWidget(row_count, len(_HEADINGS))
        table.setAccessibleName("PDFs")
        style_as_list(table)
        table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        table.setWordWrap(True)
        table.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().lineSpacing() + 14)
        table.setHorizontalHeaderLabels(_HEADINGS)
        table.horizontalHeader().setDefaultSectionSize(220)
        table.horizontalHeader().setSectionResizeMode(_RECORD_COLUMN, QHeaderView.ResizeMode.Stretch)
        return table

    def _create_record_box(self) -> QComboBox:
        box = QComboBox(
            placeholderText="Choose a record",
            minimumContentsLength=60,
            sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon,
        )
        box.setAccessibleName("Record for the selected PDF")
        # The default popup measures every item and fills the screen; a drop-down list does neither.
        box.setStyleSheet("QComboBox { combobox-popup: 0; }")
        box.setView(QListView(uniformItemSizes=True))
        box.addItems(list(self._record_labels.values()))
        return box

    def _select_row(self, row: int) -> None:
        self.record_box.setCurrentIndex(-1)
        # Space toggles the check box only in the current cell.
        self.table.setCurrentCell(row, _RECORD_COLUMN)

    def _assign_record(self, record_index: int) -> None:
        self._set_record(self.table.currentRow(), self._record_ids[record_index], Qt.CheckState.Checked)

    def _set_record(self, row: int, record_id: int, check_state: Qt.CheckState) -> None:
        item = self._record_items[row]
        item.setText(self._record_labels[record_id])
        item.setData(_RECORD_ID_ROLE, record_id)
        item.setCheckState(check_state)
