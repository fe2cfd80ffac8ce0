"""User preferences, which are stored in `QSettings` and apply to all projects."""

from pathlib import Path
from typing import cast, override

from PySide6.QtCore import QByteArray, QObject, QSettings, Signal
from PySide6.QtWidgets import QSplitter

_MAX_RECENT_PROJECTS = 8


class _Notifier(QObject):
    changed = Signal()


notifier = _Notifier()


class Preference[Value]:
    """The value stored under `key`, with the type of `default`."""

    def __init__(self, key: str, default: Value) -> None:
        self._key = key
        self._default = default

    def get(self) -> Value:
        """Return the stored value, or the default if there is none."""
        return cast(Value, QSettings().value(self._key, self._default, type(self._default)))

    def set(self, value: Value) -> None:
        """Store `value`."""
        QSettings().setValue(self._key, value)


class AppearancePreference[Value](Preference[Value]):
    """A preference that affects rendering. Setting it emits `notifier.changed`."""

    @override
    def set(self, value: Value) -> None:
        super().set(value)
        notifier.changed.emit()


text_percent = AppearancePreference("text_percent", 100)
color_scheme = AppearancePreference("scheme", "system")
explain_ranking = AppearancePreference("explain_ranking", False)
show_recall_details = Preference("show_recall_details", False)
window_geometry = Preference("window_geometry", QByteArray())
_recent_projects: Preference[list[str]] = Preference("recent", [])


def get_recent_projects() -> list[Path]:
    """Return the paths of recently opened projects, most recent first."""
    return [Path(path) for path in _recent_projects.get()]


def add_recent_project(project_path: Path) -> None:
    """Move or add `project_path` to the start of the recent projects."""
    unique_paths = dict.fromkeys([project_path.absolute(), *get_recent_projects()])
    _recent_projects.set([str(path) for path in unique_paths][:_MAX_RECENT_PROJECTS])


def persist_splitter_state(splitter: QSplitter, key: str, default_sizes: list[int]) -> None:
    """Restore `splitter` from the state stored under `key`, if any, and store it whenever it moves."""
    state = Preference(f"splitters/{key}", QByteArray())
    splitter.setChildrenCollapsible(False)
    splitter.setHandleWidth(1)
    splitter.setSizes(default_sizes)
    splitter.restoreState(state.get())
    splitter.splitterMoved.connect(lambda: state.set(splitter.saveState()))
