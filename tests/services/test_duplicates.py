"""Merging and separating records."""

import pytest

from desktop_screener.core.decision_log import Action, Stage, Verdict
from desktop_screener.core.errors import FileError
from desktop_screener.services import annotations, decisions, duplicates
from desktop_screener.services.project import Project
from tests.helpers.commands import screen_until_stop
from tests.helpers.projects import decide_abstracts, export_items, get_verdicts
from tests.helpers.rounds import get_unread_ids


@pytest.fixture
def merged_project(project):
    """Return a project in which an exclude (1) was merged with an earlier include (2) that has a note."""
    decide_abstracts(project, [2], Verdict.INCLUDE)
    decide_abstracts(project, [1], Verdict.EXCLUDE, "Wrong outcome")
    annotations.set_note(project, 2, "Kept")
    duplicates.merge_records(project, 1, 2)
    return project


def test_merge_records_keeps_more_inclusive_decision(merged_project):
    assert get_verdicts(merged_project) == {1: Verdict.INCLUDE}


def test_merge_records_keeps_note(merged_project):
    assert merged_project.get_record_details(1).annotation.note == "Kept"


def test_merge_records_keeps_more_inclusive_full_text_decision(project):
    decisions.decide(project, Stage.FULL_TEXT, [2], Verdict.INCLUDE)
    decisions.decide(project, Stage.FULL_TEXT, [1], Verdict.NOT_RETRIEVED)
    duplicates.merge_records(project, 1, 2)
    assert get_verdicts(project, Stage.FULL_TEXT) == {1: Verdict.INCLUDE}


def test_merge_records_rejects_same_record(project):
    with pytest.raises(FileError, match="record 1 cannot be merged with itself"):
        duplicates.merge_records(project, 1, 1)


@pytest.mark.parametrize(
    "separate",
    [
        lambda project: duplicates.separate_copy(project, 1, 2),
        lambda project: duplicates.apply_undo_redo(project, Action.UNDO),
    ],
    ids=["separate_copy", "undo"],
)
def test_separation_restores_decisions_and_notes(merged_project, separate):
    separate(merged_project)
    assert [
        (item["decision"], item["reason"], item["note"]) for item in export_items(merged_project)[:2]
    ] == [
        ("exclude", "Wrong outcome", ""),
        ("include", "", "Kept"),
    ]


def test_undo_of_separation_and_merge_restores_stopping_advice(project):
    screen_until_stop(project)
    first_id, second_id = get_unread_ids(project)[-2:]
    initial_advice = project.state.status.advice
    duplicates.merge_records(project, first_id, second_id)
    merged_advice = project.state.status.advice
    duplicates.separate_copy(project, first_id, second_id)
    assert not project.state.status.advice.can_stop
    for expected in (merged_advice, initial_advice):
        with Project.open(project.path) as reopened:
            assert duplicates.apply_undo_redo(reopened, Action.UNDO).state.status.advice == expected


def test_separate_copy_marks_unread_copy_as_skipped(project):
    duplicates.merge_records(project, 1, 2)
    decide_abstracts(project, [1], Verdict.EXCLUDE)
    duplicates.separate_copy(project, 1, 2)
    assert project.screening.decision_log.skipped_ids == [2]
