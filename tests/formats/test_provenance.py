"""Detecting what an export states about its search."""

import pytest

from desktop_screener.formats.provenance import Provenance
from desktop_screener.formats.reader import RecordReader
from tests.helpers.support import SHARED_DIRECTORY, requires_shared_data

OVID_HISTORY = """Database: Ovid MEDLINE(R) ALL <1946 to March 03, 2025>
Search Strategy:
--------------------------------------------------------------------------------
1     exp Otters/ (120)
2     limit 1 to english language (2)

***************************
"""
OVID_STRATEGY = "1     exp Otters/ (120)\n2     limit 1 to english language (2)"
WOS_CORE = ("Web of Science Core Collection", "Web of Science")


def read_provenance(path):
    reader = RecordReader(path)
    list(reader.read_entries())
    return reader.get_provenance()


def format_ris(*extra_lines):
    """Return RIS with one entry for each item of `extra_lines`."""
    return "".join(
        f"TY  - JOUR\nTI  - Otters {index}\n{line}\nER  - \n\n" for index, line in enumerate(extra_lines)
    )


@pytest.fixture
def detect_provenance(tmp_path):
    def detect_in_text(text):
        path = tmp_path / "export.txt"
        path.write_text(text, "utf-8")
        return read_provenance(path)

    return detect_in_text


@requires_shared_data
@pytest.mark.parametrize(
    ("file_name", "name", "platform", "search_date"),
    [
        ("cinahl.csv", "", "EBSCOhost", ""),
        ("citavi_style_ris.txt", "", "", ""),
        ("cochrane.ris", "CENTRAL", "Cochrane Library", ""),
        ("dimensions.ris", "Dimensions", "", "2024-08-09"),
        ("ebsco_econlit.ris", "EconLit", "EBSCOhost", ""),
        ("embase.ris", "Embase", "Embase.com", ""),
        ("embase.xlsx", "Embase", "Embase.com", ""),
        ("googlescholar.ris", "", "", ""),
        ("ieee.csv", "IEEE Xplore", "", ""),
        ("ovid_eric.ris", "ERIC", "Ovid", ""),
        ("ovid_psycinfo.ris", "APA PsycInfo", "Ovid", ""),
        ("pmc_medline.txt", "PubMed Central", "NLM", ""),
        ("proquest.ris", "PTSDpubs", "ProQuest", ""),
        ("pubmed.csv", "PubMed", "NLM", ""),
        ("pubmed.nbib", "PubMed", "NLM", ""),
        ("scielo.ris", "SciELO", "", ""),
        ("scopus.bib", "Scopus", "Elsevier", "2018-09-02"),
        ("scopus.ris", "Scopus", "Elsevier", "2024-08-05"),
        ("wos.bib", *WOS_CORE, "2018-09-02"),
        ("wos_plaintext_named_ris.ris", *WOS_CORE, "2019-03-18"),
        ("wos_tab_utf16.txt", *WOS_CORE, ""),
        ("wos_zoological_record.txt", "Zoological Record", "Web of Science", "2020-01-11"),
    ],
)
def test_real_export_states_its_source(file_name, name, platform, search_date):
    provenance = read_provenance(SHARED_DIRECTORY / "exports/real" / file_name)
    assert (provenance.name, provenance.platform, provenance.search_date) == (name, platform, search_date)
    assert provenance.is_register == (name == "CENTRAL")
    assert not provenance.is_application_export


@pytest.mark.parametrize(
    "entries", [format_ris("", ""), "<1>\nVN  - Ovid Technologies\nDB  - Ovid MEDLINE(R)\nTI  - Otters\n"]
)
def test_ovid_search_history_gives_strategy_but_no_date(detect_provenance, entries):
    expected = Provenance(name="MEDLINE", platform="Ovid", strategy=OVID_STRATEGY)
    assert detect_provenance(OVID_HISTORY + entries) == expected


@pytest.mark.parametrize(
    "table", ["Title,Abstract,Year\nOtters,Rivers,2020\n", "Title,Otters\nAbstract,Rivers\nYear,2020\n"]
)
def test_embase_query_is_read_above_table(detect_provenance, table):
    provenance = detect_provenance(f'"SEARCH QUERY","otter:ti"\n-----------\n\n{table}')
    assert (provenance.name, provenance.strategy) == ("Embase", "otter:ti")


def test_database_and_provider_fields_are_read(detect_provenance):
    provenance = detect_provenance(format_ris("DB  - Otterbase\nDP  - Riverhost\nY2  - 2020/01/02"))
    assert provenance == Provenance(name="Otterbase", platform="Riverhost")


def test_provider_header_is_read(detect_provenance):
    provenance = detect_provenance(
        "Provider: Riverhost http://host.example\nDatabase: Otterbase\n\n" + format_ris("")
    )
    assert provenance == Provenance(name="Otterbase", platform="Riverhost")


@pytest.mark.parametrize("last_line", ["DB  - PubMed", ""])
def test_mixed_file_states_nothing(detect_provenance, last_line):
    scopus_lines = ["DB  - Scopus\nN1  - Export Date: 05 August 2024"] * 300
    assert detect_provenance(format_ris(*scopus_lines, last_line)) == Provenance()


@pytest.mark.parametrize(
    "dates", [("05 August 2024", "06 August 2024"), ("31 February 2024",), ("5 Floreal 2024",)]
)
def test_differing_or_invalid_export_dates_give_no_date(detect_provenance, dates):
    provenance = detect_provenance(
        format_ris(*(f"DB  - Scopus\nN1  - Export Date: {date}" for date in dates))
    )
    assert (provenance.name, provenance.search_date) == ("Scopus", "")


@pytest.mark.parametrize(
    ("text", "name", "search_date"),
    [
        ("NCT Number,Study Title,Brief Summary\nNCT01234567,Otters,Rivers\n", "ClinicalTrials.gov", ""),
        (
            "TrialID,Title,Abstract,Export date\nISRCTN1,Otters,,4/7/2020 10:40:56 AM\n",
            "WHO ICTRP",
            "2020-04-07",
        ),
    ],
)
def test_trial_register_is_detected(detect_provenance, text, name, search_date):
    assert detect_provenance(text) == Provenance(name=name, search_date=search_date, is_register=True)


def test_foreign_decision_column_is_no_application_export(detect_provenance):
    assert detect_provenance("title,abstract,decision\nOtters,Rivers,included\n") == Provenance()
