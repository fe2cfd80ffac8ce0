"""Tests of the replay against the advice after every record."""

import hypothesis
import numpy as np
import pytest
from hypothesis import strategies as st

from desktop_screener.core.settings import RuleName, Settings
from desktop_screener.stopping.advice import compute_advice
from desktop_screener.stopping.evidence import Evidence
from desktop_screener.stopping.replay import find_first_stop


def find_first_stop_by_advice(sequence, known_include_count, known_exclude_count, record_count, settings):
    for length in range(len(sequence) + 1):
        include_count = known_include_count + int(sequence[:length].sum())
        screened_count = known_include_count + known_exclude_count + length
        evidence = Evidence(sequence[:length], include_count, unread_count=record_count - screened_count)
        advice = compute_advice(evidence, settings, exclude_count=screened_count - include_count)
        if advice.can_stop:
            return length
    return None


@pytest.mark.parametrize("rule", RuleName)
@hypothesis.settings(max_examples=20)
@hypothesis.given(
    length=st.integers(0, 130),
    decay_length=st.sampled_from([1, 10, 30, 1000]),
    known_include_count=st.sampled_from([0, 1, 30]),
    known_exclude_count=st.integers(0, 1),
    unread_count=st.sampled_from([0, 3, 100]),
    target_percent=st.sampled_from([50.0, 80.0, 95.0, 99.9]),
    confidence_percent=st.sampled_from([50.0, 95.0, 99.0]),
    lookback=st.integers(1, 4),
)
def test_find_first_stop_matches_advice(
    rule,
    length,
    decay_length,
    known_include_count,
    known_exclude_count,
    unread_count,
    target_percent,
    confidence_percent,
    lookback,
):
    include_rates = 0.8 * np.exp(-np.arange(length) / decay_length)
    arguments = {
        "sequence": np.random.default_rng(length).random(length) < include_rates,
        "known_include_count": known_include_count,
        "known_exclude_count": known_exclude_count,
        "record_count": length + known_include_count + known_exclude_count + unread_count,
        "settings": Settings(
            rule=rule, target_percent=target_percent, confidence_percent=confidence_percent, lookback=lookback
        ),
    }
    assert find_first_stop(**arguments) == find_first_stop_by_advice(**arguments)
