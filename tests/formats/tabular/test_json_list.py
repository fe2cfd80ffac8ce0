"""Reading JSON lists."""

import json

import pytest

from desktop_screener.core.errors import FileError
from desktop_screener.core.records import Record


@pytest.mark.parametrize("indent", [None, 1])
def test_read_json_reads_objects_with_different_keys(read_records, indent):
    text = json.dumps([{"title": "Ants]"}, {"year": 2021, "title": "Bees"}], indent=indent)
    assert read_records(text) == [Record("Ants]"), Record("Bees", year=2021)]


def test_read_json_replaces_lone_surrogate(read_records):
    assert read_records(json.dumps([{"title": "Ants\ud800"}])) == [Record("Ants")]


@pytest.mark.parametrize(
    "second_line",
    ['{"title": "Bees"}', '{"tit', '{"title": "Bees"},]', '{"title": "Bees"}]x', '{"title": Bees}]'],
)
def test_read_json_reports_line_of_syntax_error(read_records, second_line):
    with pytest.raises(FileError, match="line 2: the JSON is damaged or cut short"):
        read_records('[{"title": "Ants"},\n' + second_line)


@pytest.mark.parametrize(
    ("text", "message"), [('[{"title": "Ants"}, 3]', "not a list of records"), ("[]", "holds no records")]
)
def test_read_json_rejects_list_of_non_records(read_records, text, message):
    with pytest.raises(FileError, match=message):
        read_records(text)


def test_read_json_joins_concatenated_lists(read_records):
    assert read_records('[{"title": "Ants"}]\n[{"title": "Bees"}]') == [Record("Ants"), Record("Bees")]


def test_read_json_rejects_document_that_is_no_list(read_records):
    with pytest.raises(FileError, match="the JSON is not a list of records"):
        read_records('[{"title": "Ants"}]\n5')
