"""The chart of a trial's true and estimated recall."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from desktop_screener.core.errors import FileError
from desktop_screener.core.settings import RuleName, Settings
from desktop_screener.evaluation.simulation.trial import RULE_NAMES, Trial
from desktop_screener.presentation.charts.canvas import render_svg
from desktop_screener.presentation.charts.chart import Axis, Band, Line, LineChart
from desktop_screener.util.files import write_atomically

_SVG_SIZE = (820, 540)
_POINT_COUNT = 200
_RULE_COLORS = {RuleName.DEFAULT: "accent", RuleName.SWIFT: "exclude", RuleName.HYPERGEOMETRIC: "include"}


def check_chart_path(path: Path) -> None:
    """Raise `FileError` unless `path` is an SVG file name in an existing directory."""
    if path.suffix.lower() != ".svg":
        raise FileError(path, "the chart is SVG, so its name must end in .svg.")
    if not path.parent.is_dir():
        raise FileError(path, "its folder does not exist.")


def write_recall_chart(path: Path, trial: Trial, settings: Settings) -> None:
    """Write an SVG chart of the true recall, the estimates and each rule's stopping point."""
    svg = render_svg(_create_recall_chart(trial, settings), *_SVG_SIZE)
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(svg, encoding="utf-8")


def _create_recall_chart(trial: Trial, settings: Settings) -> LineChart:
    record_count = len(trial.labels)
    counts = np.unique(np.linspace(trial.known_count, record_count, _POINT_COUNT).astype(int)).tolist()
    advice_by_rule = {
        rule: [(count, trial.compute_advice(count, replace(settings, rule=rule))) for count in counts]
        for rule in (RuleName.DEFAULT, RuleName.SWIFT)
    }
    lines = [Line("True recall", [(count, trial.compute_recall(count)) for count in [0, *counts]], "text")]
    for rule, history in advice_by_rule.items():
        estimates = [
            (count, advice.estimated_recall)
            for count, advice in history
            if advice.estimated_recall is not None
        ]
        name = f"{RULE_NAMES[rule]}: estimate"
        lines.append(Line(name, estimates, _RULE_COLORS[rule], dashed=rule is RuleName.SWIFT))
    target = float(settings.target)
    lines.append(Line("Target", [(0, target), (record_count, target)], "muted", dashed=True))
    for rule, stop in trial.evaluate_all_rules(settings).items():
        name = f"{RULE_NAMES[rule]}: stops at {stop.screened_count:,}, true recall {stop.recall:.1%}"
        marker = [(stop.screened_count, 0), (stop.screened_count, stop.recall)]
        lines.append(Line(name, marker, _RULE_COLORS[rule], dashed=True))
    intervals = {
        count: advice.interval for count, advice in advice_by_rule[RuleName.DEFAULT] if advice.interval
    }
    band = Band(
        "Default rule's 90% interval",
        lower=[(count, lower) for count, (lower, _) in intervals.items()],
        upper=[(count, upper) for count, (_, upper) in intervals.items()],
    )
    return LineChart(
        "True and estimated recall",
        x=Axis("Records read", record_count),
        y=Axis("Recall", 1, style=".0%"),
        lines=lines,
        band=band,
    )
