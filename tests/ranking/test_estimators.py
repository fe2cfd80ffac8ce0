import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import expit
from sklearn.base import clone

from desktop_screener.ranking.estimators import (
    LogisticClassifier,
    SimilarityClassifier,
    WeightedRidgeClassifier,
)

DENSE_FEATURES = np.insert(np.random.default_rng(0).random((10, 40), np.float32), 40, 1, axis=1)
LABELS = np.arange(10) < 2
RIDGE = WeightedRidgeClassifier(alpha=5.0, include_weight=10.0, tol=1e-6)
LOGISTIC = LogisticClassifier(tol=1e-8)


@pytest.fixture
def features():
    return sparse.csr_array(DENSE_FEATURES)


def test_ridge_matches_normal_equations(features):
    # Two includes and eight excludes: 10 * sqrt(8 / 2).
    weighted_transpose = DENSE_FEATURES.T * np.where(LABELS, 20, 1)
    penalties = 5 * np.eye(41)
    expected = np.linalg.solve(
        weighted_transpose @ DENSE_FEATURES + penalties, weighted_transpose @ np.where(LABELS, 1, -1)
    )
    classifier = clone(RIDGE).fit(features, LABELS)
    assert_allclose(classifier.coef_, expected, atol=1e-4)


def test_logistic_penalizes_intercept(features):
    classifier = clone(LOGISTIC).fit(features, LABELS)
    # At the optimum, the gradient of the log loss cancels that of the penalty.
    residuals = LABELS - expit(classifier.decision_function(features))
    assert classifier.coef_[-1] == pytest.approx(residuals.sum(), abs=1e-4)


def test_similarity_sums_dot_products_with_includes(features):
    scores = SimilarityClassifier().fit(features, LABELS).decision_function(features)
    assert_allclose(scores, (DENSE_FEATURES[:, :-1] @ DENSE_FEATURES[LABELS, :-1].T).sum(axis=1), rtol=1e-5)


def test_ridge_predicts_separable_labels():
    features = sparse.csr_array(10 * np.eye(10, dtype=np.float32))
    assert_array_equal(clone(RIDGE).fit(features, LABELS).predict(features), LABELS)


@pytest.mark.parametrize("classifier", [RIDGE, LOGISTIC])
def test_fit_does_not_modify_features(classifier, features):
    clone(classifier).fit(features, LABELS)
    assert_array_equal(features.toarray(), DENSE_FEATURES)


@pytest.mark.parametrize("classifier", [RIDGE, LOGISTIC, SimilarityClassifier()])
def test_decision_function_keeps_float32(classifier, features):
    assert clone(classifier).fit(features, LABELS).decision_function(features).dtype == np.float32
