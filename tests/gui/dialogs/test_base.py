import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QMessageBox

from desktop_screener.gui.dialogs.base import Dialog, show_error
from desktop_screener.gui.widgets.controls import create_label

LONG_FILE_NAME = "x" * 246 + ".ris"


def test_dialog_wraps_long_file_name_within_screen(parent):
    label = create_label(f"From {LONG_FILE_NAME}")
    dialog = Dialog(parent, f"Remove {LONG_FILE_NAME}?", "Remove")
    dialog.set_content(label)
    dialog.open()
    assert dialog.width() <= dialog.screen().availableGeometry().width()
    assert label.minimumSizeHint().width() <= label.width()
    assert label.text().replace("\N{ZERO WIDTH SPACE}", "") == f"From {LONG_FILE_NAME}"


def test_show_error_fits_long_file_name_within_screen(parent):
    show_error(parent, f"Cannot read {LONG_FILE_NAME}")
    message_box = parent.findChild(QMessageBox)
    assert message_box.width() <= message_box.screen().availableGeometry().width()


@pytest.mark.parametrize("is_destructive", [False, True])
def test_dialog_focuses_first_field_and_enter_triggers_default(parent, qtbot, is_destructive):
    field, results = QLineEdit(), []
    dialog = Dialog(parent, "Name", "Save")
    dialog.set_content(field)
    if is_destructive:
        dialog.set_cancel_as_default()
    dialog.finished.connect(results.append)
    dialog.open()
    dialog.activateWindow()
    qtbot.waitUntil(field.hasFocus)
    qtbot.keyClick(field, Qt.Key.Key_Return)
    assert results == [Dialog.DialogCode.Rejected if is_destructive else Dialog.DialogCode.Accepted]
