"""The confirmation of a bulk decision, and the input of an exclusion reason."""

import pytest
from PySide6.QtCore import Qt

from desktop_screener.core.decision_log import Verdict
from desktop_screener.gui.dialogs.decision_dialogs import BulkDecisionDialog, ExclusionReasonDialog
from desktop_screener.services.decisions import DecisionSummary
from tests.helpers.record_tables import get_label_text

REASONS = ("Wrong population", "Wrong intervention", "Wrong comparison")


@pytest.fixture
def reason_dialog(parent):
    dialog = ExclusionReasonDialog(parent, REASONS)
    dialog.open()
    return dialog


def test_bulk_dialog_lists_replaced_decisions(parent):
    replaced_counts = {Verdict.INCLUDE: 3, Verdict.MAYBE: 1, Verdict.EXCLUDE: 1}
    summary = DecisionSummary(
        record_count=100, verdict=Verdict.EXCLUDE, reason="", replaced_counts=replaced_counts
    )
    assert get_label_text(BulkDecisionDialog(parent, summary)).splitlines() == [
        "Exclude 100 records?",
        "This replaces 5 existing decisions:",
        "  •  3 included",
        "  •  1 marked maybe",
        "  •  1 excluded, whose reason is removed",
        "You can undo this in one step.",
    ]


@pytest.mark.parametrize(
    ("text", "expected_reason"), [("3", "Wrong comparison"), ("3 arms only", "3 arms only")]
)
def test_reason_dialog_previews_typed_reason(qtbot, reason_dialog, text, expected_reason):
    qtbot.keyClicks(reason_dialog.reason_field, text)
    assert reason_dialog.get_reason() == expected_reason
    assert reason_dialog.preview.text() == f"Reason: {expected_reason}"


@pytest.mark.parametrize("text", ["", "0", "4", "33"])
def test_reason_dialog_rejects_number_without_reason(qtbot, reason_dialog, text):
    qtbot.keyClicks(reason_dialog.reason_field, f"{text}\r")
    assert reason_dialog.isVisible()


def test_reason_dialog_arrow_keys_stop_at_last_reason(qtbot, reason_dialog):
    for key in [Qt.Key.Key_Down] * 4 + [Qt.Key.Key_Up]:
        qtbot.keyClick(reason_dialog.reason_field, key)
    assert reason_dialog.get_reason() == "Wrong intervention"


def test_reason_dialog_click_selects_reason(qtbot, reason_dialog):
    reason_list = reason_dialog.reason_list
    position = reason_list.visualItemRect(reason_list.item(2)).center()
    qtbot.mouseClick(reason_list.viewport(), Qt.MouseButton.LeftButton, pos=position)
    assert reason_dialog.get_reason() == "Wrong comparison"
