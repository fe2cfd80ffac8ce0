"""Tests of rounds, and of the evidence that each has for stopping."""

import shutil

import numpy as np
import pytest

from desktop_screener.core.decision_log import Action, SelectionMethod, Stage, Verdict
from desktop_screener.core.errors import FileError, ScreenerError
from desktop_screener.core.rounds import RoundChoice
from desktop_screener.presentation import advice_messages
from desktop_screener.presentation.charts import progress_charts
from desktop_screener.services import decisions, importing, imports, reviewers, rounds, screening
from desktop_screener.services.blind_copy import save_blind_copy
from desktop_screener.services.importing import DecisionMode, ImportRequest
from desktop_screener.services.project import Project
from desktop_screener.stopping.advice import AdviceKind
from tests.helpers.commands import invoke_json, invoke_successfully, load_state
from tests.helpers.projects import create_reviewer_file, decide_abstracts, decide_in_bulk
from tests.helpers.rounds import add_rows, get_unread_ids, read_records, read_until_stop, write_rows
from tests.helpers.support import make_rows, write_ris


@pytest.fixture
def ris_path(tmp_path):
    return write_rows(tmp_path / "otters.ris", range(1, 601))


@pytest.fixture(scope="module")
def stopped_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("stopped") / "review.screen"
    importing.import_files(path, [ImportRequest(write_rows(path.with_name("otters.ris"), range(1, 601)))])
    with Project.open(path) as project:
        read_until_stop(project)
        assert project.state.status.unread_count > 100
    return path


@pytest.fixture
def stopped_project(stopped_path, tmp_path):
    with Project.open(shutil.copy(stopped_path, tmp_path / "stopped.screen")) as project:
        yield project


def undo(project):
    screening.apply_undo_redo(project, Action.UNDO)


def test_import_after_stop_keeps_advice_of_earlier_round(stopped_project):
    advice = stopped_project.state.status.advice
    summary = add_rows(stopped_project, range(601, 659))
    first, second = stopped_project.state.rounds
    assert (summary.is_new_round, summary.round, second.record_count) == (True, second.round, 58)
    assert first.advice == advice
    assert not stopped_project.state.can_stop


def test_new_round_is_ranked_from_first_record_and_offers_only_its_own(stopped_project):
    add_rows(stopped_project, range(601, 659))
    read_ids = read_records(stopped_project, 100)
    assert sorted(read_ids) == list(range(601, 659))
    assert sorted(read_ids[:11]) == list(range(605, 659, 5))
    assert stopped_project.state.can_stop


def test_only_round_after_large_one_is_judged_as_update(stopped_project):
    add_rows(stopped_project, range(601, 659))
    assert [status.evidence.is_update for status in stopped_project.state.rounds] == [False, True]


def test_import_after_few_decisions_joins_current_round(project):
    read_records(project, 5)
    assert rounds.get_default_choice(project) is RoundChoice.CURRENT
    add_rows(project, range(601, 701))
    assert [status.record_count for status in project.state.rounds] == [700]
    assert not project.state.status.is_evidence.any()


def test_import_of_duplicates_only_starts_no_round(stopped_project):
    add_rows(stopped_project, range(1, 50))
    assert len(stopped_project.state.rounds) == 1
    assert stopped_project.state.can_stop


def test_import_names_duplicates_that_are_unread_in_earlier_round(stopped_project):
    summary = add_rows(stopped_project, [*get_unread_ids(stopped_project)[:3], 601])
    assert summary.unread_elsewhere_count == 3


@pytest.mark.parametrize("choice", [None, RoundChoice.CURRENT])
@pytest.mark.parametrize("is_update_first", [False, True])
def test_earlier_includes_do_not_count_toward_target_of_update(tmp_path, choice, is_update_first):
    earlier_rows = [row for row in make_rows(1000) if row["title"].startswith("Otter")]
    requests = [
        ImportRequest(write_ris(tmp_path / "earlier.ris", earlier_rows), decisions=DecisionMode.INCLUDE),
        ImportRequest(write_ris(tmp_path / "update.ris", make_rows(55, first=2001))),
    ]
    path = tmp_path / "update.screen"
    for request in reversed(requests) if is_update_first else requests:
        importing.import_files(path, [request], round_choice=choice)
    with Project.open(path) as project:
        read_until_stop(project)
        assert project.state.status.labels.sum() == 11


def test_records_that_join_stopped_round_are_read_first_and_restore_its_stop(stopped_project):
    add_rows(stopped_project, range(601, 621), choice=RoundChoice.CURRENT)
    assert stopped_project.state.status.advice.kind is AdviceKind.LATE_RECORDS_PENDING
    # The record on screen stays there.
    assert sorted(read_records(stopped_project, 21)[1:]) == list(range(601, 621))
    assert len(read_until_stop(stopped_project)) < 5


@pytest.mark.parametrize("choice", [None, RoundChoice.NEW, RoundChoice.CURRENT])
def test_undo_of_imported_decisions_withdraws_stop(stopped_project, choice):
    add_rows(stopped_project, range(605, 680, 5), DecisionMode.INCLUDE, choice)
    assert stopped_project.state.can_stop
    undo(stopped_project)
    assert not stopped_project.state.can_stop
    assert set(read_records(stopped_project, 16)) >= set(range(601, 616))


def test_removal_of_imported_decisions_withdraws_stop(project):
    summary = add_rows(project, range(1, 11), DecisionMode.EXCLUDE)
    read_until_stop(project)
    imports.remove_import(project, summary.import_id)
    assert not project.state.can_stop
    assert set(read_records(project, 11)) >= set(range(1, 11))


def test_includes_of_second_reviewer_count_against_stop_and_are_offered(stopped_project):
    project = stopped_project
    missed_ids = [id_ for id_ in get_unread_ids(project) if id_ != project.state.current.record_id][:60]
    reviewers.merge_reviewer(project, create_reviewer_file(project, missed_ids, Verdict.INCLUDE))
    advice = project.state.status.advice
    assert advice.kind is AdviceKind.MISSED_INCLUDES
    assert advice.interval[0] <= advice.estimated_recall <= advice.interval[1] <= 120 / 180
    assert read_records(project, 61, missed_ids)[1:] == missed_ids
    assert project.state.status.advice.kind is AdviceKind.MISSED_INCLUDES
    assert len(read_until_stop(project)) >= 50


def test_includes_of_second_reviewer_are_not_offered_before_rule_is_met(project):
    read_records(project, 20)
    voted_ids = [id_ for id_ in get_unread_ids(project) if id_ % 5][:10]
    reviewers.merge_reviewer(project, create_reviewer_file(project, voted_ids, Verdict.INCLUDE))
    assert not set(read_records(project, 10)) & set(voted_ids)


@pytest.mark.parametrize("decide", [decide_abstracts, decide_in_bulk])
def test_own_includes_among_unread_records_count_against_stop(stopped_project, decide):
    decide(stopped_project, get_unread_ids(stopped_project)[:30], Verdict.INCLUDE)
    advice = stopped_project.state.status.advice
    assert not advice.can_stop
    assert advice.estimated_recall <= 120 / 150


def test_bulk_exclude_leaves_estimate_and_screened_count_unchanged(project):
    read_records(project, 40)
    estimate = project.state.status.advice.estimated_recall
    step = decide_in_bulk(project, get_unread_ids(project)).value
    status = project.state.status
    assert {decision.method for decision in step.decisions} == {SelectionMethod.BULK}
    assert (status.screened_count, status.bulk_count, status.unread_count) == (40, 560, 0)
    assert (status.advice.kind, status.advice.estimated_recall) == (AdviceKind.BULK_DECIDED, estimate)
    assert len(project.state.ranking_request.labels) == 40


def test_bulk_exclude_before_screening_gives_no_certainty_at_end(project):
    decide_in_bulk(project, range(41, 601))
    read_records(project, 40)
    status = project.state.status
    assert (status.advice.kind, status.advice.estimated_recall) == (AdviceKind.ALL_READ, None)
    assert "does not cover the 560 records" in advice_messages.format_advice(status, status.settings)[1]


def test_bulk_exclude_requires_reason(project):
    with pytest.raises(ScreenerError, match="Give a reason"):
        decisions.decide(project, Stage.ABSTRACT, [1, 2], Verdict.EXCLUDE)


def test_decision_on_several_records_is_bulk_only_for_unread_ones(project):
    decide_abstracts(project, [1], Verdict.MAYBE)
    step = decide_in_bulk(project, [1, 2]).value
    assert [decision.method for decision in step.decisions] == [SelectionMethod.MANUAL, SelectionMethod.BULK]


def test_imported_decisions_draw_no_curve_and_ask_for_no_include(project):
    add_rows(project, range(1, 5), DecisionMode.EXCLUDE)
    add_rows(project, [5, 10], DecisionMode.INCLUDE)
    status = project.state.status
    assert progress_charts.build_includes_chart(status).lines[0].points == [(0, 0)]
    assert "Imported decisions train the ranking" in advice_messages.format_advice(status, status.settings)[1]


@pytest.mark.parametrize(("verdict", "expected"), [(Verdict.NOT_RETRIEVED, 0), (Verdict.INCLUDE, 12)])
def test_only_assessed_full_texts_are_evidence(stopped_project, verdict, expected):
    decisions.decide(stopped_project, Stage.FULL_TEXT, stopped_project.state.status.check_record_ids, verdict)
    assert stopped_project.state.status.assessed_count == expected


def test_switch_round_continues_evidence_past_stop(stopped_project):
    evidence_count = np.count_nonzero(stopped_project.state.status.is_evidence)
    add_rows(stopped_project, range(601, 659))
    read_records(stopped_project, 3)
    rounds.switch_round(stopped_project, 1)
    assert max(read_records(stopped_project, 5)) <= 600
    assert np.count_nonzero(load_state(stopped_project.path).status.is_evidence) == evidence_count + 5


def test_undo_returns_to_round_of_its_record(project):
    last_id = read_records(project, 30)[-1]
    add_rows(project, range(601, 659))
    undo(project)
    assert (project.state.round_id, project.state.current.record_id) == (1, last_id)


@pytest.mark.parametrize(("round_id", "name", "message"), [(3, "X", "no round"), (1, " ", "needs a name")])
def test_rename_round_rejects_invalid_arguments(project, round_id, name, message):
    with pytest.raises(FileError, match=message):
        rounds.rename_round(project, round_id, name)


def test_blind_copy_keeps_rounds(project, tmp_path):
    add_rows(project, range(601, 659), choice=RoundChoice.NEW)
    rounds.rename_round(project, 2, "Citations")
    save_blind_copy(project, tmp_path / "blind.screen")
    statuses = load_state(tmp_path / "blind.screen").rounds
    assert [(status.round.name, status.record_count) for status in statuses] == [
        ("Round 1", 600),
        ("Citations", 58),
    ]


def test_next_command_moves_to_unfinished_round_after_last_record(project, tmp_path):
    read_records(project, 30)
    invoke_successfully("import", project.path, write_ris(tmp_path / "update.ris", make_rows(1, first=601)))
    assert invoke_json("next", project.path)["id"] == 601
    invoke_successfully("decide", project.path, 601, "exclude")
    assert invoke_json("next", project.path)["id"] <= 600
    status = invoke_json("status", project.path)
    assert [(row["records"], row["screened"], row["stop"]) for row in status["rounds"]] == [
        (600, 30, False),
        (1, 1, True),
    ]
    assert (status["screened"], status["stop"]) == (31, False)
