"""Reading delimited text: separators, preambles, quoting and malformed rows."""

import pytest

from desktop_screener.core.errors import FileError
from tests.helpers.format_samples import TABLE_CSV, TABLE_RECORDS


@pytest.mark.parametrize(
    "text",
    [
        "Title;Abstract;Year\nAnts;Small, busy;2019\nBees;Striped;2021",
        "sep=|\nTITLE | abstract | year\nAnts | Small, busy | 2019.0\nBees | Striped | 1 May 2021",
        'Title\tAbstract\tYear\t\nAnts\t"Small,\nbusy"\t2019\t\nBees\tStriped\t="2021"\t\n',
        f"My search\nRun on,3 March\n\n{TABLE_CSV}",
        TABLE_CSV.replace("\n", "\n,,\n\n"),
        TABLE_CSV.replace("\nBees", "\n\ufeffTitle,Abstract,Year\nBees"),
        TABLE_CSV.replace("\nBees,Striped,2021", "\nYear,Title,Abstract\n2021,Bees,Striped"),
        TABLE_CSV.replace("\nBees", "\n-----\nBees"),
        TABLE_CSV.replace("\nBees", "\n,-,-\nBees") + "Total,,4040\n",
        f"```\n{TABLE_CSV}```\n",
        TABLE_CSV.replace("\nBees,Striped,2021", "\nTitle,Abstract,Year,DOI\nBees,Striped,2021,"),
        'Title,Ants,Bees\nAbstract,"Small, busy",Striped\nYear,2019,2021\n',
    ],
)
def test_read_csv_accepts_layout_variant(read_records, text):
    assert read_records(text) == TABLE_RECORDS


@pytest.mark.parametrize(
    ("row", "title"),
    [
        ('"Ants that never stop,Small,2019', '"Ants that never stop'),
        ('"The "busy" ants, again","Small","2019"', 'The "busy" ants, again'),
    ],
)
def test_read_csv_confines_stray_quote_to_its_row(read_records, row, title):
    records = read_records(f'Title,Abstract,Year\n{row}\nCats,Soft,2020\n"Bees",Striped,2021\n')
    assert [record.title for record in records] == [title, "Cats", "Bees"]


def test_read_tsv_does_not_pair_stray_quotes_across_rows(read_records):
    records = read_records('Title\tAbstract\tYear\n"Ants\tSmall\t2019\nBees of 1"\tStriped\t2021\n')
    assert [record.title for record in records] == ['"Ants', 'Bees of 1"']


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE_CSV + "Cats,Soft, quiet,2020\n", "line 4: a row has 4 cells"),
        (TABLE_CSV + 'Cats,"Soft and', "line 4: a quotation mark is never closed"),
        ('Title,Abstract\nCats,"Soft and', "line 2: a quotation mark is never closed"),
        ("Title,Abstract\n", "holds no records"),
    ],
)
def test_read_csv_error_names_line_and_cause(read_records, text, message):
    with pytest.raises(FileError, match=message):
        read_records(text)
