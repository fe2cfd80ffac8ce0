"""The metrics of a completed screening."""

from fractions import Fraction

import numpy as np
import pytest

from desktop_screener.evaluation.simulation.trial import StopMetrics, Trial, average_stop_metrics

TRIAL = Trial(np.array([1, 0, 1, 1, 0, 0, 0, 1, 0, 0], bool))


@pytest.mark.parametrize(("target", "expected"), [(Fraction(3, 4), 0.35), (Fraction(95, 100), 0.15)])
def test_compute_wss_stops_at_target_recall(target, expected):
    assert TRIAL.compute_wss(target) == pytest.approx(expected)


def test_compute_loss_counts_inverted_pairs():
    assert TRIAL.compute_loss() == (0 + 1 + 1 + 4) / 24


def test_average_stop_metrics_returns_means_by_json_key():
    stops = [
        StopMetrics(screened_count=40, screened_fraction=0.4, recall=0.9, theoretical_wss=0.6),
        StopMetrics(screened_count=60, screened_fraction=0.6, recall=1, theoretical_wss=0.6),
    ]
    assert average_stop_metrics(stops, Fraction(95, 100)) == pytest.approx(
        {
            "read": 50,
            "screened": 0.5,
            "recall": 0.95,
            "theoretical_wss": 0.6,
            "obtained_wss": 0.45,
            "cost": 0.15,
            "assessed": 0,
            "on_target": 0.5,
        }
    )
