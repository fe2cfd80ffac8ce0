"""Cutoffs and stops of a screening order."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from desktop_screener.core.records import Record
from desktop_screener.core.settings import RuleName, Settings
from desktop_screener.evaluation.impact.orders import ScreeningOrder, find_first_advised_stop
from desktop_screener.stopping.status import compute_advice_after

ORDER = ScreeningOrder(name="Order", records=[Record()] * 101, screened_count=21, stops={RuleName.SWIFT: 15})


@pytest.mark.parametrize(
    ("cutoff", "expected"),
    [
        (RuleName.SWIFT, 15),
        (RuleName.DEFAULT, 21),
        (Fraction(1, 10), 11),
        (Fraction(1), 21),
        (1, 1),
        (50, 21),
    ],
)
def test_resolve_cutoff_returns_screened_count(cutoff, expected):
    assert ORDER.resolve_cutoff(cutoff) == expected


def test_list_preset_cutoffs_omits_fractions_that_were_not_reached():
    assert ORDER.list_preset_cutoffs() == {
        "SWIFT's rule": 15,
        "Last record read": 21,
        "5% of the records": 6,
        "10% of the records": 11,
        "20% of the records": 21,
    }


@settings(max_examples=10)
@given(st.sets(st.integers(0, 69), max_size=8), st.sets(st.integers(0, 69), max_size=4))
def test_find_first_advised_stop_matches_advice_after_every_record(late_include_rows, manual_rows):
    labels = np.array([row < 8 or row in late_include_rows for row in range(70)])
    is_evidence = np.array([row not in manual_rows for row in range(70)])
    rule_settings = Settings(rule=RuleName.SWIFT, target_percent=85)
    stop_counts = (
        count
        for count in range(1, 71)
        if is_evidence[count - 1]
        and compute_advice_after(labels[:count], is_evidence[:count], 90, rule_settings).can_stop
    )
    assert find_first_advised_stop(labels, is_evidence, 90, rule_settings) == next(stop_counts, None)
