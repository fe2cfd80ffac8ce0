"""Creating, opening, saving elsewhere and closing projects, and responding to their failures."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialog, QMessageBox, QWidget

from desktop_screener.core.errors import (
    CorruptProjectError,
    FileError,
    ProjectWriteError,
    ScreenerError,
    TaskCancelledError,
)
from desktop_screener.gui import preferences
from desktop_screener.gui.dialogs import file_dialogs
from desktop_screener.gui.dialogs.base import show_error
from desktop_screener.gui.dialogs.progress_dialog import ProgressDialog
from desktop_screener.gui.dialogs.recovery_dialogs import RestoreDialog, UnsavedEditsDialog, WriteErrorDialog
from desktop_screener.gui.tasks.file_monitor import ProjectFileMonitor
from desktop_screener.gui.tasks.project_lock import ProjectLock
from desktop_screener.gui.tasks.ranking_scheduler import RankingScheduler
from desktop_screener.gui.tasks.runner import Workers, ignore_result
from desktop_screener.gui.tasks.session import ErrorHandler, Session
from desktop_screener.presentation.messages import NOTICE_ITEM_LIMIT
from desktop_screener.presentation.pdf_messages import format_archive_summary, format_missing_pdfs
from desktop_screener.services import archive, pdfs, recovery
from desktop_screener.services.project import Project
from desktop_screener.services.project_names import PROJECT_SUFFIX
from desktop_screener.util.error_log import describe_unexpected_error
from desktop_screener.util.files import find_unused_path, shorten_name
from desktop_screener.util.progress import ProgressCallback


class NewProject(NamedTuple):
    """A project file that was just written, and the notice to show on opening it."""

    path: Path
    notice: str


class _LockedProject(NamedTuple):
    project: Project
    lock: ProjectLock


@dataclass(frozen=True)
class OpenProject:
    """The objects that exist while a project is open."""

    session: Session
    ranking: RankingScheduler
    monitor: ProjectFileMonitor
    lock: ProjectLock


class ProjectLifecycleController(QObject):
    """Owns the window's open project. Files are opened and closed on the command thread."""

    project_opened = Signal(object)
    project_closed = Signal()
    notice_posted = Signal(str)

    def __init__(self, window: QWidget, workers: Workers) -> None:
        super().__init__(window)
        self.current: OpenProject | None = None
        self._window = window
        self._workers = workers
        self._deferred_actions: deque[Callable[[], object]] = deque()
        workers.commands.became_idle.connect(self._run_deferred_actions)

    def run_when_saved(self, action: Callable[[], object]) -> None:
        """Run `action`, which leaves the current project, once no command is pending.

        It is dropped if a failure is shown first, so that the reviewer can still save the project elsewhere.
        If an edit is still unsaved after a retry, `action` needs a confirmation.
        """
        self.flush_edits()
        self._deferred_actions.append(action)
        self._run_deferred_actions()

    def flush_edits(self) -> None:
        """Submit the text that the editors have not submitted, and retry the edits that failed."""
        if self.current:
            session = self.current.session
            if session.unsaved_edit_keys:
                session.retry_failed_writes(session)
            session.flush_requested.emit()

    def cancel_tasks(self) -> None:
        """Cancel the tasks that have a progress dialog, such as an import or an export."""
        for dialog in self._window.findChildren(ProgressDialog):
            if dialog.cancel_on_close:
                dialog.reject()

    def open_project(self, path: Path) -> None:
        """Open the project at `path` in place of the current one, unless they are the same.

        An archive is first extracted to a path that the reviewer chooses.
        """
        if path.suffix.lower() == archive.ARCHIVE_SUFFIX:
            self._open_archive(path.absolute())
            return
        self.run_when_saved(partial(self._submit_open, path, partial(self._start_session, "")))

    def create_project(
        self,
        title: str,
        create: Callable[[ProgressCallback], NewProject],
        on_failure: ErrorHandler | None = None,
    ) -> None:
        """Run `create` behind a progress dialog with `title`, and open the project that it writes."""

        def create_and_open(progress: ProgressCallback) -> tuple[str, _LockedProject]:
            path, notice = create(progress)
            return notice, _lock_and_open(path.absolute(), verify=False)

        def handle_error(error: Exception) -> None:
            is_handled = on_failure is not None and on_failure(error)
            if not is_handled:
                self.show_failure(None, error)

        def submit_task() -> None:
            dialog = ProgressDialog(self._window, title)
            self._workers.commands.submit(
                partial(create_and_open, dialog.report_progress),
                lambda result: self._start_session(*result),
                handle_error,
                indicator=dialog,
            )

        self.run_when_saved(submit_task)

    def close_project(self) -> None:
        """Cancel the current project's queries, and close it after its queued commands."""
        if self.current is None:
            return
        current = self.current
        self.current = None
        self.cancel_tasks()
        current.ranking.stop()
        current.monitor.stop()
        current.session.close()
        # The session outlives its commands, to report their failures.
        self._workers.commands.submit(
            current.lock.release, lambda _: current.session.deleteLater(), ignore_result
        )
        self.project_closed.emit()

    def save_as(self, session: Session) -> None:
        """Ask for a path, copy the project there, and continue in the copy."""

        def continue_in_copy(locked_project: _LockedProject) -> None:
            notice = f"You are now working in {locked_project.project.path}."
            self._start_session(notice, locked_project, original=session)

        def save_copy(target_path: Path) -> None:
            dialog = ProgressDialog(self._window, "Saving")
            # If the file was deleted, the copy is the only one with the decisions.
            dialog.cancel_on_close = False
            self.flush_edits()
            session.run_command(
                lambda project: recovery.save_as(project, target_path, dialog.report_progress),
                lambda _: self._submit_open(target_path, continue_in_copy),
                indicator=dialog,
            )

        file_name = f"{shorten_name(session.state.path.stem)} copy{PROJECT_SUFFIX}"
        default_path = find_unused_path(file_dialogs.get_documents_directory() / file_name)
        file_dialogs.choose_destination(self._window, default_path, save_copy, [PROJECT_SUFFIX])

    def save_archive(self, session: Session) -> None:
        """Ask for a path, and save the project there as one file with its PDFs."""

        def write_archive(output_path: Path) -> None:
            dialog = ProgressDialog(self._window, "Saving the archive")
            session.run_query(
                partial(archive.save_archive, output_path=output_path, progress=dialog.report_progress),
                lambda summary: self.notice_posted.emit(format_archive_summary(summary, NOTICE_ITEM_LIMIT)),
                owner=session,
                indicator=dialog,
            )

        project_path = session.state.path
        file_name = shorten_name(project_path.stem) + archive.ARCHIVE_SUFFIX
        file_dialogs.choose_destination(
            self._window,
            find_unused_path(file_dialogs.get_output_directory(project_path) / file_name),
            lambda output_path: self.run_when_saved(partial(write_archive, output_path)),
            [archive.ARCHIVE_SUFFIX],
        )

    def restore_backup(self, project_path: Path, problem: str = "") -> None:
        """Offer the backups of `project_path`, after the sentence `problem`, and open the selected one."""

        def restore(backup: recovery.Backup, progress: ProgressCallback) -> NewProject:
            path, missing_names = recovery.restore_backup(project_path, backup, progress)
            lines = format_missing_pdfs(missing_names, NOTICE_ITEM_LIMIT)
            return NewProject(path, "\n".join([f"The backup is restored as {path}.", *lines]))

        def open_dialog(backups: Sequence[recovery.Backup]) -> None:
            if self._is_showing_failure():
                return
            dialog = RestoreDialog(self._window, backups, problem)
            dialog.accepted.connect(
                lambda: self.create_project("Restoring", partial(restore, dialog.get_backup()))
            )
            dialog.open()

        self._workers.queries.submit(
            partial(recovery.list_backups, project_path),
            open_dialog,
            partial(self.show_failure, None),
            indicator=ProgressDialog(self._window, "Loading", can_cancel=False),
        )

    def show_failure(self, project_path: Path | None, error: BaseException) -> None:
        """Show `error`, and offer a recovery if it concerns the project at `project_path`."""
        if isinstance(error, TaskCancelledError):
            return
        self._deferred_actions.clear()
        # A failure that repeats, such as one in painting or in autosaving, must not stack up dialogs.
        if self._is_showing_failure():
            return
        session = self.current.session if self.current else None
        concerns_project = isinstance(error, FileError) and error.path == project_path
        if not isinstance(error, ScreenerError):
            show_error(self._window, describe_unexpected_error(error))
        elif isinstance(error, CorruptProjectError) and concerns_project:
            self.restore_backup(error.path, f"{error.path.name} is damaged.")
        elif isinstance(error, ProjectWriteError) and session and error.path == session.state.path:
            dialog = WriteErrorDialog(self._window, str(error))
            dialog.accepted.connect(partial(self.save_as, session))
            dialog.open()
        else:
            show_error(self._window, str(error))

    def _is_showing_failure(self) -> bool:
        return any(
            isinstance(dialog, QMessageBox | RestoreDialog | WriteErrorDialog) and dialog.isVisible()
            for dialog in self._window.findChildren(QDialog)
        )

    def _run_deferred_actions(self) -> None:
        while self._deferred_actions and not self._workers.commands.is_busy:
            action = self._deferred_actions.popleft()
            if self.current and self.current.session.unsaved_edit_keys:
                self._deferred_actions.clear()
                self._confirm_discarding_edits(self.current.session, action)
            else:
                action()

    def _confirm_discarding_edits(self, session: Session, action: Callable[[], object]) -> None:
        dialog = UnsavedEditsDialog(self._window)
        dialog.accepted.connect(session.discard_unsaved_edits)
        dialog.accepted.connect(lambda: self.run_when_saved(action))
        dialog.open()

    def _open_archive(self, archive_path: Path) -> None:
        def extract(project_path: Path, progress: ProgressCallback) -> NewProject:
            summary = archive.open_archive(archive_path, project_path, progress)
            return NewProject(project_path, format_archive_summary(summary, NOTICE_ITEM_LIMIT))

        def choose_project_path(_: None) -> None:
            file_dialogs.choose_destination(
                self._window,
                archive.suggest_project_path(archive_path, file_dialogs.get_documents_directory()),
                lambda project_path: self.create_project("Unpacking", partial(extract, project_path)),
                [PROJECT_SUFFIX],
                title="Save the project from the archive as",
            )

        self._workers.queries.submit(
            partial(archive.check_archive, archive_path),
            choose_project_path,
            partial(self.show_failure, None),
            indicator=ProgressDialog(self._window, "Opening", can_cancel=False),
        )

    def _submit_open(self, path: Path, on_opened: Callable[[_LockedProject], object]) -> None:
        path = path.absolute()
        if self.current and self.current.session.state.path.resolve() == path.resolve():
            return
        self._workers.commands.submit(
            partial(_lock_and_open, path, verify=True),
            on_opened,
            partial(self.show_failure, path),
            indicator=ProgressDialog(self._window, "Opening", can_cancel=False),
        )

    def _start_session(
        self, notice: str, locked_project: _LockedProject, *, original: Session | None = None
    ) -> None:
        """Replace the current project. `original` is the session that `locked_project` is a copy of."""
        project, lock = locked_project
        session = Session(project, self._workers, self)
        if original:
            session.retry_failed_writes(original)
        self.close_project()
        session.failed.connect(partial(self.show_failure, session.state.path))
        ranking = RankingScheduler(session)
        monitor = ProjectFileMonitor(session, lambda: ranking.is_busy or session.is_saving)
        monitor.backup_failed.connect(self.notice_posted)
        self.current = OpenProject(session=session, ranking=ranking, monitor=monitor, lock=lock)
        self.project_opened.emit(self.current)
        # Not on the main thread, because `QSettings` syncs its file, which waits for other disk writes.
        add_recent = partial(preferences.add_recent_project, project.path)
        self._workers.commands.submit(add_recent, ignore_result, ignore_result)
        self.notice_posted.emit(notice)

        def update_directory(is_outdated: bool) -> None:
            if is_outdated:
                # A read-only project works without the update.
                session.run_command(
                    pdfs.update_pdf_directory,
                    on_failure=lambda error: isinstance(error, ProjectWriteError),
                    key="pdf directory",
                )

        if session.state.has_pdfs:
            session.run_query(pdfs.copy_missing_pdfs, update_directory, owner=session)


def _lock_and_open(path: Path, *, verify: bool) -> _LockedProject:
    lock = ProjectLock(path)
    try:
        project = Project.open(path, verify=verify)
    except BaseException:
        lock.release()
        raise
    return _LockedProject(project, lock)
