"""Tests of actions that are triggered while a command or a query is pending."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from desktop_screener.gui.dialogs.protocol_dialog import ProtocolDialog
from desktop_screener.gui.dialogs.settings_dialog import SettingsDialog
from desktop_screener.services.project import Project
from desktop_screener.services.settings import save_settings
from tests.helpers.concurrency import lock_database
from tests.helpers.window_driver import CONTROL


@pytest.fixture
def driver(launch_window, project_path):
    driver = launch_window(project_path)
    driver.wait_for_ranking()
    return driver


@pytest.mark.parametrize("statement", ["BEGIN IMMEDIATE", "BEGIN"])
def test_decide_keeps_record_on_screen_until_commit(driver, project_path, statement):
    page = driver.page
    original_text = page.record_view.toPlainText()
    with lock_database(project_path, statement):
        driver.press_key("i", wait=False)
        driver.wait_until(lambda: driver.workspace.cursor().shape() is Qt.CursorShape.WaitCursor)
        assert page.record_view.toPlainText() == original_text
    driver.wait_until_idle()
    assert page.record_view.toPlainText() != original_text
    assert driver.workspace.cursor().shape() is Qt.CursorShape.ArrowCursor


def test_decide_ignores_keys_during_commit(driver, project_path):
    with lock_database(project_path):
        driver.type_text("eei1", wait=False)
    driver.wait_until_idle()
    assert driver.status.screened_count == 1
    driver.press_key("e")
    assert driver.status.exclude_count == 2


def test_undo_during_commit_reverts_pending_decision(driver, project_path):
    driver.press_key("i")
    with lock_database(project_path):
        driver.press_key("m", wait=False)
        driver.press_key("z", CONTROL, wait=False)
    driver.wait_until_idle()
    assert (driver.status.include_count, driver.status.maybe_count) == (1, 0)


def test_loaded_dialog_does_not_open_over_another(driver):
    app_actions = driver.window.app_actions
    app_actions.export.trigger()
    app_actions.edit_questions.trigger()
    driver.trigger_action(app_actions.edit_protocol)
    dialogs = [dialog for dialog in driver.window.findChildren(QDialog) if dialog.isVisible()]
    assert [type(dialog) for dialog in dialogs] == [ProtocolDialog]


def save_settings_externally(project_path):
    with Project.open(project_path) as project:
        settings = project.state.settings
        protocol = replace(settings.protocol, outcome="Sleep")
        save_settings(project, replace(settings, target_percent=90, protocol=protocol))


def test_settings_dialog_keeps_fields_changed_by_other_process(driver, project_path):
    driver.press_key(",", CONTROL)
    dialog = driver.wait_for_dialog(SettingsDialog)
    save_settings_externally(project_path)
    driver.qtbot.keyClicks(dialog.reviewer_field, "Ana")
    driver.click(dialog.accept_button)
    settings = driver.state.settings
    assert (settings.reviewer, settings.target_percent, settings.protocol.outcome) == ("Ana", 90, "Sleep")


def test_protocol_dialog_keeps_fields_changed_by_other_process(driver, project_path):
    driver.press_key("p", CONTROL)
    dialog = driver.wait_for_dialog(ProtocolDialog)
    save_settings_externally(project_path)
    driver.qtbot.keyClicks(dialog.population_field, "Otters")
    driver.click(dialog.accept_button)
    settings = driver.state.settings
    assert (settings.protocol.population, settings.protocol.outcome) == ("Otters", "Sleep")
    assert settings.target_percent == 90
