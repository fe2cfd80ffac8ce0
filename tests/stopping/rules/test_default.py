"""Tests of the default stopping rule."""

from dataclasses import replace

import numpy as np
import pytest

from desktop_screener.core.settings import RuleName, Settings
from desktop_screener.stopping.rules.default import DefaultRule
from tests.helpers.stopping import (
    create_evidence,
    create_prefix_evidence,
    find_stop_length,
    generate_sequence,
)


def compute_recall_at_stop(sequence, known_include_count=0):
    stop_length = find_stop_length(sequence, known_include_count, is_single_stage=True)
    return (known_include_count + sequence[:stop_length].sum()) / (known_include_count + sequence.sum())


@pytest.mark.parametrize("separation", [2, 3.5, 9])
def test_default_rule_stops_no_later_at_lower_target(separation):
    sequence = generate_sequence(2000, 100, separation)
    stop_lengths = [find_stop_length(sequence, target_percent=percent) for percent in (80, 85, 90, 95, 99)]
    assert stop_lengths == sorted(stop_lengths)


def test_default_rule_stops_later_at_higher_confidence():
    sequence = generate_sequence(2000, 100, separation=2.5)
    stop_lengths = [find_stop_length(sequence, confidence_percent=percent) for percent in (80, 95, 99)]
    assert stop_lengths[0] < stop_lengths[1] < stop_lengths[2]


def test_default_rule_reaches_target_before_hypergeometric_rule_on_good_ranking():
    sequence = generate_sequence(4000, 100, separation=3)
    assert compute_recall_at_stop(sequence) >= 0.95
    assert find_stop_length(sequence, is_single_stage=True) < 0.8 * find_stop_length(
        sequence, rule=RuleName.HYPERGEOMETRIC
    )


@pytest.mark.parametrize(
    ("record_count", "include_count", "separation", "known_include_count"),
    [
        pytest.param(600, 30, 0, 0, id="random order"),
        pytest.param(600, 150, 0, 0, id="random order with many includes"),
        pytest.param(600, 3, 1, 0, id="few includes"),
        pytest.param(60, 12, 1, 0, id="few records"),
        pytest.param(600, 60, 1.5, 0, id="weak ranking"),
        pytest.param(400, 8, 0, 100, id="random order after update"),
    ],
)
def test_default_rule_reaches_target_in_19_of_20_trials(
    record_count, include_count, separation, known_include_count
):
    sequences = [generate_sequence(record_count, include_count, separation, seed) for seed in range(20)]
    assert sum(compute_recall_at_stop(sequence, known_include_count) >= 0.95 for sequence in sequences) >= 19


def test_default_rule_stops_later_in_single_stage_review():
    sequence = generate_sequence(3000, 300, separation=2)
    assert find_stop_length(sequence, is_single_stage=True) > find_stop_length(sequence)


def test_default_rule_requires_more_evidence_in_update():
    sequence = generate_sequence(3000, 100, separation=2)
    evidence = create_prefix_evidence(sequence, find_stop_length(sequence))
    assert DefaultRule(Settings()).is_met(evidence)
    assert not DefaultRule(Settings()).is_met(replace(evidence, is_update=True))


def test_default_rule_requires_longer_gap_with_more_unread_records():
    labels = np.append(generate_sequence(100, 60, separation=1), np.zeros(200, bool))
    is_met = [DefaultRule(Settings()).is_met(create_evidence(labels, count)) for count in (300, 30_000)]
    assert is_met == [True, False]


@pytest.mark.parametrize("is_single_stage", [False, True])
def test_default_rule_stays_met_through_further_excludes(is_single_stage):
    rule = DefaultRule(Settings(is_single_stage=is_single_stage))
    for include_count in range(1, 41):
        curve = create_evidence(np.arange(2000) < include_count, unread_count=0).gain_curve
        is_met = (rule.compute_limit_ratios(curve, np.arange(100.0, 2000, 25)) < 1).tolist()
        assert is_met == sorted(is_met), include_count


def test_default_rule_reads_over_half_when_no_miss_is_allowed():
    assert 1100 <= find_stop_length(np.arange(2000) < 12) < 1700


def test_default_rule_reads_nearly_all_at_constant_rate_when_no_miss_is_allowed():
    assert find_stop_length(np.arange(2000) % 150 == 0) > 1950
