"""Tests of the hypergeometric stopping test."""

import math
from fractions import Fraction

import numpy as np
import pytest
from buscarpy import calculate_h0
from hypothesis import assume, given
from hypothesis import strategies as st

from desktop_screener.core.settings import Settings
from desktop_screener.stopping.rules.hypergeometric import (
    HypergeometricRule,
    compute_p_value,
    count_excludes_to_pass,
)
from tests.helpers.stopping import create_evidence

TARGET = Fraction(95, 100)


@given(
    prefix=st.lists(st.booleans(), min_size=1, max_size=120),
    trailing_exclude_count=st.integers(0, 400),
    unread_count=st.integers(40, 3000),
    target=st.sampled_from(["0.8", "0.9", "0.95", "0.99"]).map(Fraction),
)
def test_compute_p_value_matches_buscarpy(prefix, trailing_exclude_count, unread_count, target):
    labels = prefix + [False] * trailing_exclude_count
    # buscarpy divides in floating point, which can change the null hypothesis by one include.
    assume(math.floor(sum(labels) / float(target) + 1) == sum(labels) // target + 1)
    expected = calculate_h0(np.array(labels, int), len(labels) + unread_count, float(target))
    assert compute_p_value(create_evidence(labels, unread_count), target) == pytest.approx(expected, abs=1e-8)


def test_compute_p_value_matches_buscarpy_across_batches():
    labels = np.random.default_rng(1).random(9000) < np.geomspace(0.9, 0.005, 9000)
    expected = calculate_h0(labels.astype(int), 20_000, 0.95)
    assert 0.001 < expected < 0.999
    assert compute_p_value(create_evidence(labels, 11_000), TARGET) == pytest.approx(expected, abs=1e-7)


def test_compute_p_value_counts_known_includes():
    # With 19 includes, recall is below 95% only if two more are unread.
    evidence = create_evidence([False] * 50, unread_count=50, known_include_count=19)
    assert compute_p_value(evidence, TARGET) == pytest.approx(50 / 100 * 49 / 99)


def test_compute_p_value_returns_one_for_empty_sequence():
    assert compute_p_value(create_evidence([], unread_count=1, known_include_count=100), TARGET) == 1


@given(
    prefix=st.lists(st.booleans(), max_size=120),
    trailing_exclude_count=st.integers(0, 200),
    unread_count=st.integers(1, 2000),
    known_include_count=st.integers(0, 60),
    settings=st.builds(
        Settings,
        target_percent=st.sampled_from([50.0, 80.0, 95.0, 99.0]),
        confidence_percent=st.sampled_from([50.0, 95.0, 99.9]),
    ),
)
def test_count_excludes_to_pass_returns_minimum(
    prefix, trailing_exclude_count, unread_count, known_include_count, settings
):
    def append_excludes(count):
        labels = prefix + [False] * (trailing_exclude_count + count)
        return create_evidence(labels, unread_count - count, known_include_count)

    rule = HypergeometricRule(settings)
    exclude_count = count_excludes_to_pass(append_excludes(0), settings.target, settings.confidence)
    assert rule.is_met(append_excludes(exclude_count))
    if exclude_count > 0:
        assert not rule.is_met(append_excludes(exclude_count - 1))
