"""Adding records by hand."""

from itertools import permutations

import pytest

from desktop_screener.core.decision_log import Action, Verdict
from desktop_screener.core.errors import ScreenerError
from desktop_screener.core.notices import Notice
from desktop_screener.core.sources import SourceType
from desktop_screener.report.audit import build_audit_csv
from desktop_screener.services import edit_history, reviewers, search_log
from desktop_screener.services.manual_entry import ManualSource, add_record
from tests.helpers.flow_projects import load_flow
from tests.helpers.projects import create_reviewer_file, decide_abstracts
from tests.helpers.rounds import read_records

_CITATIONS = ManualSource(SourceType.CITATIONS)


def add_heron(project, number, source=_CITATIONS):
    texts = {"title": f"Heron colonies of lake {number}", "doi": f"10.5555/heron.{number}"}
    return add_record(project, texts, source).value


def test_undo_of_added_record_allows_undo_of_earlier_reviewer_merge(project):
    reviewers.merge_reviewer(project, create_reviewer_file(project, [1], Verdict.INCLUDE))
    add_heron(project, 1)
    for action, expected_counts in ((Action.UNDO, (100, 0)), (Action.REDO, (101, 1))):
        for _ in range(2):
            edit_history.apply_undo_redo(project, action)
        assert (len(project.state.record_ids), len(project.state.reviewers)) == expected_counts


def test_add_record_before_screening_joins_current_round(project):
    added = add_heron(project, 1)
    assert (added.other_round, len(project.state.rounds), project.state.status.record_count) == (None, 1, 101)


def test_add_record_during_screening_shares_one_round_and_source(project):
    read_records(project, 30)
    before = project.state
    names = ("Reference lists", "reference LISTS", "Reference lists")
    added = [
        add_heron(project, number, ManualSource(SourceType.CITATIONS, name))
        for number, name in zip((1, 2, 1), names, strict=True)
    ]
    assert project.state.current == before.current
    assert [record.is_duplicate for record in added] == [False, False, True]
    decide_abstracts(project, [record.record_id for record in added[:2]], Verdict.INCLUDE)
    first_round, manual_round = project.state.rounds
    assert (manual_round.round.name, manual_round.record_count) == ("Added by hand", 2)
    assert first_round.advice == before.status.advice
    assert first_round.evidence.sequence.tolist() == before.status.evidence.sequence.tolist()
    assert [(source.name, source.record_count) for source in search_log.list_sources(project)[1:]] == [
        ("Reference lists", 3)
    ]


def test_add_record_undo_and_redo_keep_evidence_and_append_to_audit_trail(project):
    read_records(project, 30)
    advice = project.state.status.advice
    added = [add_heron(project, number) for number in (1, 2)]
    for _ in added:
        edit_history.apply_undo_redo(project, Action.UNDO)
    assert (len(project.state.record_ids), len(project.state.rounds)) == (100, 1)
    edit_history.apply_undo_redo(project, Action.REDO)
    assert (project.state.record_ids[-1], project.state.status.advice) == (added[0].record_id, advice)
    assert add_heron(project, 3).other_round == added[0].other_round
    audit_text = build_audit_csv(project).decode()
    assert all(f",{action}," in audit_text for action in ("remove_import", "restore_import"))
    assert "Added by hand: Heron colonies of lake 1" in audit_text


def test_add_record_is_counted_under_other_methods(project):
    for number in (1, 2):
        add_heron(project, number)
    assert load_flow(project).sources_by_type[SourceType.CITATIONS] == {"Citation searching": 2}


def test_add_record_detects_notice_in_title(project):
    added = add_record(project, {"title": "RETRACTED: Herons"}, _CITATIONS).value
    assert project.get_record_details(added.record_id).record.notice is Notice.RETRACTED


def test_add_record_from_unnamed_database_adds_nothing(project):
    with pytest.raises(ScreenerError, match="name of the database"):
        add_heron(project, 1, ManualSource(SourceType.DATABASE))
    assert len(project.state.record_ids) == 100


@pytest.mark.parametrize(
    "variant",
    [
        {"title": "KI67 in grey heron colonies of the nothern lakes"},
        {"title": "Ki-67 in grey heron colonies of the northern lakes: a longitudinal survey"},
        {"title": "Graureiherkolonien"},
    ],
)
def test_add_record_finds_duplicate_with_different_title(project, variant):
    texts = {
        "title": "Ki-67 in grey heron colonies of the northern lakes",
        "authors": "Lindqvist, A",
        "journal": "Waterbirds",
        "year": "2012",
        "volume": "12",
        "pages": "100-110",
    }
    original = add_record(project, texts, _CITATIONS).value
    assert add_record(project, texts | variant, _CITATIONS).value.record_id == original.record_id


@pytest.mark.parametrize(
    "titles", list(permutations(["Post-traumatic glomerulonephritis", "Posttraumatic glomerulonephritis"]))
)
def test_add_record_pairs_short_titles_with_different_spacing(project, titles):
    added = [add_record(project, {"title": title}, _CITATIONS).value for title in titles]
    assert [record.possible_duplicate_count for record in added] == [0, 1]
