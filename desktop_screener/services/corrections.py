"""Correcting the values of a record by hand. The imported copies never change."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from desktop_screener.core.corrections import Correction, format_field, list_changed_fields
from desktop_screener.core.decision_log import Action
from desktop_screener.core.errors import FileError
from desktop_screener.core.records import Record
from desktop_screener.dedup.causes import CORRECTION_REASONS
from desktop_screener.formats.typed_values import apply_texts
from desktop_screener.services.edit_history import describe_records, record_edit
from desktop_screener.services.key_paper_tracking import update_matches
from desktop_screener.services.project import Project, ProjectReader, command
from desktop_screener.services.regrouping import build_copy_records, build_imported_records, rebuild_records
from desktop_screener.services.state import Change
from desktop_screener.storage.sql import Database
from desktop_screener.storage.tables import annotation_table, copy_table, correction_table, record_table
from desktop_screener.storage.tables.annotation_table import CORRECTION

# All abstracts of a supplement can share one DOI.
_MAX_PAIR_COUNT = 3


class EditableRecord(NamedTuple):
    """A record's current values, and those that its imported copies give."""

    record_id: int
    current: Record
    imported: Record


def load_editable_record(reader: ProjectReader, record_id: int) -> EditableRecord:
    """Return the current and the imported values of `record_id`."""
    with reader.begin_read() as db:
        current = record_table.get_records(db, [record_id]).get(record_id)
        if current is None:
            raise FileError(reader.path, f"there is no record with the id {record_id}.")
        return EditableRecord(record_id, current, build_imported_records(db, [record_id])[record_id])


@command()
def correct_record(project: Project, record_id: int, texts: Mapping[str, str]) -> list[str]:
    """Set the fields of `record_id` to `texts`, by field name, and return the names of those that changed.

    The text of an imported value removes the correction of that field.
    """
    project.require_records([record_id])
    db = project.db
    _, current, imported = load_editable_record(project, record_id)
    corrected = apply_texts(current, texts, imported)
    names = list_changed_fields(current, corrected)
    if not names:
        return []
    corrections = [
        Correction(name, getattr(corrected, name), imported.notice if name == "notice" else None)
        for name in list_changed_fields(imported, corrected)
        if name in names
    ]
    old_rows = annotation_table.get_rows(db, CORRECTION, [record_id])
    _write_corrections(db, record_id, imported, names, corrections)
    new_rows = annotation_table.get_rows(db, CORRECTION, [record_id])
    _publish_corrections(project, record_id, current, "correction")
    restore_rows = partial(_restore_rows, copy_ids=copy_table.get_copy_ids(db, [record_id]))
    record_edit(
        project,
        f"the correction of {describe_records(project, [record_id])}",
        undo=partial(restore_rows, rows=old_rows, action=Action.UNDO),
        redo=partial(restore_rows, rows=new_rows, action=Action.REDO),
        changes=Change.NONE,
    )
    return names


def _write_corrections(
    db: Database, record_id: int, imported: Record, names: Sequence[str], corrections: Sequence[Correction]
) -> None:
    """Store `corrections`, and return the other fields in `names` to their `imported` values.

    A correction belongs to the copy whose value it replaces, and so follows that copy in a separation.
    """
    copies = build_copy_records(db, record_id)
    rows = correction_table.list_copy_corrections(db, record_id)
    corrected_copy_ids = {correction.name: copy_id for copy_id, correction in rows}
    new_rows = []
    for correction in corrections:
        name = correction.name
        source_ids = (id_ for id_, copy in copies.items() if getattr(copy, name) == getattr(imported, name))
        new_rows.append((corrected_copy_ids.get(name) or next(source_ids, record_id), correction))
    new_copy_ids = {correction.name: copy_id for copy_id, correction in new_rows}
    kept_rows = [
        (copy_id, correction)
        for copy_id, correction in rows
        if correction.name not in names or new_copy_ids.get(correction.name, copy_id) != copy_id
    ]
    correction_table.replace_corrections(db, list(copies), kept_rows + new_rows)


def _restore_rows(
    project: Project, *, copy_ids: Sequence[int], rows: Sequence[tuple[int, str]], action: Action
) -> None:
    """Replace the corrections on `copy_ids` with `rows`. Those of a removed copy go to a remaining one."""
    record_ids = copy_table.get_record_ids(project.db, copy_ids)
    if not record_ids:
        raise FileError(project.path, "the corrected record has been removed. Restore its import first.")
    previous_records = project.get_records(list(record_ids.values()))
    rows = [(copy_id if copy_id in record_ids else min(record_ids), text) for copy_id, text in rows]
    annotation_table.replace_rows(project.db, CORRECTION, copy_ids, rows)
    for record_id, previous in previous_records.items():
        _publish_corrections(project, record_id, previous, f"{action}_correction")


def _publish_corrections(project: Project, record_id: int, previous: Record, action: str) -> None:
    """Rebuild `record_id`, and log each field that differs from `previous` under `action`."""
    rebuild_records(project.db, [record_id])
    record = project.get_records([record_id])[record_id]
    names = list_changed_fields(previous, record)
    for name in names:
        texts = (format_field(previous, name), format_field(record, name))
        correction_table.add_field_change(project.db, action, record_id, name, texts)
        if name in CORRECTION_REASONS:
            _update_identifier_pairs(project.db, record_id, name, getattr(record, name))
    if record.get_text() != previous.get_text():
        project.mark_changed(Change.TEXTS)
    update_matches(project.db, {record_id})
    project.mark_changed(Change.KEY_PAPERS)
    # Views of the abstract observe `Change.TEXTS`.
    if names != ["abstract"]:
        project.mark_values_changed()


def _update_identifier_pairs(db: Database, record_id: int, name: str, value: str) -> None:
    """Pair `record_id` with the records whose field `name` is `value`, replacing such earlier pairs."""
    reason = CORRECTION_REASONS[name]
    stale_links = [
        (link.first_copy_id, link.second_copy_id, reason)
        for link in copy_table.list_pair_links(db)
        if link.reason == reason and record_id in link.record_ids
    ]
    copy_table.delete_pair_links(db, stale_links)
    matching_ids = record_table.find_ids_by_value(db, name, value) if value else []
    other_ids = [other_id for other_id in matching_ids if other_id != record_id][:_MAX_PAIR_COUNT]
    copy_table.add_possible_duplicates(
        db, [(min(record_id, other_id), max(record_id, other_id), reason) for other_id in other_ids]
    )
