"""Charts of the impact of a cutoff on an outcome, and of the recall of screening orders."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from desktop_screener.evaluation.impact.analysis import ImpactAnalysis
from desktop_screener.evaluation.impact.orders import ScreeningOrder
from desktop_screener.evaluation.impact.outcome_change import OutcomeChange
from desktop_screener.evaluation.meta_analysis.effects import compute_effect_size
from desktop_screener.evaluation.meta_analysis.pooling import (
    ConfidenceInterval,
    compute_interval,
    format_number,
)
from desktop_screener.presentation.charts.bars import Bar, BarChart
from desktop_screener.presentation.charts.canvas import Canvas, Figure, Point
from desktop_screener.presentation.charts.chart import Axis, Band, Line, LineChart
from desktop_screener.presentation.charts.forest import ForestPlot, ForestRow
from desktop_screener.presentation.charts.labels import get_title_width, truncate_label

_MAX_BARS = 20
# Further steps in a curve are indistinguishable, and slow to paint.
_MAX_CURVE_STEPS = 200
# The color of each curve, and whether it is dashed.
_LINE_STYLES = (("accent", False), ("maybe", True), ("include", False), ("exclude", True), ("text", False))


def create_forest_plot(change: OutcomeChange, screened_count: int) -> ForestPlot:
    """Return a forest plot that marks the studies missed after `screened_count` records."""
    outcome = change.outcome
    original = change.original
    study_rows = []
    for result in outcome.results:
        size = compute_effect_size(result.data, outcome.measure)
        row = _create_forest_row(
            result.study,
            compute_interval(size, outcome) if size else None,
            weight=original.weights.get(result),
            is_marked=result.study in change.missed_studies,
        )
        study_rows.append(row)
    partial_interval = change.partial.interval if change.partial else None
    heterogeneity = f"Q = {format_number(original.cochran_q)}, I² = {original.i_squared_percent:.0f}%"
    if outcome.method.is_random:
        heterogeneity += f", τ² = {format_number(original.tau_squared)}"
    return ForestPlot(
        title=outcome.name,
        subtitle=f"{outcome.method.display_name}. All studies: {heterogeneity}",
        measure=outcome.measure_name,
        is_ratio=outcome.is_ratio,
        studies=study_rows,
        totals=[
            _create_forest_row("All studies", original.interval),
            _create_forest_row(f"Found by record {screened_count:,}", partial_interval, is_marked=True),
        ],
        interval_heading=f"Effect ({outcome.confidence:.0%} CI)",
    )


def create_effect_history_chart(
    analysis: ImpactAnalysis, change: OutcomeChange, screened_count: int
) -> Figure:
    """Return a chart of the pooled effect by records screened, with a marker at `screened_count`."""
    outcome = change.outcome
    record_count = len(analysis.order.records)
    history = [
        (count, step.partial.estimate) for count, step in analysis.compute_history(outcome) if step.partial
    ]
    estimate, lower, upper = change.original.interval
    values = [lower, upper, outcome.null_value, *(value for _, value in history)]
    margin = (max(values) - min(values)) * 0.06
    y_min = min(values) - margin
    y_max = max(values) + margin
    chart = LineChart(
        f"Pooled effect: {outcome.name}",
        x=Axis("Records read", record_count),
        y=Axis(truncate_label(outcome.measure_name, 240), y_max, y_min, style=",g"),
        lines=[
            Line("Studies found", _create_step_curve(history, analysis.order.screened_count)),
            Line("All studies", [(0, estimate), (record_count, estimate)], "muted", dashed=True),
            Line(
                f"Stop at {screened_count:,}", [(screened_count, y_min), (screened_count, y_max)], "exclude"
            ),
        ],
        band=Band(
            f"{outcome.confidence:.0%} CI",
            lower=[(0, lower), (record_count, lower)],
            upper=[(0, upper), (record_count, upper)],
        ),
    )

    def draw_chart(canvas: Canvas) -> None:
        title = truncate_label(chart.title, get_title_width(canvas.width), 14)
        replace(chart, title=title)(canvas)

    return draw_chart


def create_influence_chart(analysis: ImpactAnalysis, change: OutcomeChange, screened_count: int) -> BarChart:
    """Return a bar chart of the most influential publications, marking those after `screened_count`."""
    influences = analysis.compute_influences(change)
    publication_counts = Counter(entry.publication.study for entry in influences)
    bars = []
    for publication, position, influence in influences[:_MAX_BARS]:
        name = publication.study
        if publication_counts[publication.study] > 1:
            name += f": {publication.display_name}"
        is_missed = position > screened_count
        text = format_number(influence, influences[0].influence)
        bars.append(Bar(name, influence, f"{text} missed" if is_missed else text, is_missed))
    title = "Influence by publication"
    if len(influences) > _MAX_BARS:
        title += f" (greatest {_MAX_BARS})"
    return BarChart(title, f"Change without it: {change.outcome.name}", bars)


def create_recall_chart(orders: Sequence[ScreeningOrder]) -> LineChart:
    """Return a chart of recall by fraction screened for each order that has `includes`."""
    lines = []
    for order, (color, is_dashed) in zip(orders, cycle(_LINE_STYLES)):
        includes = order.includes
        if includes is None:
            continue
        found_count = len(includes.positions)
        points = [(0.0, 0.0)]
        for number in np.linspace(1, found_count, min(found_count, _MAX_CURVE_STEPS), dtype=int):
            screened_fraction = includes.get_position(number) / includes.record_count
            points.append((screened_fraction, number / includes.include_count))
        curve = _create_step_curve(points, order.screened_count / includes.record_count)
        lines.append(Line(truncate_label(order.name, 300), curve, color, dashed=is_dashed))
    return LineChart(
        "Recall as records are read",
        x=Axis("Share read", 1, style=".0%"),
        y=Axis("Recall", 1, style=".0%"),
        lines=lines,
    )


def _create_forest_row(
    name: str, interval: ConfidenceInterval | None, *, weight: float | None = None, is_marked: bool = False
) -> ForestRow:
    text = str(interval) if interval else "Not estimable"
    return ForestRow(name, text, interval, weight=weight, marked=is_marked)


def _create_step_curve(points: Sequence[Point], final_x: float) -> list[Point]:
    """Return the vertices of a curve that keeps each y until the next x, and the last y until `final_x`."""
    next_xs = [*(x for x, _ in points[1:]), final_x]
    vertices: list[Point] = []
    for (x, y), next_x in zip(points, next_xs, strict=False):
        vertices += [(x, y), (next_x, y)]
    return vertices
