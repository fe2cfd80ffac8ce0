"""Helpers that hold tasks at a known point, so that tests of concurrency are deterministic."""

import sqlite3
import time
from contextlib import closing, contextmanager
from threading import Event

from desktop_screener.gui.tasks.runner import ignore_result

TIMEOUT_SECONDS = 30


@contextmanager
def block_runner(runner):
    """Occupy one thread of `runner`, so that the tasks submitted in the block stay queued."""
    started = Event()
    released = Event()

    def wait_for_release():
        started.set()
        released.wait(TIMEOUT_SECONDS)

    runner.submit(wait_for_release, ignore_result, ignore_result)
    assert started.wait(TIMEOUT_SECONDS)
    try:
        yield
    finally:
        released.set()


@contextmanager
def lock_database(project_path, statement="BEGIN"):
    """Hold a lock as another program would. "BEGIN" blocks commits, and "BEGIN IMMEDIATE" all writes."""
    with closing(sqlite3.connect(project_path, check_same_thread=False)) as connection:
        connection.execute(statement)
        connection.execute("SELECT * FROM steps").fetchall()
        yield connection


def poll_until_cancelled(progress):
    """Report half of a task to `progress` until it raises `TaskCancelledError`."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        progress("Working", 0.5)
        time.sleep(0.005)
    raise TimeoutError("The task was not cancelled")
