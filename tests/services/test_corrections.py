"""Correcting records by hand, and the notices of merged records."""

import csv
import io
from dataclasses import replace

import pytest

from desktop_screener.core.corrections import FIELD_NAMES
from desktop_screener.core.decision_log import Action, Stage, Verdict
from desktop_screener.core.notices import Notice
from desktop_screener.formats.reader import RecordReader
from desktop_screener.formats.registry import EXPORT_FORMATS
from desktop_screener.formats.typed_values import FieldValueError
from desktop_screener.report.audit import build_audit_csv
from desktop_screener.services import decisions, duplicates, edit_history, exporting, imports, library
from desktop_screener.services.blind_copy import save_blind_copy
from desktop_screener.services.corrections import correct_record, load_editable_record
from desktop_screener.services.import_restoration import restore_import
from desktop_screener.services.open_items import OpenItem, OpenItemKind, list_open_items
from desktop_screener.services.project import Project
from desktop_screener.services.state import Change
from tests.helpers.commands import invoke_successfully
from tests.helpers.flow_projects import create_empty_project
from tests.helpers.projects import add_file, decide_abstracts
from tests.helpers.support import DATA_DIRECTORY

_TEXTS = {
    "title": "Heron <i>nests</i>",
    "abstract": "We counted\nherons.",
    "authors": "Ardea, C; Egretta, G",
    "year": "2001 Mar",
    "journal": "Waders",
    "volume": "77",
    "issue": "8",
    "pages": "5 – 9",
    "doi": "https://doi.org/10.5555/HERON",
    "pmid": "https://pubmed.ncbi.nlm.nih.gov/4242/",
    "keywords": "birds; nests",
    "mesh": "Birds",
    "publication_types": "Letter",
    "language": "fre",
    "notice": "has erratum",
}


def get_record(project, record_id=1):
    return project.get_record_details(record_id).record


def add_copy(project, name, extra_line):
    path = project.path.with_name(f"{name}.ris")
    path.write_text(f"TY  - JOUR\nTI  - Herons nest in colonies\nDO  - 10.5555/h\n{extra_line}\nER  - \n")
    return add_file(project, path).copy_ids[0]


@pytest.fixture
def pubmed_project(tmp_path):
    with create_empty_project(tmp_path) as project:
        add_file(project, DATA_DIRECTORY / "everything.nbib")
        yield project


def test_correct_record_cleans_every_field_and_keeps_original(pubmed_project):
    original = get_record(pubmed_project)
    result = correct_record(pubmed_project, 1, _TEXTS)
    _, record, imported = load_editable_record(pubmed_project, 1)
    assert (result.value, imported) == (list(FIELD_NAMES), original)
    assert Change.TEXTS in result.changes
    assert (record.title, record.abstract, record.pages) == ("Heron nests", "We counted herons.", "5-9")
    assert (record.year, record.doi, record.pmid) == (2001, "10.5555/heron", "4242")
    assert (record.authors, record.keywords) == (("Ardea, C", "Egretta, G"), ("birds", "nests"))
    queries = [library.SearchQuery(text) for text in ("author:ardea year:2001", "lantern")]
    assert [library.find_records(pubmed_project, query).tolist() for query in queries] == [[1], []]


@pytest.mark.parametrize("texts", [{"year": "20x1"}, {"doi": "none"}, {"pmid": "PMC1"}, {"title": " "}])
def test_correct_record_rejects_invalid_value(project, texts):
    with pytest.raises(FieldValueError) as error:
        correct_record(project, 1, {"volume": "3"} | texts)
    assert ([error.value.name], get_record(project).volume) == (list(texts), "")


def test_undo_and_redo_append_to_audit_trail(project):
    for year in ("2001", "2002"):
        correct_record(project, 1, {"year": year})
    for action in (Action.UNDO, Action.UNDO, Action.REDO):
        edit_history.apply_undo_redo(project, action)
    rows = list(csv.DictReader(io.StringIO(build_audit_csv(project).decode("utf-8-sig"))))[1:]
    assert [(row["action"], row["details"]) for row in rows] == [
        ("correction", "year: “” → “2001”"),
        ("correction", "year: “2001” → “2002”"),
        ("undo_correction", "year: “2002” → “2001”"),
        ("undo_correction", "year: “2001” → “”"),
        ("redo_correction", "year: “” → “2001”"),
    ]
    assert all(row["time"] and row["record"] == "1" for row in rows)
    assert get_record(project).year == 2001


def test_correction_survives_regrouping_removal_and_reopening(project):
    correct_record(project, 2, {"title": "X", "abstract": ""})
    duplicates.merge_records(project, 1, 2)
    assert (get_record(project).title, get_record(project).abstract) == ("X", "")
    duplicates.separate_copy(project, 1, 2)
    imports.remove_import(project, 1)
    restore_import(project, 1)
    with Project.open(project.path) as reopened:
        assert [get_record(reopened, id_).title for id_ in (1, 2)] == ["Bridge paint fatigue 1", "X"]


def test_correction_of_merged_record_follows_corrected_copy(project):
    correct_record(project, 1, {"title": "First"})
    correct_record(project, 2, {"title": "Secnod"})
    duplicates.merge_records(project, 1, 2)
    correct_record(project, 1, {"title": "First"})
    assert get_record(project).title == "First"
    correct_record(project, 1, {"title": "Second"})
    duplicates.separate_copy(project, 1, 2)
    assert [get_record(project, id_).title for id_ in (1, 2)] == ["First", "Second"]


def test_correction_of_merged_record_follows_copy_with_imported_value(project):
    first_id = add_copy(project, "first", "N1  - No abstract")
    second_id = add_copy(project, "second", "AB  - We countde herons.")
    correct_record(project, first_id, {"abstract": "We counted herons."})
    duplicates.separate_copy(project, first_id, second_id)
    assert [get_record(project, id_).abstract for id_ in (first_id, second_id)] == ["", "We counted herons."]


def test_imported_value_removes_corrections_of_all_copies(project):
    correct_record(project, 1, {"volume": "7"})
    correct_record(project, 2, {"volume": "8"})
    duplicates.merge_records(project, 1, 2)
    imported = load_editable_record(project, 1).imported
    correct_record(project, 1, {"volume": imported.volume})
    assert get_record(project) == imported


@pytest.mark.parametrize("is_cleared", [False, True])
def test_correction_reaches_exports_and_blind_copy(pubmed_project, tmp_path, is_cleared):
    texts = dict.fromkeys(_TEXTS, "") | {"title": "Herons"} if is_cleared else _TEXTS
    correct_record(pubmed_project, 1, texts)
    expected = get_record(pubmed_project)
    for extension in EXPORT_FORMATS:
        exporting.export_records(pubmed_project, tmp_path / f"out{extension}")
        [(record, _)] = RecordReader(tmp_path / f"out{extension}").read_entries()
        # Some formats have no field of their own for these.
        ignored = {name: getattr(expected, name) for name in ("keywords", "mesh", "publication_types")}
        assert replace(record, **ignored) == expected, extension
    save_blind_copy(pubmed_project, tmp_path / "blind.screen")
    with Project.open(tmp_path / "blind.screen") as blind:
        assert load_editable_record(blind, 1).imported == expected


def test_corrected_doi_matches_key_paper(project):
    invoke_successfully("key-papers", project.path, "--add", "10.5555/heron")
    correct_record(project, 3, {"doi": "10.5555/heron"})
    assert [result.record_id for result in project.state.key_papers] == [3]
    edit_history.apply_undo_redo(project, Action.UNDO)
    assert [result.outcome for result in project.state.key_papers] == ["not_in_results"]


def test_key_paper_keeps_record_whose_imported_doi_is_corrected(project):
    record_id = add_copy(project, "first", "")
    invoke_successfully("key-papers", project.path, "--add", "10.5555/h")
    correct_record(project, record_id, {"doi": "10.5555/heron"})
    assert [result.record_id for result in project.state.key_papers] == [record_id]


def test_removed_notice_does_not_hide_later_retraction(project):
    record_id = add_copy(project, "first", "M3  - Erratum")
    correct_record(project, record_id, {"notice": ""})
    add_copy(project, "second", "N1  - Again")
    assert get_record(project, record_id).notice is None
    add_copy(project, "third", "M3  - Retracted")
    assert get_record(project, record_id).notice is Notice.RETRACTED


def test_retracted_include_is_open_item(project):
    record_id = add_copy(project, "first", "M3  - Retracted")
    item = OpenItem(OpenItemKind.RETRACTED_INCLUDES, 1)
    decide_abstracts(project, [record_id], Verdict.INCLUDE)
    assert item not in list_open_items(project, for_report=True)
    decisions.decide(project, Stage.FULL_TEXT, [record_id], Verdict.INCLUDE, "")
    assert item in list_open_items(project, for_report=True)


@pytest.mark.parametrize("texts", [{"doi": "10.5555/heron"}, {"pmid": "4242"}])
def test_corrected_identifier_raises_pair_until_undone(project, texts):
    for record_id in (7, 3):
        correct_record(project, record_id, texts)
    assert [pair[:2] for pair in duplicates.list_possible_duplicates(project)] == [(3, 7)]
    for action, expected_count in ((Action.UNDO, 0), (Action.REDO, 1)):
        edit_history.apply_undo_redo(project, action)
        assert project.state.possible_duplicate_count == expected_count
    correct_record(project, 7, dict.fromkeys(texts, ""))
    assert project.state.possible_duplicate_count == 0


def test_correct_record_command_reports_new_pair(project):
    correct_record(project, 7, {"pmid": "4242"})
    assert "Duplicates page" in str(
        invoke_successfully("correct-record", project.path, "3", "--pmid", "4242")
    )
