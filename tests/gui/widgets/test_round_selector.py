"""Tests of rounds and bulk decisions in the window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from desktop_screener.core.decision_log import SelectionMethod
from desktop_screener.gui.dialogs.decision_dialogs import BulkDecisionDialog, ExclusionReasonDialog
from desktop_screener.services.project import Project
from tests.helpers.rounds import add_rows, read_records
from tests.helpers.window_driver import CONTROL


@pytest.fixture
def driver(launch_window, project_path):
    with Project.open(project_path) as project:
        read_records(project, 20)
        add_rows(project, [101, 105])
    return launch_window(project_path)


def test_selector_is_hidden_with_one_round(launch_window, project_path):
    assert not launch_window(project_path).page.recall_panel.round_selector.isVisible()


def test_shortcut_and_menu_switch_round(driver):
    selector = driver.page.recall_panel.round_selector
    driver.wait_until(lambda: selector.text().startswith("Round 2"))
    driver.press_key("r", CONTROL)
    menu = QApplication.activePopupWidget()
    assert [action.text() for action in menu.actions()] == ["Round 1: 20 of 100 read", "Round 2: 0 of 2 read"]
    driver.qtbot.keyClick(menu, Qt.Key.Key_Down)
    driver.qtbot.keyClick(menu, Qt.Key.Key_Return)
    driver.wait_until(lambda: selector.text().startswith("Round 1"))
    driver.wait_for_record()
    assert driver.current_id <= 100


def test_finished_round_offers_unfinished_one_and_lists_open_work(driver):
    driver.type_text("ie")
    panel = driver.page.recall_panel
    driver.wait_until(panel.open_round_button.isVisible)
    assert "without a PDF" in panel.open_items_label.text()
    driver.click(panel.open_round_button)
    driver.wait_for_record()
    assert driver.state.round_id == 1


def test_bulk_exclude_asks_for_reason_then_confirmation(driver):
    driver.open_page("Library").table.setFocus()
    driver.press_key("a", CONTROL)
    driver.press_key("e")
    driver.qtbot.keyClicks(
        driver.wait_for_dialog(ExclusionReasonDialog).reason_field, "Conference abstract\r"
    )
    driver.click(driver.wait_for_dialog(BulkDecisionDialog).accept_button)
    assert driver.state.decisions[101][2:] == (SelectionMethod.BULK, "Conference abstract")
    assert driver.state.counts.screened_count == 20
