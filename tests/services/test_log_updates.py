"""Work on one record updates the decision logs in memory, with the result of a reload."""

import os
import random
from unittest.mock import patch

import pytest

from desktop_screener.core.decision_log import SCREENING_VERDICTS, Action, Stage, Verdict
from desktop_screener.core.rounds import RoundChoice
from desktop_screener.core.sources import SourceType
from desktop_screener.services import consensus, corrections, decisions, duplicates, edit_history, screening
from desktop_screener.services.importing import DecisionMode
from desktop_screener.services.key_paper_tracking import match_key_paper
from desktop_screener.services.key_papers import add_key_papers
from desktop_screener.services.manual_entry import ManualSource, add_record
from desktop_screener.services.project import Project
from desktop_screener.services.state import Change
from desktop_screener.storage.tables import round_table, step_table, text_version_table, vote_table
from desktop_screener.storage.tables.vote_table import Vote
from tests.helpers.blocking_keys import find_missing_keys
from tests.helpers.projects import decide_abstracts, decide_in_bulk
from tests.helpers.rounds import add_rows, write_rows
from tests.helpers.states import serialize_log, serialize_state

SEED_COUNT = int(os.environ.get("SCREENER_SEQUENCES", "2"))
OPERATION_COUNT = 30
SOURCE = ManualSource(SourceType.CITATIONS)


@pytest.fixture
def ris_path(tmp_path):
    return write_rows(tmp_path / "otters.ris", range(1, 13))


def assert_equals_reopened(project):
    with Project.open(project.path, verify=False) as reopened:
        assert serialize_state(project.state) == serialize_state(reopened.state)
        assert project.screening.voted_include_ids.tolist() == reopened.screening.voted_include_ids.tolist()
        for stage in Stage:
            assert serialize_log(project.logs[stage]) == serialize_log(reopened.logs[stage])


def add_votes(project, rng):
    """Store the votes of two reviewers at both stages, each on some of the records."""
    with project.begin_transaction(Change.REVIEWERS):
        for stage in (Stage.ABSTRACT, Stage.FULL_TEXT):
            for name in ("Ana", "Ben"):
                votes = [
                    Vote(name, id_, rng.choice([Verdict.INCLUDE, Verdict.EXCLUDE]), "chosen", "")
                    for id_ in rng.sample(project.state.record_ids, 5)
                ]
                vote_table.replace_votes(project.db, name, votes, stage)


def decide_current(project, rng):
    if current := screening.fill_queue(project, wait_for_ranking=False).state.current:
        screening.decide_current(project, current.record_id, rng.choice(SCREENING_VERDICTS))


def decide_selection(project, rng):
    record_ids = rng.choices(project.state.record_ids, k=rng.choice([1, 3]))
    verdict, reason = rng.choice([(Verdict.INCLUDE, ""), (Verdict.EXCLUDE, "Wrong outcome")])
    decisions.decide(project, rng.choice(list(Stage)), record_ids, verdict, reason)


def merge_records(project, rng):
    if len(project.state.record_ids) > 1:
        duplicates.merge_records(project, *rng.sample(project.state.record_ids, 2))


def separate_copy(project, rng):
    if merged_ids := duplicates.list_merged_record_ids(project):
        record_id = rng.choice(merged_ids)
        copy = rng.choice(duplicates.get_copies(project, record_id))
        duplicates.separate_copy(project, record_id, copy.copy_id)


def add_new_or_duplicate_record(project, rng):
    record = project.get_record_details(rng.choice(project.state.record_ids)).record
    texts = rng.choice([{"title": record.title, "doi": record.doi}, {"title": f"Herons {rng.random()}"}])
    add_record(project, texts, SOURCE)
    undo_and_redo(project, rng)


def correct_doi(project, rng):
    record_id = rng.choice(project.state.record_ids)
    corrections.correct_record(project, record_id, {"doi": f"10.5555/{rng.choice([2, 20, 99])}"})


def add_import(project, rng):
    first = rng.randrange(1, 30)
    mode = rng.choice([DecisionMode.IGNORE, DecisionMode.INCLUDE])
    add_rows(project, range(first, first + 3), mode, rng.choice(list(RoundChoice)))


def undo_and_redo(project, rng):
    for action in [Action.UNDO] * rng.randint(1, 3) + [Action.REDO] * rng.randint(0, 3):
        if not edit_history.apply_undo_redo(project, action).value:
            stage = rng.choice([Stage.ABSTRACT] * 8 + list(Stage))
            decisions.apply_undo_redo(project, stage, action)


WEIGHTS = {
    decide_current: 3,
    decide_selection: 3,
    merge_records: 3,
    separate_copy: 2,
    add_new_or_duplicate_record: 1,
    correct_doi: 1,
    add_import: 0.5,
    undo_and_redo: 2,
}


@pytest.mark.parametrize("seed", range(SEED_COUNT))
def test_state_and_logs_equal_reopened_project_after_random_operations(project, seed):
    rng = random.Random(seed)
    add_votes(project, rng)
    add_key_papers(project, text="10.5555/2\n10.5555/3\n10.5555/20", record_ids=[4])
    for operation in rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=OPERATION_COUNT):
        operation(project, rng)
        assert_equals_reopened(project)
        assert find_missing_keys(project.db) == {}
        papers = project.screening.key_papers
        expected_ids = [match_key_paper(project.db, paper).record_ids for paper in papers]
        assert [paper.record_ids for paper in papers] == expected_ids


def test_regrouping_and_undo_of_added_record_load_no_log(project):
    decide_in_bulk(project, [1, 2, 3])
    decide_abstracts(project, [2], Verdict.INCLUDE)
    add_votes(project, random.Random(0))
    with patch.object(step_table, "iterate_steps", side_effect=AssertionError):
        duplicates.merge_records(project, 1, 2)
        duplicates.apply_undo_redo(project, Action.UNDO)
        duplicates.apply_undo_redo(project, Action.REDO)
        duplicates.separate_copy(project, 1, 2)
        add_record(project, {"title": "Heron colonies"}, SOURCE)
        assert 13 not in edit_history.apply_undo_redo(project, Action.UNDO).state.record_ids
        assert 13 in edit_history.apply_undo_redo(project, Action.REDO).state.record_ids
    assert_equals_reopened(project)


def test_regrouping_and_added_record_read_only_affected_records(project):
    add_votes(project, random.Random(0))
    with (
        patch.object(round_table, "load_membership", wraps=round_table.load_membership) as load_membership,
        patch.object(text_version_table, "compute_checksum", side_effect=AssertionError),
    ):
        assert Change.TEXTS in duplicates.merge_records(project, 1, 2).changes
        assert Change.TEXTS in add_record(project, {"title": "Heron colonies"}, SOURCE).changes
    assert [call.args[1] for call in load_membership.call_args_list] == [{1, 2}, {13}]
    assert_equals_reopened(project)


def test_consensus_after_several_decisions_combines_only_changed_records(project):
    add_votes(project, random.Random(0))
    assert project.state.consensus.screened
    for record_id in (1, 2):
        decide_abstracts(project, [record_id], Verdict.EXCLUDE)
    assert project.state.abstract_consensus.changed_ids == {1, 2}
    assert_equals_reopened(project)


def test_consensus_beyond_changed_record_limit_combines_all_records(project, monkeypatch):
    monkeypatch.setattr(consensus, "_MAX_CHANGED_RECORD_COUNT", 1)
    add_votes(project, random.Random(0))
    assert project.state.consensus.screened
    for record_id in (1, 2, 3):
        decide_abstracts(project, [record_id], Verdict.EXCLUDE)
    assert project.state.abstract_consensus.base is None
    assert_equals_reopened(project)


def test_undo_and_redo_of_added_record_with_undone_decision_equal_reopened_project(project):
    record_id = add_record(project, {"title": "Heron colonies"}, SOURCE).value.record_id
    with Project.open(project.path, verify=False) as other:
        decide_abstracts(other, [record_id], Verdict.INCLUDE)
        decisions.apply_undo_redo(other, Stage.ABSTRACT, Action.UNDO)
    for action in (Action.UNDO, Action.REDO):
        assert edit_history.apply_undo_redo(project, action).value
        assert_equals_reopened(project)
    duplicates.merge_records(project, 1, record_id)
    assert_equals_reopened(project)
