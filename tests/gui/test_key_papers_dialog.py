"""Naming and removing key papers in the window."""

from desktop_screener.gui.dialogs.key_papers_dialog import KeyPapersDialog


def get_states(dialog):
    return [dialog.table.item(row_index, 1).text() for row_index in range(dialog.table.rowCount())]


def test_dialog_adds_pasted_papers_and_removes_selected(launch_window, project_path):
    driver = launch_window(project_path)
    driver.trigger_action(driver.window.app_actions.edit_key_papers)
    dialog = driver.wait_for_dialog(KeyPapersDialog)
    assert not dialog.remove_button.isEnabled()
    dialog.text_field.setPlainText("Otter habitat survey 20\n10.5555/absent")
    driver.click(dialog.add_button)
    assert get_states(dialog) == ["Not yet reached", "Not in the search results"]
    assert dialog.text_field.toPlainText() == ""
    driver.click(dialog.remove_button)
    assert get_states(dialog) == ["Not yet reached"]
    dialog.text_field.setPlainText("Otter habitat survey 25")
    driver.click(dialog.accept_button)
    assert [result.record_id for result in driver.state.key_papers] == [20, 25]


def test_library_selection_marked_as_key_paper(launch_window, project_path):
    driver = launch_window(project_path)
    action = driver.window.app_actions.mark_key_papers
    assert not action.isEnabled()
    driver.open_page("Library")
    selected_ids = list(driver.page.get_selected_record_ids())
    driver.trigger_action(action)
    assert get_states(driver.wait_for_dialog(KeyPapersDialog)) == ["Not yet reached"]
    assert [result.record_id for result in driver.state.key_papers] == selected_ids
