from xml.etree import ElementTree

import pytest

from desktop_screener.presentation.charts.bars import Bar, BarChart
from desktop_screener.presentation.charts.canvas import render_svg
from desktop_screener.presentation.charts.chart import Axis, Band, Line, LineChart
from desktop_screener.presentation.charts.forest import ForestPlot, ForestRow
from desktop_screener.presentation.charts.labels import estimate_text_width, truncate_label

SVG_NAMESPACE = "{http://www.w3.org/2000/svg}"
MARKUP = '<b>"A" & B</b>'


def build_line_chart(name="Series", title="Title"):
    return LineChart(
        title=title,
        x=Axis("Records", 100),
        y=Axis("Recall", 1, style=".0%"),
        lines=[Line(name, [(0, 0), (100, 1)])],
        band=Band("Interval", lower=[(0, 0), (100, 0.8)], upper=[(0, 0.2), (100, 1)]),
    )


def build_bar_chart(name="Study"):
    return BarChart("Title", "Subtitle", [Bar(name, 4, "4"), Bar("Other", 1, "1", hollow=True)])


def build_forest_plot(name="Study", interval=(1, 0.5, 2), is_ratio=True):
    return ForestPlot(
        title="Title",
        subtitle="Subtitle",
        measure="Effect",
        is_ratio=is_ratio,
        studies=[ForestRow(name, "estimate", interval, weight=1, marked=True)],
        totals=[ForestRow("Total", "Not estimable", None)],
        interval_heading="95% CI",
    )


def render_to_element(figure):
    return ElementTree.fromstring(render_svg(figure, 720, 450))


def get_texts(figure):
    return [element.text for element in render_to_element(figure).iter(f"{SVG_NAMESPACE}text")]


@pytest.mark.parametrize("build_figure", [build_line_chart, build_bar_chart, build_forest_plot])
def test_render_svg_returns_document_of_requested_size(build_figure):
    root = render_to_element(build_figure())
    assert (root.tag, root.get("viewBox")) == (f"{SVG_NAMESPACE}svg", "0 0 720 450")


@pytest.mark.parametrize("build_figure", [build_line_chart, build_bar_chart, build_forest_plot])
def test_render_svg_escapes_markup_in_names(build_figure):
    assert MARKUP in get_texts(build_figure(MARKUP))


@pytest.mark.parametrize(
    ("axis", "max_interval_count", "expected_ticks"),
    [
        (Axis("", 100), 5, [0, 20, 40, 60, 80, 100]),
        (Axis("", 130), 4, [0, 50, 100]),
        (Axis("", 2), 10, [0, 1, 2]),
        (Axis("", 0), 10, [0]),
        (Axis("", 0.3, style="g"), 3, [0, 0.1, 0.2, 0.3]),
        (Axis("", maximum=1.2, minimum=-0.7, style="g"), 4, [-0.5, 0, 0.5, 1]),
    ],
)
def test_compute_ticks_returns_round_values_within_axis(axis, max_interval_count, expected_ticks):
    assert axis.compute_ticks(max_interval_count) == pytest.approx(expected_ticks)


@pytest.mark.parametrize(("value", "expected_position"), [(5, 0), (15, 0.5), (25, 1)])
def test_normalize_value_clamps_to_axis(value, expected_position):
    assert Axis("", maximum=20, minimum=10).normalize_value(value) == expected_position


def test_line_chart_without_title_omits_legend_and_y_axis_name():
    omitted_texts = set(get_texts(build_line_chart())) - set(get_texts(build_line_chart(title="")))
    assert omitted_texts == {"Title", "Series", "Interval", "Recall"}


def test_bar_chart_lengths_are_proportional_to_sizes():
    _background, *bars = render_to_element(build_bar_chart()).iter(f"{SVG_NAMESPACE}polygon")
    lengths = []
    for bar in bars:
        x_coordinates = [float(point.split(",")[0]) for point in bar.get("points").split()]
        lengths.append(max(x_coordinates) - min(x_coordinates))
    assert lengths[0] / lengths[1] == pytest.approx(4, abs=0.01)


def test_bar_chart_without_bars_draws_only_titles():
    assert get_texts(BarChart("Title", "Subtitle", [])) == ["Title", "Subtitle"]


@pytest.mark.parametrize(
    ("interval", "is_ratio", "expected_labels"),
    [
        ((1, 0.5, 2), True, ["0.5", "0.7", "1", "1.5", "2"]),
        ((1, 0.001, 1000), True, ["0.001", "0.01", "0.1", "1", "10", "100", "1,000"]),
        ((0, -12, 12), False, ["−10", "−5", "0", "5", "10"]),
    ],
)
def test_forest_plot_tick_labels_cover_interval(interval, is_ratio, expected_labels):
    texts = get_texts(build_forest_plot(interval=interval, is_ratio=is_ratio))
    assert texts[texts.index("Weight") + 1 : texts.index("Effect")] == expected_labels


@pytest.mark.parametrize(("text", "expected_label"), [("Otter", "Otter"), ("Otter study", "Otte…")])
def test_truncate_label_fits_width(text, expected_label):
    assert truncate_label(text, estimate_text_width("12345") + 1) == expected_label


def test_compact_line_chart_keeps_last_tick_label_inside_canvas():
    chart = LineChart(title="", x=Axis("Records", 20_000), y=Axis("Includes", 10), lines=[])
    [label] = [
        text for text in render_to_element(chart).iter(f"{SVG_NAMESPACE}text") if text.text == "20,000"
    ]
    center = float(label.get("transform").removeprefix("translate(").split()[0])
    assert center + estimate_text_width("20,000", float(label.get("font-size"))) / 2 <= 720
