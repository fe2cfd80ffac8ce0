"""scikit-learn transformers from record texts to tf-idf and topic features."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import batched
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import TruncatedSVD

from desktop_screener.core.records import RecordText
from desktop_screener.ranking.tokenizer import BLOCK_BITS, COLUMN_COUNT, FeatureBlock
from desktop_screener.util.runtime import trim_heap

# A feature of a single record links that record to no other.
_MIN_DOCUMENT_FREQUENCY = 2
_TOPIC_SAMPLE_SIZE = 5000
_SVD_ITERATION_COUNT = 4
_MIN_SINGULAR_VALUE = 1e-2
_MIN_TOPIC_NORM = 1e-4
_BATCHES_PER_HEAP_TRIM = 16
# The arrays of a feature matrix are this much longer than its entries, so that a row can grow in place.
_SPARE_CAPACITY = 0.01
# The bitmap of a `ColumnSelector` consists of 32-bit words.
_WORD_SHIFT = 5
_WORD_MASK = (1 << _WORD_SHIFT) - 1


@dataclass(frozen=True, kw_only=True)
class FeatureConfig:
    """The parameters of a `RecordVectorizer`.

    A weight is the squared norm of that part of a row; `topic_weight` is its mean over the rows.
    `intercept_scaling` is the value of the last feature. The penalty on the intercept is that on any other
    coefficient divided by its square.
    """

    count_features: Callable[[Sequence[RecordText]], sparse.csr_array]
    block_weights: dict[FeatureBlock, float]
    topic_count: int = 0
    topic_weight: float = 0.0
    intercept_scaling: float = 1.0


class CountBatch(NamedTuple):
    """The token counts and content hashes of some records, which do not depend on the other records."""

    counts: sparse.csr_array
    content_hashes: NDArray[np.int64]


def count_batch(texts: Sequence[RecordText], config: FeatureConfig) -> CountBatch:
    """Tokenize `texts`."""
    return CountBatch(config.count_features(texts), np.fromiter(map(_hash_content, texts), np.int64))


class ColumnSelector(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Select the ascending `columns` of a wide sparse matrix.

    The result equals `matrix[:, columns]`, which allocates a lookup table as wide as the matrix on every
    call. This class keeps one bit a column instead: a column's new index is the count of set bits before it.
    """

    def __init__(self, columns: NDArray[np.intp]) -> None:
        self.columns = columns

    def fit(self, matrix: sparse.csr_array, y: None = None) -> Self:
        """Build the bitmap for matrices as wide as `matrix`."""
        self.bitmap_ = np.zeros((matrix.shape[1] >> _WORD_SHIFT) + 1, np.uint32)
        bits = np.uint32(1) << (self.columns & _WORD_MASK).astype(np.uint32)
        np.add.at(self.bitmap_, self.columns >> _WORD_SHIFT, bits)
        self.cumulative_bit_counts_ = np.cumsum(np.bitwise_count(self.bitmap_), dtype=np.int32)
        return self

    def transform(self, matrix: sparse.csr_array) -> sparse.csr_array:
        """Return the selected columns of `matrix`."""
        word_indices = matrix.indices >> _WORD_SHIFT
        # The bit of the entry's column, followed by the higher bits of the same word.
        shifted_words = self.bitmap_.take(word_indices) >> (matrix.indices & _WORD_MASK).astype(np.uint32)
        selected_entries = np.flatnonzero((shifted_words & 1).astype(bool))
        new_columns = self.cumulative_bit_counts_.take(word_indices) - np.bitwise_count(shifted_words)
        row_pointers = np.searchsorted(selected_entries, matrix.indptr).astype(np.int32)
        return sparse.csr_array(
            (matrix.data.take(selected_entries), new_columns.take(selected_entries), row_pointers),
            shape=(matrix.shape[0], len(self.columns)),
        )


class TopicTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Latent semantic analysis, which links records that share a subject but few words.

    It finds up to `topic_count` topics in the columns where `column_mask` is true.
    """

    def __init__(self, topic_count: int, column_mask: NDArray[np.bool_]) -> None:
        self.topic_count = topic_count
        self.column_mask = column_mask

    def fit(self, matrix: sparse.csr_array, y: None = None) -> Self:
        """Fit a `TruncatedSVD` to the tf-idf `matrix`."""
        is_frequent = count_document_frequencies([matrix]) >= _MIN_DOCUMENT_FREQUENCY
        columns = np.flatnonzero(self.column_mask & is_frequent)
        self.selector_ = ColumnSelector(columns).fit(matrix)
        # The first component is what all records have in common. It separates none, so it is dropped.
        component_count = min(self.topic_count + 1, len(columns))
        if component_count <= 1:
            self.projection_ = np.zeros((len(columns), 0), np.float32)
            self.mean_norm_ = 0.0
            return self
        svd = TruncatedSVD(component_count, n_iter=_SVD_ITERATION_COUNT, random_state=0)
        # The explained variance ratio, which is not used here, divides by zero if all rows are equal.
        with np.errstate(divide="ignore", invalid="ignore"):
            vectors = svd.fit_transform(matrix[:, columns])
        topics = np.flatnonzero(svd.singular_values_ > _MIN_SINGULAR_VALUE)[1:]
        # Row-major order saves a copy in every product.
        self.projection_ = np.ascontiguousarray(svd.components_[topics].T)
        self.mean_norm_ = float(np.linalg.norm(vectors[:, topics], axis=1).mean())
        return self

    def transform(self, matrix: sparse.csr_array) -> NDArray[np.float32]:
        """Return a vector for every row, whose squared norm is its projection's norm over `mean_norm_`.

        Unit vectors would amplify the noise in rows that match no topic.
        """
        vectors = self.selector_.transform(matrix) @ self.projection_
        divisors = np.sqrt(np.linalg.norm(vectors, axis=1, keepdims=True) * self.mean_norm_)
        return np.asarray(vectors / divisors.clip(min=_MIN_TOPIC_NORM))


class RecordVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Convert record texts to sublinear tf-idf features, normalized by block, then topics and a constant.

    A block equals the output of `TfidfVectorizer(sublinear_tf=True)`, which takes several times the CPU time
    and memory. Texts are read once, `batch_size` at a time, which bounds the size of temporary arrays.

    After fitting, `shuffled_rows_` holds the row indices in a pseudorandom order that depends only on the
    records' content.
    """

    def __init__(self, config: FeatureConfig, batch_size: int = 250) -> None:
        self.config = config
        self.batch_size = batch_size

    def fit(self, texts: Iterable[RecordText], y: None = None) -> Self:
        """Learn the columns, their inverse document frequencies and the topics from `texts`."""
        self._fit_counts(self._count_batches(texts))
        return self

    def fit_transform(self, texts: Iterable[RecordText], y: None = None) -> sparse.csr_array:
        """Fit to `texts` and return their feature matrix."""
        return self.fit_transform_counts(self._count_batches(texts))

    def fit_transform_counts(self, batches: Iterable[CountBatch]) -> sparse.csr_array:
        """Fit to records that are already tokenized, and return their feature matrix."""
        return self._build_matrix(self._fit_counts(batches))

    def transform(self, texts: Iterable[RecordText]) -> sparse.csr_array:
        """Return the feature matrix of `texts`."""
        return self._transform_counts(self.selector_.transform(self.config.count_features(list(texts))))

    def get_fitted_arrays(self) -> dict[str, NDArray[Any]]:
        """Return everything that fitting has learned, for `set_fitted_arrays`."""
        arrays: dict[str, NDArray[Any]] = {
            "columns": self.selector_.columns,
            "idf": self.idf_,
            "shuffled_rows": self.shuffled_rows_,
        }
        if self.topics_ is not None:
            arrays["topic_columns"] = self.topics_.selector_.columns
            arrays["topic_projection"] = self.topics_.projection_
            arrays["topic_mean_norm"] = np.array(self.topics_.mean_norm_)
        return arrays

    def set_fitted_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """Restore the state that `get_fitted_arrays` returned for the same `config`."""
        self.shuffled_rows_ = arrays["shuffled_rows"]
        self._set_columns(arrays["columns"], arrays["idf"])
        if self.topics_ is not None:
            empty_matrix = sparse.csr_array((0, len(self.idf_)))
            self.topics_.selector_ = ColumnSelector(arrays["topic_columns"]).fit(empty_matrix)
            self.topics_.projection_ = arrays["topic_projection"]
            self.topics_.mean_norm_ = float(arrays["topic_mean_norm"])
        return self

    def _count_batches(self, texts: Iterable[RecordText]) -> Iterator[CountBatch]:
        return (count_batch(batch, self.config) for batch in batched(texts, self.batch_size, strict=False))

    def _fit_counts(self, batches: Iterable[CountBatch]) -> list[sparse.csr_array]:
        """Fit to `batches` and return their counts in the selected columns, one matrix a batch."""
        count_batches = []
        content_hashes = []
        for batch in batches:
            count_batches.append(batch.counts)
            content_hashes.append(batch.content_hashes)
        self.shuffled_rows_ = np.argsort(np.concatenate(content_hashes), kind="stable")
        self._fit_columns(count_batches)
        # Replacing the batches one by one avoids holding both versions of all of them.
        for index, counts in enumerate(count_batches):
            count_batches[index] = self.selector_.transform(counts)
        trim_heap()
        if self.topics_ is not None:
            self.topics_.fit(self._sample_tfidf_rows(count_batches))
        return count_batches

    def _fit_columns(self, count_batches: Sequence[sparse.csr_array]) -> None:
        frequencies = count_document_frequencies(count_batches)
        columns_by_block = []
        for block, block_frequencies in enumerate(np.split(frequencies, len(FeatureBlock))):
            # A word of a single record is kept, because the review question can contain it.
            min_frequency = 1 if block == FeatureBlock.WORDS else _MIN_DOCUMENT_FREQUENCY
            block_columns = np.flatnonzero(block_frequencies >= min_frequency)
            columns_by_block.append(block_columns + (block << BLOCK_BITS))
        columns = np.concatenate(columns_by_block)
        record_count = len(self.shuffled_rows_)
        idf = np.log((1 + record_count) / (1.0 + frequencies[columns])) + 1
        self._set_columns(columns, idf.astype(np.float32))

    def _set_columns(self, columns: NDArray[np.intp], idf: NDArray[np.float32]) -> None:
        """Select `columns`, and create the unfitted `topics_` for them."""
        self.idf_ = idf
        self.column_blocks_ = (columns >> BLOCK_BITS).astype(np.int8)
        # The frequent features come first in the output, so that their coefficients share the CPU cache.
        self.output_columns_ = np.empty(len(idf), np.int32)
        self.output_columns_[np.argsort(idf.astype(np.uint8), kind="stable")] = np.arange(len(idf))
        self.selector_ = ColumnSelector(columns).fit(sparse.csr_array((0, COLUMN_COUNT)))
        column_mask = self.column_blocks_ != FeatureBlock.WORD_BIGRAMS
        topic_count = self.config.topic_count
        self.topics_ = TopicTransformer(topic_count, column_mask) if topic_count else None

    def _sample_tfidf_rows(self, count_batches: Sequence[sparse.csr_array]) -> sparse.csr_array:
        """Return the tf-idf features of the first `_TOPIC_SAMPLE_SIZE` of `shuffled_rows_`, in that order."""
        sample_rows = self.shuffled_rows_[:_TOPIC_SAMPLE_SIZE]
        is_sampled = np.zeros(len(self.shuffled_rows_), bool)
        is_sampled[sample_rows] = True
        batch_masks = np.split(
            is_sampled, np.cumsum([counts.shape[0] for counts in count_batches[:-1]], dtype=int)
        )
        sample = sparse.vstack(
            [
                self._compute_tfidf(counts[mask])
                for counts, mask in zip(count_batches, batch_masks, strict=True)
            ],
            format="csr",
        )
        return sample[np.searchsorted(np.flatnonzero(is_sampled), sample_rows)]

    def _compute_tfidf(self, counts: sparse.csr_array) -> sparse.csr_array:
        values = (1 + np.log(counts.data, dtype=np.float32)) * self.idf_.take(counts.indices)
        entry_blocks = self.column_blocks_.take(counts.indices)
        # The entries of a row are sorted by column, so every block of a row is one contiguous segment.
        is_boundary = np.zeros(len(values) + 1, bool)
        is_boundary[1:-1] = entry_blocks[1:] != entry_blocks[:-1]
        is_boundary[counts.indptr] = True
        boundaries = np.flatnonzero(is_boundary)
        segment_starts = boundaries[:-1]
        block_weights = np.array(
            [self.config.block_weights.get(block, 0) for block in FeatureBlock], np.float32
        )
        squared_norms = np.add.reduceat(values**2, segment_starts)
        segment_scales = np.sqrt(block_weights[entry_blocks[segment_starts]] / squared_norms)
        values *= np.repeat(segment_scales, np.diff(boundaries))
        return sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)

    def _transform_counts(self, counts: sparse.csr_array) -> sparse.csr_array:
        tfidf = self._compute_tfidf(counts)
        output_indices = self.output_columns_.take(tfidf.indices)
        features = sparse.csr_array((tfidf.data, output_indices, tfidf.indptr), shape=tfidf.shape)
        # Appending the constant for each training instead would copy the training matrix again.
        dense_features = np.full((tfidf.shape[0], 1), self.config.intercept_scaling, np.float32)
        if self.topics_ is not None:
            topic_features = self.topics_.transform(tfidf) * self.config.topic_weight**0.5
            dense_features = np.hstack([topic_features, dense_features])
        return sparse.hstack([features, sparse.csr_array(dense_features)], format="csr")

    def _build_matrix(self, count_batches: list[sparse.csr_array]) -> sparse.csr_array:
        """Return the feature matrix, emptying `count_batches`. `sparse.vstack` would hold it twice."""
        row_count = len(self.shuffled_rows_)
        dense_count = self.config.topic_count + 1
        max_entry_count = sum(counts.nnz for counts in count_batches) + row_count * dense_count
        capacity = int(max_entry_count * (1 + _SPARE_CAPACITY))
        values = np.zeros(capacity, np.float32)
        columns = np.zeros(capacity, np.int32)
        row_pointers = [np.zeros(1, np.int32)]
        end = 0
        while count_batches:
            features = self._transform_counts(count_batches.pop(0))
            start = end
            end += features.nnz
            values[start:end] = features.data
            columns[start:end] = features.indices
            row_pointers.append(features.indptr[1:] + start)
            # Otherwise the peak memory includes both the freed batches and the new pages of the matrix.
            if len(count_batches) % _BATCHES_PER_HEAP_TRIM == 0:
                trim_heap()
        return sparse.csr_array(
            (values[:end], columns[:end], np.concatenate(row_pointers)), shape=(row_count, features.shape[1])
        )


def count_document_frequencies(matrices: Sequence[sparse.csr_array]) -> NDArray[np.unsignedinteger]:
    """Return for every column the number of rows of `matrices` with an entry, in the smallest data type."""
    dtype = np.min_scalar_type(sum(matrix.shape[0] for matrix in matrices))
    frequencies = np.zeros(matrices[0].shape[1], dtype)
    for matrix in matrices:
        np.add.at(frequencies, matrix.indices, dtype.type(1))
    return frequencies


def _hash_content(text: RecordText) -> int:
    content = "\n".join((text.title, text.abstract, *text.terms)).encode(errors="replace")
    return int.from_bytes(blake2b(content, digest_size=7).digest())
