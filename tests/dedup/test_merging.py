"""Tests for merging duplicate records."""

import pytest

from desktop_screener.core.records import Record
from desktop_screener.dedup.merging import merge_records


@pytest.mark.parametrize(
    ("field", "other_value", "expected"),
    [
        ("title", "", "OTTERS"),
        ("title", "OTTERS IN RIVERS", "Otters"),
        ("title", "Otters", "Otters in rivers"),
        ("abstract", "We counted.", "We counted otters."),
        ("authors", ("Okafor, Chidiebere",), ("Okafor C", "Li A")),
        ("authors", ("Okafor C",), ("Okafor, Chidi",)),
        ("year", None, 2015),
        ("journal", "JOURNAL OF RIVER ECOLOGY", "J River Ecol"),
        ("pages", "221-8", "221-228"),
        ("doi", "", "10.1000/a"),
    ],
)
def test_merge_records_selects_most_complete_value(field, other_value, expected):
    copies = [Record(**{field: other_value}), Record(**{field: expected})]
    assert getattr(merge_records(copies), field) == expected


def test_merge_records_prefers_first_copy_in_tie():
    first = Record(title="Otter", year=2015, volume="1")
    assert merge_records([first, Record(title="Minks", year=2016, volume="22")]) == first


def test_merge_records_unites_keywords_ignoring_case():
    copies = [Record(keywords=("Otters",)), Record(keywords=("OTTERS", "rivers"))]
    assert merge_records(copies).keywords == ("Otters", "rivers")


def test_merge_records_drops_keyword_that_is_mesh_heading():
    copies = [Record(keywords=("otters", "rivers")), Record(mesh=("Otters",))]
    assert merge_records(copies) == Record(keywords=("rivers",), mesh=("Otters",))
