"""The thread on which the window's garbage is collected."""

import linecache
import threading
import weakref


class Cycle:
    def __init__(self):
        self.reference = self


def test_cycle_from_worker_is_collected_on_main_thread(configured_app, qtbot):
    collecting_threads = []
    retained = []

    def allocate():
        weakref.finalize(Cycle(), lambda: collecting_threads.append(threading.current_thread()))
        retained.extend([] for _ in range(50_000))

    worker = threading.Thread(target=allocate)
    worker.start()
    worker.join()
    qtbot.waitUntil(lambda: bool(collecting_threads))
    assert collecting_threads == [threading.main_thread()]


def test_cached_source_lines_are_freed(configured_app, qtbot, tmp_path):
    path = tmp_path / "module.py"
    path.write_text("old")
    assert linecache.getline(str(path), 1) == "old\n"
    path.write_text("new")
    qtbot.waitUntil(lambda: linecache.getline(str(path), 1) == "new\n")
