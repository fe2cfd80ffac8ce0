"""Reading PubMed's tagged format."""

import pytest

from desktop_screener.core.errors import FileError
from desktop_screener.core.records import Record
from tests.helpers.format_samples import FULL_MEDLINE


def test_read_medline_keeps_tag_like_continuation_lines_in_abstract(read_records):
    text = "PMID- 1\nAB  - Scans by\n      CT - guided and\n      AB - positive or\n      HIV - free\n"
    assert read_records(text)[0].abstract == "Scans by CT - guided and AB - positive or HIV - free"


def test_read_medline_splits_eric_records_without_pmid(read_records):
    text = "OWN - ERIC\nTI  - Ants\nAID - http://dx.doi.org/10.5555/a\nOID - EJ1\n\n"
    assert read_records(text * 2) == [Record("Ants", doi="10.5555/a")] * 2


def test_read_medline_rejects_second_title(read_records):
    with pytest.raises(FileError, match="line 27: a record has a second title"):
        read_records(FULL_MEDLINE + FULL_MEDLINE.replace("PMID- 99000001", ""))
