"""Helpers for tests of the pages and dialogs that contain a `RecordTable`."""

from contextlib import ExitStack, contextmanager

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from desktop_screener.core.decision_log import Stage
from desktop_screener.gui.dialogs.decision_dialogs import BulkDecisionDialog
from desktop_screener.gui.tasks.runner import _QUERY_THREAD_COUNT
from tests.helpers.concurrency import block_runner


@contextmanager
def block_queries(driver):
    """Occupy all query threads, so that the queries submitted in the block stay queued."""
    with ExitStack() as stack:
        for _ in range(_QUERY_THREAD_COUNT):
            stack.enter_context(block_runner(driver.window.workers.queries))
        yield


def click_row(driver, row, modifier=Qt.KeyboardModifier.NoModifier):
    """Click `row` of the current page's table."""
    table = driver.page.table
    position = table.visualRect(table.model().index(row, 1)).center()
    driver.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, modifier, position)
    driver.wait_until_idle()


def confirm_bulk_decision(driver):
    """Accept the open `BulkDecisionDialog`."""
    driver.click(driver.wait_for_dialog(BulkDecisionDialog).accept_button)


def get_decisions(driver, stage=Stage.ABSTRACT):
    """Return the verdict and the reason of each decision at `stage`, by record id."""
    decisions = driver.state.logs[stage].decisions
    return {record_id: (decision.verdict, decision.reason) for record_id, decision in decisions.items()}


def get_label_text(widget):
    """Return the text of all labels in `widget`, one in each line."""
    return "\n".join(label.text() for label in widget.findChildren(QLabel))
