"""The feature cache of one project and model.

It has two files. The matrix file holds the latest fitted features. The counts file holds each record's
token counts, from which the matrix is fitted again after a change. Both are keyed by the records' text
versions, never by their ids or by the state of the project file, so a stale entry is not found.
"""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Protocol

import numpy as np
import scipy
import sklearn
from numpy.typing import NDArray

from desktop_screener import __version__
from desktop_screener.core.records import RecordText
from desktop_screener.core.settings import ModelName
from desktop_screener.ranking.cache_files import CacheReader, CacheWriter, get_cache_directory, mark_used
from desktop_screener.ranking.corpus import (
    CorpusFeatures,
    TokenizedBatch,
    build_features,
    concatenate_batches,
    tokenize_batch,
)
from desktop_screener.ranking.model import PRESETS
from desktop_screener.ranking.ranker import TEXT_BATCH_SIZE

# Increment this when the tokenizer, the vectorizer, a `FeatureConfig` or the layout of the files changes.
CACHE_VERSION = 4
# A smaller project is fitted again after every edit, which takes well under a second.
MIN_ROW_COUNT_FOR_REPLACEMENT = 5000
# A smaller project is fitted again on reopening, in a few seconds, so that the cache cannot affect its order.
MIN_ROW_COUNT_FOR_REPLACEMENT_ON_LOAD = 50_000
MAX_REPLACED_ROW_COUNT = 50
_NOT_CACHED = -1


class TextSource(Protocol):
    """The records of a project by row index. A text version identifies one text for ever."""

    def read_versions(self) -> NDArray[np.int64]:
        """Return the text version of every row."""

    def read_texts(self, rows: NDArray[np.intp]) -> tuple[Sequence[RecordText], NDArray[np.int64]]:
        """Return the texts of the ascending `rows`, and their versions at the time of reading."""

    def report_progress(self, fraction: float) -> None:
        """Report the completed `fraction`. May raise `TaskCancelledError`."""


class FeatureCache:
    """Provides the features of the project at `project_path`, and keeps the latest in memory."""

    def __init__(self, project_path: Path, model: ModelName) -> None:
        self.model = model
        # Whether the features in memory equal a cold build, and the matrix file lacks them.
        self.has_unsaved_features = False
        self._config = PRESETS[model].feature_config
        libraries = (np.__version__, scipy.__version__, sklearn.__version__, unicodedata.unidata_version)
        key = (os.path.realpath(project_path), model.value, CACHE_VERSION, __version__, libraries)
        name = sha256(ascii(key).encode()).hexdigest()[:32]
        self._matrix_path = get_cache_directory() / f"{name}-matrix.npz"
        self._counts_path = get_cache_directory() / f"{name}-counts.npz"
        self._features: CorpusFeatures | None = None
        self._versions = np.empty(0, np.int64)
        self._replaced_row_count = 0

    @property
    def has_replaced_rows(self) -> bool:
        """Whether the features in memory were updated without fitting, and so differ from a cold build."""
        return self._replaced_row_count > 0

    def load_features(self, source: TextSource) -> CorpusFeatures:
        """Return the features of `source`. Those that an earlier call returned become invalid."""
        versions = source.read_versions()
        features = self._update_features(source, versions)
        if features is None:
            self._load_matrix_file(versions)
            features = self._update_features(source, versions)
        if features is None:
            self._reset_features(versions)
            features = self._features = build_features(self._iterate_batches(source), self._config)
            self.has_unsaved_features = True
        return features

    def save_features(self) -> None:
        """Write the matrix file if `has_unsaved_features`."""
        if self._features is not None and self.has_unsaved_features:
            self.has_unsaved_features = False
            with CacheWriter(self._matrix_path) as writer:
                writer.write_group("index", {"versions": self._versions})
                writer.write_group("features", self._features.to_arrays())

    def _reset_features(self, versions: NDArray[np.int64]) -> None:
        """Free the features in memory, before loading or building those of `versions`."""
        self._features = None
        self._versions = versions
        self._replaced_row_count = 0
        self.has_unsaved_features = False

    def _update_features(self, source: TextSource, versions: NDArray[np.int64]) -> CorpusFeatures | None:
        """Return the features in memory, updated to `versions`, or None if they must be fitted again."""
        if self._features is None or np.array_equal(versions, self._versions):
            return self._features
        self._replaced_row_count += _count_changed_rows(self._versions, versions)
        if len(versions) < MIN_ROW_COUNT_FOR_REPLACEMENT or self._replaced_row_count > MAX_REPLACED_ROW_COUNT:
            return None
        is_kept = np.isin(versions, self._versions)
        was_kept = np.isin(self._versions, versions)
        new_rows = np.flatnonzero(~is_kept)
        texts: Sequence[RecordText] = ()
        if len(new_rows):
            texts, versions[new_rows] = source.read_texts(new_rows)
        self.has_unsaved_features = False
        unused_texts = iter(texts)
        for start, removed_count, added_count in _find_gaps(was_kept, is_kept):
            added_texts = list(islice(unused_texts, added_count))
            if not self._features.replace_rows(start, start + removed_count, added_texts):
                return None
        self._versions = versions
        return self._features

    def _load_matrix_file(self, versions: NDArray[np.int64]) -> None:
        """Replace the features in memory with the file's, or with None if it is too far from `versions`."""
        self._reset_features(versions)
        is_large = len(versions) >= MIN_ROW_COUNT_FOR_REPLACEMENT_ON_LOAD
        max_changed_count = MAX_REPLACED_ROW_COUNT if is_large else 0
        with CacheReader(self._matrix_path) as reader:
            index = reader.read_group("index")
            if index is None or _count_changed_rows(index["versions"], versions) > max_changed_count:
                return
            arrays = reader.read_group("features")
        mark_used(self._counts_path)
        if arrays:
            self._features = CorpusFeatures.from_arrays(arrays, self._config)
            self._versions = index["versions"]

    def _iterate_batches(self, source: TextSource) -> Iterator[TokenizedBatch]:
        """Yield all rows in batches, tokenizing those that are not cached, and replace the counts file."""
        row_count = len(self._versions)
        # The reader closes first, because Windows cannot replace an open file.
        with CacheWriter(self._counts_path) as writer, CacheReader(self._counts_path) as reader:
            cached_counts = _CachedCounts(reader, self._versions)
            for batch_index, start in enumerate(range(0, row_count, TEXT_BATCH_SIZE)):
                source.report_progress(start / row_count)
                rows = np.arange(start, min(start + TEXT_BATCH_SIZE, row_count))
                parts, found_rows = cached_counts.find_rows(rows)
                missing_rows = np.setdiff1d(rows, found_rows, assume_unique=True)
                if len(missing_rows):
                    # Another connection may have written a record since `read_versions`.
                    texts, self._versions[missing_rows] = source.read_texts(missing_rows)
                    parts.append(tokenize_batch(texts, self._config))
                batch = parts[0]
                if len(parts) > 1:
                    order = np.argsort(np.concatenate([found_rows, missing_rows]))
                    batch = concatenate_batches(parts).select_rows(order)
                writer.write_group(str(batch_index), batch.to_arrays())
                yield batch
            writer.write_group("index", {"versions": self._versions, "batch_size": np.array(TEXT_BATCH_SIZE)})


def _count_changed_rows(old_versions: NDArray[np.int64], new_versions: NDArray[np.int64]) -> int:
    """Return the number of added rows or of removed rows, whichever is greater."""
    kept_count = len(np.intersect1d(old_versions, new_versions, assume_unique=True))
    return max(len(old_versions), len(new_versions)) - kept_count


def _find_gaps(was_kept: NDArray[np.bool_], is_kept: NDArray[np.bool_]) -> list[list[int]]:
    """Return the first new row, the old row count and the new row count of each gap between kept rows.

    The masks are of the old and the new rows. Both ascend by record id, so the kept rows are in one order.
    """
    old_counts, new_counts = (
        np.diff(np.flatnonzero(mask), prepend=-1, append=len(mask)) - 1 for mask in (was_kept, is_kept)
    )
    starts = np.append(0, np.flatnonzero(is_kept) + 1)
    return list(np.column_stack([starts, old_counts, new_counts])[old_counts + new_counts > 0].tolist())


class _CachedCounts:
    """Looks up the records with `versions` in a counts file."""

    def __init__(self, reader: CacheReader, versions: NDArray[np.int64]) -> None:
        self._reader = reader
        index = reader.read_group("index")
        self._batch_size = int(index["batch_size"]) if index else TEXT_BATCH_SIZE
        cached_versions = index["versions"].tolist() if index else []
        rows_by_version = {version: row for row, version in enumerate(cached_versions)}
        self._cached_rows = np.array([rows_by_version.get(key, _NOT_CACHED) for key in versions.tolist()])
        self._batch_index = _NOT_CACHED
        self._batch: TokenizedBatch | None = None

    def find_rows(self, rows: NDArray[np.intp]) -> tuple[list[TokenizedBatch], NDArray[np.intp]]:
        """Return batches with those of `rows` that are cached intact, and these rows in the same order."""
        parts = []
        found_rows = rows[:0]
        rows = rows[self._cached_rows[rows] != _NOT_CACHED]
        batch_indices, offsets = np.divmod(self._cached_rows[rows], self._batch_size)
        for batch_index in np.unique(batch_indices).tolist():
            if batch := self._read_batch(batch_index):
                is_in_batch = batch_indices == batch_index
                parts.append(batch.select_rows(offsets[is_in_batch]))
                found_rows = np.append(found_rows, rows[is_in_batch])
        return parts, found_rows

    def _read_batch(self, batch_index: int) -> TokenizedBatch | None:
        """Return the batch `batch_index`. The latest is kept, because consecutive lookups share it."""
        if batch_index != self._batch_index:
            arrays = self._reader.read_group(str(batch_index))
            self._batch_index = batch_index
            self._batch = TokenizedBatch.from_arrays(arrays) if arrays else None
        return self._batch
