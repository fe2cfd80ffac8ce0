"""The flow counts, the methods paragraph and the audit trail of `build_report`."""

import csv
import shutil
from contextlib import contextmanager
from dataclasses import replace

import pytest

from desktop_screener.core.decision_log import Action, Stage, Verdict
from desktop_screener.report.contents import build_report
from desktop_screener.report.flow import IncludedCounts
from desktop_screener.services import annotations, decisions, reviewers
from desktop_screener.services.project import Project
from desktop_screener.services.settings import save_settings
from desktop_screener.services.state_reader import open_reader
from tests.helpers.commands import screen_next_record, screen_until_stop, write_update
from tests.helpers.projects import add_file, decide_abstracts, decide_in_bulk
from tests.helpers.support import make_rows, write_ris


def change_settings(project, **changes):
    save_settings(project, replace(project.state.settings, **changes))


def merge_ana(project):
    """Merge a reviewer who included record 5 and excluded record 1."""
    path = shutil.copy(project.path, project.path.with_stem("Ana"))
    with Project.open(path) as other:
        decide_abstracts(other, [5], Verdict.INCLUDE)
        decide_abstracts(other, [1], Verdict.EXCLUDE)
    reviewers.merge_reviewer(project, path)


def parse_audit_rows(report):
    return list(csv.DictReader(report.audit_csv.decode("utf-8-sig").splitlines()))


@pytest.fixture
def assessed_project(project):
    """Return a project with five reports sought, of which two are included as one study."""
    decide_abstracts(project, [5, 10, 15, 20, 25], Verdict.INCLUDE)
    decisions.decide(project, Stage.FULL_TEXT, [5, 10], Verdict.INCLUDE)
    decisions.decide(project, Stage.FULL_TEXT, [15], Verdict.EXCLUDE, "No otters")
    decisions.decide(project, Stage.FULL_TEXT, [20], Verdict.NOT_RETRIEVED)
    annotations.group_as_study(project, [5, 10])
    return project


def test_flow_counts_unread_records_after_stop(project):
    screen_until_stop(project)
    screened_count = len(project.state.decisions)
    flow = build_report(project).flow
    assert flow.is_stopped
    assert (flow.screened_count, flow.unread_count) == (screened_count, 100 - screened_count)
    assert flow.sought_count == 20


def test_flow_counts_full_text_outcomes(assessed_project):
    flow = build_report(assessed_project).flow
    assert (flow.not_retrieved_count, flow.awaiting_count, flow.assessed_count) == (1, 1, 3)
    assert flow.counts_by_reason == {"No otters": 1}
    assert flow.included == IncludedCounts(study_count=1, report_count=2)


def test_report_lists_excluded_reports(assessed_project):
    assert build_report(assessed_project).studies.excluded == [("Otter habitat survey 15.", "No otters")]


def test_update_counts_only_records_screened_for_it(project, tmp_path):
    decide_abstracts(project, [5, 10], Verdict.INCLUDE)
    decide_abstracts(project, [1, 2], Verdict.EXCLUDE)
    add_file(project, write_update(tmp_path))
    decide_abstracts(project, [15, 105], Verdict.INCLUDE)
    decide_abstracts(project, [101], Verdict.EXCLUDE)
    report = build_report(project, update_from=2)
    flow = report.flow
    assert (flow.counts_by_source, flow.carried_over_count) == ({"update": 10}, 1)
    assert (flow.previous.study_count, flow.screened_count, flow.sought_count) == (2, 3, 2)
    assert "One reviewer screened 3 records" in report.methods


def test_update_omits_undone_decision_from_previous_version(project, tmp_path):
    decide_abstracts(project, [5], Verdict.INCLUDE)
    decide_abstracts(project, [10], Verdict.INCLUDE)
    decisions.apply_undo_redo(project, Stage.ABSTRACT, Action.UNDO)
    add_file(project, write_update(tmp_path))
    decide_abstracts(project, [10], Verdict.INCLUDE)
    decide_abstracts(project, [101], Verdict.EXCLUDE)
    flow = build_report(project, update_from=2).flow
    assert (flow.previous.study_count, flow.screened_count, flow.sought_count) == (1, 2, 1)


def test_update_assigns_earlier_votes_to_previous_version(project, tmp_path):
    merge_ana(project)
    add_file(project, write_update(tmp_path))
    flow = build_report(project, update_from=2).flow
    assert flow.counts_by_source == {"update": 10}
    assert (flow.previous.study_count, flow.screened_count) == (1, 0)


def test_methods_claim_no_ranking_after_manual_decisions(assessed_project):
    methods = build_report(assessed_project).methods
    assert "None has yet been screened in the order of its ranking" in methods


def test_methods_state_earlier_target(project):
    screen_next_record(project)
    change_settings(project, target_percent=90)
    current, earlier = build_report(project).methods.split("Earlier in screening")
    assert "target recall of 90%" in current
    assert "target recall of 95%" in earlier


def test_methods_omit_change_that_rule_ignores(project):
    screen_next_record(project)
    change_settings(project, lookback=3)
    assert "These settings did not change during screening." in build_report(project).methods


def test_methods_paragraph_is_one_line(project):
    change_settings(project, reviewer="Ana\nLee")
    screen_next_record(project)
    assert "One reviewer (Ana Lee)" in build_report(project).methods.splitlines()[0]


def test_audit_trail_lists_events_in_order(project):
    decisions.decide(project, Stage.ABSTRACT, [5, 10], Verdict.INCLUDE)
    decisions.apply_undo_redo(project, Stage.ABSTRACT, Action.UNDO)
    assert [(row["action"], row["record"]) for row in parse_audit_rows(build_report(project))] == [
        ("import", ""),
        ("decide", "5"),
        ("decide", "10"),
        ("undo", "5"),
        ("undo", "10"),
    ]


def test_audit_trail_uses_singular_for_one_record(project, tmp_path):
    add_file(project, write_ris(tmp_path / "single.ris", make_rows(101)[-1:]))
    assert parse_audit_rows(build_report(project))[-1]["details"] == "single.ris: 1 record from single"


def test_audit_trail_names_bulk_method_and_round(project, tmp_path):
    screen_until_stop(project)
    add_file(project, write_update(tmp_path))
    decide_in_bulk(project, [101, 102])
    rows = parse_audit_rows(build_report(project))
    assert rows[0]["round"] == rows[1]["round"] == "Round 1"
    assert [(row["reached"], row["round"]) for row in rows[-2:]] == [("bulk", "Round 2")] * 2


def test_audit_trail_of_update_includes_earlier_votes(project, tmp_path):
    merge_ana(project)
    add_file(project, write_update(tmp_path))
    rows = parse_audit_rows(build_report(project, update_from=2))
    votes = {row["record"]: row["decision"] for row in rows if row["reviewer"] == "Ana"}
    assert votes == {"5": "include", "1": "exclude"}


def test_preview_matches_full_report(assessed_project):
    expected = build_report(assessed_project)
    with open_reader(assessed_project.state) as reader:
        preview = build_report(reader, preview=True)
    assert (preview.flow, preview.methods) == (expected.flow, expected.methods)


def test_preview_allows_commits_between_its_reads(project, monkeypatch):
    undecided_ids = iter(project.state.record_ids)
    with open_reader(project.state) as reader:
        begin_read = reader.begin_read

        @contextmanager
        def commit_and_begin_read():
            decide_abstracts(project, [next(undecided_ids)], Verdict.EXCLUDE)
            with begin_read() as db:
                yield db

        monkeypatch.setattr(reader, "begin_read", commit_and_begin_read)
        flow = build_report(reader, preview=True).flow
    assert len(project.state.decisions) > 1
    assert flow.screened_count == 0


def test_full_report_includes_decisions_after_reader_state(project):
    with open_reader(project.state) as reader:
        decide_abstracts(project, [5], Verdict.INCLUDE)
        assert build_report(reader).flow.screened_count == 1
