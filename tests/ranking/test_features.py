from copy import replace
from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from desktop_screener.core.settings import ModelName
from desktop_screener.ranking.features import (
    ColumnSelector,
    RecordVectorizer,
    TopicTransformer,
    count_document_frequencies,
)
from desktop_screener.ranking.model import PRESETS
from desktop_screener.ranking.tokenizer import FeatureBlock
from tests.helpers.ranking import FILLER_WORDS, make_texts

DEFAULT_CONFIG = PRESETS[ModelName.DEFAULT].feature_config
TEXTS = [
    replace(text, terms=(FILLER_WORDS[index % 7], "Humans", f"unique{index}"))
    for index, text in enumerate(make_texts(40))
]
BODIES = [f"{text.title} {text.abstract}" for text in TEXTS]


def compute_gram_matrix(matrix):
    """Return the dot products of all rows, which do not depend on the order of the columns."""
    return (matrix @ matrix.T).toarray()


def list_sampled_ngrams(title):
    """Return scikit-learn's character 4-grams of `title` whose multiplicative hash is below 2**31."""
    ngrams = TfidfVectorizer(analyzer="char", ngram_range=(4, 4)).build_analyzer()(title)
    return [
        ngram
        for ngram in ngrams
        if reduce(lambda value, code: (value + code) * 2654435761 % 2**32, map(ord, ngram), 0) < 2**31
    ]


@pytest.mark.parametrize(
    ("block", "documents", "options"),
    [
        (FeatureBlock.WORDS, BODIES, {}),
        (FeatureBlock.WORD_BIGRAMS, BODIES, {"ngram_range": (2, 2), "min_df": 2}),
        (
            FeatureBlock.TITLE_CHARACTER_NGRAMS,
            [f" {text.title} " for text in TEXTS],
            {"analyzer": list_sampled_ngrams, "min_df": 2},
        ),
        (FeatureBlock.KEYWORDS, [" ".join(text.terms) for text in TEXTS], {"min_df": 2}),
    ],
)
def test_vectorizer_block_matches_sklearn_tfidf(block, documents, options):
    vectorizer = RecordVectorizer(DEFAULT_CONFIG, batch_size=16)
    matrix = vectorizer.fit_transform(TEXTS)
    matrix = matrix[:, vectorizer.output_columns_[vectorizer.column_blocks_ == block]]
    expected = TfidfVectorizer(sublinear_tf=True, **options).fit_transform(documents)
    assert matrix.shape == expected.shape
    assert_allclose(
        compute_gram_matrix(matrix) / DEFAULT_CONFIG.block_weights[block],
        compute_gram_matrix(expected),
        atol=1e-5,
    )


def test_vectorizer_scales_topics_to_topic_weight():
    vectorizer = RecordVectorizer(DEFAULT_CONFIG)
    topic_features = vectorizer.fit_transform(TEXTS)[:, len(vectorizer.idf_) : -1]
    assert_allclose(topic_features.power(2).sum(axis=1).mean(), DEFAULT_CONFIG.topic_weight, rtol=1e-5)


@pytest.mark.parametrize(("model", "expected"), [(ModelName.DEFAULT, 2**0.5), (ModelName.SWIFT, 1)])
def test_vectorizer_appends_constant(model, expected):
    matrix = RecordVectorizer(PRESETS[model].feature_config).fit_transform(TEXTS)
    assert_allclose(matrix.toarray()[:, -1], expected)


@pytest.mark.parametrize("model", ModelName)
def test_vectorizer_batched_fit_transform_equals_fit_then_transform(model):
    config = PRESETS[model].feature_config
    matrix = RecordVectorizer(config, batch_size=7).fit_transform(iter(TEXTS))
    expected = RecordVectorizer(config).fit(TEXTS).transform(TEXTS)
    assert_allclose(matrix.toarray(), expected.toarray(), atol=1e-6)


def test_topic_transformer_matches_exact_svd_without_first_component():
    dense_matrix = np.random.default_rng(0).random((30, 12), np.float32)
    transformer = TopicTransformer(topic_count=3, column_mask=np.arange(12) < 10)
    topics = transformer.fit_transform(sparse.csr_array(dense_matrix))
    projections = dense_matrix[:, :10] @ np.linalg.svd(dense_matrix[:, :10]).Vh[1:4].T
    norms = np.linalg.norm(projections, axis=1, keepdims=True)
    expected = projections / np.sqrt(norms * norms.mean())
    # The sign of a singular vector is arbitrary.
    assert_allclose(topics @ topics.T, expected @ expected.T, atol=1e-3)


@pytest.mark.parametrize("selected_fraction", [0, 0.3, 1])
def test_column_selector_matches_indexing(selected_fraction):
    rng = np.random.default_rng(0)
    dense_matrix = rng.integers(3, size=(40, 128))
    dense_matrix[rng.random(40) < 0.5] = 0
    columns = np.flatnonzero(rng.random(128) < selected_fraction)
    selected = ColumnSelector(columns).fit_transform(sparse.csr_array(dense_matrix))
    assert_array_equal(selected.toarray(), dense_matrix[:, columns])


def test_count_document_frequencies_does_not_overflow_at_256_rows():
    assert count_document_frequencies([sparse.csr_array(np.ones((128, 1)))] * 2).tolist() == [256]
