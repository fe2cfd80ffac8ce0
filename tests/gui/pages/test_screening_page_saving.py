"""The saving state of the Screen page, while another connection's lock delays a commit."""

import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from desktop_screener.core.decision_log import Verdict
from desktop_screener.services.project import Project
from desktop_screener.storage import connection
from tests.helpers.projects import get_verdicts
from tests.helpers.screening_page import READ_LOCK, WRITE_LOCK, hold_lock
from tests.helpers.window_driver import CONTROL


@pytest.fixture
def driver(launch_window, project_path):
    driver = launch_window(project_path)
    driver.wait_for_ranking()
    driver.activate_window()
    return driver


def wait_for_saving_indicator(driver):
    driver.wait_until(lambda: driver.page.last_step_label.text() == "Saving…")


def load_verdicts(project_path):
    with Project.open(project_path) as project:
        return get_verdicts(project)


@pytest.mark.parametrize("lock", [WRITE_LOCK, READ_LOCK])
def test_record_stays_on_screen_until_commit(driver, project_path, lock):
    page = driver.page
    record_id = page.record_id
    record_text = page.record_view.toPlainText()
    with hold_lock(project_path, lock):
        driver.press_key("i", wait=False)
        wait_for_saving_indicator(driver)
        assert page.record_view.toPlainText() == record_text
    driver.wait_until_idle()
    assert page.record_view.toPlainText() != record_text
    assert page.last_step_label.text() == "Last: included"
    assert load_verdicts(project_path) == {record_id: Verdict.INCLUDE}


def test_saving_indicator_is_not_shown_immediately(driver):
    driver.press_key("i", wait=False)
    assert driver.session.is_saving
    assert driver.page.last_step_label.text() == "No decisions yet"


def test_saving_indicator_is_not_shown_after_commit(driver):
    driver.press_key("i")
    driver.qtbot.wait(300)
    assert driver.page.last_step_label.text() == "Last: included"


def test_decision_input_is_ignored_during_commit(driver, project_path):
    record_id = driver.page.record_id
    with hold_lock(project_path, WRITE_LOCK):
        driver.press_key("e", wait=False)
        wait_for_saving_indicator(driver)
        driver.type_text("eims1", wait=False)
        driver.click(driver.page.decision_buttons[Verdict.INCLUDE], wait=False)
    driver.wait_for_ranking()
    assert load_verdicts(project_path) == {record_id: Verdict.EXCLUDE}
    assert driver.status.skipped_count == 0
    driver.press_key("e")
    assert driver.status.exclude_count == 2


def test_wait_cursor_is_shown_only_during_commit(driver, project_path):
    with hold_lock(project_path, WRITE_LOCK):
        driver.press_key("e", wait=False)
        driver.wait_until(lambda: driver.page.cursor().shape() is Qt.CursorShape.WaitCursor)
    driver.wait_until_idle()
    assert driver.page.cursor().shape() is Qt.CursorShape.ArrowCursor


def test_undo_during_commit_reverts_pending_decision(driver, project_path):
    excluded_id = driver.page.record_id
    driver.press_key("e")
    pending_id = driver.page.record_id
    with hold_lock(project_path, READ_LOCK):
        driver.press_key("m", wait=False)
        driver.press_key("z", CONTROL, wait=False)
    driver.wait_until_idle()
    assert load_verdicts(project_path) == {excluded_id: Verdict.EXCLUDE}
    assert driver.page.record_id == pending_id


def test_decision_during_note_autosave_is_not_ignored(driver, project_path):
    record_id = driver.page.record_id
    with hold_lock(project_path, WRITE_LOCK):
        driver.type_text("nx", wait=False)
        driver.press_key(Qt.Key.Key_Escape, wait=False)
        driver.press_key("i", wait=False)
    driver.wait_until_idle()
    assert load_verdicts(project_path) == {record_id: Verdict.INCLUDE}


def test_record_stays_on_screen_if_commit_times_out(launch_window, project_path, monkeypatch):
    monkeypatch.setattr(connection, "BUSY_TIMEOUT_SECONDS", 0.3)
    driver = launch_window(project_path)
    driver.wait_for_ranking()
    record_text = driver.page.record_view.toPlainText()
    with hold_lock(project_path, READ_LOCK):
        driver.press_key("i")
    assert "another program is using it" in driver.wait_for_dialog(QMessageBox).text()
    assert driver.page.record_view.toPlainText() == record_text
    assert driver.page.last_step_label.text() == "No decisions yet"


def test_project_dropped_during_commit_opens_after_decision_is_saved(driver, project_path, tmp_path):
    record_id = driver.page.record_id
    other_path = shutil.copy(project_path, tmp_path / "other.screen")
    with hold_lock(project_path, WRITE_LOCK):
        driver.press_key("i", wait=False)
        driver.drop_files(other_path)
    driver.wait_until(lambda: driver.window.workspace and driver.state.path == other_path)
    assert load_verdicts(project_path) == {record_id: Verdict.INCLUDE}


def test_close_during_autosave_keeps_note(driver, project_path):
    record_id = driver.page.record_id
    with hold_lock(project_path, READ_LOCK):
        driver.type_text("nxyz", wait=False)
        driver.window.close()
    driver.wait_until(lambda: not (driver.window.isVisible() or driver.window.workers.commands.is_busy))
    with Project.open(project_path) as project:
        assert project.get_record_details(record_id).annotation.note == "xyz"
