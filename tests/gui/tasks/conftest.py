"""Fixtures that provide a `Session` without a window."""

from functools import partial

import pytest
from PySide6.QtCore import QObject

from desktop_screener.gui.tasks.runner import Workers
from desktop_screener.gui.tasks.session import Session
from desktop_screener.services.project import Project
from tests.helpers.window_driver import TIMEOUT_MS


@pytest.fixture
def wait_until(qtbot):
    """Return a function that runs the event loop until its argument returns a true value."""
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=TIMEOUT_MS)


@pytest.fixture
def workers(configured_app):
    """Yield the worker threads."""
    workers = Workers()
    yield workers
    workers.shutdown()


@pytest.fixture
def wait_until_idle(workers, wait_until):
    """Return a function that waits for all tasks and their callbacks."""
    return partial(wait_until, lambda: not workers.is_busy)


@pytest.fixture
def session(workers, wait_until_idle, project_path):
    """Yield a session on `project_path`, which is opened without an integrity check."""
    results = []
    workers.commands.submit(partial(Project.open, project_path, verify=False), results.append, results.append)
    wait_until_idle()
    parent = QObject()
    session = Session(results[0], workers, parent)
    yield session
    session.close()
    wait_until_idle()


@pytest.fixture
def failures(session):
    """Return the list of errors that `session.failed` emits."""
    errors = []
    session.failed.connect(errors.append)
    return errors
