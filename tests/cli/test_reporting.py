"""The commands export and report. The report runs in a subprocess, because it starts a Qt application."""

import json

import docx
import pytest

from tests.helpers.commands import decide_rows, invoke_export, invoke_successfully, run_cli_with_setup
from tests.helpers.support import DATA_DIRECTORY, read_pdf_text, run_cli, run_cli_json


def test_export_defaults_to_includes_and_maybes(project_path, tmp_path):
    decide_rows(project_path, includes=[5], excludes=[1])
    invoke_successfully("decide", project_path, 10, "maybe")
    output_path = tmp_path / "out.json"
    assert invoke_successfully("export", project_path, output_path) == f"{output_path}: 2 records written.\n"
    items = json.loads(output_path.read_text("utf-8"))
    assert [(item["id"], item["decision"]) for item in items] == [(5, "include"), (10, "maybe")]


@pytest.mark.parametrize(
    ("selection", "expected_count"), [("include", 1), ("exclude", 2), ("unscreened", 97), ("all", 100)]
)
def test_export_selects_by_decision(project_path, selection, expected_count):
    decide_rows(project_path, includes=[5], excludes=[1, 2])
    assert len(invoke_export(project_path, selection)) == expected_count


def test_export_json_holds_values_and_sources(project_path):
    invoke_successfully("import", project_path, DATA_DIRECTORY / "cases/no_abstracts.ris")
    items = invoke_export(project_path)
    assert items[0]["year"] is None
    assert items[-1]["authors"] == ["Brindlewick, Tamsin"]
    assert items[-1]["sources"] == [{"file": "no_abstracts.ris", "position": 2}]


def test_report_writes_pdf_without_display(project_path, tmp_path, qapp):
    decide_rows(project_path, includes=[5], excludes=[1, 2])
    output_path = tmp_path / "report.pdf"
    assert run_cli("report", project_path, output_path).stdout == f"{output_path} written.\n"
    assert "Records screened (n = 3)" in read_pdf_text(output_path)


def test_report_json_has_documented_keys(project_path, tmp_path):
    decide_rows(project_path, includes=[5], excludes=[1, 2])
    column = {
        "identified": {"otters": 100},
        "identified_by_type": {"database": {"otters": 100}},
        "carried_over": 0,
        "duplicates": 0,
        "duplicates_before_import": 0,
        "already_in_previous": 0,
        "removed_in_bulk": {},
        "unread": 97,
        "automation": 0,
        "not_yet_screened": 97,
        "screened": 3,
        "excluded": 2,
        "sought": 1,
        "sought_in_bulk": 0,
        "not_retrieved": 0,
        "awaiting": 1,
        "assessed": 0,
        "excluded_reports": {},
        "included_reports": 0,
    }
    assert run_cli_json("report", project_path, tmp_path / "flow.svg") == column | {
        "databases_and_registers": column,
        "other_methods": None,
        "stopped": False,
        "previous_awaiting": 0,
        "included": {"studies": 0, "reports": 0},
        "previous": None,
        "total": {"studies": 0, "reports": 0},
    }


def test_docx_report_warns_of_open_items_on_standard_error(project_path, tmp_path):
    decide_rows(project_path, includes=[5])
    result = run_cli_with_setup("", "report", project_path, tmp_path / "report.docx", "--json")
    assert json.loads(result.stdout)["sought"] == 1
    assert result.stderr.splitlines() == [
        "Warning: 1 round of screening unfinished.",
        "Warning: 1 report without a PDF.",
        "Warning: 1 report awaiting full-text assessment.",
    ]
    assert docx.Document(tmp_path / "report.docx").paragraphs[0].text == "review"
