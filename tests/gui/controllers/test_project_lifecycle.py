"""Tests of opening and closing projects, and of recovery from failures of the project file."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QMessageBox

from desktop_screener.core.decision_log import Verdict
from desktop_screener.gui import preferences
from desktop_screener.gui.dialogs.recovery_dialogs import RestoreDialog, UnsavedEditsDialog, WriteErrorDialog
from desktop_screener.gui.tasks import file_monitor
from desktop_screener.gui.tasks.project_lock import ProjectLock
from desktop_screener.services import annotations, recovery
from desktop_screener.services.project import Project
from desktop_screener.storage import connection
from tests.helpers.concurrency import block_runner, lock_database
from tests.helpers.platforms import moves_open_file, skip_on_windows
from tests.helpers.projects import decide_abstracts
from tests.helpers.support import corrupt_table_page
from tests.helpers.window_driver import CONTROL

LOCK_SCRIPT = """
import pathlib, sys
from desktop_screener.gui.tasks.project_lock import ProjectLock
lock = ProjectLock(pathlib.Path(sys.argv[1]))
print(flush=True)
input()
"""


@pytest.fixture
def driver(launch_window, project_path):
    driver = launch_window(project_path)
    driver.wait_for_ranking()
    return driver


@pytest.fixture
def other_path(project_path):
    """Return the path of a copy of the project before any decision."""
    return Path(shutil.copy(project_path, project_path.with_stem("other")))


@contextmanager
def drop_root_privileges():
    user_id = os.geteuid()
    os.seteuid(user_id or 65534)
    try:
        yield
    finally:
        os.seteuid(user_id)


def load_include_count(project_path):
    with Project.open(project_path) as project:
        return project.state.status.include_count


def list_visible_dialogs(driver):
    return [type(dialog) for dialog in driver.window.findChildren(QDialog) if dialog.isVisible()]


def assert_unlocked(project_path):
    ProjectLock(project_path).release()


def save_elsewhere(driver, expected_cause, target_path):
    dialog = driver.wait_for_dialog(WriteErrorDialog)
    assert expected_cause in " ".join(label.text() for label in dialog.findChildren(QLabel))
    driver.click(dialog.accept_button)
    driver.choose_file(target_path)
    driver.wait_until(lambda: "now working in" in driver.notice)
    driver.wait_for_record()


def assert_screening_continues_elsewhere(driver, expected_cause, target_path):
    save_elsewhere(driver, expected_cause, target_path)
    driver.press_key("e")
    assert driver.state.path == target_path
    assert (driver.status.include_count, driver.status.exclude_count) == (1, 2)


def test_open_project_accepts_first_key_without_waiting(launch_window, project_path):
    launch_window(project_path).close()
    driver = launch_window()
    driver.activate_window()
    driver.window.lifecycle.project_opened.connect(lambda _: driver.press_key("i", wait=False))
    driver.window.lifecycle.open_project(project_path)
    driver.wait_until(lambda: driver.status.include_count == 1)


@pytest.mark.parametrize("relative_path", ["review.screen", "directory/../review.screen"])
def test_open_project_ignores_current_project(driver, tmp_path, relative_path):
    session = driver.session
    (tmp_path / "directory").mkdir()
    driver.window.lifecycle.open_project(tmp_path / relative_path)
    driver.wait_until_idle()
    assert driver.session is session
    assert list_visible_dialogs(driver) == []


def test_open_project_twice_opens_it_once(launch_window, project_path):
    driver = launch_window()
    opened_projects = []
    driver.window.lifecycle.project_opened.connect(opened_projects.append)
    driver.window.lifecycle.open_project(project_path)
    driver.qtbot.wait(1)
    driver.window.lifecycle.open_project(project_path)
    driver.wait_for_record()
    assert len(opened_projects) == 1
    assert list_visible_dialogs(driver) == []


def test_open_project_saves_pending_decision_and_releases_lock(other_path, driver, project_path):
    with lock_database(project_path, "BEGIN IMMEDIATE"):
        driver.press_key("i", wait=False)
        driver.drop_files(other_path)
        driver.qtbot.wait(20)
    driver.wait_until(lambda: driver.state.path == other_path)
    driver.wait_until_idle()
    assert load_include_count(project_path) == 1
    assert_unlocked(project_path)


def test_open_project_rejects_other_file_and_releases_lock(launch_window, ris_path):
    driver = launch_window()
    driver.click(driver.window.welcome_page.open_button)
    driver.choose_file(ris_path)
    assert "not a Desktop Screener project" in driver.wait_for_dialog(QMessageBox).text()
    assert_unlocked(ris_path)


def test_open_project_is_refused_until_other_process_ends(launch_window, project_path):
    driver = launch_window()
    with subprocess.Popen(
        [sys.executable, "-c", LOCK_SCRIPT, project_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        driver.drop_files(project_path)
        message_box = driver.wait_for_dialog(QMessageBox)
        assert "already open in another window" in message_box.text()
        message_box.close()
        process.kill()
    driver.drop_files(project_path)
    driver.wait_for_record()


def test_close_project_while_page_loads_allows_reopening(driver, project_path):
    driver.press_key("6", CONTROL, wait=False)
    driver.press_key("w", CONTROL, wait=False)
    driver.wait_until(lambda: driver.window.workspace is None)
    driver.window.lifecycle.open_project(project_path)
    driver.wait_for_record()
    driver.press_key("i")
    assert driver.status.include_count == 1


def test_quit_while_opening_releases_lock(launch_window, project_path):
    driver = launch_window()
    driver.window.lifecycle.open_project(project_path)
    driver.window.close()
    driver.wait_until(lambda: not driver.window.isVisible())
    assert_unlocked(project_path)


def test_quit_waits_for_pending_note(driver, project_path):
    record_id = driver.current_id
    with lock_database(project_path):
        driver.type_text("nabc", wait=False)
        driver.window.close()
        driver.qtbot.wait(20)
        assert driver.window.isVisible()
    driver.wait_until(lambda: not driver.window.isVisible())
    with Project.open(project_path) as project:
        assert project.get_record_details(record_id).annotation.note == "abc"


@moves_open_file
@pytest.mark.parametrize("action_name", ["quit", "close_project", "open_demo"])
def test_failed_pending_write_keeps_project_open(driver, project_path, action_name):
    session = driver.session
    with block_runner(driver.window.workers.commands):
        driver.press_key("i", wait=False)
        project_path.unlink()
        getattr(driver.window.app_actions, action_name).trigger()
    driver.wait_for_dialog(WriteErrorDialog).reject()
    driver.wait_until_idle()
    assert driver.window.isVisible()
    assert driver.session is session


@moves_open_file
def test_quit_succeeds_after_dismissed_write_error(driver, project_path):
    project_path.unlink()
    driver.type_text("nx")
    driver.wait_for_dialog(WriteErrorDialog).reject()
    driver.press_key("q", CONTROL)
    driver.click(driver.wait_for_dialog(UnsavedEditsDialog).accept_button)
    driver.wait_until(lambda: not driver.window.isVisible())


@pytest.mark.parametrize(
    "modify_file",
    [
        pytest.param(
            lambda path, old_path: path.rename(path.with_stem("moved")), id="moved", marks=moves_open_file
        ),
        pytest.param(lambda path, old_path: path.unlink(), id="deleted", marks=moves_open_file),
        pytest.param(lambda path, old_path: old_path.replace(path), id="replaced", marks=moves_open_file),
        pytest.param(lambda path, old_path: shutil.copyfile(old_path, path), id="overwritten"),
    ],
)
def test_save_as_keeps_decisions_of_lost_file(other_path, driver, project_path, tmp_path, modify_file):
    driver.type_text("ie")
    driver.wait_for_ranking()
    modify_file(project_path, other_path)
    driver.press_key("i")
    assert_screening_continues_elsewhere(driver, "moved, deleted or replaced", tmp_path / "copy.screen")


def test_save_as_recovers_from_full_disk(driver, tmp_path):
    def exceed_page_limit(project):
        project.db.execute("PRAGMA max_page_count = 1")
        return annotations.set_note(project, 1, "long " * 50_000)

    driver.type_text("ie")
    driver.session.run_command(exceed_page_limit)
    assert_screening_continues_elsewhere(driver, "disk is full", tmp_path / "copy.screen")


@skip_on_windows("user ids and directory modes")
def test_save_as_recovers_from_read_only_directory(launch_window, project_path, tmp_path):
    with tempfile.TemporaryDirectory() as directory:
        driver = launch_window(Path(shutil.copy(project_path, directory)))
        driver.type_text("ie")
        driver.wait_for_ranking()
        Path(directory).chmod(0o555)
        with drop_root_privileges():
            driver.press_key("i")
        assert_screening_continues_elsewhere(driver, "not saved", tmp_path / "copy.screen")


@moves_open_file
def test_save_as_keeps_note_whose_autosave_failed(driver, project_path, tmp_path):
    record_id = driver.current_id
    project_path.unlink()
    driver.type_text("nx")
    save_elsewhere(driver, "moved, deleted or replaced", tmp_path / "copy.screen")
    with Project.open(tmp_path / "copy.screen") as project:
        assert project.get_record_details(record_id).annotation.note == "x"


def test_quit_waits_for_save_as(driver, tmp_path):
    driver.press_key("i")
    driver.trigger_action(driver.window.app_actions.save_as)
    with block_runner(driver.window.workers.commands):
        driver.choose_file(tmp_path / "copy.screen")
        driver.window.close()
    driver.wait_until(lambda: not driver.window.isVisible())
    assert load_include_count(tmp_path / "copy.screen") == 1
    assert_unlocked(tmp_path / "copy.screen")


@moves_open_file
def test_repeated_failures_show_one_dialog(driver, project_path):
    page = driver.open_page("Library")
    project_path.rename(project_path.with_stem("moved"))
    with block_runner(driver.window.workers.commands):
        page.decide(Verdict.INCLUDE)
        page.decide(Verdict.EXCLUDE)
    driver.wait_until_idle()
    assert list_visible_dialogs(driver) == [WriteErrorDialog]


def test_busy_database_keeps_record_on_screen(launch_window, project_path, monkeypatch):
    monkeypatch.setattr(connection, "BUSY_TIMEOUT_SECONDS", 0.05)
    driver = launch_window(project_path)
    driver.wait_for_ranking()
    expected_text = driver.page.record_view.toPlainText()
    with lock_database(project_path):
        driver.press_key("i")
    assert "another program is using it" in driver.wait_for_dialog(QMessageBox).text()
    assert driver.page.record_view.toPlainText() == expected_text
    assert driver.status.screened_count == 0


def test_external_decision_keeps_record_on_screen(driver, project):
    expected_id = driver.page.record_id
    decide_abstracts(project, [expected_id % 100 + 1], Verdict.INCLUDE)
    driver.wait_until(lambda: driver.page.recall_panel.progress_label.text() == "1 of 100 read")
    assert driver.page.record_id == expected_id


def test_corrupt_project_is_restored_from_automatic_backup(launch_window, project_path, monkeypatch):
    monkeypatch.setattr(file_monitor, "FIRST_BACKUP_SECONDS", 0)
    with Project.open(project_path) as project:
        decide_abstracts(project, [5], Verdict.INCLUDE)
    driver = launch_window(project_path)
    driver.wait_until(lambda: recovery.list_backups(project_path))
    driver.close()
    corrupt_table_page(project_path, "originals")
    expected_bytes = project_path.read_bytes()

    driver = launch_window()
    driver.drop_files(project_path)
    driver.click(driver.wait_for_dialog(RestoreDialog).accept_button)
    driver.wait_for_record()
    assert driver.status.include_count == 1
    assert project_path.read_bytes() == expected_bytes


def test_unexpected_error_names_log_and_screening_continues(driver):
    driver.session.run_command(lambda project: 1 / 0)
    message_box = driver.wait_for_dialog(QMessageBox)
    assert "ZeroDivisionError" in message_box.text()
    assert "errors.log" in message_box.text()
    message_box.close()
    driver.press_key("i")
    assert driver.status.include_count == 1
    assert QApplication.activeModalWidget() is None


def test_recent_project_is_stored_off_main_thread(driver, other_path, monkeypatch):
    threads = []
    set_value = preferences.Preference.set

    def record_thread(preference, value):
        threads.append(threading.current_thread())
        set_value(preference, value)

    monkeypatch.setattr(preferences.Preference, "set", record_thread)
    driver.window.lifecycle.open_project(other_path)
    driver.wait_until_idle()
    assert preferences.get_recent_projects()[0] == other_path
    assert threading.main_thread() not in threads
