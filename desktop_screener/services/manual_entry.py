"""Adding a record by hand. Each one is an import with a single copy."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from hashlib import sha256
from textwrap import shorten
from typing import NamedTuple

from desktop_screener.core.decision_log import Action, Step
from desktop_screener.core.errors import FileError, ScreenerError
from desktop_screener.core.records import Record
from desktop_screener.core.rounds import Round, RoundChoice
from desktop_screener.core.sources import SourceType
from desktop_screener.formats.fields import build_record
from desktop_screener.formats.reader import MAX_RECORDS
from desktop_screener.formats.translation import convert_to_fields, update_fields
from desktop_screener.formats.typed_values import apply_texts
from desktop_screener.services.edit_history import describe_records, record_edit
from desktop_screener.services.import_duplicates import merge_duplicates
from desktop_screener.services.import_restoration import write_restoration
from desktop_screener.services.imports import write_removal
from desktop_screener.services.project import Project, ProjectReader, command
from desktop_screener.services.rounds import choose_round
from desktop_screener.services.state import Change
from desktop_screener.storage.sql import encode_json
from desktop_screener.storage.tables import (
    copy_table,
    import_table,
    record_table,
    removal_table,
    round_table,
    state_table,
    step_table,
    vote_table,
)
from desktop_screener.storage.tables.state_table import QueueState
from desktop_screener.util.progress import ProgressCallback, ignore_progress
from desktop_screener.util.text import normalize_whitespace

# The stored format of such an import, and the name of the round that collects them.
MANUAL_FORMAT = "Added by hand"
DEFAULT_SOURCE_NAMES = {
    SourceType.CITATIONS: "Citation searching",
    SourceType.WEBSITE: "Websites",
    SourceType.ORGANISATION: "Organisations",
    SourceType.DATABASE: "",
    SourceType.REGISTER: "",
    SourceType.KNOWN: "Known records",
}
_MAX_FILE_NAME_LENGTH = 60


class ManualSource(NamedTuple):
    """How a record was found."""

    source_type: SourceType
    name: str = ""


class SourceChoices(NamedTuple):
    """The project's sources, and that of the latest record added by hand or else citation searching."""

    existing: Sequence[ManualSource]
    default: ManualSource

    def list_names(self, source_type: SourceType) -> list[str]:
        """Return the names of the existing sources of `source_type`."""
        return [source.name for source in self.existing if source.source_type is source_type]


class AddedRecord(NamedTuple):
    """The result of `add_record`."""

    record_id: int
    title: str
    # Whether the project had the record already, so that the entry was merged into it.
    is_duplicate: bool
    possible_duplicate_count: int
    # The record's round, unless that is the current one.
    other_round: Round | None


def list_source_choices(reader: ProjectReader) -> SourceChoices:
    """Return the sources to offer for a new record."""
    with reader.begin_read() as db:
        sources = [
            (ManualSource(source_type, name), format_name)
            for source_type, name, format_name in import_table.list_sources(db)
        ]
    manual_sources = [source for source, format_name in sources if format_name == MANUAL_FORMAT]
    return SourceChoices(
        existing=list(dict.fromkeys(source for source, _ in sources)),
        default=manual_sources[-1] if manual_sources else ManualSource(SourceType.CITATIONS),
    )


def resolve_source_name(source: ManualSource) -> str:
    """Return the name of `source`, or the default of its type. Raise `ScreenerError` if there is neither."""
    name = normalize_whitespace(source.name) or DEFAULT_SOURCE_NAMES.get(source.source_type)
    if not name:
        raise ScreenerError(f"Give the name of the {source.source_type} in which the record was found.")
    return name


@command()
def add_record(
    project: Project,
    texts: Mapping[str, str],
    source: ManualSource,
    progress: ProgressCallback = ignore_progress,
) -> AddedRecord:
    """Add the record that `texts` describe, by field name, and merge it if it is a certain duplicate."""
    db = project.db
    typed = apply_texts(Record(), texts)
    # Without a typed notice, one in the title or the publication types applies, as in an import.
    detected = build_record(convert_to_fields(typed, texts))
    record = replace(typed, notice=typed.notice or detected.notice)
    fields = [("TY", "JOUR"), *update_fields([], record)]
    if copy_table.count_copies(db) >= MAX_RECORDS:
        raise FileError(project.path, f"another record would take it past {MAX_RECORDS:,} records.")
    round_ = _select_round(project)
    import_id = import_table.add_import(
        db,
        shorten(f"{MANUAL_FORMAT}: {record.title}", _MAX_FILE_NAME_LENGTH, placeholder="…"),
        MANUAL_FORMAT,
        sha256(encode_json([*source, fields]).encode()).hexdigest(),
        _match_source_name(project, source),
        source_type=source.source_type,
    )
    copy_id = copy_table.get_next_id(db)
    copy_table.add_copies(db, import_id, [(copy_id, 1, fields)])
    new_records = {copy_id: build_record(fields)}
    possible_duplicate_count = merge_duplicates(db, new_records, progress)
    record_table.add_records(db, new_records, add_blocking_keys=False)
    round_table.assign_import(db, import_id, round_.id, entry_step=step_table.get_revision(db))
    if new_records:
        state_table.save_sample(db, round_.id, None)
        if round_.id == project.state.round_id:
            state_table.save_queue(db, QueueState())
    record_id = copy_table.get_record_ids(db, [copy_id])[copy_id]
    _mark_copies_regrouped(project, copy_id)
    record_edit(
        project,
        f"adding {describe_records(project, [record_id])}",
        undo=partial(_remove_entry, import_id=import_id, copy_id=copy_id),
        redo=partial(_restore_entry, import_id=import_id, copy_id=copy_id),
        changes=Change.MEMBERSHIP,
    )
    if not new_records:
        membership = project.state.membership
        round_ = membership.get_round(membership.get_round_id(record_id))
    return AddedRecord(
        record_id=record_id,
        title=project.get_records([record_id])[record_id].title,
        is_duplicate=not new_records,
        possible_duplicate_count=possible_duplicate_count,
        other_round=None if round_.id == project.state.round_id else round_,
    )


def _remove_entry(project: Project, *, import_id: int, copy_id: int) -> None:
    """Remove `import_id`, whose only copy is `copy_id`, unless another process has done so."""
    if import_id in import_table.get_file_names(project.db):
        needs_reload = _affects_decisions(project, copy_id)
        _mark_copies_regrouped(project, copy_id)
        write_removal(project, import_id)
        _update_logs(project, Action.REMOVE_IMPORT, needs_reload=needs_reload)


def _restore_entry(project: Project, *, import_id: int, copy_id: int) -> None:
    """Restore `import_id`, whose only copy is `copy_id`, unless another process has done so."""
    if removal_table.get_removal_time(project.db, import_id) is not None:
        previous_ids = import_table.get_file_names(project.db).keys()
        write_restoration(project, import_id)
        _mark_copies_regrouped(project, copy_id)
        has_absorbed_repeat = not previous_ids <= import_table.get_file_names(project.db).keys()
        needs_reload = has_absorbed_repeat or _affects_decisions(project, copy_id)
        _update_logs(project, Action.RESTORE_IMPORT, needs_reload=needs_reload)


def _mark_copies_regrouped(project: Project, copy_id: int) -> None:
    """Mark every id that the record of `copy_id` can have with or without that copy."""
    record_ids = copy_table.get_record_ids(project.db, [copy_id]).values()
    project.mark_regrouped(copy_table.get_copy_ids(project.db, record_ids))


def _affects_decisions(project: Project, copy_id: int) -> bool:
    """Return whether a decision or a vote references `copy_id`, or a copy that has it as record id."""
    copy_ids = [copy_id, *copy_table.get_copy_ids(project.db, [copy_id])]
    return step_table.has_decisions(project.db, copy_ids) or vote_table.has_votes(project.db, copy_ids)


def _update_logs(project: Project, action: Action, *, needs_reload: bool) -> None:
    """Append the stored step of `action` to each log in memory, or with `needs_reload` reload the logs."""
    if needs_reload:
        project.mark_changed(Change.RECORDS)
        return
    for stage, log in project.logs.items():
        log.append(Step(step_table.get_revision(project.db, stage), action))


def _match_source_name(project: Project, source: ManualSource) -> str:
    """Return the name of `source` in the letter case of an existing source of its type."""
    name = resolve_source_name(source)
    names = list_source_choices(project).list_names(source.source_type)
    return next((existing for existing in names if existing.casefold() == name.casefold()), name)


def _select_round(project: Project) -> Round:
    """Return the current round until it is under way, and then one round for all records added by hand.

    In a round that is under way, their includes would count as found and raise its estimated recall.
    """
    db = project.db
    if round_id := round_table.find_round_of_format(db, MANUAL_FORMAT):
        return project.state.membership.get_round(round_id)
    if choose_round(project.state.status) is RoundChoice.CURRENT:
        return project.state.status.round
    # Without a stored choice, the latest round would become the current one.
    state_table.save_current_round_id(db, project.state.round_id)
    round_ = round_table.add_round(db)
    if all(other.name != MANUAL_FORMAT for other in project.state.membership.rounds):
        round_ = round_._replace(name=MANUAL_FORMAT)
        round_table.save_round(db, round_)
    return round_
