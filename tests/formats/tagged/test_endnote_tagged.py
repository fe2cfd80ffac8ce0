"""Reading EndNote's tagged format."""

import pytest

from desktop_screener.core.records import Record
from tests.helpers.format_samples import SHORT_ENDNOTE_TAGGED, SHORT_RECORD


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SHORT_ENDNOTE_TAGGED.rstrip(), SHORT_RECORD),
        ("%T Ants\n%0 Book\n%X Small.", Record("Ants", "Small.")),
    ],
    ids=["type_first", "title_first"],
)
def test_read_endnote_splits_files_concatenated_without_line_break(read_records, text, expected):
    assert read_records(text * 2) == [expected] * 2


def test_read_endnote_keeps_line_wrapped_before_percent_sign(read_records):
    [record] = read_records("%0 Book\n%X Few (5\n%) or 6\n%, they say\n")
    assert record.abstract == "Few (5 %) or 6 %, they say"
