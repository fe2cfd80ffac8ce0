"""Tests of the properties that hold for the whole window."""

import os
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QDialog,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
)

from desktop_screener.gui.dialogs.base import Dialog
from desktop_screener.gui.workspace import PAGES
from tests.helpers.window_driver import CONTROL

FIELD_TYPES = (QLineEdit, QPlainTextEdit, QComboBox, QAbstractItemView)
COMPOSITE_FIELD_TYPES = (QComboBox, QAbstractItemView, QAbstractSpinBox)


def iterate_pages(driver):
    """Yield the name of each page, with the page while it is visible."""
    driver.press_key("i")
    for name in PAGES:
        yield name, driver.open_page(name)


def list_network_socket_inodes():
    table_paths = [Path("/proc/net", name) for name in ("tcp", "tcp6", "udp", "udp6")]
    rows = [row for path in table_paths if path.exists() for row in path.read_text().splitlines()[1:]]
    return [row.split()[9] for row in rows]


def test_pages_fit_small_screen(launch_window, project_path):
    driver = launch_window(project_path)
    for name, _ in iterate_pages(driver):
        minimum_size = driver.window.minimumSizeHint()
        assert minimum_size.boundedTo(QSize(1200, 660)) == minimum_size, name


def test_visible_fields_have_accessible_names(launch_window, project_path):
    unnamed_fields = [
        (name, field)
        for name, page in iterate_pages(launch_window(project_path))
        for field_type in FIELD_TYPES
        for field in page.findChildren(field_type)
        if field.isVisible()
        and not field.accessibleName()
        and not isinstance(field.parent(), COMPOSITE_FIELD_TYPES)
    ]
    assert unnamed_fields == []


def test_labels_show_markup_as_text(launch_window, project_path):
    rich_text_labels = [
        (name, label.text())
        for name, page in iterate_pages(launch_window(project_path))
        for label in page.findChildren(QLabel)
        if label.textFormat() is not Qt.TextFormat.PlainText
    ]
    assert rich_text_labels == []


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_window_holds_no_network_socket(launch_window, project_path):
    for name, _ in iterate_pages(launch_window(project_path)):
        targets = [os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()]
        inodes = {target.rpartition("[")[2].rstrip("]") for target in targets}
        assert inodes.isdisjoint(list_network_socket_inodes()), name


def test_text_size_is_restored(launch_window, project_path):
    driver = launch_window(project_path)
    original_height = driver.page.record_view.document().size().height()
    driver.press_key("=", CONTROL)
    driver.close()
    assert launch_window(project_path).page.record_view.document().size().height() > original_height


def test_window_size_is_restored(launch_window):
    driver = launch_window()
    driver.window.resize(780, 600)
    driver.wait_until(lambda: driver.window.height() == 600)
    driver.close()
    assert launch_window().window.height() == 600


def test_color_scheme_is_restored(launch_window):
    driver = launch_window()
    driver.window.app_actions.color_schemes["dark"].trigger()
    driver.close()
    window = launch_window().window
    is_checked = window.app_actions.color_schemes["dark"].isChecked()
    lightness = window.palette().window().color().lightness()
    window.app_actions.color_schemes["light"].trigger()
    assert is_checked
    assert lightness < 64


def test_shortcuts_are_unique(launch_window):
    actions = launch_window().window.app_actions.menu_actions
    shortcuts = [shortcut.toString() for action in actions for shortcut in action.shortcuts()]
    assert len(shortcuts) == len(set(shortcuts))


def test_f1_lists_shortcuts(launch_window):
    driver = launch_window()
    driver.press_key(Qt.Key.Key_F1)
    texts = {label.text() for label in driver.wait_for_dialog(Dialog).findChildren(QLabel)}
    assert {"Include", "Ctrl+D"} <= texts


def test_drop_is_ignored_while_dialog_is_open(launch_window, ris_path):
    driver = launch_window()
    driver.drop_files(ris_path)
    driver.drop_files(ris_path)
    driver.wait_for_dialog(Dialog)
    driver.wait_until_idle()
    assert len(driver.window.findChildren(QDialog)) == 1
