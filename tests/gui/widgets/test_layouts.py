from PySide6.QtWidgets import QWidget

from desktop_screener.gui.widgets.layouts import Spacing, Stretch, Stretched, create_column, create_row


def test_create_row_applies_stretch_factors(configured_app):
    row = create_row(QWidget(), Stretched(QWidget()), Spacing(4), Stretched(create_column(), 3), Stretch())
    assert [row.stretch(index) for index in range(row.count())] == [0, 1, 0, 3, 1]
