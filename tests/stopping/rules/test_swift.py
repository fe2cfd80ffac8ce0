"""Tests of SWIFT's recall estimate."""

import pytest

from desktop_screener.stopping.rules.swift import estimate_swift_recall
from tests.helpers.stopping import create_evidence


@pytest.mark.parametrize(
    ("labels", "unread_count", "known_include_count", "expected"),
    [
        pytest.param([1, 1, 0, 0, 1] + [0] * 16, 100, 0, 3 / (3 + 2 / 20 * 100), id="trailing excludes"),
        pytest.param([1, 0, 0, 1, 0, 1, 0], 70, 0, 3 / (3 + 2 / 6 * 70), id="window starts with excludes"),
        pytest.param([1, 0, 1, 0], 10, 4, 6 / (6 + 2 / 4 * 10), id="window is whole sequence"),
        pytest.param([1, 1, 0], 100, 0, None, id="too few includes"),
        pytest.param([1, 0, 0], 100, 9, None, id="too few includes in sequence"),
        pytest.param([0], 0, 0, 1, id="no unread records"),
    ],
)
def test_estimate_swift_recall_matches_formula(labels, unread_count, known_include_count, expected):
    evidence = create_evidence(labels, unread_count, known_include_count)
    assert estimate_swift_recall(evidence, lookback=2) == pytest.approx(expected)
