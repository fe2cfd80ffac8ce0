from zlib import crc32

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_screener.ranking.tokenizer import fold_to_utf8, hash_words, join_keywords
from desktop_screener.util.folding import fold_character


def hash_text(text):
    return hash_words([text]).values.tolist()


@given(st.text())
def test_fold_to_utf8_matches_fold_character(text):
    assert fold_to_utf8(text).decode() == "".join(map(fold_character, text))


def test_hash_words_ignores_case_accents_and_punctuation():
    assert hash_text("Naïve “beta–blockers”, CAFÉ") == hash_text("naive beta blockers cafe")


@pytest.mark.parametrize(("text", "token_count"), [("睡眠障害", 4), ("Сон и возраст", 3)])
def test_hash_words_splits_non_latin_text(text, token_count):
    assert len(set(hash_text(text))) == token_count


def test_hash_words_maps_all_numbers_to_one_token():
    assert hash_text("120 adults") == hash_text("45 adults")


def test_hash_words_distinguishes_words_with_digits():
    assert hash_text("CD4") != hash_text("CD8")


def test_hash_words_counts_tokens_per_text():
    long_word = "β" + "x" * 300
    tokens = hash_words(["", "a 12", "?", f"{long_word} 5HT", ""])
    assert tokens.token_counts.tolist() == [0, 2, 0, 2, 0]
    assert tokens.values.tolist() == [crc32(word.encode()) for word in ("a", "#", long_word, "5ht")]


@given(st.lists(st.text("abcxyz019", min_size=1, max_size=30)))
def test_hash_words_returns_crc32(words):
    assert hash_text(" ".join(words)) == [crc32(b"#" if word.isdigit() else word.encode()) for word in words]


def test_join_keywords_drops_mesh_qualifiers():
    assert join_keywords(["*Stroke/surgery", "Aged"]) == "*Stroke; Aged"
