"""Making a merge, or the removal of a reviewer, undoable."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from desktop_screener.core.errors import ScreenerError
from desktop_screener.services.edit_history import record_edit
from desktop_screener.services.merge.blinding import record_removed_merge
from desktop_screener.services.project import Project
from desktop_screener.services.state import Change
from desktop_screener.storage.sql import Database, get_timestamp
from desktop_screener.storage.tables import annotation_table, import_table, removal_table, vote_table


class _Snapshot(NamedTuple):
    """What the project holds from the merged files in `screenings`."""

    screenings: Collection[str]
    rows: vote_table.FileRows
    # These determine which of `rows` are archived. Later imports have none of them.
    import_ids: set[int]
    removed_import_ids: set[int]


@contextmanager
def track_merged_files(
    project: Project, description: str, screenings: Collection[str]
) -> Iterator[list[tuple[int, str]]]:
    """Record what the block does to the rows of `screenings` as an edit.

    The block extends the yielded list with the (record_id, name) of the PDFs that it attaches.
    """
    start_time = get_timestamp()
    before = _take_snapshot(project.db, screenings)
    added_pdfs: list[tuple[int, str]] = []
    yield added_pdfs
    after = _take_snapshot(project.db, screenings)

    def undo(project: Project) -> None:
        for screening in screenings:
            record_removed_merge(project.db, screening, since=start_time)
        _restore_snapshot(project.db, before)
        for record_id, name in added_pdfs:
            annotation_table.delete_pdf(project.db, record_id, name)

    def redo(project: Project) -> None:
        _restore_snapshot(project.db, after)
        for record_id, name in added_pdfs:
            annotation_table.add_pdf(project.db, record_id, name)

    if after != before:
        changes = Change.REVIEWERS | (Change.PDFS if added_pdfs else Change.NONE)
        project.mark_changed(changes)
        record_edit(project, description, undo=undo, redo=redo, changes=changes)


def _take_snapshot(db: Database, screenings: Collection[str]) -> _Snapshot:
    removed_ids = _get_removed_import_ids(db)
    import_ids = removed_ids | import_table.get_file_names(db).keys()
    return _Snapshot(screenings, vote_table.get_file_rows(db, screenings), import_ids, removed_ids)


def _restore_snapshot(db: Database, snapshot: _Snapshot) -> None:
    if _get_removed_import_ids(db) & snapshot.import_ids != snapshot.removed_import_ids:
        raise ScreenerError(
            "Nothing changed, because an import has been removed or restored since. "
            "On the Reviewers page, remove the reviewer or merge their file again."
        )
    vote_table.replace_file_rows(db, snapshot.screenings, snapshot.rows)


def _get_removed_import_ids(db: Database) -> set[int]:
    return {removed.id for removed in removal_table.list_removed_imports(db)}
