"""Transactions, published states, change flags and readers."""

import gzip
import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from desktop_screener.core.decision_log import Action, SelectionMethod, Stage, Verdict
from desktop_screener.core.errors import ProjectWriteError, ScreenerError
from desktop_screener.core.questionnaire import Question, QuestionKind
from desktop_screener.core.settings import Settings
from desktop_screener.services import (
    annotations,
    corrections,
    decisions,
    duplicates,
    importing,
    imports,
    library,
    pdfs,
    reviewers,
    screening,
    settings,
)
from desktop_screener.services.importing import ImportRequest, import_files
from desktop_screener.services.possible_duplicates import PairAnswer, answer_pair
from desktop_screener.services.project import Project, refresh
from desktop_screener.services.search_log import SourceEdit, edit_source
from desktop_screener.services.state import Change
from desktop_screener.services.state_reader import open_reader
from tests.helpers.platforms import moves_open_file
from tests.helpers.projects import (
    create_reviewer_file,
    decide_abstracts,
    decide_in_bulk,
    fail_commits,
    get_verdicts,
)
from tests.helpers.support import DATA_DIRECTORY, make_rows, write_ris

QUESTION = Question(id=1, full_text=False, text="Dose", kind=QuestionKind.TEXT)
NEW_RECORD = ImportRequest(DATA_DIRECTORY / "everything.ris")
ALL_CHANGES = ~Change.NONE
DECISION_CHANGES = Change.DECISIONS | Change.QUEUE
# For each command: a call on `started_project`, and the changes that it reports.
COMMANDS = {
    "decide_current": (
        lambda project: screening.decide_current(project, project.state.current.record_id, Verdict.INCLUDE),
        DECISION_CHANGES,
    ),
    "decide": (lambda project: decide_abstracts(project, [2], Verdict.EXCLUDE), DECISION_CHANGES),
    "decide full text": (
        lambda project: decisions.decide(project, Stage.FULL_TEXT, [1], Verdict.INCLUDE),
        Change.FULL_TEXT,
    ),
    "decide conflict": (
        lambda project: decisions.decide(project, Stage.CONSENSUS, [1], Verdict.INCLUDE),
        Change.CONSENSUS,
    ),
    "undo": (lambda project: screening.apply_undo_redo(project, Action.UNDO), DECISION_CHANGES),
    "queue_skipped_records": (screening.queue_skipped_records, Change.QUEUE),
    "start_sample": (lambda project: screening.start_sample(project, 5), Change.SAMPLE | Change.QUEUE),
    "set_note": (lambda project: annotations.set_note(project, 1, "Note"), Change.ANNOTATIONS),
    "set_answer": (lambda project: annotations.set_answer(project, 1, 1, ["Low"]), Change.ANNOTATIONS),
    "correct_abstract": (
        lambda project: corrections.correct_record(project, 1, {"abstract": "Text"}),
        Change.TEXTS | Change.KEY_PAPERS,
    ),
    "set_tag": (lambda project: annotations.set_tag(project, "pilot", [1]), Change.TAGS),
    "group_as_study": (lambda project: annotations.group_as_study(project, [1, 2]), Change.STUDIES),
    "save_settings": (
        lambda project: settings.save_settings(project, Settings(target_percent=90)),
        Change.SETTINGS,
    ),
    "add_highlight_term": (
        lambda project: settings.add_highlight_term(project, "otter", is_include_term=True),
        Change.SETTINGS | Change.QUEUE,
    ),
    "save_questions": (lambda project: settings.save_questions(project, []), Change.QUESTIONS),
    "edit_source": (lambda project: edit_source(project, [1], SourceEdit(name="Embase")), Change.IMPORTS),
    "remove_pdf": (lambda project: pdfs.remove_pdf(project, 1, "a.pdf"), Change.PDFS),
    "remove_reviewer": (lambda project: reviewers.remove_reviewer(project, "Ben"), Change.REVIEWERS),
    "answer_pair": (
        lambda project: answer_pair(project, 1, 2, PairAnswer.SAME_STUDY),
        Change.POSSIBLE_DUPLICATES | Change.STUDIES,
    ),
    "merge_records": (lambda project: duplicates.merge_records(project, 1, 2), ALL_CHANGES),
    "add_files": (lambda project: importing.add_files(project, [NEW_RECORD]), ALL_CHANGES),
    "remove_import": (lambda project: imports.remove_import(project, 1), ALL_CHANGES),
}


@pytest.fixture
def started_project(project):
    """Return a project with `QUESTION`, a maybe on record 1, a skip of record 3 and a current record."""
    settings.save_questions(project, [QUESTION])
    screening.fill_queue(project)
    decide_abstracts(project, [3], Verdict.SKIP)
    decide_abstracts(project, [1], Verdict.MAYBE)
    return project


def summarize_memory(project):
    """Return the mutable values of `project` that later commands depend on."""
    return {
        "decisions": [dict(log.decisions) for log in project.logs.values()],
        "record_ids": project.screening.record_ids,
        "samples": dict(project.screening.samples),
        "round": project.screening.round_id,
        "settings": project.screening.settings,
        "queue": project.queue.records,
        "review_queue": project.review_queue,
    }


def read_in_thread(state, query):
    def run_query():
        with open_reader(state) as reader:
            return query(reader)

    with ThreadPoolExecutor(1) as executor:
        return executor.submit(run_query).result()


@pytest.mark.parametrize("name", COMMANDS)
def test_command_reports_its_changes(started_project, name):
    run_command, expected = COMMANDS[name]
    result = run_command(started_project)
    assert result.changes == expected
    assert result.state is started_project.state


def test_import_without_new_records_reports_no_text_change(project, ris_path):
    refresh(project)
    assert importing.add_files(project, [ImportRequest(ris_path)]).changes == ~Change.TEXTS


def test_decision_on_resolved_conflict_reopens_it(project):
    other_path = create_reviewer_file(project, [1], Verdict.EXCLUDE)
    decide_abstracts(project, [1], Verdict.INCLUDE)
    reviewers.merge_reviewer(project, other_path)
    assert list(decisions.decide(project, Stage.CONSENSUS, [1], Verdict.INCLUDE).state.resolutions) == [1]
    result = decide_abstracts(project, [1], Verdict.MAYBE)
    assert Change.CONSENSUS in result.changes
    assert result.state.consensus.conflicts == {1: None}


@pytest.mark.parametrize("name", COMMANDS)
def test_failed_commit_changes_nothing_and_retry_succeeds(started_project, name):
    project = started_project
    run_command, expected_changes = COMMANDS[name]
    state = project.state
    content = project.path.read_bytes()
    memory = summarize_memory(project)
    with fail_commits(project), pytest.raises(ProjectWriteError, match="disk is full"):
        run_command(project)
    assert project.state is state
    assert project.path.read_bytes() == content
    assert Change.TEXTS not in refresh(project).changes
    assert summarize_memory(project) == memory
    assert run_command(project).changes == expected_changes


@pytest.mark.parametrize("name", ["queue_skipped_records", "start_sample", "decide_current"])
def test_failed_first_write_leaves_memory_unchanged(started_project, name):
    project = started_project
    screening.start_maybe_review(project)
    memory = summarize_memory(project)
    project.db.conn.set_authorizer(
        lambda action, *_: sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_INSERT else sqlite3.SQLITE_OK
    )
    run_command, _ = COMMANDS[name]
    with pytest.raises(ScreenerError, match="not authorized"):
        run_command(project)
    assert summarize_memory(project) == memory


def test_failed_decision_is_not_published_by_later_change_in_memory(started_project):
    project = started_project
    current = project.state.current
    with fail_commits(project), pytest.raises(ProjectWriteError):
        screening.decide_current(project, current.record_id, Verdict.INCLUDE)
    assert screening.leave_review_queue(project).state.current == current
    assert get_verdicts(project) == {1: Verdict.MAYBE}


def test_rejected_decision_causes_no_reload(started_project):
    project = started_project
    state = project.state
    content = project.path.read_bytes()
    with pytest.raises(ScreenerError):
        decide_in_bulk(project, [2, 101], Verdict.INCLUDE)
    assert project.state is state
    assert project.path.read_bytes() == content
    assert decide_abstracts(project, [2], Verdict.INCLUDE).changes == DECISION_CHANGES


@moves_open_file
def test_command_fails_after_file_was_moved(project, tmp_path):
    state = project.state
    project.path.rename(tmp_path / "moved.screen")
    with pytest.raises(ProjectWriteError, match="not saved"):
        decide_abstracts(project, [1], Verdict.INCLUDE)
    assert project.state is state


def test_copy_of_open_file_holds_every_decision(started_project, tmp_path):
    copy_path = started_project.path.copy(tmp_path / "copy.screen")
    with Project.open(copy_path) as copy:
        assert get_verdicts(copy) == {1: Verdict.MAYBE}


def test_command_loads_changes_of_other_connection(project):
    with Project.open(project.path) as other:
        decide_abstracts(other, [5], Verdict.INCLUDE)
        decide_abstracts(project, [6], Verdict.EXCLUDE)
        decide_abstracts(other, [7], Verdict.MAYBE)
        assert get_verdicts(other) == {5: Verdict.INCLUDE, 6: Verdict.EXCLUDE, 7: Verdict.MAYBE}


def test_refresh_reports_nothing_without_other_writer(started_project):
    result = refresh(started_project)
    assert (result.value, result.changes) == (False, Change.NONE)


def test_refresh_keeps_current_record_when_other_connection_selects_another(started_project):
    current = started_project.state.current
    with Project.open(started_project.path) as other:
        assert screening.queue_skipped_records(other).state.current != current
    result = refresh(started_project)
    assert (result.value, result.changes, result.state.current) == (True, ~Change.TEXTS, current)


def test_refresh_drops_current_record_that_other_connection_decided(started_project):
    with Project.open(started_project.path) as other:
        next_state = screening.decide_current(other, other.state.current.record_id, Verdict.EXCLUDE).state
    assert refresh(started_project).state.current == next_state.current


def test_refresh_after_import_keeps_current_record_but_not_as_evidence(started_project, tmp_path):
    project = started_project
    record_id = project.state.current.record_id
    import_files(project.path, [ImportRequest(write_ris(tmp_path / "update.ris", make_rows(5, first=101)))])
    assert refresh(project).changes == ALL_CHANGES
    assert project.queue.records == ((record_id, SelectionMethod.MANUAL),)


def test_current_record_is_no_evidence_after_separation_and_reopening(project):
    duplicates.merge_records(project, 1, 2)
    record_id = screening.fill_queue(project, wait_for_ranking=False).state.current.record_id
    assert project.queue.records == ((record_id, SelectionMethod.RANDOM),)
    duplicates.separate_copy(project, 1, 2)
    with Project.open(project.path, verify=False) as reopened:
        assert reopened.queue.records == ((record_id, SelectionMethod.MANUAL),)
        state = screening.decide_current(reopened, record_id, Verdict.EXCLUDE).state
    assert not state.status.is_evidence.any()


def test_refresh_rejects_file_overwritten_by_older_copy(project, tmp_path):
    older_path = project.path.copy(tmp_path / "older.screen")
    decide_abstracts(project, [1], Verdict.INCLUDE)
    shutil.copyfile(older_path, project.path)
    with pytest.raises(ProjectWriteError, match="replaced"):
        refresh(project)


def test_open_reader_queries_from_another_thread(project):
    state = annotations.set_tag(project, "pilot", [1, 2]).state
    assert read_in_thread(state, annotations.count_tags) == {"pilot": 2}


def test_open_reader_is_read_only(project):
    with open_reader(project.state) as reader, pytest.raises(ProjectWriteError), reader.begin_read() as db:
        db.execute("DELETE FROM records")


def test_open_snapshot_is_newer_than_state_of_reader(project):
    with open_reader(project.state) as reader:
        decide_abstracts(project, [1], Verdict.INCLUDE)
        with reader.open_snapshot() as snapshot:
            assert (get_verdicts(reader), get_verdicts(snapshot)) == ({}, {1: Verdict.INCLUDE})


def test_open_reader_reads_unwritable_format_1_project(tmp_path, monkeypatch):
    content = gzip.decompress((DATA_DIRECTORY / "projects" / "version-1.screen.gz").read_bytes())
    path = tmp_path / "review.screen"
    path.write_bytes(content)
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)

    def find_all_records(reader):
        with reader.open_snapshot() as snapshot:
            assert snapshot.db.table("removals").exists()
            return tuple(library.find_records(snapshot, library.SearchQuery()))

    with Project.open(path) as project:
        assert read_in_thread(project.state, find_all_records) == tuple(project.state.record_ids) != ()
    assert path.read_bytes() == content
