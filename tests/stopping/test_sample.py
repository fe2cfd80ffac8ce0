"""Tests of the bounds from a validation sample."""

from fractions import Fraction
from math import comb

from hypothesis import given
from hypothesis import strategies as st

from desktop_screener.stopping.sample import compute_max_remaining_includes, compute_sample_size

CONFIDENCES = st.sampled_from(["0.5", "0.9", "0.95", "0.999"]).map(Fraction)


@given(st.lists(st.integers(0, 200), min_size=3, max_size=3), CONFIDENCES)
def test_compute_max_remaining_includes_matches_exact_arithmetic(counts, confidence):
    include_count, sample_size, unread_count = sorted(counts)

    def compute_p_value(population_includes):
        combination_count = sum(
            comb(population_includes, count) * comb(unread_count - population_includes, sample_size - count)
            for count in range(include_count + 1)
        )
        return Fraction(combination_count, comb(unread_count, sample_size))

    expected = max(
        remaining_count
        for remaining_count in range(unread_count - sample_size + 1)
        if compute_p_value(include_count + remaining_count) > 1 - confidence
    )
    assert (
        compute_max_remaining_includes(unread_count, sample_size, include_count, float(confidence))
        == expected
    )


def test_compute_max_remaining_includes_follows_rule_of_three():
    bound = compute_max_remaining_includes(100_000, sample_size=300, include_count=0, confidence=0.95)
    assert 980 <= bound < 1000


@given(st.integers(0, 5000), st.integers(0, 40), CONFIDENCES.map(float))
def test_compute_sample_size_returns_minimum(unread_count, max_missed_includes, confidence):
    sample_size = compute_sample_size(unread_count, max_missed_includes, confidence)
    assert compute_max_remaining_includes(unread_count, sample_size, 0, confidence) <= max_missed_includes
    if sample_size > 0:
        assert (
            compute_max_remaining_includes(unread_count, sample_size - 1, 0, confidence) > max_missed_includes
        )
