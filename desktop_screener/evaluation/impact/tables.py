"""Table rows and summary sentences for the GUI and the command line."""

import re
from collections.abc import Sequence
from fractions import Fraction

from desktop_screener.evaluation.impact.analysis import AnalyzedOrder, ImpactAnalysis, compute_mean_mod
from desktop_screener.evaluation.impact.outcome_change import BiasDirection, OutcomeChange, average_changes
from desktop_screener.evaluation.meta_analysis.pooling import format_number
from desktop_screener.evaluation.metrics.scores import (
    DEFAULT_FRACTIONS,
    compute_scores,
    format_percentage,
    format_score_rows,
)
from desktop_screener.evaluation.simulation.trial import RULE_NAMES

CHANGE_HEADINGS = (
    "Outcome",
    "Conclusion",
    "Missed",
    "All studies",
    "Studies found",
    "Difference",
    "Off interval",
)
STOP_HEADINGS = ("Order of reading", "Stopping rule", "Read", "Share", "Recall", "MoD")
_DIRECTION_SIGNS: dict[BiasDirection | None, str] = {
    BiasDirection.OVERESTIMATE: "+",
    BiasDirection.UNDERESTIMATE: "−",
}
_METRIC_DESCRIPTIONS = {
    "Average precision": "How early the includes come. 1 is best",
    "MoD": "How far the pooled effects are off, with this share of the records read",
    "Last include": "Records read to find every include",
    "WSS": "Work saved over reading in random order, at this recall",
    "Least WSS": "The WSS of the worst possible order",
    "Greatest WSS": "The WSS of the best possible order",
    "TNR": "The share of excludes left unread, or normalised WSS. It compares across reviews",
    "Precision": "The share of includes among the records read",
    "nP": "Normalised precision, from 0 for the worst order to 1 for the best",
    "snP": "The square root of nP",
    "Recall": "The share of includes found",
}
# Matches the level in a metric's display name, as in "WSS@95%" or "Recall at 30% read".
_METRIC_LEVEL = re.compile("(?:@| at ).*")


def format_change_row(change: OutcomeChange) -> list[str]:
    """Return the cells of `change` under `CHANGE_HEADINGS`."""
    if change.interval_distance is None:
        distance = ""
    else:
        distance = format_number(change.interval_distance) if change.interval_distance else "No"
    return [
        change.outcome.name,
        change.conclusion_change or "Same",
        f"{len(change.missed_studies)} of {len(change.outcome.studies)}",
        str(change.original.interval),
        str(change.partial.interval) if change.partial else "Not estimable",
        f"{_DIRECTION_SIGNS.get(change.direction, '')}{change.magnitude:.1%}",
        distance,
    ]


def format_conclusion(changes: Sequence[OutcomeChange]) -> str:
    """Return a sentence with the number of outcomes whose conclusion changes."""
    changed_count = sum(change.conclusion_change is not None for change in changes)
    if not changed_count:
        return "No conclusion would have changed."
    noun = "outcome" if len(changes) == 1 else "outcomes"
    return f"The conclusion would have changed for {changed_count} of {len(changes)} {noun}."


def format_summary(changes: Sequence[OutcomeChange]) -> str:
    """Return sentences with the number of missed studies and the means over `changes`."""
    means = average_changes(changes)
    missed_count = len({study for change in changes for study in change.missed_studies})
    return (
        f"Studies missed: {missed_count}. The pooled effects differ by {means['mod']:.1%} on average (MoD). "
        f"Same direction: {means['same_sign']:.0%} of outcomes. Estimable: {means['estimable']:.0%}."
    )


def format_mod_rows(
    columns: Sequence[Sequence[ImpactAnalysis]], fractions: Sequence[Fraction] = DEFAULT_FRACTIONS
) -> list[list[str]]:
    """Return a row of mean MoD for each of `fractions`. A column holds one system's analyses, if any."""
    rows = []
    for fraction in fractions:
        cells = [f"{compute_mean_mod(analyses, fraction):.1%}" if analyses else "" for analyses in columns]
        rows.append([f"MoD@{format_percentage(fraction)}%", *cells])
    return rows


def format_metric_rows(analyzed_orders: Sequence[AnalyzedOrder], target: Fraction) -> list[list[str]]:
    """Return each metric's name, its description and its value per order. All orders need `includes`."""
    columns = [compute_scores(order.includes, [target]) for order, _ in analyzed_orders if order.includes]
    average_precision_row, *other_rows = format_score_rows(columns)
    analyses = [[analysis] if analysis else [] for _, analysis in analyzed_orders]
    mod_rows = format_mod_rows(analyses) if any(analyses) else []
    return [
        [name, _METRIC_DESCRIPTIONS[_METRIC_LEVEL.sub("", name)], *values]
        for name, *values in (average_precision_row, *mod_rows, *other_rows)
    ]


def format_stop_rows(analyzed_orders: Sequence[AnalyzedOrder]) -> list[list[str]]:
    """Return a row under `STOP_HEADINGS` for each stop of each order that has `includes`."""
    return [
        [
            order.name,
            RULE_NAMES[rule],
            f"{screened_count:,}",
            f"{screened_count / len(order.records):.0%}",
            f"{order.includes.compute_recall(screened_count):.1%}",
            f"{average_changes(analysis.compute_changes(rule))['mod']:.1%}" if analysis else "",
        ]
        for order, analysis in analyzed_orders
        if order.includes
        for rule, screened_count in order.stops.items()
    ]
