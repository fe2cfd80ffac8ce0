"""The statistics and charts of the Progress page."""

import sqlite3
from contextlib import closing
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImage


@pytest.fixture
def driver(launch_window, project_path):
    driver = launch_window(project_path)
    driver.type_text("iieieeieeee")
    return driver


def save_recall_chart(driver, output_path):
    driver.click(driver.open_page("Progress").recall_card.save_button)
    driver.choose_file(output_path)
    driver.wait_until(output_path.exists)


def test_pace_omits_breaks(driver, project_path):
    driver.wait_for_ranking()
    with closing(sqlite3.connect(project_path)) as db, db:
        db.execute("UPDATE steps SET time = datetime(number * 20 + (number > 5) * 3600, 'unixepoch')")
    page = driver.open_page("Progress")
    assert page.pace_tile.value_label.text() == "20 s a record"
    assert page.time_spent_tile.value_label.text() == "3 min"


def test_pace_is_unknown_without_decisions(launch_window, project_path):
    page = launch_window(project_path).open_page("Progress")
    assert page.screened_tile.value_label.text() == "0 of 100"
    assert page.pace_tile.value_label.text() == "Not yet known"
    assert page.time_remaining_tile.value_label.text() == "Not yet known"


def test_page_shows_decisions_made_while_hidden(driver):
    driver.open_page("Progress")
    driver.open_page("Screen")
    driver.press_key("e")
    assert driver.open_page("Progress").screened_tile.value_label.text() == "12 of 100"


def test_recall_chart_ends_at_current_estimate(driver):
    chart = driver.open_page("Progress").recall_card.view.figure
    assert chart.lines[0].points[-1] == (11, driver.status.advice.estimated_recall)


def test_recall_chart_is_saved_as_svg(driver, tmp_path):
    save_recall_chart(driver, tmp_path / "recall.svg")
    assert "Target, 95%" in ElementTree.parse(tmp_path / "recall.svg").getroot().itertext()


def test_recall_chart_is_saved_as_high_resolution_png(driver, tmp_path):
    save_recall_chart(driver, tmp_path / "recall.png")
    assert QImage(tmp_path / "recall.png").width() > 2000
