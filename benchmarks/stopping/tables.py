"""The tables of the stopping benchmark.

Each `print_*` function takes the cases and the default rule's constants by review name.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from benchmarks.screening.tables import print_table
from benchmarks.stopping.trials import HEADLINE_CONDITION, map_cases
from desktop_screener.core.settings import RuleName
from desktop_screener.stopping.forecast import forecast_remaining_records
from desktop_screener.stopping.rules.default import DefaultRule

ESTIMATE_POINT_COUNT = 20
MIN_ESTIMATE_LENGTH = 20


def print_rules(cases, constants):
    """Print each rule's unread fraction / share on target / lowest recall by condition."""
    rows = []
    for condition, group in _group_cases(cases, "condition").items():
        columns = [map_cases(_replay_default_rule, group, constants=constants)]
        columns += [
            map_cases(_replay_rule, group, rule=rule) for rule in (RuleName.HYPERGEOMETRIC, RuleName.SWIFT)
        ]
        severe_count = sum(stop.recall < float(group[0].settings.target) - 0.05 - 1e-9 for stop in columns[0])
        default, *published = (_format_stops(stops, group[0].settings) for stops in columns)
        rows.append([condition, len(group), default, severe_count, *published])
    print_table(["Condition", "Trials", "Default", "Far short", "Hypergeometric", "SWIFT"], rows)


def print_reviews(cases, constants):
    """Print the default rule's results for each review of the headline condition."""
    rows = []
    for name, group in _group_cases(
        _group_cases(cases, "condition")[HEADLINE_CONDITION], "review_name"
    ).items():
        trial = group[0].trial
        stops = [_replay_default_rule(case, constants) for case in group]
        counts = [len(trial.labels), int(trial.labels.sum()), int(trial.true_labels.sum())]
        rows.append([name, *counts, _format_stops(stops, group[0].settings)])
    print_table(["Review", "Records", "Includes", "Final includes", "Default"], rows)


def print_estimate(cases, constants):
    """Print the interval's coverage and the median errors, at evenly spaced points up to each stop."""
    rows = []
    for condition, group in _group_cases(cases, "condition").items():
        samples = np.concatenate(map_cases(_sample_estimates, group, constants=constants))
        is_covered, recall_errors, forecast_errors = samples.T
        medians = (f"{np.median(np.abs(errors)):.1%}" for errors in (recall_errors, forecast_errors))
        rows.append([condition, f"{is_covered.mean():.0%}", *medians])
    print_table(["Condition", "Coverage", "Error of recall", "Error of the forecast, of all records"], rows)


def print_checks(cases, _constants):
    """Print the results of accepting every full-text check, with the application's constants."""
    rows = []
    for condition, group in _group_cases(cases, "condition").items():
        if group[0].settings.is_single_stage:
            continue
        checked = map_cases(_replay_checks, group)
        unchecked = map_cases(_replay_rule, group, rule=RuleName.DEFAULT)
        saved_counts = [
            first.screened_count - second.screened_count
            for first, second in zip(unchecked, checked, strict=True)
        ]
        assessed_count = np.mean([stop.assessed_count for stop in checked])
        rows.append(
            [
                condition,
                _format_stops(checked, group[0].settings),
                f"{np.mean(saved_counts):.0f}",
                f"{assessed_count:.0f}",
            ]
        )
    print_table(["Condition", "With checks", "Abstracts saved", "Full texts assessed early"], rows)


def _group_cases(cases, attribute):
    groups = defaultdict(list)
    for case in cases:
        groups[getattr(case, attribute)].append(case)
    return groups


def _replay_default_rule(case, constants):
    return case.trial.evaluate_rule(case.settings, constants[case.review_name])


def _replay_rule(case, rule):
    return case.trial.evaluate_rule(replace(case.settings, rule=rule))


def _replay_checks(case):
    return case.trial.evaluate_full_text_checks(case.settings)


def _sample_estimates(case, constants):
    """Return rows of whether the interval covers the recall, and the errors of the estimate and forecast."""
    trial = case.trial
    rule = DefaultRule(case.settings, constants[case.review_name])
    stop_length = _replay_default_rule(case, constants).screened_count - trial.known_count
    rows = []
    for length in np.linspace(
        min(MIN_ESTIMATE_LENGTH, stop_length), stop_length, ESTIMATE_POINT_COUNT
    ).astype(int):
        evidence = case.get_evidence().truncate_sequence(length)
        if evidence.unread_count and (estimate := rule.estimate_recall(evidence)):
            recall = trial.compute_recall(trial.known_count + length)
            forecast = 0 if length == stop_length else forecast_remaining_records(rule, evidence)
            lower, upper = estimate.interval
            forecast_error = (length + forecast - stop_length) / len(trial.labels)
            rows.append((lower <= recall <= upper, estimate.recall - recall, forecast_error))
    return np.reshape(rows, (-1, 3))


def _format_stops(stops, settings):
    recalls = np.array([stop.recall for stop in stops])
    unread_fraction = 1 - np.mean([stop.screened_fraction for stop in stops])
    return f"{unread_fraction:.1%} / {np.mean(recalls >= float(settings.target)):.1%} / {recalls.min():.3f}"
