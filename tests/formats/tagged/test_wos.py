"""Reading Web of Science's plain text."""

from tests.helpers.format_samples import SHORT_RECORD, SHORT_WOS


def test_read_wos_keeps_record_without_end_tag(read_records):
    assert read_records(SHORT_WOS.replace("ER\n\nEF", "") * 2) == [SHORT_RECORD] * 2
