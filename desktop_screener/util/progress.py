"""Progress callbacks."""

from collections.abc import Callable
from threading import Event

from desktop_screener.core.errors import TaskCancelledError

# Receives the name of the activity and the completed fraction, from 0 to 1. May raise `TaskCancelledError`.
type ProgressCallback = Callable[[str, float], None]


def ignore_progress(activity: str, fraction: float) -> None:
    """Ignore progress updates. This is the default `ProgressCallback`."""


def cancel_on(event: Event) -> ProgressCallback:
    """Return a callback that raises `TaskCancelledError` once `event` is set."""

    def check_cancelled(activity: str, fraction: float) -> None:
        if event.is_set():
            raise TaskCancelledError

    return check_cancelled


def scale_progress(progress: ProgressCallback, start: float, size: float) -> ProgressCallback:
    """Return a callback that maps the fractions from 0 to 1 onto `start` to `start + size` of `progress`."""
    return lambda activity, fraction: progress(activity, start + fraction * size)
