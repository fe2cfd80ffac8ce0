"""Properties of the metrics at a fixed recall."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_screener.evaluation.metrics.scores import IncludePositions

RANKINGS = st.lists(st.booleans(), min_size=2, max_size=80).filter(lambda labels: len(set(labels)) == 2)
RECALLS = st.integers(1, 100).map(lambda percentage: Fraction(percentage, 100))


def compute_matrix(labels, recall):
    return IncludePositions.from_labels(labels).compute_confusion_matrix(recall)


@given(RANKINGS, RECALLS)
def test_confusion_matrix_truncates_ranking_at_recall(labels, recall):
    matrix = compute_matrix(labels, recall)
    cutoff = next(count for count in range(len(labels) + 1) if sum(labels[:count]) >= recall * sum(labels))
    assert matrix.true_negatives == labels[cutoff:].count(False)
    assert matrix.wss == pytest.approx(recall - cutoff / len(labels))


@given(RANKINGS, RECALLS)
def test_tnr_equals_normalized_wss(labels, recall):
    matrix = compute_matrix(labels, recall)
    assert matrix.tnr == pytest.approx((matrix.wss - matrix.wss_min) / (matrix.wss_max - matrix.wss_min))


@given(RANKINGS, RECALLS)
def test_np_and_squared_snp_equal_normalized_precision(labels, recall):
    matrix = compute_matrix(labels, recall)
    min_precision = matrix.true_positives / (matrix.true_positives + matrix.exclude_count)
    expected = pytest.approx((matrix.precision - min_precision) / (1 - min_precision))
    metrics = matrix.compute_metrics()
    assert metrics["np"] == expected
    assert metrics["snp"] ** 2 == expected


@given(RANKINGS, RECALLS)
def test_worst_ranking_has_minimum_metrics(labels, recall):
    matrix = compute_matrix(sorted(labels), recall)
    assert (matrix.wss, matrix.tnr, matrix.normalized_precision) == (matrix.wss_min, 0, 0)


@given(RANKINGS, RECALLS)
def test_best_ranking_has_maximum_metrics(labels, recall):
    matrix = compute_matrix(sorted(labels, reverse=True), recall)
    assert (matrix.wss, matrix.tnr, matrix.normalized_precision) == (matrix.wss_max, 1, 1)
