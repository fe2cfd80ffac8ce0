"""Normalization of languages and publication types."""

import pytest

from desktop_screener.core.field_values import split_languages, split_publication_types


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("en-US", ["English"]),
        ("eng ger", ["English", "German"]),
        ("eng wel", ["English", "wel"]),
        ("ENGLISH; Scottish Gaelic", ["English", "Scottish Gaelic"]),
    ],
)
def test_split_languages_replaces_known_codes(text, expected):
    assert split_languages(text) == expected


def test_split_publication_types_keeps_commas():
    assert split_publication_types("Article; Letter\nTrial, Phase I") == [
        "Article",
        "Letter",
        "Trial, Phase I",
    ]
