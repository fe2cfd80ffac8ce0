"""Editing tags and notes on the Screen page."""

import pytest
from PySide6.QtCore import Qt

from desktop_screener.core.decision_log import Verdict
from desktop_screener.services.project import Project
from tests.helpers.projects import export_items
from tests.helpers.screening_page import WRITE_LOCK, decide_externally, decide_records, hold_lock
from tests.helpers.window_driver import CONTROL

ESCAPE = Qt.Key.Key_Escape


@pytest.fixture
def driver(launch_window, project_path):
    return launch_window(project_path)


@pytest.fixture
def editor(driver):
    return driver.page.side_panel.annotation_editor


def test_tag_and_note_are_saved_without_decision(driver, project_path):
    driver.type_text("tpilot\r")
    driver.press_key(ESCAPE)
    driver.type_text("nemis 1")
    with Project.open(project_path) as project:
        item = export_items(project)[driver.current_id - 1]
    assert (item["decision"], item["tags"], item["note"]) == (None, ["pilot"], "emis 1")


def test_note_follows_record_through_decision_and_undo(driver, editor):
    driver.type_text("nemis 1")
    driver.press_key(ESCAPE)
    driver.press_key("e")
    assert editor.note_field.toPlainText() == ""
    driver.press_key("z", CONTROL)
    assert editor.note_field.toPlainText() == "emis 1"


def test_tab_title_marks_annotated_record(driver):
    panel = driver.page.side_panel
    driver.type_text("nx")
    assert panel.tabText(panel.currentIndex()) == "Tags && note •"
    driver.press_key(Qt.Key.Key_Backspace)
    assert panel.tabText(panel.currentIndex()) == "Tags && note"


def test_delayed_autosave_keeps_typed_note_and_cursor(driver, editor, project_path):
    with hold_lock(project_path, WRITE_LOCK):
        driver.type_text("nfirst ", wait=False)
    driver.type_text("second")
    assert editor.note_field.toPlainText() == "first second"
    assert driver.state.current.annotation.note == "first second"


def test_note_keeps_focus_when_other_process_decides_record(driver, editor):
    record_id = driver.current_id
    driver.type_text("nsee ")
    decide_externally(driver, record_id, Verdict.EXCLUDE)
    driver.wait_for_record()
    assert driver.page.record_id != record_id
    driver.type_text("item 1")
    assert editor.note_field.hasFocus()
    assert editor.note_field.toPlainText() == "see item 1"
    assert list(driver.state.decisions) == [record_id]


def test_note_stays_editable_when_other_process_decides_last_record(driver, editor, project_path):
    record_id = driver.current_id
    decide_records(driver, [id_ for id_ in driver.state.record_ids if id_ != record_id], Verdict.EXCLUDE)
    driver.type_text("nsee ")
    decide_externally(driver, record_id, Verdict.EXCLUDE)
    driver.type_text("item")
    driver.press_key(ESCAPE)
    assert not editor.isEnabled()
    with Project.open(project_path) as project:
        assert project.get_record_details(record_id).annotation.note == "see item"


def test_decision_button_returns_focus_to_record(driver):
    driver.type_text("nx")
    driver.click(driver.page.decision_buttons[Verdict.INCLUDE])
    assert driver.page.record_view.hasFocus()


@pytest.mark.parametrize("key", ["w", "q"])
def test_tag_without_enter_is_saved_on_close(driver, project_path, key):
    record_id = driver.current_id
    driver.type_text("tpilot")
    driver.press_key(key, CONTROL)
    assert driver.window.lifecycle.current is None
    with Project.open(project_path) as project:
        assert list(project.get_record_details(record_id).annotation.tags) == ["pilot"]
