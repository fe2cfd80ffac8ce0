"""Reading BibTeX."""

import pytest

from desktop_screener.core.errors import FileError
from desktop_screener.core.records import Record
from tests.helpers.format_samples import SHORT_BIBTEX, SHORT_RECORD


@pytest.mark.parametrize(
    ("abstract", "expected"),
    [
        ("One { too many", "One too many"),
        ("One } too many", "One too many"),
        ("50% cost $5 or $6 \\& ~7 more, n = 3", "50% cost $5 or $6 & ~7 more, n = 3"),
        ("$\\alpha$-blockers \\textit{in vivo} {\\ss} \\c{c}", "α-blockers in vivo ß ç"),
        ("On {Au}@Ag (shells) and\n@home (alone)", "On Au@Ag (shells) and @home (alone)"),
        ("p {\\textless} 0.05 {\\textpm} 1 \\href \\today", "p < 0.05 ± 1 \\href \\today"),
        ("Mail a@b{c}\nresults = good", "Mail a@bc results = good"),
    ],
)
def test_read_bibtex_decodes_value(read_records, abstract, expected):
    text = f"@article{{a,1,\nabstract = {{{abstract}}},\nyear = {{2019}},\n}}\n"
    assert read_records(text * 2) == [Record(abstract=expected, year=2019)] * 2


def test_read_bibtex_expands_and_concatenates_macro(read_records):
    text = '@string{j = "Ant"}\n@article{a,\njournal = j # " News",\n}\n'
    assert read_records(text) == [Record(journal="Ant News")]


def test_read_bibtex_splits_scielo_authors_at_commas(read_records):
    assert read_records("@article{a,\nauthor = {Ash, A,  Birch, B}}")[0].authors == ("Ash, A", "Birch, B")


def test_read_bibtex_keeps_entry_without_closing_brace(read_records):
    assert read_records(SHORT_BIBTEX.replace("\n}", "") * 2) == [SHORT_RECORD] * 2


def test_read_bibtex_reports_line_of_truncated_entry(read_records):
    with pytest.raises(FileError, match="line 9: an entry is cut short"):
        read_records(SHORT_BIBTEX + "@article{b,\n title = {Bees and")
