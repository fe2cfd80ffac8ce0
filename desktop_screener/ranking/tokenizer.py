"""Tokenization and feature hashing. Unlike a vocabulary, hashes do not depend on the order of the records.

Every feature type has its own block of columns in a count matrix.
"""

import codecs
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from desktop_screener.core.records import RecordText
from desktop_screener.ranking.word_hashes import compute_word_hashes
from desktop_screener.util.folding import fold_character


class FeatureBlock(IntEnum):
    """A feature type. The value is the index of its block of `2**BLOCK_BITS` columns."""

    WORDS = 0
    WORD_BIGRAMS = 1
    TITLE_CHARACTER_NGRAMS = 2
    KEYWORDS = 3


BLOCK_BITS = 21
COLUMN_COUNT = len(FeatureBlock) << BLOCK_BITS
_HASH_BITS = 32
_CHARACTER_NGRAM_LENGTH = 4
# Knuth's multiplicative hash constant.
_HASH_MULTIPLIER = np.uint32(2654435761)


class TokenHashes(NamedTuple):
    """The concatenated token hashes of several texts, and the number of tokens in every text."""

    values: NDArray[np.uint32]
    token_counts: NDArray[np.intp]


class _FoldingTable(dict[int, str]):
    """A `str.translate` table that caches `fold_character` by code point."""

    def __missing__(self, code_point: int) -> str:
        self[code_point] = fold_character(chr(code_point))
        return self[code_point]


def _fold_non_ascii(error: UnicodeError) -> tuple[bytes, int]:
    """Return the folded UTF-8 form of the characters that the ASCII codec rejected."""
    assert isinstance(error, UnicodeEncodeError)
    return error.object[error.start : error.end].translate(_FOLDING_TABLE).encode(), error.end


_FOLDING_TABLE = _FoldingTable()
_ASCII_FOLDING_TABLE = "".join(map(fold_character, map(chr, range(128)))).encode() + bytes(range(128, 256))
_FOLDING_ERROR_HANDLER = __name__
codecs.register_error(_FOLDING_ERROR_HANDLER, _fold_non_ascii)


def fold_to_utf8(text: str) -> bytes:
    """Return `text` with `fold_character` applied to every character, in UTF-8.

    `bytes.translate` is many times faster than `str.translate`, so only non-ASCII characters go through the
    latter, in a codec error handler.
    """
    return text.encode("ascii", _FOLDING_ERROR_HANDLER).translate(_ASCII_FOLDING_TABLE)


def join_keywords(keywords: Iterable[str]) -> str:
    """Return keywords and MeSH headings as one text, without MeSH qualifiers."""
    return "; ".join(keyword.partition("/")[0] for keyword in keywords)


def hash_words(texts: Iterable[str]) -> TokenHashes:
    """Return the CRC-32 of every folded word of `texts`.

    All numbers share one token, because their presence is more informative than their value.
    """
    return TokenHashes(*compute_word_hashes([fold_to_utf8(text) for text in texts]))


def count_block_features(texts: Sequence[RecordText]) -> sparse.csr_array:
    """Return a count matrix with one row a record and every `FeatureBlock` filled."""
    words = hash_words(f"{text.title} {text.abstract}" for text in texts)
    title_ngrams = _hash_ngrams(_hash_characters(text.title for text in texts), _CHARACTER_NGRAM_LENGTH)
    return _build_count_matrix(
        {
            FeatureBlock.WORDS: words,
            FeatureBlock.WORD_BIGRAMS: _hash_ngrams(words, 2),
            FeatureBlock.TITLE_CHARACTER_NGRAMS: _sample_tokens(title_ngrams),
            FeatureBlock.KEYWORDS: hash_words(join_keywords(text.terms) for text in texts),
        },
        row_count=len(texts),
    )


def count_words(texts: Sequence[RecordText]) -> sparse.csr_array:
    """Return a count matrix with one bag of words a record, from its title, abstract and keywords."""
    words = hash_words(f"{text.title} {text.abstract} {join_keywords(text.terms)}" for text in texts)
    return _build_count_matrix({FeatureBlock.WORDS: words}, row_count=len(texts))


def _hash_characters(texts: Iterable[str]) -> TokenHashes:
    """Return the code points of the folded `texts`, with one space before, between and after the words."""
    padded_texts = [f" {b' '.join(fold_to_utf8(text).split()).decode()} " for text in texts]
    code_points = np.frombuffer("".join(padded_texts).encode("utf-32-le"), "<u4")
    return TokenHashes(code_points, np.array(list(map(len, padded_texts)), np.intp))


def _hash_ngrams(tokens: TokenHashes, ngram_length: int) -> TokenHashes:
    """Return a hash for every `ngram_length` consecutive tokens of one text."""
    rows = np.repeat(np.arange(len(tokens.token_counts), dtype=np.int32), tokens.token_counts)
    is_within_text = rows[ngram_length - 1 :] == rows[: 1 - ngram_length]
    hashes = np.zeros(len(is_within_text), np.uint32)
    for offset in range(ngram_length):
        hashes = (hashes + tokens.values[offset : offset + len(hashes)]) * _HASH_MULTIPLIER
    return TokenHashes(hashes[is_within_text], np.maximum(tokens.token_counts - ngram_length + 1, 0))


def _sample_tokens(tokens: TokenHashes) -> TokenHashes:
    """Return the `tokens` in the lower half of the hash range, which are the same in every text.

    The n-grams of a word overlap, so half of them rank as well as all, and shrink the matrix by a ninth.
    """
    is_kept = tokens.values < 2 ** (_HASH_BITS - 1)
    text_ends = np.append(0, is_kept.cumsum())[tokens.token_counts.cumsum()]
    return TokenHashes(tokens.values[is_kept], np.diff(text_ends, prepend=0))


def _build_count_matrix(tokens_by_block: dict[FeatureBlock, TokenHashes], row_count: int) -> sparse.csr_array:
    """Count the tokens by row and column, in the smallest data types, which sort faster and save memory."""
    row_offsets = np.arange(row_count + 1) * COLUMN_COUNT
    row_offsets = row_offsets.astype(np.min_scalar_type(row_count * COLUMN_COUNT))
    flat_indices = []
    for block, tokens in tokens_by_block.items():
        block_offsets = np.repeat(row_offsets[:-1] + (block << BLOCK_BITS), tokens.token_counts)
        flat_indices.append(block_offsets + (tokens.values >> (_HASH_BITS - BLOCK_BITS)))
    unique_indices, counts = np.unique(np.concatenate(flat_indices), return_counts=True)
    values = counts.astype(np.min_scalar_type(counts.max(initial=0)))
    columns = (unique_indices & (COLUMN_COUNT - 1)).astype(np.int32)
    row_pointers = np.searchsorted(unique_indices, row_offsets).astype(np.int32)
    return sparse.csr_array((values, columns, row_pointers), shape=(row_count, COLUMN_COUNT))
