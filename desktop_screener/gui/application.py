"""Starting the application."""

import gc
import linecache
import logging
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from desktop_screener import APP_NAME
from desktop_screener.gui import theme
from desktop_screener.gui.file_open import FileOpenApplication
from desktop_screener.gui.main_window import MainWindow
from desktop_screener.gui.pages.registry import load_page_class
from desktop_screener.gui.tasks.preloading import preload_libraries, preload_services
from desktop_screener.gui.tasks.runner import ignore_result
from desktop_screener.gui.workspace import PAGES
from desktop_screener.util.error_log import configure_logging
from desktop_screener.util.runtime import (
    collect_due_garbage,
    configure_garbage_collector,
    share_heap_between_threads,
)

logger = logging.getLogger(__name__)
_PRELOAD_DELAY_MS = 200
_COLLECTION_INTERVAL_MS = 100
_SWITCH_INTERVAL_SECONDS = 0.00005


def configure_application(app: QApplication) -> None:
    """Apply the process-wide settings and the theme."""
    app.setApplicationName(APP_NAME)
    app.setOrganizationName(APP_NAME)
    configure_logging()
    configure_garbage_collector()
    # An automatic collection runs on any thread. On a worker, it would destroy Qt objects, and deadlock with
    # the main thread over Qt's connection mutex and the interpreter lock.
    gc.disable()
    collection_timer = QTimer(app, interval=_COLLECTION_INTERVAL_MS)
    collection_timer.timeout.connect(collect_due_garbage)
    # PySide's import hook reads the source of every module, and `linecache` would keep about 50 MB of it.
    collection_timer.timeout.connect(linecache.clearcache)
    collection_timer.start()
    # Every call into Qt releases the interpreter lock. While a worker computes, the main thread waits this
    # long to get it back, hundreds of times for one repaint.
    sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
    theme.install_theme(app)


def run(project_path: Path | None = None, *, demo: bool = False) -> None:
    """Show the window, with the project at `project_path` or a new demo, until it is closed."""
    # Before any thread starts.
    share_heap_between_threads()
    # macOS repeats the arguments as file open events, and Qt drops those that it finds in this list.
    app = FileOpenApplication(sys.argv)
    configure_application(app)
    window = app.main_window = MainWindow()

    def handle_exception(
        _: type[BaseException], error: BaseException, traceback: TracebackType | None
    ) -> None:
        logger.error("Unhandled exception", exc_info=error)
        window.lifecycle.show_failure(None, error)

    sys.excepthook = handle_exception
    # Every decision on screen is committed, so Ctrl+C in a terminal may end the process at once.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if project_path is not None:
        window.lifecycle.open_project(project_path)
    elif demo:
        window.import_export.start_demo()
    else:
        _schedule_preloading(window, preload_libraries)
    window.lifecycle.project_opened.connect(lambda _: _schedule_preloading(window, preload_services))
    window.lifecycle.project_opened.connect(lambda _: _schedule_page_imports(window, PAGES))
    window.show()
    app.exec()
    # A running task may still import modules or use Qt, which fails during interpreter shutdown.
    window.workers.join()


def _schedule_page_imports(window: MainWindow, page_names: Sequence[str]) -> None:
    """Import one of `page_names` at a time while no task runs, so that a page's first build is short."""

    def import_next_page() -> None:
        if window.workers.is_busy:
            _schedule_page_imports(window, page_names)
        else:
            load_page_class(page_names[0])
            _schedule_page_imports(window, page_names[1:])

    if page_names:
        QTimer.singleShot(_PRELOAD_DELAY_MS, window, import_next_page)


def _schedule_preloading(window: MainWindow, preload: Callable[[], None]) -> None:
    """Run `preload` on a query thread, after `window` has painted."""
    QTimer.singleShot(
        _PRELOAD_DELAY_MS,
        window,
        lambda: window.workers.queries.submit(preload, ignore_result, ignore_result),
    )
