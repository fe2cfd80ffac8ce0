"""Matching key papers to records, and recording what later transactions could otherwise erase."""

from collections.abc import Collection, Mapping, Set
from dataclasses import replace

from desktop_screener.core.key_papers import KeyPaper
from desktop_screener.core.records import Record
from desktop_screener.services.regrouping import build_copy_records
from desktop_screener.services.state import ProjectState
from desktop_screener.stopping.advice import AdviceKind
from desktop_screener.stopping.key_papers import KeyPaperOutcome, KeyPaperResult
from desktop_screener.storage.sql import Database
from desktop_screener.storage.tables import copy_table, key_paper_table, record_table

# With more changed records, comparing each with a key paper takes longer than searching for the paper.
_MAX_CHANGED_RECORD_COUNT = 20


def update_matches(db: Database, changed_ids: Set[int] | None = None) -> None:
    """Match the stored key papers to the current records, inside a write transaction.

    With `changed_ids`, all other records must be as they were at the previous call.
    """
    papers = key_paper_table.load_key_papers(db)
    if not papers:
        return
    stale_papers = papers
    if changed_ids is not None and len(changed_ids) <= _MAX_CHANGED_RECORD_COUNT:
        records = record_table.get_records(db, list(changed_ids))
        stale_papers = tuple(paper for paper in papers if _is_affected(db, paper, changed_ids, records))
    if matched := {paper.number: match_key_paper(db, paper) for paper in stale_papers}:
        key_paper_table.save_key_papers(db, [matched.get(paper.number, paper) for paper in papers])


def match_key_paper(db: Database, paper: KeyPaper) -> KeyPaper:
    """Return `paper` with the ids of the records that it matches."""
    # Imported on first use, to keep duplicate detection out of start-up.
    from desktop_screener.dedup.lookup import find_best_matches

    linked_ids = _get_linked_ids(db, paper)
    if paper.is_selected and linked_ids:
        return replace(paper, record_ids=linked_ids, candidate_ids=())
    candidates = record_table.get_records(db, key_paper_table.find_candidate_ids(db, paper.citation))
    record_ids = tuple(find_best_matches(paper.citation, candidates))
    for linked_id in set(linked_ids).difference(record_ids):
        if find_best_matches(paper.citation, build_copy_records(db, linked_id)):
            # A merge or a correction has replaced the imported values that match.
            record_ids = record_ids or linked_ids
        else:
            # Only a correction matched, and it no longer applies.
            paper = replace(paper, copy_id=None)
    return replace(paper, record_ids=record_ids, candidate_ids=tuple(candidates))


def find_blocking_numbers(state: ProjectState, changed_numbers: Collection[int]) -> set[int]:
    """Return the numbers of the key papers that block the stop of a round with one of `changed_numbers`.

    The advice of the other rounds is not computed.
    """
    unreached = _get_unreached_results(state)
    round_ids = {result.round_id for number, result in unreached.items() if number in changed_numbers}
    blocked_ids = {
        status.round.id
        for status in state.rounds
        if status.round.id in round_ids and status.advice.kind is AdviceKind.KEY_PAPERS_PENDING
    }
    return {number for number, result in unreached.items() if result.round_id in blocked_ids}


def track_key_papers(previous: ProjectState, state: ProjectState) -> tuple[KeyPaper, ...]:
    """Return the key papers of `state`, with `copy_id` and `has_blocked_stop` updated since `previous`."""
    changed_numbers = _get_unreached_results(previous).keys() - _get_unreached_results(state).keys()
    blocking_numbers = find_blocking_numbers(previous, changed_numbers)
    return tuple(
        replace(
            result.paper,
            copy_id=result.paper.copy_id or result.record_id,
            has_blocked_stop=result.paper.has_blocked_stop or result.paper.number in blocking_numbers,
        )
        for result in state.key_papers
    )


def _get_linked_ids(db: Database, paper: KeyPaper) -> tuple[int, ...]:
    """Return the id of the record that holds the copy `paper.copy_id`, if there is one."""
    return tuple(copy_table.get_record_ids(db, [paper.copy_id] if paper.copy_id else []).values())


def _is_affected(db: Database, paper: KeyPaper, changed_ids: Set[int], records: Mapping[int, Record]) -> bool:
    """Return whether `changed_ids`, of which `records` exist, can change the matches of `paper`."""
    from desktop_screener.dedup.lookup import find_best_matches

    if paper.candidate_ids is None:
        return True
    if not changed_ids.isdisjoint((*paper.record_ids, *paper.candidate_ids, *_get_linked_ids(db, paper))):
        return True
    return any(find_best_matches(paper.citation, {id_: record}) for id_, record in records.items())


def _get_unreached_results(state: ProjectState) -> dict[int, KeyPaperResult]:
    return {
        result.paper.number: result
        for result in state.key_papers
        if result.outcome is KeyPaperOutcome.NOT_REACHED
    }
