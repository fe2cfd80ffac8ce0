"""Tests of the behavior that the Full text and Reviewers pages share."""

import sqlite3
from contextlib import closing

import pytest
from PySide6.QtCore import Qt

from desktop_screener.core.decision_log import Verdict
from desktop_screener.services import reviewers
from tests.helpers.later_stages import get_page_decisions
from tests.helpers.projects import create_reviewer_file, decide_abstracts
from tests.helpers.record_tables import confirm_bulk_decision
from tests.helpers.window_driver import CONTROL, SHIFT

INCLUDE = (Verdict.INCLUDE, "")


@pytest.fixture(params=["Full text", "Reviewers"])
def driver(request, launch_window, project):
    """Return a driver on a page with the records 1, 2 and 3, which are open conflicts."""
    other_path = create_reviewer_file(project, [1, 2, 3], Verdict.EXCLUDE)
    decide_abstracts(project, [1, 2, 3], Verdict.INCLUDE)
    reviewers.merge_reviewer(project, other_path)
    driver = launch_window(project.path)
    driver.open_page(request.param)
    return driver


def exclude_all(driver):
    driver.press_key("a", CONTROL)
    driver.press_key("2")
    confirm_bulk_decision(driver)


def test_single_decision_selects_next_record_without_notice(driver):
    driver.press_key("i")
    assert get_page_decisions(driver.page) == {1: INCLUDE}
    assert driver.page.get_selected_record_ids() == [2]
    assert not driver.workspace.notice.isVisible()


def test_single_decision_does_not_reload_rows(driver):
    with driver.qtbot.assertNotEmitted(driver.page.table.rows_loaded):
        driver.press_key("i")
    assert list(driver.page.decisions) == [1]


def test_skip_wraps_around_to_next_undecided_record(driver):
    driver.type_text("iss")
    assert driver.page.get_selected_record_ids() == [2]
    assert get_page_decisions(driver.page) == {1: INCLUDE}


def test_last_decision_keeps_its_record_selected(driver):
    driver.type_text("iii")
    assert driver.page.get_selected_record_ids() == [3]


def test_single_undo_selects_its_record_without_notice(driver):
    driver.type_text("ii")
    driver.press_key("z", CONTROL)
    assert get_page_decisions(driver.page) == {1: INCLUDE}
    assert driver.page.get_selected_record_ids() == [2]
    assert not driver.workspace.notice.isVisible()


def test_bulk_decision_notice_counts_replaced_decisions(driver):
    driver.press_key("i")
    exclude_all(driver)
    assert driver.notice == "3 records excluded (Wrong intervention). 1 existing decision replaced."


def test_undo_button_reverts_only_bulk_decision(driver):
    driver.press_key("i")
    exclude_all(driver)
    driver.click(driver.workspace.notice.undo_button)
    assert get_page_decisions(driver.page) == {1: INCLUDE}


def test_undo_key_removes_undo_button(driver):
    exclude_all(driver)
    driver.press_key("z", CONTROL)
    assert driver.notice.startswith("Undone")
    assert not driver.workspace.notice.undo_button.isVisible()


def test_redo_restores_bulk_decision(driver):
    exclude_all(driver)
    driver.press_key("z", CONTROL)
    driver.press_key("z", CONTROL | SHIFT)
    assert get_page_decisions(driver.page) == dict.fromkeys(
        [1, 2, 3], (Verdict.EXCLUDE, "Wrong intervention")
    )


def test_page_change_removes_undo_button(driver):
    exclude_all(driver)
    driver.open_page("Screen")
    assert not driver.workspace.notice.undo_button.isVisible()


def test_decision_key_ignored_during_commit(driver, project_path):
    with closing(sqlite3.connect(project_path)) as other_connection:
        other_connection.execute("BEGIN IMMEDIATE")
        driver.press_key("i", wait=False)
        driver.qtbot.wait(50)
        driver.press_key("1", wait=False)
    driver.wait_until_idle()
    assert get_page_decisions(driver.page) == {1: INCLUDE}


def test_decision_key_ignored_until_selected_record_is_displayed(driver):
    # The event loop does not run between these keys.
    driver.qtbot.keyClick(driver.page.table, Qt.Key.Key_Down)
    driver.window.app_actions.decide[Verdict.INCLUDE].trigger()
    driver.wait_until_idle()
    assert get_page_decisions(driver.page) == {}


def test_decision_key_ignored_on_rows_from_earlier_visit(driver):
    page = driver.page
    driver.open_page("Library")
    driver.press_key("e", CONTROL)
    driver.workspace.show_page(type(page))
    driver.window.app_actions.decide[Verdict.INCLUDE].trigger()
    driver.wait_until_idle()
    assert get_page_decisions(page) == {}
    assert page.table.record_ids.tolist() == [2, 3]


def test_mistyped_letter_keeps_selection(driver):
    driver.press_key(Qt.Key.Key_Down)
    driver.type_text("bi")
    assert get_page_decisions(driver.page) == {2: INCLUDE}


def test_decision_key_accepted_after_current_row_moves_within_selection(driver):
    driver.press_key("a", CONTROL)
    driver.press_key(Qt.Key.Key_Down, CONTROL)
    driver.press_key("i")
    confirm_bulk_decision(driver)
    assert list(driver.page.decisions) == [1, 2, 3]
