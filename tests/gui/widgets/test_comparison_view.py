"""The word-level diff of two records."""

from desktop_screener.core.records import Record
from desktop_screener.gui.widgets.comparison_view import ComparisonView
from desktop_screener.presentation.charts.colors import DARK, LIGHT


def test_highlight_follows_color_scheme_change(launch_window, qtbot):
    color_schemes = launch_window().window.app_actions.color_schemes
    view = ComparisonView()
    qtbot.addWidget(view)
    color_schemes["dark"].trigger()
    view.show_pair(("Left", Record(title="Sleep in adults")), ("Right", Record(title="Sleep in mice")))
    dark_html = view.toHtml()
    color_schemes["light"].trigger()
    assert DARK.maybe_background in dark_html
    assert LIGHT.maybe_background in view.toHtml()
    assert DARK.maybe_background not in view.toHtml()
