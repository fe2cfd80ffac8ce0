"""Formatting the measurements as Markdown tables."""

from benchmarks.speed import plan

_NO_VALUE = "–"
# For each unit: the factor that converts a measured value to it, and the number of decimals.
_UNIT_FORMATS = {"s": (1, 2), "ms": (1000, 1), "MB": (1e-6, 0), "%": (100, 2)}


def format_comparison_table(screener_metrics, peer_metrics, labels):
    """Return both programs' metrics, with ASReview's value divided by Desktop Screener's."""
    rows = []
    for key, metric in plan.METRICS.items():
        ratio = _NO_VALUE
        # Both idle values are close to zero, so their ratio is noise.
        if key in peer_metrics and key != "idle_cpu":
            ratio = f"{peer_metrics[key] / screener_metrics[key]:.1f}x"
        label = metric.label.format(
            early_count=plan.EARLY_DECISION_COUNT, late_count=plan.get_late_decision_count(labels)
        )
        screener_value = _format_quantity(screener_metrics[key], metric.unit)
        peer_value = _format_quantity(peer_metrics.get(key), metric.unit)
        rows.append((label, screener_value, peer_value, ratio))
    return _format_table(("", "Desktop Screener", "ASReview", "Ratio"), rows)


def format_stall_table(timings):
    """Return the longest stall of each phase in `timings`, beside its limit."""
    rows = [(phase, *_format_stall_cells(timing)) for phase, timing in timings.items()]
    return _format_table(("Phase", "Longest stall", "Limit"), rows)


def format_feature_table(command_seconds, timings):
    """Return the duration of each feature on the command line and in the window, with its longest stall."""
    rows = []
    for feature in timings | command_seconds:
        window_cells = (_NO_VALUE,) * 3
        if timing := timings.get(feature):
            window_cells = (_format_quantity(timing["seconds"], "s"), *_format_stall_cells(timing))
        rows.append((feature, _format_quantity(command_seconds.get(feature), "s"), *window_cells))
    return _format_table(("Feature", "Command", "Window", "Longest stall", "Limit"), rows)


def _format_stall_cells(timing):
    return f"{timing['max_stall_seconds'] * 1000:,.0f} ms", f"{timing['stall_limit_ms']} ms"


def _format_quantity(value, unit):
    factor, decimal_count = _UNIT_FORMATS[unit]
    return _NO_VALUE if value is None else f"{value * factor:,.{decimal_count}f} {unit}"


def _format_table(headings, rows):
    alignments = ["---", *("--:" for _ in headings[1:])]
    return "".join(f"| {' | '.join(row)} |\n" for row in (headings, alignments, *rows))
