"""Normalizing text and extracting identifiers."""

import pytest

from desktop_screener.util.text import extract_doi, extract_pmid, extract_year, strip_markup


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("p < 0.05 and n > 9", "p < 0.05 and n > 9"),
        ("if a<b and c>d", "if a<b and c>d"),
        ("R&D &notes; AT&T", "R&D &notes; AT&T"),
        ("&amp;lt;i&amp;gt;In vivo&lt;/i&gt; &#946;", "In vivo β"),
        ('<p class="x">One.</p><p>CO<sub>2</sub> at 10<sup>-3</sup></p>', "One. CO2 at 10⁻³"),
        ("a\x00b\u2028c\u00a0d", "a b c d"),
    ],
)
def test_strip_markup_removes_only_tags_and_entities(text, expected):
    assert strip_markup(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "10.5555/A(1)",
        "doi: 10.5555/a(1).",
        "(10.5555/a(1))",
        "10.5555/a(1)[doi]",
        "https://dx.doi.org/10.5555%2Fa%281%29",
    ],
)
def test_extract_doi_returns_bare_lowercase_doi(text):
    assert extract_doi(text) == "10.5555/a(1)"


@pytest.mark.parametrize(
    "text", ["99000001", "PMID: 99000001", "99,000,001", "https://pubmed.ncbi.nlm.nih.gov/99000001/"]
)
def test_extract_pmid_accepts_notation(text):
    assert extract_pmid(text) == "99000001"


@pytest.mark.parametrize("text", ["2019", "2019///", "1 Jan.-Feb. 2019", "20190503", "03/05/2019", "c2019"])
def test_extract_year_accepts_date_format(text):
    assert extract_year(text) == 2019


@pytest.mark.parametrize(
    ("extract_value", "expected"), [(extract_doi, ""), (extract_pmid, ""), (extract_year, None)]
)
def test_extractor_returns_empty_value_without_match(extract_value, expected):
    assert extract_value("PMC120190") == expected
