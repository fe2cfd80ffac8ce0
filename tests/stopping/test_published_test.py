"""The recall that the hypergeometric test establishes, and the forecast until it passes."""

from dataclasses import replace

import numpy as np
import pytest
from buscarpy import calculate_h0

from desktop_screener.core.settings import Settings
from desktop_screener.stopping.evidence import Evidence
from desktop_screener.stopping.published_test import PublishedTest
from desktop_screener.stopping.rules.hypergeometric import compute_p_value


def create_test(sequence, unread_count, settings):
    evidence = Evidence(sequence, int(sequence.sum()), unread_count)
    return PublishedTest(evidence, settings, compute_p_value(evidence, settings.target))


def draw_sequence(seed, length):
    return np.random.default_rng(seed).random(length) < 0.8 * np.exp(-np.arange(length) / 60)


@pytest.mark.parametrize(("seed", "confidence_percent"), [(0, 95), (1, 95), (2, 90), (3, 99)])
def test_established_percent_is_highest_that_buscarpy_passes(seed, confidence_percent):
    sequence = draw_sequence(seed, 300)
    percent = create_test(sequence, 700, Settings(confidence_percent=confidence_percent)).established_percent
    # The offset keeps buscarpy's floating-point division from rounding an exact quotient down.
    passing, failing = (
        calculate_h0(sequence.astype(int), 1000, value / 100 - 1e-9) for value in (percent, percent + 1)
    )
    assert passing < 1 - confidence_percent / 100 <= failing


def test_established_percent_is_zero_without_enough_evidence():
    assert create_test(np.array([False, True]), 100_000, Settings()).established_percent == 0


def test_forecast_exceeds_minimum_while_includes_are_frequent():
    test = create_test(np.arange(400) % 4 == 0, 3000, Settings())
    assert test.excludes_to_pass < test.remaining_records <= 3000


def test_passed_test_needs_no_more_records():
    test = create_test(draw_sequence(0, 900), 100, Settings())
    assert (test.is_passed, test.remaining_records) == (True, 0)
    assert test.established_percent >= 95
    assert replace(test, can_continue=False).remaining_records is None
