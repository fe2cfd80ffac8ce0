"""Tests of the forecast of the records to screen."""

import numpy as np
import pytest

from desktop_screener.core.settings import RuleName, Settings
from desktop_screener.stopping.forecast import forecast_remaining_records
from desktop_screener.stopping.rules.registry import create_rule
from tests.helpers.stopping import create_prefix_evidence, find_stop_length, generate_sequence


@pytest.mark.parametrize("rule_name", RuleName)
def test_forecast_remaining_records_approximates_actual_stop(rule_name):
    rule = create_rule(Settings(rule=rule_name))
    errors = []
    for seed in range(9):
        sequence = generate_sequence(2000, 150, separation=2, seed=seed)
        forecast = forecast_remaining_records(rule, create_prefix_evidence(sequence, 600))
        errors.append(abs(600 + forecast - find_stop_length(sequence, rule=rule_name)))
    assert np.median(errors) < 250


@pytest.mark.parametrize("rule_name", RuleName)
def test_forecast_remaining_records_is_exact_up_to_max_count_and_lower_bound_above(rule_name):
    rule = create_rule(Settings(rule=rule_name))
    evidence = create_prefix_evidence(generate_sequence(2000, 150, separation=2, seed=0), 400)
    expected = forecast_remaining_records(rule, evidence)
    for max_count in range(0, expected, 50):
        assert max_count < forecast_remaining_records(rule, evidence, max_count) <= expected
    assert forecast_remaining_records(rule, evidence, expected) == expected
