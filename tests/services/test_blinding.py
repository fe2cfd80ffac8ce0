"""The blinding that a merge records, and the part of bulk decisions in agreement."""

import shutil

import pytest

from desktop_screener.core.decision_log import Verdict
from desktop_screener.services import reviewers
from desktop_screener.services.merge.blinding import Blinding, get_blinding
from desktop_screener.services.project import Project
from tests.helpers.projects import create_reviewer_file, decide_abstracts, decide_in_bulk


def get_ana_blinding(project):
    return get_blinding(project, "Ana", project.state.reviewers["Ana"].keys())


@pytest.fixture
def ana_path(project):
    """Return a copy of the undecided project in which a reviewer included records 5 and 10."""
    return create_reviewer_file(project, [5, 10], Verdict.INCLUDE)


def test_copy_made_before_any_decision_is_blind(project, ana_path):
    decide_abstracts(project, [5], Verdict.INCLUDE)
    reviewers.merge_reviewer(project, ana_path, "Ana")
    decide_abstracts(project, [15], Verdict.INCLUDE)
    assert get_ana_blinding(project) == Blinding(True, set())


def test_copy_that_held_decisions_is_not_blind(project):
    decide_abstracts(project, [5], Verdict.INCLUDE)
    reviewers.merge_reviewer(project, create_reviewer_file(project, [5], Verdict.INCLUDE), "Ana")
    assert get_ana_blinding(project).is_other_blind is False


@pytest.mark.parametrize(("later_ids", "expected"), [([], True), ([15], False)])
def test_votes_in_other_file_unblind_only_later_decisions(project, ana_path, later_ids, expected):
    decide_abstracts(project, [5, 15], Verdict.INCLUDE)
    with Project.open(ana_path) as other:
        reviewers.merge_reviewer(other, shutil.copy(project.path, project.path.with_stem("mine")))
        if later_ids:
            decide_abstracts(other, later_ids, Verdict.INCLUDE)
    reviewers.merge_reviewer(project, ana_path, "Ana")
    assert get_ana_blinding(project).is_other_blind is expected


def test_own_decision_after_merge_is_revealed_despite_second_merge(project, ana_path):
    decide_abstracts(project, [5], Verdict.INCLUDE)
    reviewers.merge_reviewer(project, ana_path, "Ana")
    decide_abstracts(project, [10], Verdict.INCLUDE)
    reviewers.merge_reviewer(project, ana_path, "Ana")
    assert get_ana_blinding(project) == Blinding(True, {10})


def test_changed_vote_does_not_hide_own_decision_after_merge(project, ana_path):
    reviewers.merge_reviewer(project, ana_path, "Ana")
    decide_abstracts(project, [10], Verdict.INCLUDE)
    with Project.open(ana_path) as other:
        decide_abstracts(other, [10], Verdict.MAYBE)
    for _ in range(2):
        reviewers.merge_reviewer(project, ana_path, "Ana")
        assert get_ana_blinding(project).is_other_blind is False


@pytest.mark.parametrize(("has_decided", "expected"), [(False, True), (True, None)])
def test_removal_and_second_merge_do_not_hide_own_decision(project, ana_path, has_decided, expected):
    reviewers.merge_reviewer(project, ana_path, "Anna")
    reviewers.remove_reviewer(project, "Anna")
    if has_decided:
        decide_abstracts(project, [10], Verdict.INCLUDE)
    reviewers.merge_reviewer(project, ana_path, "Ana")
    assert get_ana_blinding(project).is_other_blind is expected


@pytest.mark.parametrize("statement", ["UPDATE merged_files SET is_blind = NULL", "DELETE FROM merged_files"])
def test_file_merged_in_older_format_is_unknown_until_merged_again(project, ana_path, statement):
    reviewers.merge_reviewer(project, ana_path, "Ana")
    with project.begin_transaction():
        project.db.execute(statement)
    assert get_ana_blinding(project).is_other_blind is None
    reviewers.merge_reviewer(project, ana_path, "Ana")
    assert get_ana_blinding(project).is_other_blind is True


def test_bulk_decisions_are_neither_screened_nor_compared(project, ana_path):
    with Project.open(ana_path) as other:
        decide_in_bulk(other, [1, 2, 3])
    decide_abstracts(project, [1], Verdict.EXCLUDE)
    decide_abstracts(project, [5], Verdict.INCLUDE)
    decide_in_bulk(project, [2, 10])
    reviewers.merge_reviewer(project, ana_path, "Ana")
    own, ana = reviewers.summarize_reviewers(project)
    assert (own.screened_count, ana.screened_count, ana.agreement.shared_count) == (2, 2, 1)
