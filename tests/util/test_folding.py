"""Tests for text folding."""

import pytest

from desktop_screener.util.folding import (
    fold_character,
    fold_text,
    fold_to_alphanumeric,
    split_words,
    strip_accents,
)


@pytest.mark.parametrize(
    ("text", "expected"), [("Müller", "Muller"), ("Botox® and Dysport™", "Botox and Dysport"), ("ﬁt", "fit")]
)
def test_strip_accents_keeps_case(text, expected):
    assert strip_accents(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"), [("STRAßE", "strasse"), ("Sørensen, Ł.", "sorensen, l."), ("Œdème", "oedeme")]
)
def test_fold_text_transliterates_special_letters(text, expected):
    assert fold_text(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("Ki-67", ["ki", "67"]),
        ("KI67", ["ki", "67"]),
        ("TNF-α, IFNλ", ["tnf", "alpha", "ifn", "lambda"]),
        ("snake_case", ["snake", "case"]),
        ("Диабет 2-го типа", ["диабет", "2", "го", "типа"]),
    ],
)
def test_split_words_splits_at_punctuation_and_digits(text, expected):
    assert split_words(text) == expected


def test_split_words_ascii_fast_path_matches_unicode_path():
    ascii_text = "x".join(map(chr, range(128)))
    assert split_words(f"{ascii_text} ж") == [*split_words(ascii_text), "ж"]


@pytest.mark.parametrize(
    ("text", "expected"), [("10.1000/AB-c_d", "101000abcd"), ("β-blocker — 试验", "betablocker试验")]
)
def test_fold_to_alphanumeric_removes_separators(text, expected):
    assert fold_to_alphanumeric(text) == expected


@pytest.mark.parametrize(
    ("character", "expected"),
    [("A", "a"), ("É", "e"), ("ß", "ss"), ("7", "7"), ("-", " "), ("β", "β"), ("试", " 试 "), ("ि", "ि")],
)
def test_fold_character_returns_table_entry(character, expected):
    assert fold_character(character) == expected
