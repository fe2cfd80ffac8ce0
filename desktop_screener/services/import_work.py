"""Writing the decisions and annotations of an imported file, and archiving them when it is removed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from desktop_screener.core.decision_log import (
    RESOLUTION_STAGES,
    Action,
    Decision,
    SelectionMethod,
    Stage,
    Step,
)
from desktop_screener.core.errors import FormatError
from desktop_screener.core.imported_work import EntryWork, Outcome, ReviewerWork
from desktop_screener.core.records import Field
from desktop_screener.formats.decisions import extract_work
from desktop_screener.services.consensus import load_consensus
from desktop_screener.storage.sql import Database
from desktop_screener.storage.tables import (
    annotation_table,
    copy_table,
    imported_work_table,
    reviewer_annotation_table,
    state_table,
    step_table,
    vote_table,
)
from desktop_screener.storage.tables.annotation_table import NOTE, STUDY, TAG
from desktop_screener.storage.tables.reviewer_annotation_table import MergedAnnotation
from desktop_screener.storage.tables.vote_table import MergedFile, Vote
from desktop_screener.util.text import normalize_whitespace

_ANNOTATION_NOUNS = {TAG: "tag", NOTE: "note", STUDY: "study link"}


@dataclass(kw_only=True)
class WorkSummary:
    """The work to import from one file, and what `write_work` did with it."""

    # By position in the file.
    entries: dict[int, EntryWork] = field(default_factory=dict)
    # The reviewers who could be the user, and the one who is, or "".
    reviewer_names: Sequence[str] = ()
    user_name: str = ""
    # Existing decisions that were less inclusive and are replaced, or more inclusive and are kept.
    replaced_count: int = 0
    kept_count: int = 0
    # The full-text decisions and annotations that were new to the project, by singular noun.
    added_counts: Counter[str] = field(default_factory=Counter)
    # The file's decisions by other reviewer, and the open conflicts on their records.
    vote_counts: Counter[str] = field(default_factory=Counter)
    open_conflict_count: int = 0

    @cached_property
    def decided_positions(self) -> set[int]:
        """The positions of the entries with a title and abstract decision of the user."""
        return {position for position, work in self.entries.items() if Stage.ABSTRACT in work.own.outcomes}


class _Entry(NamedTuple):
    copy_id: int
    record_id: int
    work: EntryWork


def write_work(db: Database, import_id: int, copy_ids: Sequence[int], summary: WorkSummary) -> None:
    """Write the work in `summary.entries` that the project lacks. `copy_ids` are in file order."""
    if not summary.entries:
        return
    record_ids = copy_table.get_record_ids(db, copy_ids)
    entries = [
        _Entry(copy_id, record_ids[copy_id], summary.entries[position])
        for position, copy_id in enumerate(copy_ids, 1)
        if position in summary.entries
    ]
    for stage in RESOLUTION_STAGES:
        _write_decisions(db, import_id, entries, stage, summary)
    _write_annotations(db, entries, summary)
    _write_reviewers(db, import_id, entries, summary)
    if summary.vote_counts:
        # A resolution applies only if no decision on its record is later.
        for stage in RESOLUTION_STAGES:
            _write_resolutions(db, import_id, entries, stage)
        consensus = load_consensus(db)
        summary.open_conflict_count = sum(
            len(consensus.get_stage_decisions(stage).open_conflict_ids.intersection(record_ids.values()))
            for stage in RESOLUTION_STAGES
        )


def archive_work(db: Database, import_id: int, copy_ids: Sequence[int]) -> None:
    """Archive the votes and annotations that `import_id` added to `copy_ids`, whose records remain."""
    rowids = [
        rowid
        for rowid, kind, text, fields in imported_work_table.list_annotations(db, copy_ids)
        if _contains_annotation(fields, kind, text)
    ]
    imported_work_table.archive_rows(db, import_id, copy_ids, rowids)


def _contains_annotation(fields: list[Field], kind: str, text: str) -> bool:
    """Return whether an annotation is still as the imported `fields` state it."""
    try:
        work = extract_work(fields) or EntryWork()
    except FormatError:
        return False
    if kind == NOTE:
        return any(f"\n{item.note}".endswith(f"\n{text}") for item in (work.own, *work.reviewers.values()))
    annotations = _list_annotations(work.own, work.study)
    return (kind, text.casefold()) in [(item_kind, item.casefold()) for item_kind, item in annotations]


def _write_decisions(
    db: Database, import_id: int, entries: Sequence[_Entry], stage: Stage, summary: WorkSummary
) -> None:
    """Log the user's decisions at `stage` as one step. Of several on a record, the most inclusive applies."""
    entries = [entry for entry in entries if stage in entry.work.own.outcomes]
    if not entries:
        return
    existing_decisions = step_table.load_decision_log(db, stage).decisions
    # The copies of a record share one sort key, so that its most inclusive decision is logged last.
    orders = {entry.record_id: entry.work.order for entry in entries}
    keyed_decisions = []
    for copy_id, record_id, work in entries:
        decision = _create_decision(copy_id, work.own.outcomes[stage])
        inclusiveness = decision.get_inclusiveness()
        existing = existing_decisions.get(record_id)
        if existing is None or inclusiveness > existing.get_inclusiveness():
            keyed_decisions.append(((orders[record_id], inclusiveness), decision))
        if existing and stage is Stage.ABSTRACT:
            summary.replaced_count += inclusiveness > existing.get_inclusiveness()
            summary.kept_count += inclusiveness < existing.get_inclusiveness()
    if stage is Stage.FULL_TEXT:
        summary.added_counts["full-text decision"] = len(keyed_decisions)
    _append_step(db, import_id, stage, [decision for _, decision in sorted(keyed_decisions)])


def _write_resolutions(db: Database, import_id: int, entries: Sequence[_Entry], stage: Stage) -> None:
    """Log the resolutions of the open conflicts at `stage` in which every verdict is as in the file."""
    resolution_stage = RESOLUTION_STAGES[stage]
    entries = [entry for entry in entries if resolution_stage in entry.work.own.outcomes]
    if not entries:
        return
    current = load_consensus(db).get_stage_decisions(stage)
    open_ids = current.open_conflict_ids
    decisions = []
    for copy_id, record_id, work in entries:
        project_verdicts = {
            name: votes[record_id].verdict
            for name, votes in {"": current.own_decisions, **current.reviewers}.items()
            if record_id in votes
        }
        file_verdicts = {
            name: item.outcomes[stage].verdict
            for name, item in {"": work.own, **work.reviewers}.items()
            if stage in item.outcomes
        }
        if record_id in open_ids and project_verdicts == file_verdicts:
            decisions.append(_create_decision(copy_id, work.own.outcomes[resolution_stage]))
    _append_step(db, import_id, resolution_stage, decisions)


def _create_decision(copy_id: int, outcome: Outcome) -> Decision:
    return Decision(copy_id, outcome.verdict, SelectionMethod.IMPORTED, outcome.reason)


def _append_step(db: Database, import_id: int, stage: Stage, decisions: Sequence[Decision]) -> None:
    if decisions:
        step = Step(step_table.get_revision(db, stage) + 1, Action.DECIDE, tuple(decisions))
        step_table.append_step(db, step, stage, import_id=import_id)


def _write_annotations(db: Database, entries: Sequence[_Entry], summary: WorkSummary) -> None:
    """Add the user's tags, notes and study names that the records lack."""
    entries = [entry for entry in entries if _list_annotations(entry.work.own, entry.work.study)]
    if not entries:
        return
    stored_texts: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
    for kind in _ANNOTATION_NOUNS:
        for record_id, text in annotation_table.list_record_texts(db, kind):
            stored_texts[record_id, kind].append(text)
    tags = {tag.casefold(): tag for tag in annotation_table.list_tags(db)}
    rows = []
    for copy_id, record_id, work in entries:
        for kind, file_text in _list_annotations(work.own, work.study):
            text = tags.setdefault(file_text.casefold(), file_text) if kind == TAG else file_text
            if text := _get_new_text(kind, text, stored_texts[record_id, kind]):
                stored_texts[record_id, kind].append(text)
                rows.append((copy_id, kind, text))
                summary.added_counts[_ANNOTATION_NOUNS[kind]] += 1
    if rows:
        imported_work_table.add_annotations(db, rows)
        state_table.update_annotation_time(db)


def _list_annotations(work: ReviewerWork, study: str = "") -> list[tuple[str, str]]:
    """Return the (kind, text) of the annotations in `work`, and of `study`. A tag has no semicolon."""
    tags = [(TAG, normalize_whitespace(tag.replace(";", ","))) for tag in work.tags]
    return [(kind, text) for kind, text in (*tags, (NOTE, work.note), (STUDY, study)) if text]


def _get_new_text(kind: str, text: str, stored_texts: Sequence[str]) -> str:
    """Return the part of `text` that `stored_texts` lack. A record's notes read as one, joined by lines."""
    if kind != NOTE or not stored_texts:
        return "" if text in stored_texts else text
    stored_note = "\n".join(dict.fromkeys(stored_texts))
    return "" if f"\n{text}\n" in f"\n{stored_note}\n" else text.removeprefix(f"{stored_note}\n")


def _write_reviewers(db: Database, import_id: int, entries: Sequence[_Entry], summary: WorkSummary) -> None:
    """Store the other reviewers' work as if each had a merged file whose blinding is unknown."""
    prefix = imported_work_table.get_screening_prefix(db, import_id)
    names = dict.fromkeys(name for entry in entries for name in entry.work.reviewers)
    if summary.user_name:
        # An earlier import of this file may have stored the user as another reviewer.
        vote_table.replace_file_rows(
            db, [prefix + summary.user_name], {name: [] for name in vote_table.MERGED_TABLES}
        )
    if not names:
        return
    stored_votes = {stage: vote_table.load_decisions(db, stage) for stage in RESOLUTION_STAGES}
    stored_texts: defaultdict[tuple[str, int, str], list[str]] = defaultdict(list)
    for event in reviewer_annotation_table.iterate_events(db):
        stored_texts[event.reviewer, event.record_id, event.kind].append(event.text)
    for name in names:
        screening = prefix + name
        is_changed = False
        for stage, decisions in stored_votes.items():
            votes = list(_iterate_new_votes(entries, name, stage, decisions.get(name, {})))
            stored = vote_table.get_votes(db, screening, stage)
            is_changed |= vote_table.replace_votes(db, screening, [*stored, *votes], stage)
        annotations = reviewer_annotation_table.get_annotations(db, screening)
        for copy_id, record_id, work in entries:
            if reviewer_work := work.reviewers.get(name):
                if reviewer_work.outcomes:
                    summary.vote_counts[name] += len(reviewer_work.outcomes)
                for kind, file_text in _list_annotations(reviewer_work):
                    if text := _get_new_text(kind, file_text, stored_texts[name, record_id, kind]):
                        annotations.append(MergedAnnotation(name, copy_id, kind, text))
                        summary.added_counts[_ANNOTATION_NOUNS[kind]] += 1
        is_changed |= reviewer_annotation_table.replace_annotations(db, screening, annotations)
        if is_changed:
            file = MergedFile(screening, name, is_default_name=False, settings_name=name, steps={})
            vote_table.save_merged_file(db, file)


def _iterate_new_votes(
    entries: Sequence[_Entry], name: str, stage: Stage, stored_decisions: dict[int, Decision]
) -> Iterator[Vote]:
    """Yield the votes of `name` at `stage` that are new, or more inclusive than `stored_decisions`."""
    for copy_id, record_id, work in entries:
        if name in work.reviewers and stage in work.reviewers[name].outcomes:
            decision = _create_decision(copy_id, work.reviewers[name].outcomes[stage])
            stored = stored_decisions.get(record_id)
            if stored is None or decision.get_inclusiveness() > stored.get_inclusiveness():
                yield Vote(name, *decision)
