"""Loading and selecting the rows of a `RecordTable`."""

import pytest
from PySide6.QtCore import Qt

from tests.helpers.record_tables import block_queries
from tests.helpers.screening_page import WRITE_LOCK, hold_lock
from tests.helpers.support import write_ris
from tests.helpers.window_driver import CONTROL

TITLE_COLUMN = 1


@pytest.fixture
def driver(launch_window, project_path):
    return launch_window(project_path)


@pytest.fixture
def table(driver):
    return driver.open_page("Library").table


def test_cell_is_blank_until_its_batch_is_loaded(driver, table):
    index = table.record_model.index(99, TITLE_COLUMN)
    with block_queries(driver):
        assert index.data() is None
    driver.wait_until_idle()
    assert index.data() == "Otter habitat survey 100"


@pytest.mark.parametrize(
    ("record_ids", "keep_position", "expected_id"),
    [
        ([3, 8, 9], True, 3),
        ([1, 2, 4, 5], True, 4),
        ([1, 2], True, 2),
        ([1, 2, 3], False, 1),
        ([], True, None),
    ],
)
def test_set_rows_selects_same_record_or_nearest_row(table, record_ids, keep_position, expected_id):
    table.select_record(3)
    table.set_rows(record_ids, keep_position=keep_position)
    assert table.get_current_id() == expected_id


def test_tooltip_escapes_markup(launch_window, tmp_path):
    driver = launch_window()
    driver.start_project(write_ris(tmp_path / "markup.ris", [{"title": "<img src=x>"}]))
    model = driver.open_page("Library").table.record_model
    assert model.index(0, TITLE_COLUMN).data(Qt.ItemDataRole.ToolTipRole) == "<p>&lt;img src=x&gt;</p>"


def test_cell_is_loaded_while_commit_is_blocked(driver, table, project_path):
    table.select_record(1)
    table.setFocus()
    driver.wait_until_idle()
    index = table.record_model.index(99, TITLE_COLUMN)
    with hold_lock(project_path, WRITE_LOCK):
        driver.press_key("e", CONTROL, wait=False)
        assert index.data() is None
        driver.wait_until(lambda: index.data() == "Otter habitat survey 100")
        assert driver.session.is_saving
    driver.wait_until_idle()
    assert driver.status.exclude_count == 1
