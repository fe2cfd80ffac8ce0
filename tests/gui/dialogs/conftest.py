"""Fixtures for the tests of dialogs."""

import pytest
from PySide6.QtWidgets import QWidget


@pytest.fixture
def parent(configured_app, qtbot):
    widget = QWidget()
    qtbot.addWidget(widget)
    return widget
