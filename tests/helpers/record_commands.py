"""Every command on one record, for the test and the benchmark of how their work depends on project size."""

from desktop_screener.core.decision_log import Action, Decision, SelectionMethod, Stage, Verdict
from desktop_screener.core.screening_state import Ranking
from desktop_screener.core.sources import SourceType
from desktop_screener.services import annotations, corrections, decisions, duplicates, edit_history, screening
from desktop_screener.services.key_papers import add_key_papers
from desktop_screener.services.manual_entry import ManualSource, add_record
from desktop_screener.services.state import Change
from desktop_screener.storage.tables import vote_table
from desktop_screener.storage.tables.vote_table import Vote
from tests.helpers.rounds import get_unread_ids

_INCLUDE_INTERVAL = 40


def prepare_project(project, decision_count):
    """Let two reviewers decide `decision_count` records, name two key papers, and return the decided ids."""
    record_ids = list(project.state.record_ids[:decision_count])
    votes = []
    with project.begin_transaction(Change.RECORDS):
        for index, record_id in enumerate(record_ids):
            verdict = Verdict.EXCLUDE if index % _INCLUDE_INTERVAL else Verdict.INCLUDE
            decision = Decision(record_id, verdict, SelectionMethod.RANKED)
            project.append_step(Stage.ABSTRACT, Action.DECIDE, [decision], round_id=project.state.round_id)
            votes.append(Vote("Ana", *decision))
        vote_table.replace_votes(project.db, "Ana", votes)
    title = project.get_record_details(project.state.record_ids[-1]).record.title
    add_key_papers(project, text=f"{title}\nA randomized trial that no search found")
    return record_ids


def create_commands(project, first_id, second_id):
    """Return functions by description, to call in order. `first_id` < `second_id` are decided records."""
    # The window ranks again after the records have changed.
    ranking = Ranking(project.screening.decision_log.revision, get_unread_ids(project))
    screening.apply_ranking(project, ranking, project.state.record_ids)
    texts = {"title": f"Heron colony {first_id}", "authors": "Smith, J", "year": "2015"}
    return {
        "Decide": lambda: screening.decide_current(project, project.state.current.record_id, Verdict.EXCLUDE),
        "Undo a decision": lambda: screening.apply_undo_redo(project, Action.UNDO),
        "Redo a decision": lambda: screening.apply_undo_redo(project, Action.REDO),
        "Change a decision": lambda: decisions.decide(project, Stage.ABSTRACT, [first_id], Verdict.INCLUDE),
        "Decide a full text": lambda: decisions.decide(project, Stage.FULL_TEXT, [first_id], Verdict.INCLUDE),
        "Save a note": lambda: annotations.set_note(project, first_id, "Check the dose"),
        "Add a tag": lambda: annotations.set_tag(project, "pilot", [first_id]),
        "Correct a field": lambda: corrections.correct_record(project, first_id, {"journal": "Waterbirds"}),
        "Merge two records": lambda: duplicates.merge_records(project, first_id, second_id),
        "Separate a copy": lambda: duplicates.separate_copy(project, first_id, second_id),
        "Add a record": lambda: add_record(project, texts, ManualSource(SourceType.CITATIONS)),
        "Undo an added record": lambda: edit_history.apply_undo_redo(project, Action.UNDO),
        "Redo an added record": lambda: edit_history.apply_undo_redo(project, Action.REDO),
    }
