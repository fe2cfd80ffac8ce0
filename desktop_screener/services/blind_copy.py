"""Creating a project for a second reviewer that reveals no decisions of the stage that they work on."""

import random
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import batched, groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from desktop_screener.core.decision_log import Action, Decision, SelectionMethod, Stage, Step, Verdict
from desktop_screener.core.errors import FileError, ScreenerError
from desktop_screener.formats.translation import create_fields
from desktop_screener.services import archive, pdf_store, pdfs
from desktop_screener.services.project import Project, ProjectReader
from desktop_screener.services.project_names import PROJECT_SUFFIX
from desktop_screener.services.reviewers import select_screened
from desktop_screener.services.state import ProjectState
from desktop_screener.storage.connection import Connection, check_new_project_path
from desktop_screener.storage.sql import Database
from desktop_screener.storage.tables import (
    annotation_table,
    blocking_key_table,
    copy_table,
    import_table,
    record_table,
    round_table,
    state_table,
    step_table,
)
from desktop_screener.util.progress import ProgressCallback, ignore_progress
from desktop_screener.util.text import normalize_whitespace


class BlindCopySummary(NamedTuple):
    """What a blind copy holds."""

    record_count: int
    pdf_count: int
    # The attached PDFs whose files were not found.
    missing_pdf_count: int
    # The directory to send with the file, or None if there is none.
    pdf_directory: Path | None


class CandidateCounts(NamedTuple):
    """The number of records that a blind copy for one stage can hold, and of those that the owner read."""

    record_count: int
    read_count: int


def count_candidates(reader: ProjectReader) -> dict[Stage, CandidateCounts]:
    """Return the counts for a blind copy at title and abstract, and at full text."""
    return {
        stage: CandidateCounts(
            record_count=len(_list_candidates(reader.state, stage, only_read=False)),
            read_count=len(_list_candidates(reader.state, stage, only_read=True)),
        )
        for stage in (Stage.ABSTRACT, Stage.FULL_TEXT)
    }


def save_blind_copy(
    reader: ProjectReader,
    output_path: Path,
    *,
    stage: Stage = Stage.ABSTRACT,
    only_read: bool = False,
    percent: float = 100,
    reviewer: str = "",
    progress: ProgressCallback = ignore_progress,
) -> BlindCopySummary:
    """Write a random `percent` of the records at `stage`, or of those that the owner read there.

    At full text these are the reports sought, with their PDFs. `output_path` is a project or an archive.
    """
    if not 0 < percent <= 100:
        raise ScreenerError(f"The share is a percentage above 0 and up to 100, not {percent:g}.")
    check_new_project_path(output_path)
    # `cleanup` outlives the new project, so that the PDFs are deleted if its commit fails.
    with (
        _stage_output(output_path, progress) as project_path,
        ExitStack() as cleanup,
        Connection.create(project_path) as connection,
        connection.enlarge_page_cache(),
        connection.begin_write() as db,
    ):
        with reader.open_snapshot() as project:
            state = project.state
            record_ids = _draw_records(state, stage, percent, only_read=only_read)
            _copy_records(project, db, record_ids, progress)
            names_by_record = pdfs.get_pdf_names(project) if stage is Stage.FULL_TEXT else {}
            source_directories = pdf_store.list_search_directories(project.db, project.path)
        settings = replace(state.settings, reviewer=normalize_whitespace(reviewer))
        if stage is Stage.FULL_TEXT:
            settings = replace(settings, is_single_stage=False)
            _seed_includes(db, len(record_ids))
        state_table.save_current_round_id(db, state.membership.get_round_id(record_ids[0]))
        state_table.save_settings(db, settings)
        state_table.save_questions(db, state.questions)
        # The files are copied after the snapshot, which would delay the owner's commits.
        names = {new_id: names_by_record.get(id_, ()) for new_id, id_ in enumerate(record_ids, 1)}
        pdf_directory = pdf_store.get_pdf_directory(project_path)
        all_names = {name for record_names in names.values() for name in record_names}
        files = pdf_store.find_pdf_files(all_names, source_directories)
        copies = [pdf_store.FileCopy(path, pdf_directory / name) for name, path in files.items()]
        cleanup.enter_context(pdf_store.copy_files(copies, progress))
        _attach_pdfs(db, [(id_, name) for id_ in names for name in names[id_] if name in files])
    return BlindCopySummary(
        record_count=len(record_ids),
        pdf_count=len(files),
        missing_pdf_count=len(all_names) - len(files),
        pdf_directory=pdf_directory if files and project_path == output_path else None,
    )


def _list_candidates(state: ProjectState, stage: Stage, *, only_read: bool) -> Sequence[int]:
    if stage is Stage.ABSTRACT:
        return sorted(select_screened(state.decisions)) if only_read else state.record_ids
    consensus = state.consensus
    return (
        sorted(select_screened(consensus.assessments.own_decisions)) if only_read else consensus.full_text_ids
    )


def _draw_records(state: ProjectState, stage: Stage, percent: float, *, only_read: bool) -> list[int]:
    """Return the ids of the records to copy, by round and otherwise in random order."""
    record_ids = _list_candidates(state, stage, only_read=only_read)
    if not record_ids:
        is_unsought = stage is Stage.FULL_TEXT and not only_read
        cause = (
            "no record has passed title and abstract screening"
            if is_unsought
            else "it has no such records to copy"
        )
        raise FileError(state.path, f"{cause}.")
    # The order is random too, because known includes would otherwise be adjacent.
    sample_ids = random.sample(record_ids, max(1, round(len(record_ids) * percent / 100)))
    return sorted(sample_ids, key=state.membership.get_round_id)


@contextmanager
def _stage_output(output_path: Path, progress: ProgressCallback) -> Iterator[Path]:
    """Yield the path for the new project. If `output_path` is an archive, pack the project afterwards."""
    if not archive.is_archive(output_path):
        yield output_path
        return
    with TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        project_path = Path(directory) / f"blind copy{PROJECT_SUFFIX}"
        yield project_path
        with Connection.open(project_path, read_only=True, verify=False) as connection:
            archive.save_archive(ProjectReader(connection), output_path, progress)


def _copy_records(
    project: Project, db: Database, record_ids: Sequence[int], progress: ProgressCallback
) -> None:
    """Add `record_ids` of `project` to `db`, numbered from 1, with one import for each round."""
    membership = project.state.membership
    origins = {copy_id: origin for copy_id, _, origin in copy_table.iterate_origins(project.db)}
    entries = enumerate(record_ids, 1)
    for round_id, round_entries in groupby(entries, lambda entry: membership.get_round_id(entry[1])):
        import_id = import_table.add_import(db, "Blind copy", "Project", "")
        round_table.save_round(db, membership.get_round(round_id))
        round_table.assign_import(db, import_id, round_id)
        for batch in batched(round_entries, record_table.INDEX_BATCH_SIZE, strict=False):
            progress("Copying records", (batch[0][0] - 1) / len(record_ids))
            originals = project.get_records([record_id for _, record_id in batch])
            records = {new_id: originals[record_id] for new_id, record_id in batch}
            # The fields are generated from the record, because the imported ones may hold decisions.
            copies = [(id_, id_, create_fields(record)) for id_, record in records.items()]
            copy_table.add_copies(db, import_id, copies)
            copy_table.set_origins(db, ((origins[record_id], new_id) for new_id, record_id in batch))
            record_table.add_records(db, records, add_blocking_keys=False)
    blocking_key_table.copy_keys(project.db, db, record_ids)


def _seed_includes(db: Database, record_count: int) -> None:
    """Include every record unread, so that maybes are hidden and nothing counts as screened."""
    decisions = (Decision(id_, Verdict.INCLUDE, SelectionMethod.BULK) for id_ in range(1, record_count + 1))
    step_table.append_step(db, Step(1, Action.SEED, tuple(decisions)))


def _attach_pdfs(db: Database, rows: Sequence[tuple[int, str]]) -> None:
    """Attach the (record_id, name) `rows`, and mark them as not added by the colleague."""
    if rows:
        annotation_table.replace_rows(db, annotation_table.PDF, (), rows)
        state_table.save_supplied_pdfs(db, rows)
