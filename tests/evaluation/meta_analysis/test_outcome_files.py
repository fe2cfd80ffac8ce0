"""Reading and storage of outcome data."""

import csv
import json

import openpyxl
import pytest

from desktop_screener.evaluation.meta_analysis.reader import read_review
from desktop_screener.evaluation.meta_analysis.serialization import deserialize_review, serialize_review
from desktop_screener.evaluation.meta_analysis.studies import Publication
from tests.helpers.commands import invoke_command, invoke_failing_command, invoke_json
from tests.helpers.evaluation import DICHOTOMOUS_HEADER, write_lines

CONTINUOUS_HEADER = (
    "outcome,study,mean_treatment,sd_treatment,total_treatment,mean_control,sd_control,total_control"
)
CONTINUOUS_TABLE = (
    CONTINUOUS_HEADER,
    "Pain,Ås 2001,1.125,2.5,1200,3,2,40",
    "Pain,Bell 2002,-0.5,1,30,1,1.5,31",
)
VALID_ROW = "Falls,A,1,9,2,9"


@pytest.fixture
def continuous_path(tmp_path):
    return write_lines(tmp_path / "continuous.csv", *CONTINUOUS_TABLE)


@pytest.fixture
def revman5_document(tmp_path):
    path = write_lines(
        tmp_path / "review.rm5",
        '<COCHRANE_REVIEW><COMPARISON NO="1">',
        '<DICH_OUTCOME NO="1" METHOD="PETO" EFFECT_MEASURE="PETO_OR" SWAP_EVENTS="YES"><NAME>Falls</NAME>',
        '<DICH_DATA STUDY_ID="A" EVENTS_1="2" TOTAL_1="10" EVENTS_2="5" TOTAL_2="10"/></DICH_OUTCOME>',
        '<IPD_OUTCOME NO="2"><NAME>Survival</NAME></IPD_OUTCOME></COMPARISON></COCHRANE_REVIEW>',
    )
    return invoke_json("outcomes", path)


@pytest.fixture
def revman_web_path(tmp_path):
    write_lines(
        tmp_path / "CD1-overall-estimates-and-settings.csv",
        "Analysis group,Analysis number,Statistical method,Effect measure,Analysis model,"
        "Heterogeneity estimator",
        "1,2,IV,Odds Ratio,Random effects,REML",
    )
    write_lines(tmp_path / "CD1-included.ris", "TY  - JOUR", "TI  - Otter falls", "NS  - A", "ER  - ")
    return write_lines(
        tmp_path / "CD1-data-rows.csv",
        f"Analysis group,Analysis number,{DICHOTOMOUS_HEADER}",
        f"1,2,{VALID_ROW}",
    )


def test_outcomes_reads_utf16_table_with_title_and_decimal_commas(tmp_path, continuous_path):
    lines = [
        "My review;;;;;;;",
        "",
        CONTINUOUS_HEADER.replace(",", ";").replace("_", " ").title(),
        "Pain;Ås 2001;1,125;2,5;1.200;3;2;40",
        ";;;;;;;",
        " pain ;Bell 2002;−0,5;1;30;1;1,5;31",
    ]
    path = tmp_path / "localized.csv"
    path.write_text("\n".join(lines), encoding="utf-16")
    assert invoke_json("outcomes", path) == invoke_json("outcomes", continuous_path)


def test_outcomes_reads_workbook_with_title_and_stray_cell(tmp_path, continuous_path):
    workbook = openpyxl.Workbook()
    for cells in [["My review"], [], *csv.reader(CONTINUOUS_TABLE)]:
        workbook.active.append(cells)
    workbook.active["K5"] = "A remark beside the table"
    workbook.save(tmp_path / "studies.xlsx")
    assert invoke_json("outcomes", tmp_path / "studies.xlsx") == invoke_json("outcomes", continuous_path)


def test_outcomes_skips_outcome_that_does_not_support_measure(tmp_path):
    path = write_lines(
        tmp_path / "studies.csv", f"{DICHOTOMOUS_HEADER},effect,se", VALID_ROW, "Pain,A,,,,,1,1"
    )
    not_pooled = invoke_json("outcomes", path, "--measure", "OR")["not_pooled"]
    assert not_pooled == {"Pain": "its data fits Effect, not OR."}


@pytest.mark.parametrize(
    ("doi", "pmid", "expected"),
    [
        ("10.1000/a;10.1000/b", "", ["10.1000/a", "10.1000/b"]),
        ("10.1002/(sici)1:2<3::aid>3.0.co;2-x", "", ["10.1002/(sici)1:2<3::aid>3.0.co;2-x"]),
        ("", "12,345,678", ["12345678"]),
        ("", "12345678.0", ["12345678"]),
        ("", "PMID 12345678,2345678 (PMC7654321)", ["12345678", "2345678"]),
        ("", "3.1E+07", []),
    ],
)
def test_read_review_extracts_identifiers(tmp_path, doi, pmid, expected):
    path = write_lines(
        tmp_path / "studies.csv", f"{DICHOTOMOUS_HEADER},doi,pmid", f'{VALID_ROW},"{doi}","{pmid}"'
    )
    assert [publication.doi or publication.pmid for publication in read_review(path).publications] == expected


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_outcomes_reads_unmodified_template(tmp_path, suffix):
    path = tmp_path / f"studies{suffix}"
    invoke_command("outcomes-template", path)
    outcomes = invoke_json("outcomes", path)["outcomes"]
    assert len(outcomes) == 4
    assert outcomes["Example with a ready-made ratio"]["estimate"] == pytest.approx(0.8025, abs=1e-4)


def test_outcomes_template_rejects_existing_file(continuous_path):
    assert "already exists" in invoke_failing_command("outcomes-template", continuous_path)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (
            (DICHOTOMOUS_HEADER, VALID_ROW, "Falls,B,12,10,2,9"),
            "row 3 (B): the treatment group has more events",
        ),
        ((DICHOTOMOUS_HEADER, "Falls,A,-1,9,2,9"), "row 2 (A): events_treatment is -1"),
        ((DICHOTOMOUS_HEADER, "Falls,A,1.5,9,2,9"), "must be a whole number"),
        ((DICHOTOMOUS_HEADER, "Falls,A,few,9,2,9"), "“few” is not a number"),
        ((DICHOTOMOUS_HEADER, "Falls,A,1,9,2,"), "total_control is missing"),
        ((DICHOTOMOUS_HEADER, VALID_ROW, VALID_ROW), "row 3 (A): the study is in this outcome twice"),
        ((DICHOTOMOUS_HEADER, VALID_ROW, "Falls,Total,1,9,2,9"), "row 3 (Total): this seems to be a sum"),
        ((DICHOTOMOUS_HEADER, "Falls,A,0,9,0,9"), "no study has an effect"),
        ((f"{DICHOTOMOUS_HEADER},method", f"{VALID_ROW},REML"), "lacks the method “REML”"),
        ((CONTINUOUS_HEADER, 'Pain,A,"1,125",2,9,3,2,9'), "may be a decimal or a thousand"),
        ((CONTINUOUS_HEADER, "Pain,A,1,5,2,9,3,2,9"), "row 2 has more cells than the header"),
        (("study,effect,se,measure", "A,0.8,0.1,HR"), "as its natural logarithm"),
        (("title,abstract", "A,B"), "a column named study"),
        (('<!DOCTYPE a [<!ENTITY b "c">]>', "<COCHRANE_REVIEW>&b;</COCHRANE_REVIEW>"), "never loaded"),
        (("<COCHRANE_REVIEW>", "<COMPARISON>"), "damaged or cut short"),
    ],
)
def test_outcomes_rejects_invalid_file(tmp_path, lines, message):
    error = invoke_failing_command("outcomes", write_lines(tmp_path / "bad.csv", *lines))
    assert "bad.csv" in error
    assert message in error


def test_revman5_note_names_unsupported_method(revman5_document):
    assert "Peto" in revman5_document["outcomes"]["1.1 Falls"]["note"]


def test_revman5_swaps_events_when_requested(revman5_document):
    assert revman5_document["outcomes"]["1.1 Falls"]["estimate"] == pytest.approx(4)


def test_revman5_does_not_pool_individual_patient_data(revman5_document):
    assert "O-E and variance" in revman5_document["not_pooled"]["1.2 Survival"]


def test_revman_web_applies_settings_file(revman_web_path):
    outcome = invoke_json("outcomes", revman_web_path)["outcomes"]["1.2 Falls"]
    assert (outcome["measure"], outcome["method"]) == ("OR", "IV_random")


def test_revman_web_warns_about_unsupported_estimator(revman_web_path):
    assert "The review used REML" in invoke_command("outcomes", revman_web_path).stderr


def test_revman_web_reads_references_file(revman_web_path):
    assert read_review(revman_web_path).publications == (Publication("A", title="Otter falls"),)


def test_review_serialization_keeps_stored_format():
    outcome = {
        "name": "Falls",
        "results": [["A", [1, 9, 2, 9], "Adults"]],
        "measure": "RR",
        "method": "MH_fixed",
        "logarithmic": False,
        "confidence": 0.9,
        "note": "",
    }
    document = {
        "source": "studies.csv",
        "outcomes": [outcome],
        "publications": [["A", "Otter falls", "10.1000/a", "1", True]],
        "not_pooled": [["Pain", "it has no studies."]],
    }
    review = deserialize_review(document)
    assert review.publications == (
        Publication("A", title="Otter falls", doi="10.1000/a", pmid="1", is_manual=True),
    )
    assert json.loads(json.dumps(serialize_review(review))) == document
