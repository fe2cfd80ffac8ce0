"""Tests of `Session`."""

import sqlite3
import weakref
from contextlib import closing
from functools import partial
from threading import Event

import pytest
import shiboken6
from PySide6.QtCore import QObject

from desktop_screener.core.decision_log import Verdict
from desktop_screener.core.errors import CorruptIndexError, FileError, ProjectWriteError, TaskCancelledError
from desktop_screener.services import annotations, library, rounds
from desktop_screener.services.project import Project
from desktop_screener.services.state import Change
from tests.helpers.concurrency import TIMEOUT_SECONDS, block_runner
from tests.helpers.projects import decide_abstracts, fail_commits

INCLUDE_RECORD = partial(decide_abstracts, record_ids=[5], verdict=Verdict.INCLUDE)
INCLUDE_MISSING_RECORD = partial(decide_abstracts, record_ids=[999], verdict=Verdict.INCLUDE)
ENDLESS_SQL = (
    "WITH RECURSIVE numbers(n) AS (VALUES (1) UNION ALL SELECT n FROM numbers) SELECT count(*) FROM numbers"
)


def create_note_command(note):
    return partial(annotations.set_note, record_id=1, note=note)


def load_note(project_path):
    with Project.open(project_path) as project:
        return project.get_record_details(1).annotation.note


def create_command_that_fails_once(command):
    attempts = []

    def run_command(project):
        attempts.append(project)
        if len(attempts) > 1:
            return command(project)
        with fail_commits(project):
            return command(project)

    return run_command


def start_endless_query(session, results, key=None):
    started = Event()

    def run_query(reader):
        with reader.begin_read() as db:
            started.set()
            return db.execute(ENDLESS_SQL).fetchall()

    session.run_query(run_query, results.append, owner=session, key=key)
    assert started.wait(TIMEOUT_SECONDS)


def test_run_command_publishes_state_then_changes_then_value(session, wait_until_idle):
    events = []
    session.changed.connect(lambda changes: events.append((changes, session.state.status.include_count)))
    session.run_command(INCLUDE_RECORD, lambda step: events.append(step.number))
    wait_until_idle()
    assert events == [(Change.DECISIONS | Change.QUEUE, 1), 1]


def test_run_command_without_changes_emits_nothing(session, wait_until_idle, qtbot):
    with qtbot.assertNotEmitted(session.changed):
        session.run_command(lambda project: project.create_result(None))
        wait_until_idle()


@pytest.mark.parametrize("command", [INCLUDE_RECORD, INCLUDE_MISSING_RECORD], ids=["result", "error"])
def test_saving_state_spans_all_pending_commands(session, wait_until_idle, command):
    saving_states = []
    session.saving_changed.connect(saving_states.append)
    session.run_command(command)
    session.run_command(command)
    assert session.is_saving
    wait_until_idle()
    assert saving_states == [True, False]


def test_keyed_command_does_not_set_saving_state(session):
    session.run_command(create_note_command("text"), key="note")
    assert not session.is_saving


@pytest.mark.parametrize(("is_handled", "expected_types"), [(True, []), (False, [FileError])])
def test_failed_is_emitted_unless_error_is_handled(
    session, wait_until_idle, failures, is_handled, expected_types
):
    session.run_command(INCLUDE_MISSING_RECORD, on_failure=lambda error: is_handled)
    wait_until_idle()
    assert [type(error) for error in failures] == expected_types


def test_cancelled_command_does_not_emit_failed(session, wait_until_idle, failures):
    def cancel(project):
        raise TaskCancelledError

    session.run_command(cancel)
    wait_until_idle()
    assert failures == []


def test_command_of_deleted_owner_runs_without_callback(session, wait_until_idle):
    results = []
    owner = QObject()
    session.run_command(INCLUDE_RECORD, results.append, owner=owner)
    shiboken6.delete(owner)
    wait_until_idle()
    assert session.state.status.include_count == 1
    assert results == []


def test_failed_background_write_is_retried_before_next_command(
    session, wait_until_idle, failures, project_path
):
    session.run_command(create_command_that_fails_once(create_note_command("text")), key="note")
    wait_until_idle()
    assert [type(error) for error in failures] == [ProjectWriteError]
    session.run_command(INCLUDE_RECORD)
    wait_until_idle()
    assert load_note(project_path) == "text"


def test_failed_background_write_is_retried_on_close(session, wait_until_idle, project_path):
    session.run_command(create_command_that_fails_once(create_note_command("text")), key="note")
    wait_until_idle()
    session.close()
    wait_until_idle()
    assert load_note(project_path) == "text"


def test_failed_background_write_does_not_overwrite_newer_one(session, wait_until_idle, project_path):
    session.run_command(create_command_that_fails_once(create_note_command("old")), key="note")
    wait_until_idle()
    session.run_command(create_note_command("new"), key="note")
    wait_until_idle()
    session.run_command(INCLUDE_RECORD)
    wait_until_idle()
    assert load_note(project_path) == "new"


def test_close_runs_queued_commands_without_callbacks(session, wait_until_idle, project_path):
    results = []
    with block_runner(session.workers.commands):
        session.run_command(create_note_command("text"), results.append, key="note")
        session.close()
    wait_until_idle()
    assert load_note(project_path) == "text"
    assert results == []


def test_close_reports_failure_of_queued_command(session, wait_until_idle, failures):
    session.run_command(INCLUDE_MISSING_RECORD)
    session.close()
    wait_until_idle()
    assert [type(error) for error in failures] == [FileError]


def test_close_interrupts_running_query(session, wait_until_idle, failures):
    results = []
    start_endless_query(session, results)
    session.close()
    wait_until_idle()
    assert results + failures == []


def test_run_query_interrupts_running_query_with_same_key(session, wait_until_idle, failures):
    results = []
    start_endless_query(session, results, key="search")
    session.run_query(lambda reader: "new", results.append, owner=session, key="search")
    wait_until_idle()
    assert results + failures == ["new"]


def test_run_query_keeps_same_key_of_other_owner(session, wait_until_idle):
    results = []
    session.run_query(lambda reader: 1, results.append, owner=QObject(session), key="search")
    session.run_query(lambda reader: 2, results.append, owner=QObject(session), key="search")
    wait_until_idle()
    assert sorted(results) == [1, 2]


def test_run_query_drops_result_of_deleted_owner(session, wait_until_idle):
    results = []
    owner = QObject()
    session.run_query(lambda reader: 1, results.append, owner=owner)
    shiboken6.delete(owner)
    wait_until_idle()
    assert results == []


def test_run_query_rebuilds_damaged_search_index(session, wait_until_idle, failures, project_path):
    results = []

    def search_records(changes=None):
        query = partial(library.find_records, query=library.SearchQuery("otter"))
        session.run_query(query, lambda record_ids: results.append(record_ids.tolist()), owner=session)

    with closing(sqlite3.connect(project_path)) as connection, connection:
        connection.execute("UPDATE words_data SET block = x'ffffffff' WHERE id > 10")
    session.changed.connect(search_records)
    search_records()
    wait_until_idle()
    assert results == [list(range(5, 101, 5))]
    assert failures == []


def test_run_query_reports_index_that_rebuilding_does_not_repair(session, wait_until_idle, failures):
    def raise_index_error(reader):
        raise CorruptIndexError(reader.path)

    def search_records(changes=None):
        session.run_query(raise_index_error, print, owner=session)

    session.changed.connect(search_records)
    search_records()
    wait_until_idle()
    assert [type(error) for error in failures] == [CorruptIndexError]


def test_state_replaced_by_reload_is_freed(session, wait_until_idle):
    reference = weakref.ref(session.state)
    session.run_command(partial(rounds.rename_round, round_id=1, name="Searches"))
    wait_until_idle()
    assert reference() is None
