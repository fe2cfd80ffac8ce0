"""Naming, removing and listing key papers."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from desktop_screener.core.errors import FileError, ScreenerError
from desktop_screener.core.key_papers import KeyPaper
from desktop_screener.core.records import Record
from desktop_screener.dedup.citation import ABSTRACT_CHARACTERS
from desktop_screener.dedup.lookup import find_best_matches
from desktop_screener.formats.citation_list import parse_citation_list
from desktop_screener.formats.decoding import decode_lines
from desktop_screener.formats.read_warnings import WarningCallback, ignore_warning
from desktop_screener.formats.reader import RecordReader
from desktop_screener.services.edit_history import record_edit
from desktop_screener.services.key_paper_tracking import find_blocking_numbers, match_key_paper
from desktop_screener.services.project import Project, ProjectReader, command
from desktop_screener.services.state import Change, ProjectState
from desktop_screener.stopping.key_papers import KeyPaperOutcome, KeyPaperResult
from desktop_screener.storage.tables import key_paper_table
from desktop_screener.util.files import translate_os_errors

MAX_KEY_PAPERS = 200
_MAX_LIST_BYTES = 100_000
# Removing a key paper with one of these outcomes would make the stop appear better tested than it was.
_UNFAVORABLE_OUTCOMES = (
    KeyPaperOutcome.NOT_REACHED,
    KeyPaperOutcome.EXCLUDED,
    KeyPaperOutcome.REMOVED_IN_BULK,
    KeyPaperOutcome.INCLUDED_OUTSIDE_RANKING,
)


class KeyPaperEntry(NamedTuple):
    """A key paper for display."""

    result: KeyPaperResult
    # The matched record, or else the citation as it was named.
    record: Record
    # For a found paper, its one-based position among the records read in its round.
    position: int | None


def list_key_papers(reader: ProjectReader) -> list[KeyPaperEntry]:
    """Return the key papers in the order named, including the withdrawn ones."""
    results = reader.state.key_papers
    records = reader.get_records([result.record_id for result in results if result.record_id])
    return [
        KeyPaperEntry(
            result,
            records.get(result.record_id or 0, result.paper.citation),
            _find_position(reader.state, result),
        )
        for result in results
    ]


@command(Change.KEY_PAPERS)
def add_key_papers(
    project: Project,
    *,
    paths: Sequence[Path] = (),
    text: str = "",
    record_ids: Sequence[int] = (),
    on_warning: WarningCallback = ignore_warning,
) -> int:
    """Name the papers in the files at `paths`, those listed in `text`, and the records `record_ids`.

    Return the number that were not key papers already.
    """
    project.require_records(record_ids)
    citations = [citation for path in paths for citation in _read_citations(path, on_warning)]
    citations += parse_citation_list(text)
    if not citations and not record_ids:
        raise ScreenerError("Give at least one DOI, PMID or title.")
    _check_paper_count(len(citations) + len(record_ids))
    sources: list[tuple[int | None, Record]] = [(None, citation) for citation in citations]
    sources += project.get_records(record_ids).items()
    papers = {paper.number: paper for paper in project.screening.key_papers}
    added_papers = []
    for record_id, citation in sources:
        paper = KeyPaper(
            number=max(papers, default=0) + 1,
            citation=replace(
                citation, abstract=citation.abstract[:ABSTRACT_CHARACTERS], keywords=(), mesh=()
            ),
            named_step=project.screening.decision_log.revision,
            copy_id=record_id,
            is_selected=record_id is not None,
        )
        paper = match_key_paper(project.db, paper)
        existing = next((other for other in papers.values() if _is_same_paper(paper, other)), None)
        if existing is None or existing.is_withdrawn:
            paper = replace(existing or paper, is_withdrawn=False)
            papers[paper.number] = paper
            added_papers.append(paper)
    _check_paper_count(sum(not paper.is_withdrawn for paper in papers.values()))
    key_paper_table.save_key_papers(project.db, papers.values())
    if added_papers:
        record_edit(
            project,
            f"adding {_describe_papers(added_papers)}",
            undo=partial(_write_removal, numbers=[paper.number for paper in added_papers]),
            redo=partial(_write_restoration, papers=added_papers),
            changes=Change.KEY_PAPERS,
        )
    return len(added_papers)


@command(Change.KEY_PAPERS)
def remove_key_papers(project: Project, numbers: Collection[int]) -> None:
    """Remove the key papers with `numbers`. Those that `find_reported_removals` returns become withdrawn."""
    papers = project.screening.key_papers
    if unknown_numbers := set(numbers) - {paper.number for paper in papers if not paper.is_withdrawn}:
        raise FileError(project.path, f"there is no key paper with the number {min(unknown_numbers)}.")
    _write_removal(project, numbers)
    if removed_papers := [paper for paper in papers if paper.number in numbers]:
        record_edit(
            project,
            f"removing {_describe_papers(removed_papers)}",
            undo=partial(_write_restoration, papers=removed_papers),
            redo=partial(_write_removal, numbers=numbers),
            changes=Change.KEY_PAPERS,
        )


def _describe_papers(papers: Sequence[KeyPaper]) -> str:
    return "a key paper" if len(papers) == 1 else f"{len(papers):,} key papers"


def _write_restoration(project: Project, papers: Sequence[KeyPaper]) -> None:
    """Store `papers` again. One that is stored as withdrawn keeps its `has_blocked_stop`."""
    stored_papers = {paper.number: paper for paper in project.screening.key_papers}
    for paper in papers:
        # The records can have changed since the paper was removed.
        matched_paper = match_key_paper(project.db, stored_papers.get(paper.number, paper))
        stored_papers[paper.number] = replace(matched_paper, is_withdrawn=False)
    key_paper_table.save_key_papers(project.db, [stored_papers[number] for number in sorted(stored_papers)])


def _write_removal(project: Project, numbers: Collection[int]) -> None:
    papers = project.screening.key_papers
    withdrawn_numbers = find_reported_removals(project, numbers)
    key_paper_table.save_key_papers(
        project.db,
        (
            replace(paper, is_withdrawn=True) if paper.number in numbers else paper
            for paper in papers
            if paper.number not in numbers or paper.number in withdrawn_numbers
        ),
    )


def find_reported_removals(reader: ProjectReader, numbers: Collection[int]) -> set[int]:
    """Return those of `numbers` whose removal the report would state, because screening did not find them."""
    state = reader.state
    blocking_numbers = find_blocking_numbers(state, numbers)
    return {
        paper.number
        for paper, outcome, _, _ in state.key_papers
        if paper.number in numbers
        and (
            paper.has_blocked_stop
            or paper.number in blocking_numbers
            or (
                outcome in _UNFAVORABLE_OUTCOMES
                and state.has_screened
                and state.ranking_request.revision > paper.named_step
            )
        )
    }


def _read_citations(path: Path, on_warning: WarningCallback) -> list[Record]:
    """Return the citations in an export file, or in a text file that lists only DOIs and PMIDs."""
    try:
        reader = RecordReader(path)
        entries = islice(reader.read_entries(), MAX_KEY_PAPERS + 1)
        citations = [record for record, _ in entries]
        reader.emit_warnings(on_warning)
    except FileError:
        citations = _read_identifiers(path)
        if not citations:
            raise
    if len(citations) > MAX_KEY_PAPERS:
        raise FileError(path, f"it holds over {MAX_KEY_PAPERS} records, which is the limit for key papers.")
    for position, citation in enumerate(citations, 1):
        if not (citation.title or citation.doi or citation.pmid):
            raise FileError(path, f"record {position} has no title, DOI or PMID.")
    return citations


def _read_identifiers(path: Path) -> list[Record]:
    """Return the citations at `path` if each is an identifier, or else an empty list."""
    with translate_os_errors(path, "read"):
        if not path.is_file() or path.stat().st_size > _MAX_LIST_BYTES:
            return []
        data = path.read_bytes()
    try:
        citations = parse_citation_list("\n".join(decode_lines(data)))
    except ScreenerError:
        return []
    return [] if any(citation.title for citation in citations) else citations


def _check_paper_count(paper_count: int) -> None:
    if paper_count > MAX_KEY_PAPERS:
        raise ScreenerError(f"A project can have up to {MAX_KEY_PAPERS} key papers, not {paper_count:,}.")


def _is_same_paper(paper: KeyPaper, other: KeyPaper) -> bool:
    if paper.record_ids or other.record_ids:
        return not set(paper.record_ids).isdisjoint(other.record_ids)
    return bool(find_best_matches(paper.citation, {other.number: other.citation}))


def _find_position(state: ProjectState, result: KeyPaperResult) -> int | None:
    if result.outcome is not KeyPaperOutcome.FOUND:
        return None
    status = next(status for status in state.rounds if status.round.id == result.round_id)
    return int(np.argmax(status.screened_ids[~status.is_imported] == result.record_id)) + 1
