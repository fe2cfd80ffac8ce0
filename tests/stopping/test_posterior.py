"""Tests of the model of the unread final includes, and of the full-text evidence."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_screener.core.settings import Settings
from desktop_screener.stopping.advice import AdviceKind
from desktop_screener.stopping.full_text_check import add_outcomes, select_check_indices
from desktop_screener.stopping.pass_rates import infer_pass_rates
from desktop_screener.stopping.posterior import DEFAULT_CONSTANTS, RecallPosterior
from desktop_screener.stopping.rules.default import DefaultRule
from tests.helpers.stopping import (
    create_evidence,
    create_prefix_evidence,
    find_stop_length,
    generate_sequence,
    get_advice,
)

SEQUENCE = generate_sequence(4000, 400, separation=1.7)


def estimate_recall(evidence, **settings):
    return DefaultRule(Settings(**settings)).estimate_recall(evidence)


def assess_latest(evidence, count, has_passed):
    indices = np.arange(evidence.include_count)[-count:]
    return add_outcomes(evidence, indices, np.full(count, has_passed))


@pytest.mark.parametrize(("known_include_count", "has_estimate"), [(0, False), (1, True)])
def test_estimate_recall_requires_three_includes(known_include_count, has_estimate):
    evidence = create_evidence(np.arange(100) < 2, unread_count=500, known_include_count=known_include_count)
    assert (estimate_recall(evidence) is not None) == has_estimate


def test_estimate_recall_changes_under_one_point_per_exclude():
    sequence = generate_sequence(1500, 80, separation=2)
    recalls = [estimate_recall(create_prefix_evidence(sequence, length)).recall for length in range(200, 501)]
    assert np.abs(np.diff(recalls))[~sequence[200:500]].max() < 0.01


def test_estimate_recall_is_higher_for_final_includes():
    evidence = create_prefix_evidence(SEQUENCE, 1000)
    assert estimate_recall(evidence).recall > estimate_recall(evidence, is_single_stage=True).recall + 0.03


@pytest.mark.parametrize("length", [900, 1500, 1900, 2200])
def test_compute_risks_matches_sampling_from_documented_model(length):
    evidence = create_prefix_evidence(SEQUENCE, length)
    found_count = evidence.include_count
    rng = np.random.default_rng(0)
    recent_count = (((np.flatnonzero(evidence.sequence) + 0.5) / length) ** 3).sum()
    rates = 4 * rng.gamma(recent_count + 0.5, size=100_000) / found_count
    exponent = DEFAULT_CONSTANTS.decay_exponent * evidence.unread_count / length
    factors = np.clip(rates**exponent, DEFAULT_CONSTANTS.decay_floor, 1)
    missed_counts = rng.poisson(found_count / length * evidence.unread_count * rates * factors)
    expected = np.mean(found_count / (found_count + missed_counts) < 0.95)
    risk = RecallPosterior(evidence.checkpoint, None).compute_risks(Fraction(95, 100)).item()
    assert risk == pytest.approx(expected, rel=0.1, abs=0.005)


@given(st.lists(st.sampled_from([-1, 0, 1]), max_size=300))
def test_infer_pass_rates_returns_distribution(outcomes):
    rates = infer_pass_rates(np.array(outcomes, np.int8))
    assert rates.weights.sum() == pytest.approx(1)
    assert (rates.weights >= 0).all()


def test_late_includes_that_fail_bring_stop_forward():
    evidence = create_prefix_evidence(SEQUENCE, find_stop_length(SEQUENCE) - 100)
    assert get_advice(evidence).kind is AdviceKind.CONTINUE
    assert get_advice(assess_latest(evidence, 24, False)).kind is AdviceKind.STOP


def test_late_includes_that_pass_reopen_round():
    evidence = create_prefix_evidence(SEQUENCE, find_stop_length(SEQUENCE))
    advice = get_advice(assess_latest(evidence, 12, True))
    assert advice.kind is AdviceKind.REOPENED
    assert advice.remaining_records > 50


@pytest.mark.parametrize("count", [20, 130, 300])
def test_early_includes_that_fail_do_not_reopen_round(count):
    evidence = create_prefix_evidence(SEQUENCE, find_stop_length(SEQUENCE))
    assert get_advice(add_outcomes(evidence, np.arange(count), np.zeros(count, bool))).kind is AdviceKind.STOP


def test_single_stage_advice_ignores_full_text_outcomes():
    evidence = create_prefix_evidence(SEQUENCE, 1500)
    assessed = assess_latest(evidence, 24, False)
    assert get_advice(assessed, is_single_stage=True) == get_advice(evidence, is_single_stage=True)


def test_check_is_offered_only_near_stop():
    stop_length = find_stop_length(SEQUENCE)
    offer_lengths = [
        length
        for length in range(100, stop_length, 25)
        if get_advice(create_prefix_evidence(SEQUENCE, length)).full_text_check
    ]
    assert min(offer_lengths) > stop_length / 2


def test_select_check_indices_omits_assessed_includes():
    evidence = assess_latest(create_evidence([True] * 60, unread_count=100), 2, False)
    assert select_check_indices(evidence).tolist() == list(range(57, 45, -1))
