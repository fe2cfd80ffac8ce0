"""The audit trail: a chronological list of imports, merges, decisions and changes of method."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from desktop_screener.core.decision_log import Stage
from desktop_screener.formats.tabular import delimited
from desktop_screener.presentation.messages import format_count
from desktop_screener.services.project import Project
from desktop_screener.services.quotations import decode_quotation
from desktop_screener.storage.tables import (
    annotation_table,
    copy_table,
    correction_table,
    import_table,
    pair_answer_table,
    record_table,
    reviewer_annotation_table,
    state_table,
    step_table,
    vote_table,
)

_HEADER = (
    "time",
    "reviewer",
    "stage",
    "action",
    "record",
    "decision",
    "reason",
    "reached",
    "details",
    "round",
)


class _AuditRow(NamedTuple):
    """One event. The fields are in the order of `_HEADER`."""

    time: str
    reviewer: str
    stage: str = ""
    action: str = ""
    record_id: int | None = None
    verdict: str = ""
    reason: str = ""
    selection_method: str = ""
    details: str = ""
    round_name: str = ""


def build_audit_csv(snapshot: Project) -> bytes:
    """Return the audit trail of `snapshot` as CSV, with the byte-order mark that Excel needs."""
    rows = [*_iterate_project_rows(snapshot), *_iterate_decision_rows(snapshot)]
    rows.sort(key=lambda row: row.time)
    buffer = io.BytesIO()
    with io.TextIOWrapper(buffer, "utf-8-sig", newline="") as file:
        delimited.write_rows(file, chain([_HEADER], _add_round_names(snapshot, rows)))
        file.flush()
        return buffer.getvalue()


def _add_round_names(snapshot: Project, rows: Iterable[_AuditRow]) -> Iterator[Sequence[object]]:
    """Yield `rows`. Those of a record get the name of its round as their last value."""
    membership = snapshot.state.membership
    names = dict(membership.rounds)
    for row in rows:
        yield (*row[:-1], names[membership.get_round_id(row.record_id)]) if row.record_id else row


def _iterate_project_rows(snapshot: Project) -> Iterator[_AuditRow]:
    """Yield the changes to the set of records and to the method."""
    db = snapshot.db
    reviewer = snapshot.state.settings.reviewer
    for file in import_table.list_imports(db):
        details = f"{file.file}: {format_count(file.copy_count, 'record')} from {file.source}"
        round_name = snapshot.state.membership.get_round(file.round_id).name
        yield _AuditRow(file.time, reviewer, action="import", details=details, round_name=round_name)
    for time, record_id, source, reason in copy_table.list_merges(db):
        details = f"{source.file} #{source.position}: {reason}"
        yield _AuditRow(time, reviewer, action="duplicate", record_id=record_id, details=details)
    for time, action, regroupings, details in step_table.list_record_changes(db):
        if not regroupings:
            yield _AuditRow(time, reviewer, action=action, details=details)
        for regrouping in regroupings:
            verb = "merged" if regrouping.is_merge else "separated"
            details = f"{verb} {regrouping.first_copy_ids} and {regrouping.second_copy_ids}"
            yield _AuditRow(time, reviewer, action=action, details=details)
    for event in pair_answer_table.list_events(db):
        for first_id, second_id in event.pairs:
            details = f"kept {first_id} and {second_id} apart: {event.answer}"
            yield _AuditRow(event.time, reviewer, action=event.action, details=details)
    for change in correction_table.list_field_changes(db):
        details = f"{change.name}: “{change.old_text}” → “{change.new_text}”"
        yield _AuditRow(
            change.time, reviewer, action=change.action, record_id=change.record_id, details=details
        )
    for time, settings in state_table.load_earlier_settings(db):
        details = (
            f"until now: {settings.model} model, {settings.rule} rule, target {settings.target_percent:g}%, "
            f"confidence {settings.confidence_percent:g}%, lookback {settings.lookback}"
        )
        yield _AuditRow(time, reviewer, action="settings", details=details)


def _iterate_decision_rows(snapshot: Project) -> Iterator[_AuditRow]:
    """Yield the reviewer's decisions, undos and redos, and the work merged from other reviewers."""
    titles = record_table.get_titles(snapshot.db)
    for event in step_table.list_events(snapshot.db):
        yield _AuditRow(
            time=event.time,
            reviewer=snapshot.state.settings.reviewer,
            stage=event.stage,
            action=event.action,
            record_id=event.decision.record_id,
            verdict=event.decision.verdict,
            reason=event.decision.reason,
            selection_method=event.decision.method,
            details=titles[event.decision.record_id],
        )
    stage_reviewers = {
        Stage.ABSTRACT: snapshot.state.reviewers,
        Stage.FULL_TEXT: snapshot.state.full_text_reviewers,
    }
    for stage, reviewers in stage_reviewers.items():
        for reviewer, time in vote_table.get_merge_times(snapshot.db, stage).items():
            for decision in reviewers[reviewer].values():
                yield _AuditRow(
                    time=time,
                    reviewer=reviewer,
                    stage=stage,
                    action="merge",
                    record_id=decision.record_id,
                    verdict=decision.verdict,
                    reason=decision.reason,
                    selection_method=decision.method,
                    details=titles[decision.record_id],
                )
    question_names = {question.id: question.column_name for question in snapshot.state.questions}
    for merged in reviewer_annotation_table.iterate_events(snapshot.db):
        name = question_names.get(annotation_table.find_question_id(merged.kind) or 0, merged.kind)
        is_quotation = merged.kind == annotation_table.QUOTATION
        text = decode_quotation(merged.text).format_citation() if is_quotation else merged.text
        details = f"{name}: {'; '.join(text.splitlines())}"
        yield _AuditRow(
            merged.time, merged.reviewer, action="merge", record_id=merged.record_id, details=details
        )
