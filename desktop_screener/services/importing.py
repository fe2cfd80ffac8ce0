"""Importing database exports into a project: all of the files, or none."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import batched
from pathlib import Path

from desktop_screener.core.errors import DecisionChoiceRequiredError, FileError
from desktop_screener.core.records import Record
from desktop_screener.core.rounds import Round, RoundChoice
from desktop_screener.core.sources import SourceType
from desktop_screener.formats.archived_exports import ArchivedExport, open_exports
from desktop_screener.formats.attachments import get_file_links
from desktop_screener.formats.provenance import Provenance
from desktop_screener.formats.reader import MAX_RECORDS, RecordReader
from desktop_screener.services import import_sources, pdfs
from desktop_screener.services.archive import holds_project
from desktop_screener.services.attachment_links import LinkResolver
from desktop_screener.services.import_decisions import KNOWN_RECORD_MODES, WorkCollector
from desktop_screener.services.import_decisions import DecisionMode as DecisionMode
from desktop_screener.services.import_duplicates import merge_duplicates
from desktop_screener.services.import_rounds import RoundAssigner
from desktop_screener.services.import_work import WorkSummary, write_work
from desktop_screener.services.project import Project, command
from desktop_screener.services.state import Change
from desktop_screener.storage.connection import Connection
from desktop_screener.storage.project_file import is_project_file
from desktop_screener.storage.sql import Database
from desktop_screener.storage.tables import (
    annotation_table,
    copy_table,
    import_table,
    record_table,
    state_table,
)
from desktop_screener.storage.tables.state_table import QueueState
from desktop_screener.util.progress import ProgressCallback, ignore_progress, scale_progress

_BATCH_SIZE = 1000


@dataclass(frozen=True)
class ImportRequest:
    """A file to import. For a table, `columns` maps roles to column names."""

    path: Path
    columns: Mapping[str, str] = field(default_factory=dict)
    decisions: DecisionMode = DecisionMode.IGNORE
    # None detects the type from the file.
    source_type: SourceType | None = None
    # Which of the reviewers named in the file is the user: "" for none of them, or None to infer it.
    reviewer: str | None = None
    # Set for a member of an archive, whose `path` is the archive's path followed by its name.
    archived: ArchivedExport | None = None

    @property
    def file_path(self) -> Path:
        """The file that holds the export: its archive, if it has one."""
        return self.archived.archive_path if self.archived else self.path


@dataclass(kw_only=True)
class FileSummary:
    """What the import of one file did."""

    name: str
    import_id: int
    is_already_imported: bool
    # An import of the same file that was removed, and can be restored with its decisions.
    removed_import_id: int | None = None
    copy_ids: Sequence[int] = ()
    missing_abstract_count: int = 0
    merged_count: int = 0
    work: WorkSummary = field(default_factory=WorkSummary)
    has_ignored_decisions: bool = False
    source_type: SourceType = SourceType.DATABASE
    provenance: Provenance = field(default_factory=Provenance)
    # Whether this application exported the file, and the project has most of its titles.
    is_own_export: bool = False
    # The round that the file was assigned to, unless that is the only round and nobody has read a record.
    round: Round | None = None
    is_new_round: bool = False
    # The records of other rounds that the file holds again, and that are unread there.
    unread_elsewhere_count: int = 0
    # The PDFs that the file links to, by copy id; how many were attached; and why other links failed.
    linked_pdfs: dict[int, list[Path]] = field(default_factory=dict)
    pdf_count: int = 0
    link_errors: list[str] = field(default_factory=list)
    # Messages about content that was skipped or may be incomplete.
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ImportSummary:
    """What an import did."""

    files: list[FileSummary]
    possible_duplicate_count: int

    def get_warnings(self) -> list[str]:
        """Return the warnings about all files."""
        return [warning for file in self.files for warning in file.warnings]


def import_files(
    project_path: Path,
    requests: Sequence[ImportRequest],
    *,
    question: str | None = None,
    is_single_stage: bool = False,
    keep_duplicates: bool = False,
    round_choice: RoundChoice | None = None,
    progress: ProgressCallback = ignore_progress,
) -> ImportSummary:
    """Import `requests` into a project that is not open, creating it if it does not exist.

    `keep_duplicates` merges nothing, and also imports a file that was imported before. Without a
    `round_choice`, the records form a new round if the current one is under way. `is_single_stage` is for a
    new project: False keeps the stored setting.
    """
    open_connection = Connection.open if os.path.lexists(project_path) else Connection.create
    with (
        ExitStack() as stored_files,
        open_connection(project_path) as connection,
        connection.begin_write() as db,
    ):
        if question is not None:
            state_table.save_settings(db, replace(state_table.load_settings(db), question=question))
            state_table.save_queue(db, QueueState())
        if is_single_stage:
            state_table.save_settings(db, replace(state_table.load_settings(db), is_single_stage=True))
        summary = _write_import(db, requests, progress, round_choice, keep_duplicates=keep_duplicates)
        _attach_linked_pdfs(db, project_path, summary, stored_files, progress)
        return summary


@command(Change.RECORDS)
def add_files(
    project: Project,
    requests: Sequence[ImportRequest],
    progress: ProgressCallback = ignore_progress,
    round_choice: RoundChoice | None = None,
) -> ImportSummary:
    """Import `requests` into the open `project`."""
    return write_files(project, requests, progress, round_choice)


def write_files(
    project: Project,
    requests: Sequence[ImportRequest],
    progress: ProgressCallback,
    round_choice: RoundChoice | None,
) -> ImportSummary:
    """Import `requests`, inside a command that changes `Change.RECORDS`."""
    summary = _write_import(project.db, requests, progress, round_choice, keep_duplicates=False)
    with ExitStack() as stored_files:
        _attach_linked_pdfs(project.db, project.path, summary, stored_files, progress)
    return summary


def _attach_linked_pdfs(
    db: Database,
    project_path: Path,
    summary: ImportSummary,
    stored_files: ExitStack,
    progress: ProgressCallback,
) -> None:
    """Attach the linked PDFs of each file. They are deleted again if `stored_files` exits with an error."""
    for file in summary.files:
        if not file.linked_pdfs:
            continue
        record_ids = copy_table.get_record_ids(db, file.linked_pdfs)
        attachments = [
            pdfs.Attachment(path, record_ids[copy_id])
            for copy_id, paths in file.linked_pdfs.items()
            for path in paths
        ]
        # The rows reference this file's copies, so that removing the import removes its PDFs.
        copy_ids = {record_id: copy_id for copy_id, record_id in record_ids.items()}
        records = record_table.get_records(db, list(copy_ids))
        rows = stored_files.enter_context(
            pdfs.stage_files(records, annotation_table.get_pdf_names(db), attachments, project_path, progress)
        )
        pdfs.add_pdf_rows(db, project_path, [(copy_ids[record_id], name) for record_id, name in rows])
        file.pdf_count = len(rows)


def _write_import(
    db: Database,
    requests: Sequence[ImportRequest],
    progress: ProgressCallback,
    round_choice: RoundChoice | None,
    *,
    keep_duplicates: bool,
) -> ImportSummary:
    requests = _expand_archives(requests, scale_progress(progress, 0, 0))
    new_records: dict[int, Record] = {}
    summaries = []
    for index, request in enumerate(requests):
        file_progress = scale_progress(progress, 0.6 * index / len(requests), 0.6 / len(requests))
        summaries.append(_read_file(db, request, new_records, file_progress, allow_repeat=keep_duplicates))
        if request.archived:
            summaries[-1].warnings += request.archived.warnings
    for summary in summaries:
        if not summary.is_already_imported:
            _detect_own_export(db, summary, new_records, keep_duplicates=keep_duplicates)
    possible_duplicate_count = 0
    if new_records and not keep_duplicates:
        possible_duplicate_count = merge_duplicates(db, new_records, scale_progress(progress, 0.6, 0.2))
    for index, batch in enumerate(batched(new_records.items(), record_table.INDEX_BATCH_SIZE, strict=False)):
        progress("Saving", 0.8 + 0.2 * index * record_table.INDEX_BATCH_SIZE / len(new_records))
        # `merge_duplicates` stores the blocking keys.
        record_table.add_records(db, dict(batch), add_blocking_keys=keep_duplicates)
    assigner = RoundAssigner(db, round_choice, last_new_id=max(new_records, default=0))
    for request, summary in zip(requests, summaries, strict=True):
        if not summary.is_already_imported:
            summary.merged_count = sum(copy_id not in new_records for copy_id in summary.copy_ids)
            assigner.assign_import(summary)
            _describe_source(db, request, summary)
        write_work(db, summary.import_id, summary.copy_ids, summary.work)
    if new_records or any(summary.work.entries for summary in summaries):
        # The saved queue comes from a ranking without these records and decisions.
        state_table.save_queue(db, QueueState())
    progress("Saving", 1.0)
    return ImportSummary(summaries, possible_duplicate_count)


def add_member_request(requests: Sequence[ImportRequest], path: Path) -> list[ImportRequest]:
    """Return `requests` with one for `path`, if that is a member of a requested archive and has none yet.

    The added request holds the choices for that member alone, such as its columns.
    """
    if any(request.path == path for request in requests):
        return list(requests)
    return [
        *requests,
        *[replace(request, path=path) for request in requests if request.path in path.parents][:1],
    ]


def _expand_archives(requests: Sequence[ImportRequest], progress: ProgressCallback) -> list[ImportRequest]:
    """Return `requests` with each zip archive replaced by a request for each of its exports."""
    requests_by_path = {request.path: request for request in requests}

    def get_request(path: Path) -> ImportRequest:
        return next(requests_by_path[key] for key in (path, *path.parents) if key in requests_by_path)

    expanded_requests = []
    for request in requests:
        # A member's own request applies when its archive is expanded.
        if any(parent in requests_by_path and parent.is_file() for parent in request.path.parents):
            continue
        # Checked before reading: closing a descriptor of an open project would release its POSIX locks.
        if is_project_file(request.path):
            raise FileError(request.path, "this is a project, not a database export. Open it, or merge it.")
        if holds_project(request.path):
            raise FileError(
                request.path, "this is a project’s archive, not a database export. Open it, or merge it."
            )
        exports = open_exports(request.path, lambda path: get_request(path).columns, progress)
        expanded_requests += [
            replace(get_request(export.reader.path), path=export.reader.path, archived=export)
            for export in exports
        ] or [request]
    return expanded_requests


def _read_file(
    db: Database,
    request: ImportRequest,
    new_records: dict[int, Record],
    progress: ProgressCallback,
    *,
    allow_repeat: bool,
) -> FileSummary:
    """Store the copies in the file of `request`, and add their records to `new_records`."""
    reader = request.archived.reader if request.archived else RecordReader(request.path, request.columns)
    has_several_decision_columns = len(reader.decision_columns) > 1
    if has_several_decision_columns and request.decisions in (DecisionMode.ASK, DecisionMode.IMPORT):
        raise DecisionChoiceRequiredError(request.path, reader.decision_columns)
    summary = _register_import(db, request, reader, allow_repeat=allow_repeat)
    if request.decisions is DecisionMode.IGNORE:
        summary.has_ignored_decisions = has_several_decision_columns
        if summary.is_already_imported:
            return summary
    id_offset = copy_table.get_next_id(db) - 1
    capacity = MAX_RECORDS - copy_table.count_copies(db)
    link_resolver = LinkResolver(request.file_path)
    collector = WorkCollector(request.path, request.decisions)
    for batch in batched(enumerate(reader.read_entries(progress), 1), _BATCH_SIZE, strict=False):
        for position, (record, fields) in batch:
            collector.add_entry(position, fields)
            summary.missing_abstract_count += not record.abstract
        if summary.is_already_imported or collector.is_choice_required:
            continue
        if batch[-1][0] > capacity:
            raise FileError(request.path, f"it would take the project past {MAX_RECORDS:,} records.")
        new_records.update((id_offset + position, record) for position, (record, _) in batch)
        copies = [(id_offset + position, position, fields) for position, (_, fields) in batch]
        copy_table.add_copies(db, summary.import_id, copies)
        for copy_id, _, fields in copies:
            if paths := link_resolver.resolve_links(get_file_links(fields)):
                summary.linked_pdfs[copy_id] = paths
    summary.work = collector.build_summary(db, request.reviewer, reader.decision_columns)
    summary.has_ignored_decisions |= collector.has_ignored_work
    if (
        request.decisions is DecisionMode.IMPORT
        and "decision" in request.columns
        and not summary.work.entries
    ):
        raise FileError(request.path, f"the column “{request.columns['decision']}” holds no decisions.")
    summary.copy_ids = import_table.get_copy_ids(db, summary.import_id)
    summary.link_errors = link_resolver.errors
    summary.warnings = reader.warning_log.format_messages(summary.name)
    summary.provenance = reader.get_provenance()
    return summary


def _register_import(
    db: Database, request: ImportRequest, reader: RecordReader, *, allow_repeat: bool
) -> FileSummary:
    name = os.fsencode(request.path.relative_to(request.file_path.parent).as_posix()).decode(errors="replace")
    if not allow_repeat and (import_id := import_table.find_by_digest(db, reader.digest)):
        return FileSummary(name=name, import_id=import_id, is_already_imported=True)
    is_known = request.decisions in KNOWN_RECORD_MODES
    source = f"Known {request.decisions}s" if is_known and request.source_type is None else ""
    if not source:
        source = (request.archived and request.archived.source_name) or Path(name.removesuffix(".gz")).stem
    source_type = SourceType.KNOWN if is_known else SourceType.DATABASE
    source_path = os.fsencode(request.file_path.resolve()).decode(errors="replace")
    return FileSummary(
        name=name,
        import_id=import_table.add_import(
            db, name, reader.format_name, reader.digest, source, source_path, source_type
        ),
        source_type=source_type,
        is_already_imported=False,
        removed_import_id=import_table.find_removed_by_digest(db, reader.digest),
    )


def _detect_own_export(
    db: Database, summary: FileSummary, new_records: dict[int, Record], *, keep_duplicates: bool
) -> None:
    """Set `summary.is_own_export`, and remove the unchanged records of such a file from `new_records`."""
    if not summary.provenance.is_application_export:
        return
    record_ids = import_sources.match_export(db, {id_: new_records[id_] for id_ in summary.copy_ids})
    summary.is_own_export = record_ids is not None
    if record_ids and not keep_duplicates:
        import_sources.merge_exported_copies(db, record_ids)
        for copy_id in record_ids:
            del new_records[copy_id]


def _describe_source(db: Database, request: ImportRequest, summary: FileSummary) -> None:
    """Store the requested or detected type of source, and what the file states about its search."""
    if request.source_type is not None:
        summary.source_type = request.source_type
    elif summary.source_type is SourceType.KNOWN:
        return
    elif summary.is_own_export or (
        summary.work.entries and import_sources.has_earlier_records(db, summary.copy_ids)
    ):
        summary.source_type = SourceType.EXPORT
    elif summary.provenance.is_register:
        summary.source_type = SourceType.REGISTER
    import_sources.save_source(db, summary.import_id, summary.source_type, summary.provenance)
