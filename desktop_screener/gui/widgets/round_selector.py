"""The button that names the current round and switches to another."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy

from desktop_screener.presentation import advice_messages
from desktop_screener.stopping.status import ScreeningStatus


class RoundSelector(QPushButton):
    """Hidden while the project has one round."""

    def __init__(self, on_switch: Callable[[int], object]) -> None:
        super().__init__()
        self.setAccessibleName("Round")
        self.setProperty("role", "selector")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._on_switch = on_switch
        self._statuses: Sequence[ScreeningStatus] = ()
        self._round_id = 0
        self._menu = QMenu(self)
        self.clicked.connect(self.open_menu)
        self.hide()

    def show_rounds(self, statuses: Sequence[ScreeningStatus], current: ScreeningStatus) -> None:
        """Name the round of `current`, and offer all of `statuses`."""
        self._statuses = statuses
        self._round_id = current.round.id
        self.setVisible(len(statuses) > 1)
        self.setText(f"{_escape_mnemonics(current.round.name)}  ▾")

    def open_menu(self) -> None:
        """Show the rounds with their states below the button."""
        self._menu.clear()
        for status in self._statuses:
            text = f"{_escape_mnemonics(status.round.name)}: {advice_messages.format_round_state(status)}"
            action = self._menu.addAction(text, partial(self._on_switch, status.round.id))
            action.setCheckable(True)
            action.setChecked(status.round.id == self._round_id)
        self._menu.popup(self.mapToGlobal(self.rect().bottomLeft()))


def _escape_mnemonics(text: str) -> str:
    return text.replace("&", "&&")
