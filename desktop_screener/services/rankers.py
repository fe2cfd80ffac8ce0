"""Creating rankers that read a project and use its feature cache."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from desktop_screener.core.records import RecordText
from desktop_screener.core.settings import ModelName
from desktop_screener.ranking.ranker import Ranker
from desktop_screener.services.state import ProjectState
from desktop_screener.services.state_reader import open_reader
from desktop_screener.storage.tables import record_table, text_version_table
from desktop_screener.util.progress import ProgressCallback, ignore_progress

if TYPE_CHECKING:
    from desktop_screener.ranking.corpus import CorpusFeatures
    from desktop_screener.ranking.feature_cache import FeatureCache


class RankerFactory:
    """Creates rankers for successive states of one project, each of which takes over the previous features.

    One thread must do all the ranking and saving, and stop using a ranker once it has used a newer one.
    """

    def __init__(self) -> None:
        self._cache: FeatureCache | None = None

    @property
    def has_unsaved_features(self) -> bool:
        """Whether `save_features` has anything to write."""
        return self._cache is not None and self._cache.has_unsaved_features

    @property
    def has_replaced_rows(self) -> bool:
        """Whether the latest ranker's features were updated in place, so that a new factory's differ."""
        return self._cache is not None and self._cache.has_replaced_rows

    def create_ranker(self, state: ProjectState, progress: ProgressCallback = ignore_progress) -> Ranker:
        """Return a ranker of the records in `state`. It opens its own connections when it is used."""
        source = _ProjectTexts(state, progress)
        return Ranker(state.record_ids, source.read_texts_by_id, partial(self._load_features, source))

    def save_features(self) -> None:
        """Write a newly built feature matrix to the cache. Call it after delivering the ranking."""
        if self._cache is not None:
            self._cache.save_features()

    def _load_features(self, source: _ProjectTexts, model: ModelName) -> CorpusFeatures:
        # This loads scikit-learn, which few commands need.
        from desktop_screener.ranking.feature_cache import FeatureCache

        source.report_progress(0)
        if self._cache is None or self._cache.model is not model:
            self._cache = FeatureCache(source.state.location.path, model)
        return self._cache.load_features(source)


class _ProjectTexts:
    """The `TextSource` for the records of `state`.

    Each read has its own connection, because on Windows an open one locks the file of a closed project.
    """

    def __init__(self, state: ProjectState, progress: ProgressCallback) -> None:
        self.state = state
        self._progress = progress

    def report_progress(self, fraction: float) -> None:
        self._progress("Preparing the ranking", fraction)

    def read_versions(self) -> NDArray[np.int64]:
        with open_reader(self.state) as reader, reader.begin_read() as db:
            return text_version_table.get_versions(db, np.array(self.state.record_ids, np.int64))

    def read_texts(self, rows: NDArray[np.intp]) -> tuple[list[RecordText], NDArray[np.int64]]:
        record_ids = [self.state.record_ids[row] for row in rows.tolist()]
        with open_reader(self.state) as reader, reader.begin_read() as db:
            versions = text_version_table.get_versions(db, np.array(record_ids, np.int64))
            return record_table.get_texts(db, record_ids), versions

    def read_texts_by_id(self, record_ids: Sequence[int]) -> list[RecordText]:
        self.report_progress(1)
        with open_reader(self.state) as reader, reader.begin_read() as db:
            return record_table.get_texts(db, record_ids)
