"""Reading Ovid's tagged format."""

import pytest

from desktop_screener.core.errors import FileError
from desktop_screener.core.records import Record

EMBASE_TEXT = """<1. >
VN  - Ovid Technologies
DB  - Embase
UI  - 6200
PM  - 99000001 [https://example.org/1]
TI  - Ants
SO  - Ant News. 12 (3) (pp 101-9), 2019. Date of Publication: 2019.
AU  - Ash A
AU  - Birch B
AB  - Small,
      busy
DO  - http://dx.doi.org/10.5555/a

"""


def test_read_ovid_reads_concatenated_embase_exports(read_records):
    expected = Record(
        title="Ants",
        abstract="Small, busy",
        authors=("Ash A", "Birch B"),
        year=2019,
        journal="Ant News",
        volume="12",
        issue="3",
        pages="101-9",
        doi="10.5555/a",
        pmid="99000001",
    )
    assert read_records(EMBASE_TEXT * 2) == [expected] * 2


def test_read_ovid_rejects_second_title(read_records):
    with pytest.raises(FileError, match="line 14: a record has a second title"):
        read_records(EMBASE_TEXT + "TI  - Bees\n")
