"""The estimate, the advice, the next step and the details beside the record."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from desktop_screener.core.settings import RuleName
from desktop_screener.gui.dialogs.new_project_dialog import NewProjectDialog
from desktop_screener.gui.dialogs.settings_dialog import SettingsDialog
from desktop_screener.gui.pages.full_text_page import FullTextPage
from desktop_screener.services import rounds
from desktop_screener.services.project import Project
from desktop_screener.services.settings import save_settings
from desktop_screener.stopping.published_test import get_published_test
from tests.helpers.rounds import add_rows, read_until_stop
from tests.helpers.window_driver import CONTROL


@pytest.fixture
def stopped_path(project_path):
    """Return a project that has stopped under a rule that is met before the published test passes."""
    with Project.open(project_path) as project:
        save_settings(project, replace(project.state.settings, rule=RuleName.SWIFT, target_percent=70))
        read_until_stop(project)
    return project_path


def test_details_open_by_keyboard_and_stay_open_after_restart(launch_window, stopped_path):
    driver = launch_window(stopped_path)
    panel = driver.page.recall_panel
    assert panel.details is None
    driver.activate_window()
    panel.details_button.setFocus(Qt.FocusReason.TabFocusReason)
    driver.press_key(Qt.Key.Key_Space)
    driver.wait_until(lambda: "establishes a recall of at least" in panel.details.published_test_label.text())
    driver.close()
    assert launch_window(stopped_path).page.recall_panel.details.isVisible()


def test_stop_offers_full_text_or_export_by_stage(launch_window, stopped_path):
    driver = launch_window(stopped_path)
    panel = driver.page.recall_panel
    driver.wait_until(panel.full_text_button.isVisible)
    assert not panel.export_button.isVisible()
    driver.click(panel.full_text_button)
    assert isinstance(driver.page, FullTextPage)

    driver.open_page("Screen")
    driver.press_key(",", CONTROL)
    dialog = driver.wait_for_dialog(SettingsDialog)
    driver.qtbot.keyClicks(dialog.stage_box, "N")
    driver.click(dialog.accept_button)
    driver.wait_until(panel.export_button.isVisible)
    assert not panel.full_text_button.isVisible()
    assert not panel.open_items_label.isVisible()


def test_reading_on_reports_when_published_test_passes(launch_window, stopped_path):
    driver = launch_window(stopped_path)
    panel = driver.page.recall_panel
    driver.click(panel.details_button)
    driver.wait_until(panel.details.read_on_box.isVisible)
    driver.qtbot.keyClick(panel.details.read_on_box, Qt.Key.Key_Space)
    driver.click(panel.details_button)
    driver.wait_until(lambda: "to pass the published test" in panel.explanation_label.text())
    while get_published_test(driver.status).excludes_to_pass:
        driver.press_key("e")
    driver.wait_until(lambda: panel.headline_label.text() == "The published test has passed")


def test_criteria_keep_most_height_at_stop_with_open_round(launch_window, stopped_path):
    with Project.open(stopped_path) as project:
        add_rows(project, [101, 105])
        rounds.switch_round(project, 1)
    driver = launch_window(stopped_path)
    driver.window.resize(1280, 720)
    panel = driver.page.recall_panel
    driver.wait_until(panel.open_round_button.isVisible)
    driver.wait_until(lambda: not panel.details_button.visibleRegion().isEmpty())
    assert not panel.full_text_button.isVisible()
    assert driver.page.side_panel.height() > panel.height()


def test_new_project_dialog_sets_single_stage(launch_window, ris_path):
    driver = launch_window()
    driver.drop_files(ris_path)
    dialog = driver.wait_for_dialog(NewProjectDialog)
    assert dialog.two_stage_button.isChecked()
    driver.qtbot.keyClick(dialog.single_stage_button, Qt.Key.Key_Space)
    driver.click(dialog.accept_button)
    driver.wait_for_record()
    assert driver.state.settings.is_single_stage
