"""Linear scikit-learn classifiers of includes (label `True`) against excludes (label `False`).

The last feature must be a constant. Its coefficient is the intercept, which is penalized like the others.
"""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression, ridge_regression

type _Coefficients = NDArray[np.floating]


class LinearClassifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """The base class. Coefficients are `float32`, so that scoring does not upcast the feature matrix."""

    def fit(self, features: sparse.csr_array, y: NDArray[np.bool_]) -> Self:
        """Fit `coef_` to the labels `y`."""
        # The vectorizer's output is finite, and checking that would read all of it twice.
        with config_context(assume_finite=True):
            self.coef_ = np.asarray(self._solve(features, y), np.float32)
        self.classes_ = np.array([False, True])
        return self

    def decision_function(self, features: sparse.csr_array) -> NDArray[np.float32]:
        """Return a score for every row. A higher score means a likelier include."""
        return np.asarray(features @ self.coef_)

    def predict(self, features: sparse.csr_array) -> NDArray[np.bool_]:
        """Return for every row whether its score is positive."""
        return self.decision_function(features) > 0

    @abstractmethod
    def _solve(self, features: sparse.csr_array, labels: NDArray[np.bool_]) -> _Coefficients:
        """Return the coefficients."""


class WeightedRidgeClassifier(LinearClassifier):
    """Ridge regression on the targets +1 and -1, with weighted includes.

    An include weighs `include_weight * sqrt(exclude_count / include_count)` excludes, because a missed
    include is the costlier error. `alpha` is the L2 penalty. Both classes must be present.
    """

    def __init__(self, *, alpha: float, include_weight: float, tol: float) -> None:
        self.alpha = alpha
        self.include_weight = include_weight
        self.tol = tol

    def _solve(self, features: sparse.csr_array, labels: NDArray[np.bool_]) -> _Coefficients:
        class_ratio = np.count_nonzero(~labels) / np.count_nonzero(labels)
        sample_weights = np.where(labels, self.include_weight * np.sqrt(class_ratio), 1.0)
        # Scaling the rows here is equivalent to passing `sample_weight`, with which the solver takes about
        # 40% longer at 2,000 rows.
        row_scales = np.sqrt(sample_weights, dtype=np.float32)
        values = np.repeat(row_scales, np.diff(features.indptr))
        values *= features.data
        design_matrix = sparse.csr_array((values, features.indices, features.indptr), shape=features.shape)
        targets = np.where(labels, row_scales, -row_scales)
        # The function skips the input validation of the `Ridge` class.
        coefficients: _Coefficients = ridge_regression(
            design_matrix, targets, self.alpha, solver="sparse_cg", tol=self.tol, check_input=False
        )
        return coefficients


class LogisticClassifier(LinearClassifier):
    """`LogisticRegression` with the L2 penalty applied to the intercept too. Both classes must be present."""

    def __init__(self, *, tol: float) -> None:
        self.tol = tol

    def _solve(self, features: sparse.csr_array, labels: NDArray[np.bool_]) -> _Coefficients:
        regression = LogisticRegression(solver="newton-cg", fit_intercept=False, tol=self.tol)
        return np.asarray(regression.fit(features.astype(np.float64), labels).coef_[0])


class SimilarityClassifier(LinearClassifier):
    """A classifier that needs no excludes: the score is the summed dot product with the includes."""

    def _solve(self, features: sparse.csr_array, labels: NDArray[np.bool_]) -> _Coefficients:
        coefficients: _Coefficients = features[labels].sum(axis=0)
        coefficients[-1] = 0
        return coefficients
