"""Tests of `ProgressDialog`."""

import pytest
import shiboken6
from PySide6.QtWidgets import QWidget

from desktop_screener.core.errors import TaskCancelledError
from desktop_screener.gui.dialogs.progress_dialog import ProgressDialog


@pytest.fixture
def dialog(configured_app):
    parent = QWidget()
    yield ProgressDialog(parent, "Importing")
    parent.deleteLater()


def test_reject_cancels_task_and_keeps_dialog_open(dialog):
    dialog.open()
    dialog.reject()
    with pytest.raises(TaskCancelledError):
        dialog.report_progress("Reading", 0.5)
    assert dialog.isVisible()
    dialog.finish()
    assert not dialog.isVisible()


def test_deleted_dialog_cancels_task_and_ignores_finish(dialog):
    dialog.start()
    shiboken6.delete(dialog)
    with pytest.raises(TaskCancelledError):
        dialog.report_progress("Reading", 0.5)
    dialog.finish()
