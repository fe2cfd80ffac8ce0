"""Naming key papers, their outcomes, and their effect on the advice and the methods."""

from dataclasses import replace
from unittest.mock import patch

import pytest

from desktop_screener.core.decision_log import Action, Stage, Verdict
from desktop_screener.core.records import Record
from desktop_screener.core.settings import RuleName
from desktop_screener.dedup.lookup import find_best_matches
from desktop_screener.formats.citation_list import parse_citation_list
from desktop_screener.services import (
    decisions,
    duplicates,
    edit_history,
    import_restoration,
    imports,
    key_papers,
    screening,
)
from desktop_screener.services.blind_copy import save_blind_copy
from desktop_screener.services.corrections import correct_record
from desktop_screener.services.importing import DecisionMode
from desktop_screener.services.key_papers import add_key_papers, list_key_papers, remove_key_papers
from desktop_screener.services.project import Project
from desktop_screener.services.settings import save_settings
from desktop_screener.stopping.advice import AdviceKind
from desktop_screener.storage.tables import key_paper_table
from tests.helpers.commands import invoke_command, invoke_failing_command, invoke_json, invoke_successfully
from tests.helpers.projects import add_file, decide_abstracts, decide_in_bulk
from tests.helpers.support import make_rows, write_ris, write_search

TITLE = "Exercise and sleep quality in older adults living alone"


def get_outcomes(project):
    return [result.outcome for result in project.state.key_papers]


def write_methods(project):
    path = project.path.with_suffix(".txt")
    assert invoke_command("report", project.path, path).exit_code == 0
    return path.read_text("utf-8")


def screen_record(project, verdict=None):
    """Decide the next record, in a ranking that has the multiples of 5 first and record 99 last."""
    order = sorted(project.state.record_ids, key=lambda id_: (id_ == 99, id_ % 5 > 0))
    ranking = replace(project.screening.ranking, order=order)
    record_id = screening.apply_ranking(
        project, ranking, project.screening.record_ids
    ).state.current.record_id
    is_relevant = record_id % 5 == 0 or record_id == 99
    verdict = verdict or (Verdict.INCLUDE if is_relevant else Verdict.EXCLUDE)
    screening.decide_current(project, record_id, verdict, advance=False)


def screen_until_blocked(project, rule=RuleName.SWIFT):
    save_settings(project, replace(project.state.settings, rule=rule))
    add_key_papers(project, record_ids=[10, 99])
    while project.state.status.advice.kind is not AdviceKind.KEY_PAPERS_PENDING:
        assert not project.state.can_stop
        screen_record(project)


@pytest.mark.parametrize("rule", RuleName)
def test_unread_key_paper_blocks_stop(project, rule):
    screen_until_blocked(project, rule)
    status = invoke_json("status", project.path)
    assert not status["stop"]
    assert "1 key paper" in status["advice"]
    assert status["key_papers"] == {"found": 1, "not_reached": 1}


def test_key_paper_offered_by_queue_releases_stop(project):
    screen_until_blocked(project)
    while 99 not in project.state.decisions:
        assert not project.state.can_stop
        screen_record(project)
    assert project.state.can_stop
    assert [entry.position for entry in list_key_papers(project)] == [2, 100]
    assert "hidden from the model (1 of them having held back the advice to stop)." in write_methods(project)


def test_blocking_key_paper_included_manually_counts_as_missed(project):
    screen_until_blocked(project)
    decide_abstracts(project, [99], Verdict.INCLUDE)
    assert project.state.status.advice.missed_include_count == 1
    assert "1 was included without being reached by the ranking (having held back" in write_methods(project)
    decisions.apply_undo_redo(project, Stage.ABSTRACT, Action.UNDO)
    assert project.state.status.advice.kind is AdviceKind.KEY_PAPERS_PENDING


@pytest.mark.parametrize(
    ("release_stop", "expected"),
    [
        (lambda project: remove_key_papers(project, [2]), "withdrawn from the list during screening"),
        (lambda project: decide_in_bulk(project, [98, 99]), "removed in bulk without being read"),
        (lambda project: decide_abstracts(project, [99], Verdict.EXCLUDE), "excluded on title and abstract"),
    ],
)
def test_methods_disclose_blocking_key_paper(project, release_stop, expected):
    screen_until_blocked(project)
    release_stop(project)
    assert project.state.can_stop
    assert f"1 was {expected} (having held back the advice to stop)." in write_methods(project)


def test_withdrawn_key_paper_named_again_blocks_stop(project):
    screen_until_blocked(project)
    remove_key_papers(project, [2])
    assert add_key_papers(project, text="Bridge paint fatigue 99").value == 1
    assert get_outcomes(project) == ["found", "not_reached"]
    assert not project.state.can_stop


def test_removal_before_further_screening_is_not_reported(project):
    screen_record(project)
    add_key_papers(project, record_ids=[99], text="10.5555/mistyped")
    remove_key_papers(project, [1, 2])
    assert "key paper" not in write_methods(project)


def test_outcomes_that_do_not_test_ranking(project, tmp_path):
    screen_record(project)
    add_key_papers(project, record_ids=[5, 10], text="10.5555/row.200\n10.5555/absent")
    screen_record(project, Verdict.EXCLUDE)
    add_file(project, write_search(tmp_path / "known.ris", [200]), DecisionMode.INCLUDE)
    expected = ["included_outside_ranking", "not_in_results", "named_after_decision", "excluded"]
    assert get_outcomes(project) == expected
    assert "hidden from the model" not in write_methods(project)
    warnings = invoke_command("report", project.path, tmp_path / "methods.txt").stderr
    assert "1 key paper not in the search results" in warnings


def test_naming_changes_no_records_ranking_or_blind_copy(project, tmp_path):
    screen_record(project)
    previous = project.state
    flow = invoke_json("report", project.path, tmp_path / "before.txt")
    add_key_papers(project, record_ids=[99], text=TITLE)
    assert project.state.ranking_request is previous.ranking_request
    assert invoke_json("report", project.path, tmp_path / "after.txt") == flow
    save_blind_copy(project, tmp_path / "blind.screen")
    with Project.open(tmp_path / "blind.screen") as blind_copy:
        assert not blind_copy.state.key_papers


def test_match_follows_import_merge_removal_and_restoration(project, tmp_path):
    def get_record_id():
        return project.state.key_papers[0].record_id

    add_key_papers(project, text="https://doi.org/10.5555/ROW.102")
    assert get_record_id() is None
    add_file(project, write_search(tmp_path / "update.ris", [101, 102]))
    assert get_record_id() == 102
    duplicates.merge_records(project, 101, 102)
    assert get_record_id() == 101
    decisions.apply_undo_redo(project, Stage.ABSTRACT, Action.UNDO)
    assert get_record_id() == 102
    imports.remove_import(project, 2)
    assert get_outcomes(project) == ["not_in_results"]
    import_restoration.restore_import(project, 2)
    assert get_record_id() == 102


def test_command_adds_lists_and_removes(project_path, tmp_path):
    export_path = write_ris(tmp_path / "keys.ris", make_rows(2, first=20))
    list_path = tmp_path / "keys.txt"
    list_path.write_text("10.5555/absent\nPMID: 123456\n")
    options = ["--file", export_path, "--file", list_path, "--add", "OTTER habitat survey 20.", "--record", 7]
    papers = invoke_json("key-papers", project_path, *options)
    assert [paper["id"] for paper in papers] == [20, 21, None, None, 7]
    output = invoke_successfully("key-papers", project_path, "--remove", 1)
    assert output.startswith("2. Not yet reached: Bridge paint fatigue 21\n")
    assert "4. Not in the search results: PMID 123456" in output
    expected = "Key papers: 2 not yet reached, 2 not in the search results"
    assert expected in invoke_successfully("status", project_path)


def test_command_with_invalid_input_saves_nothing(project_path, tmp_path):
    large_path = write_ris(tmp_path / "search.ris", make_rows(201))
    for options, expected in (
        (["--add", TITLE, "--file", large_path], "search.ris"),
        (["--file", tmp_path / "absent.ris"], "absent.ris"),
        (["--record", 999], "no record with the id 999"),
        (["--remove", 3], "no key paper with the number 3"),
        (["--add", " "], "at least one"),
    ):
        assert expected in invoke_failing_command("key-papers", project_path, *options)
    assert invoke_json("key-papers", project_path) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("doi: 10.1000/A.1, PMID 123456", [Record(doi="10.1000/a.1"), Record(pmid="123456")]),
        ("12345678,23456789", [Record(pmid="12345678"), Record(pmid="23456789")]),
        ("https://pubmed.ncbi.nlm.nih.gov/123456/\n\n", [Record(pmid="123456")]),
        ("Lee K. Sleep. 2020;3:1. doi:10.1000/b. PMID: 77", [Record(doi="10.1000/b", pmid="77")]),
        ('2019 "update" OR review', [Record(title='2019 "update" OR review')]),
    ],
)
def test_parse_citation_list(text, expected):
    assert parse_citation_list(text) == expected


@pytest.mark.parametrize(
    ("citation", "candidates", "expected"),
    [
        (Record(title=TITLE), [Record(title=f"{TITLE}: a protocol"), Record(title=TITLE.upper())], [1]),
        (Record(title=TITLE), [Record(title=f"{TITLE}: a trial")], [0]),
        (Record(title=TITLE), [Record(title=f"Erratum: {TITLE}")], []),
        (Record(title=TITLE, pmid="1"), [Record(title=TITLE, pmid="2")], []),
        (Record(title=TITLE, doi="10.1000/s"), [Record(title="Bridge paint", doi="10.1000/s")], []),
        (Record(pmid="1"), [Record(title=TITLE, pmid="1"), Record(title=TITLE)], [0]),
    ],
)
def test_find_best_matches(citation, candidates, expected):
    assert find_best_matches(citation, dict(enumerate(candidates))) == expected


def test_addition_and_removal_are_undone_and_redone(project):
    key_papers.add_key_papers(project, record_ids=[3, 5])
    key_papers.remove_key_papers(project, [1])
    steps = [(Action.UNDO, [3, 5]), (Action.UNDO, []), (Action.REDO, [3, 5]), (Action.REDO, [5])]
    for action, expected_ids in steps:
        edit_history.apply_undo_redo(project, action)
        assert [result.record_id for result in project.state.key_papers] == expected_ids


@pytest.mark.parametrize("is_format_5", [False, True])
def test_correction_of_one_of_two_partial_matches_makes_other_match(project, is_format_5):
    for record_id, subtitle in ((1, "a trial"), (2, "a survey")):
        correct_record(project, record_id, {"title": f"{TITLE}: {subtitle}"})
    add_key_papers(project, text=TITLE)
    assert get_outcomes(project) == ["not_in_results"]
    if is_format_5:
        with project.begin_transaction():
            project.db.execute(
                "UPDATE state SET value = json_remove(value, '$.papers[0].candidate_ids') WHERE name = ?",
                ["key papers"],
            )
    correct_record(project, 1, {"title": "Heron colonies"})
    assert project.state.key_papers[0].record_id == 2
    correct_record(project, 3, {"title": TITLE})
    assert project.state.key_papers[0].record_id == 3


def test_abstract_correction_updates_match(project, tmp_path):
    abstract = "We randomized {} adults to exercise or usual care, and measured sleep quality for {} weeks."
    correct_record(project, 1, {"title": TITLE, "abstract": abstract.format(120, 12)})
    path = write_ris(tmp_path / "key.ris", [{"title": TITLE, "abstract": abstract.format(45, 26)}])
    add_key_papers(project, paths=[path])
    assert get_outcomes(project) == ["not_in_results"]
    correct_record(project, 1, {"abstract": abstract.format(45, 26)})
    assert get_outcomes(project) == ["not_reached"]


def test_undo_of_removal_matches_records_added_since(project):
    add_key_papers(project, text=TITLE)
    remove_key_papers(project, [1])
    with Project.open(project.path, verify=False) as other:
        correct_record(other, 1, {"title": TITLE})
    edit_history.apply_undo_redo(project, Action.UNDO)
    assert get_outcomes(project) == ["not_reached"]


def test_change_to_unrelated_record_does_not_search_for_key_papers(project):
    add_key_papers(project, text=TITLE)
    with patch.object(key_paper_table, "find_candidate_ids", side_effect=AssertionError):
        correct_record(project, 1, {"title": "Heron colonies"})
        duplicates.merge_records(project, 2, 3)
    assert get_outcomes(project) == ["not_in_results"]
