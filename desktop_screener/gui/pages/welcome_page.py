"""The page that is displayed while no project is open."""

from pathlib import Path
from typing import override

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from desktop_screener import APP_NAME
from desktop_screener.gui.actions import Actions
from desktop_screener.gui.preferences import get_recent_projects
from desktop_screener.gui.widgets.controls import ActionButton, create_label
from desktop_screener.gui.widgets.layouts import (
    Spacing,
    Stretch,
    create_centered_row,
    create_column,
    create_frame,
    create_row,
)

_MAX_VISIBLE_ROWS = 4


class WelcomePage(QWidget):
    """Offers a new project, an existing project, the demo and the recent projects."""

    project_selected = Signal(Path)

    def __init__(self, app_actions: Actions) -> None:
        super().__init__()
        self.new_button = ActionButton(app_actions.new_project, "New project…", "primary")
        self.open_button = ActionButton(app_actions.open_project, "Open project…")
        self.demo_button = ActionButton(app_actions.open_demo, "Try the demo")
        drop_heading = create_label("Drop your search results here", "heading")
        formats_label = create_label(
            "RIS, PubMed, EndNote, Web of Science, BibTeX, CSV or Excel files, as many as you have", "muted"
        )
        for label in (drop_heading, formats_label):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = create_row(
            Stretch(), self.new_button, self.open_button, self.demo_button, Stretch(), spacing=10
        )
        self._recent_heading = create_label("Recent projects", "strong")
        self.recent_list = QListWidget()
        self.recent_list.setAccessibleName("Recent projects")
        self.recent_list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent_list.itemClicked.connect(self._emit_project_selected)
        self.recent_list.itemActivated.connect(self._emit_project_selected)
        content = create_column(
            Stretch(),
            create_label(APP_NAME, "display"),
            create_label(
                "Screen titles and abstracts, likeliest includes first. Nothing leaves this computer.",
                "muted",
            ),
            Spacing(16),
            create_frame("drop", create_column(drop_heading, formats_label, Spacing(14), buttons, margin=40)),
            Spacing(16),
            self._recent_heading,
            self.recent_list,
            Stretch(),
            margin=12,
        )
        self.setLayout(create_centered_row(content, width=660))

    @override
    def showEvent(self, event: QShowEvent) -> None:
        self.recent_list.clear()
        project_paths = [path for path in get_recent_projects() if path.is_file()]
        for path in project_paths:
            item = QListWidgetItem(f"{path.stem}\n{path.parent}", self.recent_list)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
        row_height = max(0, self.recent_list.sizeHintForRow(0))
        self.recent_list.setMaximumHeight(row_height * min(len(project_paths), _MAX_VISIBLE_ROWS) + 4)
        for widget in (self._recent_heading, self.recent_list):
            widget.setVisible(bool(project_paths))

    def _emit_project_selected(self, item: QListWidgetItem) -> None:
        # One click can emit both itemClicked and itemActivated; opening the project hides this page.
        if self.isVisible():
            self.project_selected.emit(Path(item.data(Qt.ItemDataRole.UserRole)))
