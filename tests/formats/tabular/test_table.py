"""Assigning roles to columns and cleaning cells, on invented records in the layouts of databases."""

import pytest

from desktop_screener.core.errors import ColumnMappingRequiredError
from desktop_screener.core.records import Record
from tests.helpers.format_samples import TABLE_CSV, TABLE_RECORDS

EXPECTED_RECORD = Record(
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
EMBASE_PREAMBLE = '"SEARCH QUERY","ants:ti"\n----------\n\n'
EXPORTS = {
    "ovid_table": "ORN,VN,DB,UI,TI,SO,AU,AB,PT,DO,YR\n1,Ovid Technologies,Ovid MEDLINE(R),99000001,Ants,"
    '"Ant News. 12(3):101-9, 2019 Mar.","Ash A\n\nBirch B","Small, busy",,https://dx.doi.org/10.5555/a,2019\n',
    "embase_by_row": f'{EMBASE_PREAMBLE}"TITLE","Ants"\n"AUTHOR NAMES","Ash A","Birch B"\n'
    '"SOURCE","Ant News (2019) 12:3 (101-9). Date of Publication: 2019"\n"ABSTRACT","Small, busy"\n'
    '"MEDLINE PMID","99000001"\n"DOI","10.5555/a"\n\n',
    "embase_by_column": f"{EMBASE_PREAMBLE}Title,Author Names,Source,Abstract,Medline PMID,DOI\n"
    'Ants,"Ash A, Birch B",Ant News (2019) 12:3 (101-9),"Small, busy",99000001,10.5555/a\n',
    "pubmed_table": "PMID,Title,Authors,Citation,Journal/Book,Publication Year,DOI,Abstract\n"
    '99000001,Ants,"Ash A, Birch B.",Ant N. 2019 Mar;12(3):101-9. doi: x,Ant News,2019,10.5555/a,'
    '"Small, busy"\n',
    "dimensions": '"About the data: Exported on May 1, 2024. Criteria: ants.",,,\n'
    "Rank,DOI,PMID,Title,Abstract,Source title/Anthology title,PubYear,Volume,Issue,Pagination,Authors\n"
    '1,10.5555/a,99000001,Ants,"Small, busy",Ant News,2019,12,3,101–9,Ash A; Birch B\n',
    "zotero": "Title,Abstract Note,Author,Publication Year,Publication Title,Volume,Issue,Pages,DOI,Extra\n"
    'Ants,"Small, busy",Ash A; Birch B,2019,Ant News,12,3,101-9,10.5555/a,Place: Oslo PMID: 99000001\n',
    "pandas": ",title,primary_title,abstract,notes_abstract,authors,year,journal,volume,number,pages,"
    "doi,pmid\n0,,Ants,nan,\"Small, busy\",\"['Ash A', 'Birch B']\","
    "2019.0,Ant News,12.0,3.0,101-9,10.5555/a,99000001.0\n",
}
HEADERLESS_CSV = TABLE_CSV.partition("\n")[2]
AMBIGUOUS_HEADERS = {
    "Name,Text": "no column is named as the title",
    "Title,Title": "more than one column could be the title",
    "Title,Summary": "“Summary” could be it",
}


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("copy_count", [1, 2])
def test_table_reads_database_export(read_records, name, copy_count):
    assert read_records(EXPORTS[name] * copy_count) == [EXPECTED_RECORD] * copy_count


def test_table_reads_trial_register_export(read_records):
    header = "NCT Number,Study Title,Brief Summary,Conditions,First Posted\n"
    expected = Record("Ants", "Small", year=2019, keywords=("Bites", "Stings"))
    assert read_records(header + "NCT1,Ants,Small,Bites|Stings,2019-05-01\n") == [expected]


def test_table_does_not_use_scopus_source_as_journal(read_records):
    assert read_records("Title,Source title,Volume,Source\nAnts,,,Scopus\n") == [Record("Ants")]


@pytest.mark.parametrize(("header", "cause"), AMBIGUOUS_HEADERS.items())
def test_table_requires_mapping_for_ambiguous_header(read_records, header, cause):
    with pytest.raises(ColumnMappingRequiredError, match=f"{cause}.*Its columns are"):
        read_records(f"{header}\nAnts,Small\nBees,Striped\n")


@pytest.mark.parametrize("header", AMBIGUOUS_HEADERS)
def test_table_applies_mapping_by_column_number(read_records, header):
    records = read_records(f"{header}\nAnts,Small\nBees,Striped\n", title="1", abstract="2")
    assert records == [Record("Ants", "Small"), Record("Bees", "Striped")]


def test_table_rejects_mapping_to_missing_column(read_records):
    with pytest.raises(ColumnMappingRequiredError, match="it has no column “4”"):
        read_records(TABLE_CSV, abstract="4")


def test_table_without_header_requires_mapping(read_records):
    with pytest.raises(ColumnMappingRequiredError, match="“Column 1”, “Column 2”"):
        read_records(HEADERLESS_CSV)


def test_table_without_header_keeps_first_record(read_records):
    assert read_records(HEADERLESS_CSV, title="1", abstract="Column 2", year="3") == TABLE_RECORDS


def test_table_does_not_take_abstract_cell_for_header(read_records):
    records = read_records("Name,Kind\nAnts,Paper\nBees,Abstract\n", title="1")
    assert records == [Record("Ants"), Record("Bees")]


@pytest.mark.parametrize(
    ("cell", "volume", "pmid"),
    [
        ("NA", "", ""),
        ("#N/A", "", ""),
        ("１２", "12", "12"),
        ("3.1000001E+07", "31000001", "31000001"),
        ("3.1E+07", "31000000", ""),
        ("31,000,001", "31,000,001", "31000001"),
        ("PMC123", "PMC123", ""),
    ],
)
def test_table_normalizes_numeric_cell(read_records, cell, volume, pmid):
    assert read_records(f"Title;Volume;PMID\nAnts;{cell};{cell}\n") == [
        Record("Ants", volume=volume, pmid=pmid)
    ]
