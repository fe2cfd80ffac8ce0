"""The sentences of the methods, in each way that screening can go."""

import random
import re
import time
from dataclasses import replace

import pytest

from desktop_screener.core.decision_log import Stage, Verdict
from desktop_screener.core.rounds import RoundChoice
from desktop_screener.core.sources import SourceType
from desktop_screener.presentation import advice_messages
from desktop_screener.report.contents import build_report
from desktop_screener.services import annotations, decisions, importing, reviewers
from desktop_screener.services.importing import DecisionMode, ImportRequest
from desktop_screener.services.project import Project
from desktop_screener.services.settings import save_settings
from tests.helpers.commands import screen_next_record, screen_until_stop, write_update
from tests.helpers.flow_projects import create_empty_project, import_rows
from tests.helpers.projects import add_file, create_reviewer_file, decide_abstracts, decide_in_bulk
from tests.helpers.support import ROOT_DIRECTORY, make_rows, write_ris


def get_paragraphs(project, update_from=None):
    return build_report(project, update_from, preview=True).method_texts.paragraphs


def get_paragraph(project, update_from=None):
    [paragraph] = get_paragraphs(project, update_from)
    return paragraph


def list_unread_ids(project):
    return [record_id for record_id in project.state.record_ids if record_id not in project.state.decisions]


def add_update(project, path, round_choice):
    importing.add_files(project, [ImportRequest(path)], round_choice=round_choice)


@pytest.fixture(scope="module")
def stopped_project_path(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stopped")
    path = directory / "review.screen"
    importing.import_files(path, [ImportRequest(write_ris(directory / "otters.ris", make_rows(100)))])
    with Project.open(path) as project:
        screen_until_stop(project)
    return path


@pytest.fixture
def stopped_project(stopped_project_path, tmp_path):
    with Project.open(stopped_project_path.copy_into(tmp_path)) as project:
        yield project


@pytest.mark.parametrize(("row_name", "is_single_stage"), [("Two-stage", False), ("Single-stage", True)])
def test_validation_sentence_matches_manual(stopped_project, row_name, is_single_stage):
    manual = (ROOT_DIRECTORY / "docs/stopping.md").read_text("utf-8")
    trial_count, percent = re.search(rf"\*\*{row_name}\*\* \| (\d+) \| \S+ / (\d+)%", manual).groups()
    save_settings(stopped_project, replace(stopped_project.state.settings, is_single_stage=is_single_stage))
    sentence = re.search(r"In (\d+) simulated screenings [^.]+", get_paragraph(stopped_project))
    assert sentence[1] == trial_count
    assert sentence[0].endswith("it always reached a 95% target") == (percent == "100")


def test_unscreened_project_names_no_reviewer_or_zero_count(project):
    paragraph = get_paragraph(project)
    assert "No duplicates were removed." in paragraph
    assert "Screening is unfinished: 100 records remain unscreened" in paragraph
    assert "reviewer" not in paragraph
    assert " 0 " not in paragraph


def test_stopped_round_gives_unread_count_and_estimate(stopped_project):
    status = stopped_project.state.status
    paragraph = get_paragraph(stopped_project)
    assert f"stopped on the rule’s advice, and the {status.unread_count} records left unread" in paragraph
    assert (
        f"recall at that point was {advice_messages.format_recall(status.advice.estimated_recall)}"
        in paragraph
    )
    assert "round" not in paragraph


def test_round_read_past_its_stop_to_its_end_has_no_estimate(stopped_project):
    decide_abstracts(stopped_project, list_unread_ids(stopped_project), Verdict.EXCLUDE)
    paragraph = get_paragraph(stopped_project)
    assert "One reviewer screened 100 records. All records were screened." in paragraph
    assert "Estimated" not in paragraph


def test_later_round_leaves_earlier_stop_in_place(stopped_project, tmp_path):
    add_file(stopped_project, write_update(tmp_path))
    decide_abstracts(stopped_project, range(101, 110), Verdict.EXCLUDE)
    _, first, second, _ = get_paragraphs(stopped_project)
    assert first.startswith("Round 1 held 100 records from otters")
    assert "Screening stopped on the rule’s advice" in first
    assert second.startswith("Round 2 held 10 records from update")
    assert "screened 9 records. Screening is unfinished: 1 record remains unscreened" in second


def test_update_gives_its_own_estimate_and_charts(stopped_project, tmp_path):
    add_file(stopped_project, write_ris(tmp_path / "update.ris", make_rows(100, first=101)))
    for _ in range(22):
        screen_next_record(stopped_project)
    earlier, own = (
        advice_messages.format_recall(status.advice.estimated_recall)
        for status in stopped_project.state.rounds
    )
    assert own != earlier
    assert re.findall(r"Estimated recall \D+(\d+%)", get_paragraph(stopped_project, 2)) == [own]
    assert [charts.round_name for charts in build_report(stopped_project, 2).round_charts] == ["Round 2"]
    assert len(build_report(stopped_project).round_charts) == 2


def test_update_within_round_gives_no_estimate(stopped_project, tmp_path):
    add_update(stopped_project, write_update(tmp_path), RoundChoice.CURRENT)
    screen_next_record(stopped_project)
    report = build_report(stopped_project, 2)
    assert "no recall is estimated for them alone" in report.methods
    assert "Estimated" not in report.methods
    assert report.round_charts == []


def test_update_omits_settings_replaced_before_it(stopped_project, tmp_path):
    save_settings(stopped_project, replace(stopped_project.state.settings, target_percent=90))
    add_file(stopped_project, write_update(tmp_path))
    screen_next_record(stopped_project)
    assert "Earlier in screening" in get_paragraphs(stopped_project)[0]
    assert "These settings did not change" in get_paragraph(stopped_project, 2)


def test_bulk_exclusion_is_neither_screened_nor_certain(project):
    for _ in range(12):
        screen_next_record(project)
    decide_in_bulk(project, list_unread_ids(project))
    paragraph = get_paragraph(project)
    assert "One reviewer screened 12 records." in paragraph
    assert "88 records were removed in bulk (Conference abstract, 88)" in paragraph
    assert "does not show the target recall to be met" in paragraph
    assert "All records were screened" not in paragraph


def test_bulk_exclusion_after_stop_keeps_stop_and_estimate(stopped_project):
    expected = advice_messages.format_recall(stopped_project.state.status.advice.estimated_recall)
    decide_in_bulk(stopped_project, list_unread_ids(stopped_project))
    paragraph = get_paragraph(stopped_project)
    assert "The rule advised stopping, and no record was left undecided." in paragraph
    assert f"recall at that point was {expected}" in paragraph


def test_known_includes_are_imported_and_not_identified_by_searches(project, tmp_path):
    add_file(project, write_ris(tmp_path / "known.ris", make_rows(2, first=101)), DecisionMode.INCLUDE)
    paragraph = get_paragraph(project)
    assert "identified 100 records (otters, 100). We added 2 records that no search found" in paragraph
    assert "2 earlier decisions were imported" in paragraph
    assert "screened 2" not in paragraph


def test_other_methods_are_identified_apart(project, tmp_path):
    importing.add_files(project, [ImportRequest(write_update(tmp_path), source_type=SourceType.CITATIONS)])
    assert get_paragraph(project).startswith(
        "The searches of databases and registers identified 100 records (otters, 100). "
        "Other methods identified 10 records (citation searching: update, 10)."
    )


def test_second_reviewer_reading_the_rest_completes_screening(stopped_project):
    unread_ids = list_unread_ids(stopped_project)
    reviewers.merge_reviewer(
        stopped_project, create_reviewer_file(stopped_project, unread_ids, Verdict.EXCLUDE)
    )
    paragraph = get_paragraph(stopped_project)
    assert f"Of {len(unread_ids)} records screened only by another reviewer, none went on" in paragraph
    assert "All records were screened." in paragraph
    assert "automation" not in paragraph


def test_includes_among_unread_records_count_as_missed(stopped_project):
    path = create_reviewer_file(stopped_project, list_unread_ids(stopped_project)[:5], Verdict.INCLUDE)
    reviewers.merge_reviewer(stopped_project, path)
    paragraph = get_paragraph(stopped_project)
    assert "counting as missed 5 includes" in paragraph
    assert "stopped on the rule’s advice" not in paragraph


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        (("copy", "decide", "merge"), "screened 1 record independently"),
        (("decide", "copy", "merge"), "screened 1 record, without blinding"),
        (("copy", "merge", "decide"), "decided 1 record after Ana’s decision had been merged"),
    ],
)
def test_independence_is_claimed_only_if_both_reviewers_were_blind(project, order, expected):
    for action in order:
        if action == "copy":
            path = create_reviewer_file(project, [5], Verdict.INCLUDE)
        elif action == "merge":
            reviewers.merge_reviewer(project, path, "Ana")
        else:
            decide_abstracts(project, [5], Verdict.INCLUDE)
    paragraph = get_paragraph(project)
    assert expected in paragraph
    assert ("independent" in paragraph) is ("independent" in expected)


def test_unknown_blinding_claims_nothing(project):
    path = create_reviewer_file(project, [5], Verdict.INCLUDE)
    decide_abstracts(project, [5], Verdict.INCLUDE)
    reviewers.merge_reviewer(project, path, "Ana")
    with project.begin_transaction():
        project.db.execute("UPDATE merged_files SET is_blind = NULL")
    assert "Another reviewer (Ana) screened 1 record; on the 1 record that both" in get_paragraph(project)


def test_new_report_of_previous_study_adds_no_study(project, tmp_path):
    decide_abstracts(project, [5], Verdict.INCLUDE)
    decisions.decide(project, Stage.FULL_TEXT, [5], Verdict.INCLUDE)
    add_update(project, write_update(tmp_path), RoundChoice.NEW)
    decide_abstracts(project, [105], Verdict.INCLUDE)
    decisions.decide(project, Stage.FULL_TEXT, [105], Verdict.INCLUDE)
    annotations.group_as_study(project, [5, 105])
    paragraph = get_paragraph(project, 2)
    assert "Of 1 report sought, 1 was assessed in full text." in paragraph
    assert "included 1 report, which added no new study" in paragraph
    assert "the review so far includes 1 study in 2 reports" in paragraph


@pytest.mark.parametrize("seed", range(5))
def test_round_counts_add_up_to_flow_counts(project, tmp_path, seed):
    rng = random.Random(seed)

    def decide_randomly(target):
        for verdict in (Verdict.INCLUDE, Verdict.EXCLUDE):
            decide_abstracts(target, rng.sample(target.state.record_ids, 8), verdict)
            decide_in_bulk(target, rng.sample(target.state.record_ids, 12), verdict)

    decide_randomly(project)
    add_update(
        project, write_ris(tmp_path / "update.ris", make_rows(40, first=91)), rng.choice(list(RoundChoice))
    )
    path = create_reviewer_file(project, [1], Verdict.MAYBE)
    with Project.open(path) as other:
        decide_randomly(other)
    decide_randomly(project)
    reviewers.merge_reviewer(project, path)
    for update_from in (None, 2):
        report = build_report(project, update_from, preview=True)
        flow, rounds = report.flow, report.rounds
        assert sum(summary.unread_count for summary in rounds) == flow.unread_count
        assert sum(summary.bulk_exclude_count for summary in rounds) == flow.bulk_excluded_count
        read_count = sum(summary.read_count + summary.delegated_count for summary in rounds)
        assert read_count == flow.screened_count - flow.bulk_sought_count


@pytest.mark.parametrize("first_row", [1, 11])
def test_known_records_before_search_are_not_described_as_round(tmp_path, first_row):
    with create_empty_project(tmp_path) as project:
        import_rows(project, range(1, 41), "Known", mode=DecisionMode.INCLUDE)
        import_rows(project, range(first_row, 101))
        screen_next_record(project)
        assert len(project.state.rounds) == 2
        paragraph = get_paragraph(project)
    assert "Earlier decisions on 40 known records were imported. They trained the model" in paragraph
    assert "One reviewer screened 1 record." in paragraph
    assert "Round" not in paragraph


def test_previous_studies_are_not_open_work_of_update(tmp_path):
    with create_empty_project(tmp_path) as project:
        import_rows(project, range(1, 6), "Known", mode=DecisionMode.INCLUDE)
        update_id = import_rows(project, [6, 7])
        decide_abstracts(project, [6], Verdict.INCLUDE)
        decide_abstracts(project, [7], Verdict.EXCLUDE)
        report = build_report(project, update_id, preview=True)
        assert [item.item_count for item in report.open_items] == [1, 1]
        assert "the review so far includes 5 studies" in report.methods
        decisions.decide(project, Stage.FULL_TEXT, [6], Verdict.INCLUDE)
        report = build_report(project, update_id, preview=True)
    assert report.open_items == []
    assert "the review includes 6 studies" in report.methods


def test_estimate_after_full_text_decisions_is_not_dated_to_stop(stopped_project):
    decisions.decide(
        stopped_project, Stage.FULL_TEXT, stopped_project.state.consensus.full_text_ids[:1], Verdict.INCLUDE
    )
    paragraph = get_paragraph(stopped_project)
    assert "Screening stopped on the rule’s advice" in paragraph
    assert "Estimated recall is " in paragraph


def test_settings_without_screening_are_omitted(stopped_project):
    original = stopped_project.state.settings
    # Steps and settings changes are ordered by timestamps in milliseconds.
    time.sleep(0.002)
    for changes in ({"is_single_stage": True}, {"target_percent": 80}, {"target_percent": 90}):
        save_settings(stopped_project, replace(original, **changes))
    paragraph = get_paragraph(stopped_project)
    assert re.findall(r"target recall of (\d+)%", paragraph) == ["90", "95"]
    assert "For part of screening" not in paragraph
    assert paragraph.count("its default model") == 1
