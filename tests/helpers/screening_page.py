"""Helpers for the tests of the Screen page and its widgets."""

import sqlite3
from contextlib import closing, contextmanager
from functools import partial

from desktop_screener.services.project import Project, refresh
from tests.helpers.projects import decide_abstracts

# Another connection's lock delays a command: a write lock at its start, and a read lock at its commit.
WRITE_LOCK = "BEGIN IMMEDIATE"
READ_LOCK = "BEGIN"


@contextmanager
def hold_lock(project_path, begin_statement):
    """Keep a transaction open on `project_path` for the duration of the block."""
    with closing(sqlite3.connect(project_path)) as connection:
        connection.execute(begin_statement)
        connection.execute("SELECT * FROM steps").fetchall()
        yield


def decide_records(driver, record_ids, verdict):
    """Decide `record_ids` manually in the window of `driver`."""
    driver.session.run_command(partial(decide_abstracts, record_ids=record_ids, verdict=verdict))
    driver.wait_until_idle()


def decide_externally(driver, record_id, verdict):
    """Decide `record_id` on another connection, and wait until the window of `driver` has reloaded."""
    with Project.open(driver.state.path) as project:
        decide_abstracts(project, [record_id], verdict)
    driver.session.run_command(refresh, key="refresh")
    driver.wait_until_idle()
