"""A project saved by release 0.1.0 (format version 1) opens with nothing lost.

The project holds invented records and uses every feature of that release. The files in
`EXPECTED_DIRECTORY` are that release's output for it, and must not be regenerated with a later one.
"""

import gzip
import json
import sqlite3
from contextlib import closing

import pytest

from desktop_screener.core.decision_log import Action, Decision, SelectionMethod, Verdict
from desktop_screener.evaluation.impact.project_data import load_review
from desktop_screener.evaluation.meta_analysis.pooling import pool_outcome
from desktop_screener.services import recovery, screening
from desktop_screener.services.project import Project
from desktop_screener.storage.backups import list_backups
from tests.helpers.blocking_keys import find_missing_keys
from tests.helpers.commands import invoke_successfully, load_state
from tests.helpers.stored_pdfs import write_stub_pdf
from tests.helpers.support import DATA_DIRECTORY, read_csv, run_cli

COMPRESSED_PROJECT = DATA_DIRECTORY / "projects" / "version-1.screen.gz"
EXPECTED_DIRECTORY = DATA_DIRECTORY / "projects" / "version-1"
UPDATE_IMPORT_ID = 5
# The records that one step excluded together, unread.
BULK_RECORD_IDS = (2, 3)


@pytest.fixture
def version_1_path(tmp_path):
    path = tmp_path / "review.screen"
    path.write_bytes(gzip.decompress(COMPRESSED_PROJECT.read_bytes()))
    return path


def test_upgrade_extracts_registration_numbers(version_1_path):
    fields = [["TI", "Kite mending"], ["AN", "NCT99000001"]]
    with closing(sqlite3.connect(version_1_path)) as db, db:
        db.execute("UPDATE originals SET fields = ? WHERE copy_id = 2", [json.dumps(fields)])
        db.execute("UPDATE records SET volume = '' WHERE id = 2")
    with Project.open(version_1_path) as project:
        assert project.get_records([2])[2].registrations == ("NCT99000001",)


def test_upgrade_indexes_blocking_keys(version_1_path):
    with Project.open(version_1_path) as project:
        assert project.state.record_ids
        assert find_missing_keys(project.db) == {}


def run_report(*arguments):
    """Run the report command in a subprocess, assert that it succeeds, and return its standard output."""
    result = run_cli("report", *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def read_expected(name):
    return (EXPECTED_DIRECTORY / name).read_text("utf-8")


def execute_query(path, query, parameters=()):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(query, parameters).fetchall()


def read_format_version(path):
    return execute_query(path, "PRAGMA user_version")[0][0]


def read_columns(path):
    """Return the column names by table name."""
    tables = execute_query(path, "SELECT name FROM sqlite_master WHERE type = 'table'")
    return {
        table: [name for (name,) in execute_query(path, "SELECT name FROM pragma_table_info(?)", [table])]
        for (table,) in tables
    }


def read_rows(path, columns_by_table):
    """Return the rows by table name, limited to the columns in `columns_by_table`."""
    return {
        table: execute_query(path, f"SELECT {', '.join(columns)} FROM {table}")
        for table, columns in columns_by_table.items()
    }


def test_migration_preserves_every_row(version_1_path):
    columns = read_columns(version_1_path)
    # Other tests cover what the migration derives from these.
    columns["imports"].remove("after_step")
    columns["decisions"].remove("route")
    expected_rows = read_rows(version_1_path, columns)
    assert [table for table, rows in expected_rows.items() if not rows] == []
    # The queue and the sample held records of both rounds.
    expected_rows["state"] = [row for row in expected_rows["state"] if row[0] not in ("place", "sample")]
    expected_rows["annotations"] = [
        (copy_id, "correction", json.dumps([kind, text, None], separators=(",", ":")))
        if kind == "abstract"
        else (copy_id, kind, text)
        for copy_id, kind, text in expected_rows["annotations"]
    ]

    invoke_successfully("status", version_1_path)

    assert read_format_version(version_1_path) > 1
    assert read_rows(version_1_path, columns) == expected_rows
    assert execute_query(version_1_path, "PRAGMA integrity_check") == [("ok",)]
    assert execute_query(version_1_path, "PRAGMA foreign_key_check") == []


def test_migration_backs_up_unmigrated_project(version_1_path):
    columns = read_columns(version_1_path)
    expected_rows = read_rows(version_1_path, columns)

    invoke_successfully("status", version_1_path)

    [backup_path] = version_1_path.with_name("review backups").glob("* before upgrade.screen")
    assert read_format_version(backup_path) == 1
    assert read_columns(backup_path) == columns
    assert read_rows(backup_path, columns) == expected_rows


def test_version_1_backup_is_restored_with_its_pdfs(version_1_path):
    names = [
        name for (name,) in execute_query(version_1_path, "SELECT text FROM annotations WHERE kind = 'pdf'")
    ]
    for name in names:
        write_stub_pdf(version_1_path.with_name("review PDFs") / name)
    expected_decisions = load_state(version_1_path).decisions
    [backup] = list_backups(version_1_path)

    restored = recovery.restore_backup(version_1_path, backup)

    assert names
    assert restored.missing_pdf_names == []
    assert load_state(restored.path).decisions == expected_decisions


def test_migration_detects_notices(version_1_path):
    fields = json.dumps([["TI", "Lanterns"], ["N1", "RIN: Lantern J. 2020;3:4"]])
    with closing(sqlite3.connect(version_1_path)) as connection, connection:
        connection.execute("UPDATE originals SET fields = ? WHERE copy_id = 1", [fields])
    invoke_successfully("status", version_1_path)
    query = "SELECT id, notice FROM records WHERE notice IS NOT NULL"
    assert execute_query(version_1_path, query) == [(1, "retracted")]


def test_export_matches_release(version_1_path, tmp_path):
    output_path = tmp_path / "export.json"
    invoke_successfully("export", version_1_path, output_path, "--decision", "all")
    items = json.loads(output_path.read_text("utf-8"))
    # Later versions may add keys.
    for item, expected in zip(items, json.loads(read_expected("export.json")), strict=True):
        assert {key: item[key] for key in expected} == expected


def test_status_counts_match_release_with_bulk_decisions_apart(version_1_path):
    status = json.loads(invoke_successfully("status", version_1_path, "--json"))
    expected = json.loads(read_expected("status.json"))
    expected["bulk"] = len(BULK_RECORD_IDS)
    for key in ("screened", "excluded"):
        expected[key] -= expected["bulk"]
    keys = ("records", "screened", "included", "maybe", "excluded", "bulk", "skipped", "duplicates", "stop")
    assert [status[key] for key in keys] == [expected[key] for key in keys]


def test_migration_makes_update_a_round_with_its_own_evidence(version_1_path):
    first, update = load_state(version_1_path).rounds
    assert (first.record_count, update.record_count) == (44, 8)
    assert update.screened_ids[update.is_evidence].tolist() == [57, 53, 52, 59, 54]
    assert first.screened_ids[first.is_evidence].tolist()[:3] == [17, 9, 21]


@pytest.mark.parametrize("command", ["imports", "settings"])
def test_listing_matches_release(version_1_path, command):
    # The release had no stage setting, so its projects are two-stage.
    expected = read_expected(f"{command}.txt").replace("\nReviewer:", "\nStages: two-stage\nReviewer:")
    assert invoke_successfully(command, version_1_path) == expected


def test_next_record_is_from_latest_round(version_1_path):
    record = json.loads(invoke_successfully("next", version_1_path, "--json"))
    assert load_state(version_1_path).membership.get_round_id(record["id"]) == 2


@pytest.mark.parametrize(
    ("options", "expected_name", "corrections"),
    [
        # The release counted a known include that a search had found.
        (
            [],
            "report.json",
            {
                "identified": {"Invented Index": 40, "second": 6, "update": 9, "Known includes": 1},
                "duplicates": 4,
            },
        ),
        # The release counted the earlier records that were read for the update as identified.
        (
            ["--update-from", UPDATE_IMPORT_ID],
            "update-report.json",
            {"identified": {"update": 9}, "carried_over": 3},
        ),
    ],
    ids=["whole review", "update"],
)
def test_report_counts_match_release(version_1_path, tmp_path, options, expected_name, corrections):
    counts = json.loads(run_report(version_1_path, tmp_path / "methods.txt", "--json", *options))
    expected_counts = json.loads(read_expected(expected_name)) | corrections
    assert {key: counts[key] for key in expected_counts} == expected_counts


def test_methods_claim_no_independence_that_release_did_not_record(version_1_path, tmp_path):
    output_path = tmp_path / "methods.txt"
    run_report(version_1_path, output_path)
    text = output_path.read_text("utf-8")
    assert "Earlier in screening, the rule was" in text
    assert "reviewer (Ben) screened 6 records;" in text
    assert "independent" not in text


def test_audit_trail_matches_release(version_1_path, tmp_path):
    output_path = tmp_path / "audit.csv"
    run_report(version_1_path, output_path)
    expected_rows = read_csv(EXPECTED_DIRECTORY / "audit.csv")
    for row in expected_rows:
        if (
            (row["stage"], row["action"]) == ("abstract", "decide")
            and row["record"] in map(str, BULK_RECORD_IDS)
            and row["reviewer"] == "Ada"
        ):
            row["reached"] = "bulk"
    rows = read_csv(output_path)
    # The release had no rounds, and gave no selection method for merged decisions.
    for row in rows:
        del row["round"]
        if row["action"] == "merge":
            row["reached"] = ""
    assert rows == expected_rows


def test_pending_redo_is_applied(version_1_path):
    with Project.open(version_1_path) as project:
        assert 23 not in project.state.decisions
        screening.apply_undo_redo(project, Action.REDO)
    expected = Decision(23, Verdict.EXCLUDE, SelectionMethod.RANDOM, reason="Wrong intervention")
    assert load_state(version_1_path).decisions[23] == expected


def test_outcome_data_is_pooled(version_1_path):
    with Project.open(version_1_path) as project:
        review = load_review(project)
    [outcome] = review.outcomes
    assert (review.source, outcome.name) == ("studies.csv", "Poor sleep")
    assert review.studies == ["Brandt 2001", "Unlinked 2017"]
    # The Mantel-Haenszel risk ratio of 12/100 against 20/98, and 7/54 against 9/55.
    expected_ratio = (12 * 98 / 198 + 7 * 55 / 109) / (20 * 100 / 198 + 9 * 54 / 109)
    assert pool_outcome(outcome).estimate == pytest.approx(expected_ratio)


def execute_script(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def migrate_source_types(path):
    """Migrate the project at `path`, and return the type of each import."""
    invoke_successfully("status", path)
    return [source_type for (source_type,) in execute_query(path, "SELECT source_type FROM imports")]


def test_migration_detects_renamed_known_includes(version_1_path):
    [(import_id,)] = execute_query(version_1_path, "SELECT id FROM imports WHERE source = 'Known includes'")
    execute_script(version_1_path, f"UPDATE imports SET source = 'Earlier review' WHERE id = {import_id}")
    assert migrate_source_types(version_1_path).count("known") == 1


@pytest.mark.parametrize(
    ("note", "has_decisions", "expected_type"),
    [("Desktop Screener: unscreened", False, "export"), ("", True, "export"), ("", False, "database")],
)
def test_migration_detects_screening_export(version_1_path, note, has_decisions, expected_type):
    execute_script(
        version_1_path,
        f"""INSERT INTO imports VALUES (9, 'again.ris', 'again', 'RIS', 'sha', '2030-01-01T00:00:00', NULL);
        INSERT INTO copies (import_id, position, record_id) SELECT 9, position, record_id FROM copies
        WHERE import_id = 1;
        INSERT INTO originals SELECT id, '[["N1", "{note}"]]' FROM copies WHERE import_id = 9;
        INSERT INTO decisions (stage, step, copy_id, verdict, route, reason, import_id)
        SELECT 'abstract', 1, id, 'exclude', 'imported', '', 9 FROM copies
        WHERE import_id = 9 AND position = 1 AND {has_decisions};""",
    )
    assert migrate_source_types(version_1_path)[-1] == expected_type
