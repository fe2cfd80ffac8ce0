"""Charts of each metric as a function of the true negatives, for one review size and one recall."""

from dataclasses import replace

from desktop_screener.evaluation.metrics.confusion_matrix import ConfusionMatrix
from desktop_screener.presentation.charts.canvas import Point
from desktop_screener.presentation.charts.chart import Axis, Line, LineChart

_STEP_COUNT = 200
_SECONDS_PER_HOUR = 3600


def create_metric_charts(matrix: ConfusionMatrix, seconds_per_record: float) -> list[LineChart]:
    """Return charts of work saved, hours saved, precision and normalized precision, marked at `matrix`."""
    # Precision rises steeply near the maximum of the true negatives, so the points are denser there.
    counts = {
        round(matrix.exclude_count * (1 - (step / _STEP_COUNT) ** 2)) for step in range(_STEP_COUNT + 1)
    }
    matrices = {count: replace(matrix, true_negatives=count) for count in sorted(counts)}
    metrics_by_count = {count: variant.compute_metrics() for count, variant in matrices.items()}

    def get_curve(key: str) -> list[Point]:
        return [(count, metrics[key]) for count, metrics in metrics_by_count.items()]

    def create_chart(title: str, y_axis: Axis, *lines: Line) -> LineChart:
        marker = [(matrix.true_negatives, y_axis.minimum), (matrix.true_negatives, y_axis.maximum)]
        x_axis = Axis("True negatives: excludes left unread", matrix.exclude_count)
        return LineChart(title, x_axis, y_axis, [*lines, Line("Your choice", marker, "muted")])

    unit_axis = Axis("Value", 1, style="g")
    hours_curve = [
        (count, variant.unscreened_count * seconds_per_record / _SECONDS_PER_HOUR)
        for count, variant in matrices.items()
    ]
    _, max_hours = hours_curve[-1]
    return [
        create_chart(
            "Work saved",
            replace(unit_axis, minimum=min(0, matrix.wss_min)),
            Line("TNR (normalised WSS)", get_curve("tnr")),
            Line("WSS", get_curve("wss"), "maybe", dashed=True),
        ),
        create_chart(
            "Hours saved", Axis("Hours", max_hours, style=",g"), Line("Not spent reading", hours_curve)
        ),
        create_chart("Precision", unit_axis, Line("Precision", get_curve("precision"))),
        create_chart(
            "Normalised precision",
            unit_axis,
            Line("nP", get_curve("np")),
            Line("snP (its square root)", get_curve("snp"), "maybe", dashed=True),
        ),
    ]
