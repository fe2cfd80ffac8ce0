"""The public interface of the package: rank the unscreened records from a snapshot of the decisions.

The other modules are imported on first use, because scikit-learn takes about a second to load and few
commands need it.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from desktop_screener.core.records import RecordText
from desktop_screener.core.screening_state import Ranking, RankingRequest
from desktop_screener.core.settings import ModelName

if TYPE_CHECKING:
    from desktop_screener.ranking.corpus import CorpusFeatures
    from desktop_screener.ranking.estimators import LinearClassifier
    from desktop_screener.ranking.model import Learner

SWIFT_BATCH_SIZE = 30
TEXT_BATCH_SIZE = 500
# For term suggestions, which a larger sample would slow down and barely change.
_MAX_SAMPLE_SIZE_PER_LABEL = 500


class Ranker:
    """Rank a fixed set of records, caching their features between requests.

    `record_ids` must ascend. `read_texts` returns the texts for a batch of ascending ids. The first call
    extracts the features and takes seconds on a large project, so the GUI calls it on a worker thread.
    `load_features`, if given, replaces that extraction.
    """

    def __init__(
        self,
        record_ids: Sequence[int],
        read_texts: Callable[[Sequence[int]], Sequence[RecordText]],
        load_features: Callable[[ModelName], CorpusFeatures] | None = None,
    ) -> None:
        self._record_ids = np.array(record_ids, np.int64)
        self._read_texts = read_texts
        self._load_features = load_features
        self._learner: Learner | None = None

    def rank(self, request: RankingRequest) -> Ranking:
        """Return the unscreened records in screening order, or an empty order if no model can be fitted."""
        unranked_rows = np.searchsorted(self._record_ids, request.unranked_ids)
        is_candidate = np.ones(len(self._record_ids), bool)
        is_candidate[unranked_rows] = False
        labeled_rows, labels = self._get_labeled_rows(request)
        is_candidate[labeled_rows] = False
        classifier = self._fit_classifier(request, labeled_rows, labels) if is_candidate.any() else None
        if classifier is None:
            return Ranking(request.revision, round_id=request.round_id)
        rows = self._get_learner(request.model).rank_rows(classifier, is_candidate, unranked_rows)
        return Ranking(request.revision, self._record_ids[rows], request.round_id)

    def find_suspect_excludes(self, request: RankingRequest, limit: int) -> list[int]:
        """Return the ids of the `limit` excludes with the highest cross-validated scores."""
        if all(request.labels.values()):
            return []
        rows, labels = self._get_labeled_rows(request)
        excluded_rows = self._get_learner(request.model).rank_excluded_rows(
            rows, labels, request.inclusion_text, request.exclusion_text
        )
        return list(map(int, self._record_ids[excluded_rows[:limit]]))

    def get_top_terms(self, request: RankingRequest, text: RecordText, limit: int) -> list[str]:
        """Return up to `limit` lower-case words of `text` that raise its score, by descending effect."""
        from desktop_screener.ranking.explanations import find_top_terms

        classifier = self._fit_classifier(request, *self._get_labeled_rows(request))
        if classifier is None:
            return []
        return find_top_terms(self._get_learner(request.model).features.vectorizer, classifier, text, limit)

    def suggest_terms(self, request: RankingRequest, limit: int) -> tuple[list[str], list[str]]:
        """Return up to `limit` lower-case terms typical of the includes, and as many for the excludes."""
        from desktop_screener.ranking.explanations import find_discriminative_terms

        includes = self._sample_texts(request, label=True)
        excludes = self._sample_texts(request, label=False)
        return find_discriminative_terms(includes, excludes, limit)

    def _fit_classifier(
        self, request: RankingRequest, rows: NDArray[np.intp], labels: NDArray[np.bool_]
    ) -> LinearClassifier | None:
        if request.model is ModelName.SWIFT and len(rows) > SWIFT_BATCH_SIZE:
            # SWIFT trains on complete batches only, but the first include is used without delay.
            training_size = max(len(rows) - len(rows) % SWIFT_BATCH_SIZE, int(labels.argmax()) + 1)
            rows = rows[:training_size]
            labels = labels[:training_size]
        learner = self._get_learner(request.model)
        return learner.fit_classifier(rows, labels, request.inclusion_text, request.exclusion_text)

    def _get_labeled_rows(self, request: RankingRequest) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """Return the row indices of the decided records and their labels, in decision order."""
        rows = np.searchsorted(self._record_ids, np.fromiter(request.labels, np.int64))
        return rows, np.fromiter(request.labels.values(), bool)

    def _get_learner(self, model: ModelName) -> Learner:
        """Return the learner for `model`, extracting its features unless it is the cached one."""
        from desktop_screener.ranking.model import Learner

        if self._learner is None or self._learner.model is not model:
            load_features = self._load_features or self._extract_features
            self._learner = Learner(model, load_features(model))
        return self._learner

    def _extract_features(self, model: ModelName) -> CorpusFeatures:
        from desktop_screener.ranking.corpus import extract_features
        from desktop_screener.ranking.model import PRESETS

        return extract_features(self._read_batches(self._record_ids.tolist()), PRESETS[model].feature_config)

    def _sample_texts(self, request: RankingRequest, *, label: bool) -> list[RecordText]:
        """Return the texts of an evenly spaced sample of the records with `label`."""
        record_ids = [record_id for record_id, value in request.labels.items() if value == label]
        sample_ids = record_ids[:: len(record_ids) // _MAX_SAMPLE_SIZE_PER_LABEL + 1]
        return [text for batch in self._read_batches(sorted(sample_ids)) for text in batch]

    def _read_batches(self, record_ids: Sequence[int]) -> Iterator[Sequence[RecordText]]:
        for start in range(0, len(record_ids), TEXT_BATCH_SIZE):
            yield self._read_texts(record_ids[start : start + TEXT_BATCH_SIZE])
