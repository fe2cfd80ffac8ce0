"""Adding, removing, renaming, merging and deleting tags."""

import pytest

from desktop_screener.gui.dialogs.base import Dialog
from desktop_screener.gui.dialogs.tag_dialogs import TagRecordsDialog, TagsDialog


@pytest.fixture
def driver(launch_window, project_path):
    driver = launch_window(project_path)
    driver.type_text("tant\rbee\r")
    return driver


def open_tags_dialog(driver):
    driver.trigger_action(driver.window.app_actions.edit_tags)
    return driver.wait_for_dialog(TagsDialog)


def open_tag_records_dialog(driver):
    driver.trigger_action(driver.window.app_actions.tag_selection)
    return driver.wait_for_dialog(TagRecordsDialog)


def rename_selected_tag(driver, dialog, new_name):
    dialog.name_field.selectAll()
    driver.qtbot.keyClicks(dialog.name_field, f"{new_name}\r")
    driver.wait_until_idle()


def get_current_tags(driver):
    return set(driver.state.current.annotation.tags)


def test_rename_updates_list_and_record(driver):
    dialog = open_tags_dialog(driver)
    rename_selected_tag(driver, dialog, "aphid")
    assert dialog.tag_list.currentItem().text() == "aphid  (1 record)"
    assert dialog.rename_button.isEnabled()
    assert get_current_tags(driver) == {"aphid", "bee"}


def test_rename_to_existing_name_merges_tags(driver):
    rename_selected_tag(driver, open_tags_dialog(driver), "Bee")
    assert get_current_tags(driver) == {"bee"}


def test_confirmed_deletion_removes_tag(driver):
    driver.click(open_tags_dialog(driver).delete_button)
    driver.click(driver.wait_for_dialog(Dialog).accept_button)
    assert get_current_tags(driver) == {"bee"}


def test_controls_are_disabled_without_tags(launch_window, project_path):
    dialog = open_tags_dialog(launch_window(project_path))
    assert not dialog.rename_button.isEnabled()
    assert not dialog.delete_button.isEnabled()


def test_tag_is_added_to_selected_record(driver):
    driver.qtbot.keyClicks(open_tag_records_dialog(driver).focusWidget(), "cat\r")
    driver.wait_until_idle()
    assert get_current_tags(driver) == {"ant", "bee", "cat"}


def test_tag_is_removed_from_selected_record(driver):
    dialog = open_tag_records_dialog(driver)
    driver.qtbot.keyClicks(dialog.tag_box, "ant")
    driver.click(dialog.remove_button)
    assert get_current_tags(driver) == {"bee"}
