"""Reading RIS, including the irregular lines that rispy does not parse."""

import re
import unicodedata
from collections import defaultdict

import pytest
import rispy
from hypothesis import given
from hypothesis import strategies as st

from desktop_screener.core.errors import FileError
from desktop_screener.core.records import Record
from desktop_screener.formats.tagged import ris
from tests.helpers.format_samples import FULL_RECORD, FULL_RIS
from tests.helpers.support import SHARED_DIRECTORY, requires_shared_data

STANDARD_TAGS = sorted(rispy.TAG_KEY_MAPPING.keys() - {"TY", "ER", "UK"})

IRREGULAR_VARIANTS = {
    "single_space": lambda text: text.replace("  - ", " - "),
    "tab": lambda text: text.replace("  - ", "\t- "),
    "no_end_tag": lambda text: text.replace("ER  - \n", ""),
    "bare_end_tag": lambda text: text.replace("ER  - \n", "ER\n"),
    "no_line_break_after_end_tag": lambda text: text.replace("ER  - \n", "ER  - "),
    "no_type_tag": lambda text: text.replace("TY  - JOUR\n", ""),
    "decomposed_accents": lambda text: unicodedata.normalize("NFD", text),
    "one_irregular_tag": lambda text: text.replace("TI  - ", "TI - "),
    "value_on_next_line": lambda text: text.replace("TI  - ", "TI  - \n"),
    "indented": lambda text: text.replace("\n", "\n  "),
    "lowercase_tags": lambda text: re.sub(r"(?m)^\w\w  -", lambda match: match[0].lower(), text),
    "preamble": lambda text: f"My search, 3 March\n\n{text}",
}


def parse_with_rispy(text):
    """Return each record's values of the standard tags, as lists by tag."""
    entries = rispy.loads(
        text,
        mapping={tag: tag for tag in ["TY", *STANDARD_TAGS]},
        list_tags=STANDARD_TAGS,
        delimiter_tags_mapping={},
        skip_unknown_tags=True,
    )
    return [entry | {"TY": [entry["TY"]]} for entry in entries]


def parse_with_own_parser(text):
    """Return the same structure as `parse_with_rispy`."""
    entries = []
    for fields in ris.read_entries(text.splitlines(keepends=True)):
        values_by_tag = defaultdict(list)
        for tag, value in fields:
            if tag == "TY" or tag in STANDARD_TAGS:
                values_by_tag[tag].append(value)
        entries.append(values_by_tag)
    return entries


# A second title together with a second year is an error, so the year tags are left out.
FIELDS = st.tuples(
    st.sampled_from([tag for tag in STANDARD_TAGS if tag not in ("PY", "Y1")]),
    st.text(st.characters(categories=["L", "N", "P", "Zs"]), max_size=12),
)


@given(st.lists(st.lists(FIELDS, max_size=12), min_size=1, max_size=3))
def test_read_ris_matches_rispy_on_well_formed_text(entries):
    bodies = ["".join(f"{tag}  - {value}\n" for tag, value in fields) for fields in entries]
    text = "".join(f"TY  - JOUR\n{body}ER  - \n\n" for body in bodies)
    assert parse_with_own_parser(text) == parse_with_rispy(text)


@requires_shared_data
@pytest.mark.parametrize("file_name", ["scopus.ris", "embase.ris", "ieee.ris"])
def test_read_ris_matches_rispy_on_export_without_continuation_lines(file_name):
    text = (SHARED_DIRECTORY / "exports/real" / file_name).read_text("utf-8-sig")
    expected = parse_with_rispy(text)
    assert len(expected) == text.count("TY  - ")
    assert parse_with_own_parser(text) == expected


@pytest.mark.parametrize("variant", IRREGULAR_VARIANTS)
def test_read_ris_accepts_irregular_lines(read_records, variant):
    assert read_records(IRREGULAR_VARIANTS[variant](FULL_RIS * 2)) == [FULL_RECORD] * 2


def test_read_ris_keeps_order_of_repeated_and_unknown_tags(read_entries):
    expected = [
        ("TY", "JOUR"),
        ("AB", "First"),
        ("PMCID", "PMC1"),
        ("UK", "unknown"),
        ("UR", "a.example; b.example"),
        ("Z9", "custom"),
        ("AB", "Second"),
    ]
    [(_, fields)] = read_entries("".join(f"{tag}  - {value}\n" for tag, value in expected))
    assert fields == expected


def test_read_ris_distinguishes_estrogen_receptor_from_end_tag(read_records):
    text = (
        "TY  - JOUR\nAB  - Tumours that are\nER  - positive grow\nKW  - breast\nER\nER-\nTI  - Ants\nER  - \n"
    )
    expected = Record("Ants", "Tumours that are ER - positive grow", keywords=("breast", "ER", "ER-"))
    assert read_records(text) == [expected]


def test_read_ris_keeps_tag_like_continuation_lines_in_abstract(read_records):
    [record] = read_records(
        "TY  - JOUR\nAB  - Scans by\nCT - guided and\nAB - positive or\nHIV  - free\nER  - \n"
    )
    assert record.abstract == "Scans by CT - guided and AB - positive or HIV - free"


def test_read_ris_reports_line_of_merged_records(read_records):
    body = "TI  - Ants\nPY  - 2019\n"
    with pytest.raises(FileError, match="line 5: two records run together"):
        read_records(f"TY  - JOUR\n{body}ER  - \nTY  - JOUR\n{body}{body}ER  - \n")
