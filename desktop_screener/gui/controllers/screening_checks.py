"""The handlers that change which records the Screen page shows: skipped, maybes, second look and sample."""

from functools import partial

from PySide6.QtWidgets import QProgressBar

from desktop_screener.gui.dialogs.base import Dialog
from desktop_screener.gui.dialogs.check_dialogs import RecheckDialog, SampleDialog
from desktop_screener.gui.pages.screening_page import ScreeningPage
from desktop_screener.gui.workspace import Workspace
from desktop_screener.services import screening


class ScreeningChecksController:
    """Starts a check, and then shows the Screen page."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._session = workspace.session

    def return_to_skipped(self) -> None:
        """Show the skipped records."""
        self._session.run_command(screening.queue_skipped_records, self._show_screening_page)

    def review_maybes(self) -> None:
        """Show the maybes."""
        self._session.run_command(screening.start_maybe_review, self._show_review_queue)

    def recheck_excludes(self) -> None:
        """Ask for a number, and show that many of the excludes that are most like the includes."""
        dialog = RecheckDialog(self._workspace, self._session.state.counts)
        dialog.accepted.connect(lambda: self._find_suspect_excludes(dialog.count_box.value()))
        dialog.open()

    def check_sample(self) -> None:
        """Ask for a size, and show a random sample of the unread records."""
        dialog = SampleDialog(self._workspace, self._session.state.status)
        dialog.accepted.connect(
            lambda: self._session.run_command(
                partial(screening.start_sample, size=dialog.count_box.value()), self._show_screening_page
            )
        )
        dialog.open()

    def _find_suspect_excludes(self, count: int) -> None:
        # The dialog is modal, so that the result cannot replace the record while the reviewer types.
        dialog = Dialog(self._workspace, "Looking for the likeliest mistakes…", "")
        dialog.buttons.removeButton(dialog.accept_button)
        dialog.set_content(QProgressBar(maximum=0))
        dialog.open()

        def start_queue(suspect_ids: list[int]) -> None:
            dialog.accept()
            command = partial(screening.start_second_look, suspect_ids=suspect_ids, size=count)
            self._session.run_command(command, self._show_review_queue)

        def report_failure(error: Exception) -> None:
            dialog.reject()
            self._session.failed.emit(error)

        self._workspace.ranking.query_model(
            lambda ranker, request: ranker.find_suspect_excludes(request, len(request.labels)),
            start_queue,
            owner=dialog,
            key="second look",
            on_failure=report_failure,
        )

    def _show_review_queue(self, record_count: int) -> None:
        self._workspace.notice.show_message(
            "" if record_count else "There are no more records to look at again."
        )
        self._workspace.show_page(ScreeningPage)

    def _show_screening_page(self, result: None) -> None:
        self._workspace.show_page(ScreeningPage)
