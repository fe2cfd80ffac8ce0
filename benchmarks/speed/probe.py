"""Driving the window from inside its process, and measuring the stalls of its event loop."""

import json
import logging
import sys
import time
import traceback
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from benchmarks.speed.plan import StallLimit
from desktop_screener.cli.main import main
from desktop_screener.gui.main_window import MainWindow

_TICK_INTERVAL_MS = 5
_TIMEOUT_SECONDS = 900


@dataclass(kw_only=True)
class Timing:
    """The measurements of one phase."""

    stall_limit_ms: int
    seconds: float = 0
    # The longest interval between two ticks of a timer on the main thread.
    max_stall_seconds: float = 0


class WindowProbe:
    """Runs the event loop for a sequential script, and records a `Timing` for each phase of the script."""

    def __init__(self):
        [self.window] = [
            widget for widget in QApplication.topLevelWidgets() if isinstance(widget, MainWindow)
        ]
        self.timings = {}
        self.tick_interval_ms = _TICK_INTERVAL_MS
        self._tick_time = time.monotonic()
        self._max_stall_seconds = 0

    @property
    def session(self):
        """The session of the open project."""
        return self.window.workspace.session

    @contextmanager
    def measure_phase(self, phase, stall_limit=StallLimit.INTERACTIVE):
        """Time the block. Blocks with the same `phase` sum their durations and keep the longest stall."""
        start_time = self._tick_time = time.monotonic()
        self._max_stall_seconds = 0
        yield
        self._record_tick()
        timing = self.timings.setdefault(phase, Timing(stall_limit_ms=stall_limit))
        timing.seconds += self._tick_time - start_time
        timing.max_stall_seconds = max(timing.max_stall_seconds, self._max_stall_seconds)

    def wait_until(self, condition):
        """Run the event loop until `condition` is true. Raise on an error message box or a timeout."""
        # Qt postpones a `deleteLater` that the script caused until the script's event handler returns.
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        loop = QEventLoop()
        deadline = time.monotonic() + _TIMEOUT_SECONDS

        def check_condition():
            self._record_tick()
            if _get_error_message() or self._tick_time > deadline:
                loop.exit(1)
            elif condition():
                loop.quit()

        timer = QTimer(interval=self.tick_interval_ms, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(check_condition)
        timer.start()
        exit_code = loop.exec()
        timer.stop()
        if exit_code != 0:
            raise RuntimeError(_get_error_message() or f"Timed out after {_TIMEOUT_SECONDS} seconds.")

    def wait_seconds(self, seconds):
        """Run the event loop for `seconds`."""
        deadline = time.monotonic() + seconds
        self.wait_until(lambda: time.monotonic() > deadline)

    def wait_until_idle(self):
        """Wait until a project is open, all tasks are done, and the latest ranking is applied."""
        window = self.window
        self.wait_until(
            lambda: window.workspace and not (window.workers.is_busy or window.workspace.ranking.is_busy)
        )

    def activate_window(self):
        """Give the window the focus, which no window gets on a display without a window manager."""
        while not self.window.isActiveWindow():
            self.window.activateWindow()
            self.wait_seconds(0.01)

    def run_command(self, command):
        """Run the service call `command` in the session, and return its value."""
        values = []
        self.session.run_command(command, values.append)
        self.wait_until(lambda: values)
        return values[0]

    def run_query(self, query):
        """Run the service call `query` in the session, and return its result."""
        results = []
        self.session.run_query(query, results.append, owner=self.window)
        self.wait_until(lambda: results)
        return results[0]

    def press_key(self, key):
        """Send a press and a release of `key` to the window."""
        # The launch measurement must not load more than the application does.
        from PySide6.QtTest import QTest

        QTest.keyClick(self.window, key)

    def measure_key_press(self, key):
        """Return the seconds from pressing `key` until the next record is painted, after the commit."""
        observer = _PaintObserver(self.window, previous_id=self.session.state.current.record_id)
        start_time = time.monotonic()
        self.press_key(key)
        return self._wait_for_paint(observer) - start_time

    def wait_for_first_record(self):
        """Return the monotonic time at which the opening project has a record on the display."""
        observers = []
        # The window's own slot, which creates the workspace, was connected earlier.
        self.window.lifecycle.project_opened.connect(
            lambda _: observers.append(_PaintObserver(self.window, previous_id=None))
        )
        self.wait_until(lambda: observers)
        return self._wait_for_paint(observers[0])

    def _wait_for_paint(self, observer):
        self.wait_until(lambda: observer.paint_time)
        observer.remove_filters()
        return observer.paint_time

    def _record_tick(self):
        tick_time = time.monotonic()
        self._max_stall_seconds = max(self._max_stall_seconds, tick_time - self._tick_time)
        self._tick_time = tick_time


class _PaintObserver(QObject):
    """An event filter that records when the Screen page has painted a record other than `previous_id`."""

    def __init__(self, window, previous_id):
        super().__init__()
        self._window = window
        self._previous_id = previous_id
        self._record_view = window.workspace.screening_page.record_view
        self._has_painted_record = False
        self.viewport = self._record_view.viewport()
        self.paint_time = None
        for widget in (self.viewport, window):
            widget.installEventFilter(self)

    def remove_filters(self):
        """Stop observing."""
        for widget in (self.viewport, self._window):
            widget.removeEventFilter(self)

    def eventFilter(self, watched, event):
        if self.paint_time is not None:
            return False
        if watched is self.viewport and event.type() == QEvent.Type.Paint:
            # The session publishes a state only after its commit.
            current = self._window.workspace.session.state.current
            self._has_painted_record = (
                current is not None
                and current.record_id != self._previous_id
                and current.record == self._record_view.record
            )
        elif watched is self._window and event.type() == QEvent.Type.UpdateRequest:
            # This call paints all dirty widgets and flushes them to the display.
            watched.event(event)
            if self._has_painted_record:
                self.paint_time = time.monotonic()
            return True
        return False


class _ScriptRunner(QObject):
    """Runs `script` on receiving an event of a user type, and then closes the window."""

    def __init__(self, script):
        super().__init__()
        self._script = script
        # None until the script has succeeded.
        self.result = None

    def customEvent(self, event):
        # The application's log file is deleted with the temporary directory.
        stderr_handler = logging.StreamHandler()
        stderr_handler.setLevel(logging.ERROR)
        logging.getLogger("desktop_screener").addHandler(stderr_handler)
        probe = WindowProbe()
        try:
            result = self._script(probe) or {}
            probe.wait_until(lambda: not probe.window.workers.commands.is_busy)
        except Exception:
            traceback.print_exc()
        else:
            timings = {phase: asdict(timing) for phase, timing in probe.timings.items()}
            self.result = result | {"timings": timings}
        probe.window.close()
        QApplication.exit()


def run_script(arguments, script):
    """Run the command line with `arguments`, call `script` with a `WindowProbe`, and print its result."""
    runner = _ScriptRunner(script)
    # Qt delivers the event when the application, which `main` creates, enters its event loop.
    QApplication.postEvent(runner, QEvent(QEvent.Type.User))
    main(arguments, standalone_mode=False)
    if runner.result is None:
        sys.exit("The benchmark script failed.")
    print(json.dumps(runner.result))


def _get_error_message():
    dialog = QApplication.activeModalWidget()
    return dialog.text() if isinstance(dialog, QMessageBox) else ""
