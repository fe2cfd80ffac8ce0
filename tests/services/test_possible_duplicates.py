"""Grouping possible duplicates by cause, and answering them."""

import csv
import io
import random
from itertools import combinations
from unittest.mock import patch

import pytest

from desktop_screener.core.decision_log import Action, Stage, Verdict
from desktop_screener.dedup.causes import Cause, classify_reason
from desktop_screener.report.audit import build_audit_csv
from desktop_screener.report.contents import build_report
from desktop_screener.services import (
    annotations,
    decisions,
    duplicates,
    edit_history,
    imports,
    reviewers,
    screening,
)
from desktop_screener.services.possible_duplicates import (
    PairAnswer,
    RelatedRecordIndex,
    answer_group,
    answer_pair,
    group_pairs_by_cause,
    plan_merges,
)
from desktop_screener.services.project import Project
from tests.helpers.projects import (
    add_possible_duplicates,
    create_reviewer_file,
    decide_abstracts,
    get_verdicts,
)

YEAR_REASON = "The titles match, but the years differ."


def list_open_ids(project):
    return sorted(pair[:2] for pair in duplicates.list_possible_duplicates(project))


def list_audit_events(project, text):
    with project.open_snapshot():
        rows = csv.DictReader(io.StringIO(build_audit_csv(project).decode("utf-8-sig")))
    return [(row["action"], row["details"]) for row in rows if row["details"].startswith(text)]


@pytest.mark.parametrize(
    ("reason", "expected_cause"),
    [
        ("The titles match, but too little else is known.", Cause.SAME_TITLE),
        ("The titles nearly match, but too little else is known.", Cause.SIMILAR_TITLE),
        ("The titles match, but the volumes, issues or pages differ.", Cause.DIFFERENT_LOCATION),
        ("The titles nearly match, but one may be a correction, comment or reply.", Cause.NOTICE),
        ("They have the same DOI and title, but among their copies the years differ.", Cause.AMBIGUOUS),
        ("The abstracts begin alike, but too little else is known.", Cause.OTHER),
        ("", Cause.OTHER),
    ],
)
def test_classify_reason_returns_cause(reason, expected_cause):
    assert classify_reason(reason) is expected_cause


def test_group_pairs_by_cause_orders_groups_by_cause(project):
    year_pairs = add_possible_duplicates(project, [(5, 6)], YEAR_REASON)
    title_pairs = add_possible_duplicates(
        project, [(1, 2), (3, 4)], "The titles nearly match, but too little else is known."
    )
    assert list(group_pairs_by_cause(project).items()) == [
        (Cause.SIMILAR_TITLE, title_pairs),
        (Cause.DIFFERENT_YEAR, year_pairs),
    ]


def test_group_pairs_by_cause_separates_pairs_without_abstract(project):
    pairs = add_possible_duplicates(project, [(1, 2), (3, 4)])
    with project.begin_transaction():
        for record_id in (1, 2, 3):
            project.db["records"].update(record_id, {"abstract": "Otters sleep in rafts. " * 5})
        project.db["records"].update(4, {"abstract": "No abstract is available."})
    assert group_pairs_by_cause(project) == {Cause.SAME_TITLE: pairs[:1], Cause.MISSING_ABSTRACT: pairs[1:]}


@pytest.mark.parametrize(("include_ids", "expected_counts"), [([], (0, 0)), ([2], (1, 1)), ([1, 2], (1, 2))])
def test_same_study_answer_counts_included_studies_and_reports(project, include_ids, expected_counts):
    answer_pair(project, 1, 2, PairAnswer.SAME_STUDY)
    decide_abstracts(project, [1, 2], Verdict.INCLUDE)
    decisions.decide(project, Stage.FULL_TEXT, [1, 2], Verdict.EXCLUDE, "Wrong outcome")
    for record_id in include_ids:
        decisions.decide(project, Stage.FULL_TEXT, [record_id], Verdict.INCLUDE)
    included = build_report(project, preview=True).flow.included
    assert (included.study_count, included.report_count) == expected_counts


def test_group_merge_is_one_step_with_one_reload(project):
    pairs = add_possible_duplicates(project, [(1, 2), (3, 4), (3, 5), (4, 5)])
    with patch.object(project, "_reload", wraps=project._reload) as load:
        assert answer_group(project, pairs, PairAnswer.SAME_PUBLICATION).value == 4
    assert (load.call_count, project.state.duplicate_count) == (1, 3)
    with Project.open(project.path) as reopened:
        assert duplicates.apply_undo_redo(reopened, Action.UNDO).state.duplicate_count == 0
        assert duplicates.list_possible_duplicates(reopened) == pairs
        assert duplicates.apply_undo_redo(reopened, Action.REDO).state.duplicate_count == 3
    assert list_audit_events(project, "merged") == [
        (action, f"merged [{first_id}] and [{second_id}]")
        for action in ("decide", "undo", "redo")
        for first_id, second_id in ((1, 2), (3, 4), (3, 5))
    ]


@pytest.mark.parametrize("seed", range(5))
def test_group_merge_joins_only_paired_records_and_keeps_includes(project, seed):
    rng = random.Random(seed)
    id_pairs = [
        pair
        for start in range(1, 60, 3)
        for pair in combinations(range(start, start + 3), 2)
        if rng.random() < 0.7
    ]
    pairs = add_possible_duplicates(project, id_pairs)
    include_ids = rng.sample(range(1, 61), 15)
    decide_abstracts(project, include_ids, Verdict.INCLUDE)
    decide_abstracts(project, rng.sample(sorted(set(range(1, 61)) - set(include_ids)), 25), Verdict.EXCLUDE)
    original_verdicts = get_verdicts(project)
    assert answer_group(project, pairs, PairAnswer.SAME_PUBLICATION).value > 0
    for record_id in duplicates.list_merged_record_ids(project):
        copy_ids = [copy.copy_id for copy in duplicates.get_copies(project, record_id)]
        assert set(combinations(copy_ids, 2)) <= set(id_pairs)
        assert (get_verdicts(project).get(record_id) is Verdict.INCLUDE) == bool(
            set(copy_ids) & set(include_ids)
        )
    duplicates.apply_undo_redo(project, Action.UNDO)
    assert get_verdicts(project) == original_verdicts


def test_group_merge_skips_chain_with_omitted_pair(project):
    pairs = add_possible_duplicates(project, [(1, 2), (2, 3), (1, 3)])
    assert plan_merges(project, pairs[:2]).chained_count == 2
    result = answer_group(project, pairs[:2], PairAnswer.SAME_PUBLICATION)
    assert (result.value, result.state.logs[Stage.ABSTRACT].revision) == (0, 0)


def test_group_merge_skips_chain_through_earlier_merge(project):
    answer_group(project, add_possible_duplicates(project, [(1, 2)]), PairAnswer.SAME_PUBLICATION)
    add_possible_duplicates(project, [(2, 3)], YEAR_REASON)
    assert plan_merges(project, duplicates.list_possible_duplicates(project)).chained_count == 1


def test_group_merge_skips_include_paired_with_full_text_exclude(project):
    pairs = add_possible_duplicates(project, [(1, 2), (3, 4)])
    decide_abstracts(project, [1, 2], Verdict.INCLUDE)
    decisions.decide(project, Stage.FULL_TEXT, [2], Verdict.EXCLUDE, "Duplicate")
    assert plan_merges(project, pairs).contradicted_count == 1
    answer_group(project, pairs, PairAnswer.SAME_PUBLICATION)
    assert list_open_ids(project) == [(1, 2)]


def test_undo_of_group_merge_keeps_stopping_evidence(project):
    screening.fill_queue(project)
    for _ in range(10):
        screening.decide_current(project, project.state.current.record_id, Verdict.EXCLUDE)
    unread_ids = sorted(set(project.state.record_ids) - set(project.state.decisions))
    pairs = add_possible_duplicates(project, zip(unread_ids[:20:2], unread_ids[1:20:2], strict=True))
    answer_group(project, pairs, PairAnswer.SAME_PUBLICATION)
    duplicates.apply_undo_redo(project, Action.UNDO)
    assert project.screening.get_coverage(project.screening.round_id).is_evidence.sum() == 10


@pytest.mark.parametrize(
    ("answer", "expected_study_count"), [(PairAnswer.DIFFERENT, 0), (PairAnswer.SAME_STUDY, 2)]
)
def test_group_kept_apart_is_undone_redone_and_audited(project, answer, expected_study_count):
    pairs = add_possible_duplicates(project, [(1, 2), (2, 3), (4, 5)])
    state = answer_group(project, pairs, answer).state
    studies = annotations.get_studies(project)
    assert (state.possible_duplicate_count, state.duplicate_count) == (0, 0)
    assert len(set(studies.values())) == expected_study_count
    assert edit_history.apply_undo_redo(project, Action.UNDO).state.possible_duplicate_count == 3
    assert annotations.get_studies(project) == {}
    assert edit_history.apply_undo_redo(project, Action.REDO).state.possible_duplicate_count == 0
    assert annotations.get_studies(project) == studies
    assert list_audit_events(project, "kept 4 and 5") == [
        (action, f"kept 4 and 5 apart: {answer}") for action in ("decide", "undo", "redo")
    ]


def test_answer_group_skips_pairs_that_are_no_longer_open(project):
    pairs = add_possible_duplicates(project, [(1, 2), (3, 4)])
    answer_pair(project, 2, 1, PairAnswer.DIFFERENT)
    assert answer_group(project, pairs, PairAnswer.SAME_PUBLICATION).state.duplicate_count == 1


def test_undo_of_dismissal_skips_removed_records(project):
    answer_group(project, add_possible_duplicates(project, [(1, 2)]), PairAnswer.DIFFERENT)
    imports.remove_import(project, 1)
    edit_history.apply_undo_redo(project, Action.UNDO)
    assert project.db["doubts"].count == 0


def test_different_removes_record_from_study(project):
    annotations.group_as_study(project, [1, 2, 3])
    answer_pair(project, 2, 1, PairAnswer.DIFFERENT)
    assert set(annotations.get_studies(project)) == {1, 3}


def test_merge_of_reports_joins_their_studies_until_undone(project):
    answer_pair(project, 1, 2, PairAnswer.SAME_STUDY)
    answer_pair(project, 3, 4, PairAnswer.SAME_STUDY)
    answer_pair(project, 2, 3, PairAnswer.SAME_PUBLICATION)
    assert len(set(annotations.get_studies(project).values())) == 1
    duplicates.apply_undo_redo(project, Action.UNDO)
    assert len(set(annotations.get_studies(project).values())) == 2


def test_related_record_index_lists_own_decisions_with_includes_first(project):
    add_possible_duplicates(project, [(1, 2), (1, 3)])
    annotations.group_as_study(project, [1, 4])
    reviewers.merge_reviewer(project, create_reviewer_file(project, [3], Verdict.INCLUDE))
    decide_abstracts(project, [2], Verdict.EXCLUDE)
    decide_abstracts(project, [4], Verdict.INCLUDE)
    assert RelatedRecordIndex(project).list_decided(project.state, 1) == [(4, True), (2, False)]
