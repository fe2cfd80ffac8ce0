"""The offer to assess the latest includes, and the effect of full-text decisions on the advice."""

import re

import numpy as np
import pytest

from desktop_screener.core.decision_log import Stage, Verdict
from desktop_screener.gui.pages.full_text_page import FullTextPage
from desktop_screener.gui.pages.screening_page import ScreeningPage
from desktop_screener.presentation.charts.progress_charts import build_includes_chart
from desktop_screener.report.contents import build_report
from desktop_screener.services import decisions, screening
from tests.helpers.commands import invoke_json, invoke_successfully
from tests.helpers.projects import decide_abstracts
from tests.helpers.rounds import add_rows
from tests.helpers.window_driver import CONTROL


@pytest.fixture
def limited_driver(launch_window, project):
    decide_abstracts(project, [5, 10, 15, 20], Verdict.INCLUDE)
    driver = launch_window(project.path)
    driver.page.recall_panel.check_requested.emit([20, 10])
    driver.wait_until_idle()
    return driver


def test_check_lists_only_its_records_until_page_is_left(limited_driver):
    driver = limited_driver
    page = driver.page
    assert page.table.record_ids.tolist() == [20, 10]
    driver.press_key("i")
    assert "1 of 2 assessed" in page.check_bar.message_label.text()
    driver.press_key("r")
    assert "complete" in page.check_bar.message_label.text()
    assert list(driver.state.consensus.full_text) == [20, 10]
    driver.click(page.check_bar.back_button)
    assert isinstance(driver.page, ScreeningPage)
    driver.open_page("Full text")
    assert page.table.record_ids.tolist() == [5, 10, 15, 20]
    assert not page.check_bar.isVisible()


def test_show_all_button_ends_check(limited_driver):
    page = limited_driver.page
    limited_driver.click(page.check_bar.show_all_button)
    assert page.table.record_ids.tolist() == [5, 10, 15, 20]


@pytest.fixture
def large_project(project):
    add_rows(project, range(101, 1201))
    return project


def read_until(project, predicate, decay_length=20):
    """Screen with an include rate that falls with position, until `predicate` holds for the advice."""
    screening.fill_queue(project, wait_for_ranking=False)
    for is_include in np.diff(np.floor(20 * np.log1p(np.arange(1200) / decay_length))):
        verdict = Verdict.INCLUDE if is_include else Verdict.EXCLUDE
        screening.decide_current(project, project.state.current.record_id, verdict)
        status = project.state.status
        if status.screened_count % 25 == 0 and predicate(status.advice):
            return
    pytest.fail("predicate did not hold before the last record")


def test_offer_opens_latest_includes_and_failures_raise_estimate(launch_window, large_project):
    read_until(large_project, lambda advice: advice.full_text_check)
    initial_recall = large_project.state.status.advice.estimated_recall
    record_ids = large_project.state.status.check_record_ids
    assert invoke_json("status", large_project.path)["full_text_check"]["ids"] == record_ids
    assert "Assess these 12 latest includes" in invoke_successfully("status", large_project.path)

    driver = launch_window(large_project.path)
    panel = driver.page.recall_panel
    driver.wait_until(panel.check_button.isVisible)
    driver.click(panel.check_button)
    assert isinstance(driver.page, FullTextPage)
    assert driver.page.table.record_ids.tolist() == record_ids
    driver.type_text("1" * len(record_ids))
    assert driver.status.assessed_count == len(record_ids)
    assert driver.status.advice.estimated_recall > initial_recall


def test_late_passes_reopen_round_with_notice(launch_window, large_project):
    read_until(large_project, lambda advice: advice.can_stop)
    record_ids = large_project.state.status.check_record_ids
    decisions.decide(large_project, Stage.FULL_TEXT, record_ids[:1], Verdict.INCLUDE)
    assert "Full-text decisions on 1 include informed" in build_report(large_project, preview=True).methods

    driver = launch_window(large_project.path)
    driver.open_page("Full text").limit_to_records(record_ids[1:])
    driver.wait_until_idle()
    while driver.state.can_stop and driver.status.assessed_count < len(record_ids):
        driver.press_key("i")
    driver.wait_until(lambda: "Screening is open again. Late includes passed" in driver.notice)
    assert invoke_json("status", large_project.path)["reopened"] is True
    driver.press_key("z", CONTROL)
    driver.wait_until(lambda: "Screening can stop" in driver.notice)


def test_include_while_reading_on_keeps_countdown(launch_window, large_project):
    read_until(large_project, lambda advice: advice.can_stop, decay_length=5)
    driver = launch_window(large_project.path)
    panel = driver.page.recall_panel
    driver.click(panel.details_button)
    driver.wait_until(panel.details.read_on_box.isVisible)
    driver.qtbot.keyClick(panel.details.read_on_box, " ")
    while driver.status.advice.can_stop:
        driver.press_key("i")
    driver.wait_until(lambda: panel.progress_label.text().startswith(f"{driver.status.screened_count:,} of"))
    assert panel.headline_label.text() == "Reading on"
    assert panel.details.read_on_box.isVisible()
    assert not panel.check_button.isVisible()


def test_status_names_subject_of_each_figure_under_published_rules(large_project):
    read_until(large_project, lambda advice: advice.can_stop, decay_length=5)
    invoke_successfully("settings", large_project.path, "--rule", "hypergeometric")
    output = invoke_successfully("status", large_project.path)
    assert "to show that you have found at least 95% of the title and abstract includes" in output
    assert re.search(r"SWIFT’s estimate: \d+% of title and abstract includes", output)
    invoke_successfully("settings", large_project.path, "--rule", "swift")
    assert "SWIFT’s estimate:" not in invoke_successfully("status", large_project.path)


def test_includes_chart_adds_no_final_includes_to_abstract_includes(large_project):
    read_until(large_project, lambda advice: advice.remaining_includes)
    status = large_project.state.status
    assert build_includes_chart(status).lines[-1].points[-1][1] == status.include_count
