"""Notices, undo and redo on the pages that decide records in a table."""

import shutil

import pytest
from PySide6.QtCore import Qt

from desktop_screener.core.decision_log import Stage, Verdict
from desktop_screener.services.project import Project
from tests.helpers.concurrency import block_runner
from tests.helpers.projects import decide_abstracts
from tests.helpers.record_tables import confirm_bulk_decision, get_decisions
from tests.helpers.support import run_cli_json
from tests.helpers.window_driver import CONTROL, SHIFT


@pytest.fixture
def driver(launch_window, project_path):
    driver = launch_window(project_path)
    driver.open_page("Library")
    return driver


def exclude_all_rows(driver):
    driver.press_key("a", CONTROL)
    driver.press_key("2")
    confirm_bulk_decision(driver)


@pytest.mark.parametrize(
    ("page_name", "stage"),
    [("Library", Stage.ABSTRACT), ("Full text", Stage.FULL_TEXT), ("Reviewers", Stage.CONSENSUS)],
)
def test_undo_button_reverts_only_bulk_decision(launch_window, project_path, tmp_path, page_name, stage):
    reviewer_path = shutil.copy(project_path, tmp_path / "Ana.screen")
    for path, verdict in ((reviewer_path, Verdict.EXCLUDE), (project_path, Verdict.INCLUDE)):
        with Project.open(path) as project:
            decide_abstracts(project, [1, 2, 3], verdict)
    run_cli_json("merge", project_path, reviewer_path)
    driver = launch_window(project_path)
    driver.open_page(page_name)
    driver.trigger_action(driver.window.app_actions.decide[Verdict.INCLUDE])
    expected_decisions = get_decisions(driver, stage)
    exclude_all_rows(driver)
    assert f"{len(expected_decisions)} existing decision" in driver.notice
    assert set(get_decisions(driver, stage).values()) == {(Verdict.EXCLUDE, "Wrong intervention")}
    driver.click(driver.workspace.notice.undo_button)
    assert get_decisions(driver, stage) == expected_decisions


def test_bulk_decision_is_undone_and_redone_in_one_step(driver):
    exclude_all_rows(driver)
    driver.press_key("z", CONTROL)
    assert get_decisions(driver) == {}
    assert not driver.workspace.notice.undo_button.isVisible()
    driver.press_key("z", CONTROL | SHIFT)
    assert driver.notice == "Redone: decided 100 at once"
    assert run_cli_json("status", driver.state.path)["bulk"] == 100


def test_undo_button_is_hidden_on_another_page(driver):
    driver.press_key("m", CONTROL)
    assert driver.workspace.notice.undo_button.isVisible()
    driver.open_page("Screen")
    assert not driver.workspace.notice.undo_button.isVisible()


def test_undo_button_is_hidden_when_another_process_decides(driver, project_path):
    driver.press_key("m", CONTROL)
    assert driver.workspace.notice.undo_button.isVisible()
    with Project.open(project_path) as project:
        decide_abstracts(project, [50], Verdict.INCLUDE)
    driver.wait_until(lambda: 50 in driver.state.decisions)
    assert not driver.workspace.notice.undo_button.isVisible()


def test_notice_names_decided_record_when_selection_moves_during_save(driver):
    with block_runner(driver.window.workers.commands):
        driver.press_key("m", CONTROL, wait=False)
        driver.press_key(Qt.Key.Key_Down, wait=False)
        driver.wait_until(lambda: not driver.page.is_loading)
    driver.wait_until_idle()
    assert driver.notice == "Marked maybe: “Bridge paint fatigue 1”."
