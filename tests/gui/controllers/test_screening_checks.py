"""The second look, the review of maybes and the validation sample."""

from math import comb

import pytest

from desktop_screener.core.decision_log import Verdict
from desktop_screener.gui.dialogs.check_dialogs import RecheckDialog, SampleDialog
from desktop_screener.services.project import Project
from tests.helpers.projects import decide_abstracts
from tests.helpers.window_driver import CONTROL, SHIFT

WRONGLY_EXCLUDED_ID = 40
MAYBE_IDS = [75, 80]


@pytest.fixture
def driver(launch_window, project_path):
    include_ids = [record_id for record_id in range(5, 71, 5) if record_id != WRONGLY_EXCLUDED_ID]
    exclude_ids = sorted(set(range(1, 81)) - {*include_ids, *MAYBE_IDS})
    with Project.open(project_path) as project:
        decide_abstracts(project, exclude_ids, Verdict.EXCLUDE)
        decide_abstracts(project, include_ids, Verdict.INCLUDE)
        decide_abstracts(project, MAYBE_IDS, Verdict.MAYBE)
    return launch_window(project_path)


def start_second_look(driver):
    driver.trigger_action(driver.window.app_actions.recheck_excludes)
    driver.click(driver.wait_for_dialog(RecheckDialog).accept_button)
    driver.wait_until(driver.page.review_queue_bar.isVisible)


def start_maybe_review(driver):
    driver.trigger_action(driver.window.app_actions.review_maybes)


def test_second_look_starts_with_wrongly_excluded_record(driver):
    start_second_look(driver)
    assert driver.page.record_id == WRONGLY_EXCLUDED_ID
    message = driver.page.review_queue_bar.message_label.text()
    assert message.startswith("Second look: 1 of 10. This record is excluded.")


def test_undo_and_redo_move_within_second_look(driver):
    start_second_look(driver)
    driver.press_key("i")
    second_id = driver.page.record_id
    driver.press_key("z", CONTROL)
    assert driver.page.record_id == WRONGLY_EXCLUDED_ID
    driver.press_key("z", CONTROL | SHIFT)
    assert driver.page.record_id == second_id


def test_skip_in_maybe_review_keeps_decision(driver):
    start_maybe_review(driver)
    driver.type_text("si")
    verdicts = [driver.state.decisions[record_id].verdict for record_id in MAYBE_IDS]
    assert verdicts == [Verdict.MAYBE, Verdict.INCLUDE]
    assert not driver.page.review_queue_bar.isVisible()


def test_undo_of_later_decision_does_not_reopen_maybe_review(driver):
    start_maybe_review(driver)
    driver.type_text("si")
    record_id = driver.page.record_id
    driver.press_key("e")
    driver.press_key("z", CONTROL)
    assert driver.page.record_id == record_id
    assert not driver.page.review_queue_bar.isVisible()


def test_leave_button_returns_to_ranked_record(driver):
    record_id = driver.page.record_id
    start_maybe_review(driver)
    assert driver.page.record_id == MAYBE_IDS[0]
    driver.click(driver.page.review_queue_bar.leave_button)
    assert driver.page.record_id == record_id
    assert not driver.page.review_queue_bar.isVisible()


def test_sample_survives_restart_and_bounds_remaining_includes(launch_window, project_path):
    driver = launch_window(project_path)
    driver.screen_until_stop(range(5, 101, 5))
    unread_count = driver.status.unread_count
    driver.click(driver.page.recall_panel.details_button)
    driver.click(driver.page.recall_panel.details.sample_button)
    dialog = driver.wait_for_dialog(SampleDialog)
    dialog.count_box.selectAll()
    driver.qtbot.keyClicks(dialog.focusWidget(), "10\r")
    driver.wait_until_idle()
    driver.type_text("eeee")
    driver.close()

    driver = launch_window(project_path)
    sample_label = driver.page.recall_panel.sample_label
    driver.wait_until(lambda: "4 of 10 read" in sample_label.text())
    driver.type_text("eeeeee")
    bound = max(
        include_count
        for include_count in range(unread_count)
        if comb(unread_count - include_count, 10) / comb(unread_count, 10) > 0.05
    )
    expected_text = f"the other {unread_count - 10} held at most {bound} include"
    driver.wait_until(lambda: expected_text in sample_label.text())
