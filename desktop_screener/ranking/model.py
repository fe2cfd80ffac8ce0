"""The model presets, and training and scoring on the records of one project."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone

from desktop_screener.core.records import RecordText
from desktop_screener.core.settings import ModelName
from desktop_screener.ranking.corpus import CorpusFeatures
from desktop_screener.ranking.estimators import (
    LinearClassifier,
    LogisticClassifier,
    SimilarityClassifier,
    WeightedRidgeClassifier,
)
from desktop_screener.ranking.features import FeatureConfig
from desktop_screener.ranking.strata import interleave_strata
from desktop_screener.ranking.tokenizer import FeatureBlock, count_block_features, count_words

_FOLD_COUNT = 10


@dataclass(frozen=True, kw_only=True)
class ModelPreset:
    """The components of a model that a project can select."""

    feature_config: FeatureConfig
    # Unfitted: training fits a clone.
    classifier: LinearClassifier
    is_stratified: bool


PRESETS = {
    ModelName.DEFAULT: ModelPreset(
        feature_config=FeatureConfig(
            count_features=count_block_features,
            block_weights={
                FeatureBlock.WORDS: 0.55,
                FeatureBlock.WORD_BIGRAMS: 0.7,
                FeatureBlock.TITLE_CHARACTER_NGRAMS: 0.1,
                FeatureBlock.KEYWORDS: 0.25,
            },
            topic_count=30,
            topic_weight=0.07,
            intercept_scaling=2**0.5,
        ),
        classifier=WeightedRidgeClassifier(alpha=100.0, include_weight=200.0, tol=1e-2),
        is_stratified=True,
    ),
    ModelName.SWIFT: ModelPreset(
        feature_config=FeatureConfig(count_features=count_words, block_weights={FeatureBlock.WORDS: 1.0}),
        classifier=LogisticClassifier(tol=1e-6),
        is_stratified=False,
    ),
}


class Learner:
    """A model preset applied to a fixed set of records, which it addresses by row index."""

    def __init__(self, model: ModelName, features: CorpusFeatures) -> None:
        self.model = model
        self._preset = PRESETS[model]
        self.features = features

    def fit_classifier(
        self,
        rows: NDArray[np.intp],
        labels: NDArray[np.bool_],
        inclusion_text: str = "",
        exclusion_text: str = "",
    ) -> LinearClassifier | None:
        """Return a classifier fitted to the `labels` of `rows`, or None if no include has any feature.

        `inclusion_text` and `exclusion_text` count as one decision apiece, so decisions soon outweigh them.
        """
        training_matrix = self.features.matrix[rows]
        for text, label in ((inclusion_text, True), (exclusion_text, False)):
            if not text:
                continue
            text_features = self.features.vectorizer.transform([RecordText(text)])
            if _has_features(text_features).item():
                training_matrix = sparse.vstack([training_matrix, text_features], format="csr")
                labels = np.append(labels, label)
        if not _has_features(training_matrix)[labels].any():
            return None
        classifier = SimilarityClassifier() if labels.all() else clone(self._preset.classifier)
        return classifier.fit(training_matrix, labels)

    def rank_rows(
        self, classifier: LinearClassifier, is_candidate: NDArray[np.bool_], unranked_rows: NDArray[np.intp]
    ) -> NDArray[np.intp]:
        """Return the rows at which `is_candidate` is true, in screening order.

        `unranked_rows` are the other rows, except those that the ranking has selected.
        """
        scores = classifier.decision_function(self.features.matrix)
        # A stable sort of shuffled rows keeps ties independent of the file order.
        shuffled_rows: NDArray[np.intp] = self.features.vectorizer.shuffled_rows_
        undecided_rows = shuffled_rows[is_candidate[shuffled_rows]]
        ranked_rows = undecided_rows[_argsort_descending(scores[undecided_rows])]
        if not self._preset.is_stratified:
            return ranked_rows
        return interleave_strata(
            ranked_rows,
            language_ids=self.features.language_ids,
            is_title_only=self.features.is_title_only,
            unranked_rows=unranked_rows,
        )

    def rank_excluded_rows(
        self, rows: NDArray[np.intp], labels: NDArray[np.bool_], inclusion_text: str, exclusion_text: str
    ) -> NDArray[np.intp]:
        """Return the excluded `rows` by descending cross-validated score.

        The result is empty if a fold has no include to train on.
        """
        exclude_indices = np.flatnonzero(~labels)
        labeled_matrix = self.features.matrix[rows]
        exclude_scores = np.zeros(len(exclude_indices))
        for fold in range(min(_FOLD_COUNT, len(exclude_indices))):
            test_indices = exclude_indices[fold::_FOLD_COUNT]
            classifier = self.fit_classifier(
                np.delete(rows, test_indices), np.delete(labels, test_indices), inclusion_text, exclusion_text
            )
            if classifier is None:
                return np.empty(0, np.intp)
            scores = classifier.decision_function(labeled_matrix)
            # The scores of different folds have different offsets, so they are made relative to the includes.
            intercept = classifier.coef_[-1] * self._preset.feature_config.intercept_scaling
            offset = scores[labels].mean() if labels.any() else intercept
            exclude_scores[fold::_FOLD_COUNT] = scores[test_indices] - offset
        return rows[exclude_indices[np.argsort(-exclude_scores, kind="stable")]]


def _has_features(matrix: sparse.csr_array) -> NDArray[np.bool_]:
    """Return for every row of `matrix` whether it has an entry besides the constant."""
    return np.asarray(np.diff(matrix.indptr) > 1)


def _argsort_descending(scores: NDArray[np.float32]) -> NDArray[np.intp]:
    """Return `np.argsort(-scores, kind="stable")` for finite `scores`, in a fraction of its time.

    NumPy vectorizes only its unstable sort, so each key is made unique by its index in the lower 32 bits.
    """
    # The bits of a float without its sign have the order of its magnitude.
    keys = np.abs(scores).view(np.int32) * -np.sign(scores).astype(np.int64)
    return np.asarray(np.sort(keys << 32 | np.arange(len(scores))) & 0xFFFFFFFF, np.intp)
