"""The bar above the Full text page while it is limited to the latest includes."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from desktop_screener.gui.actions import Actions
from desktop_screener.gui.widgets.controls import ActionButton, create_button, create_label
from desktop_screener.gui.widgets.layouts import Spacing, Stretched, create_row


class FullTextCheckBar(QFrame):
    """Shows the progress of a full-text check, with buttons that end it."""

    def __init__(self, app_actions: Actions, on_show_all: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.message_label = create_label()
        self.show_all_button = create_button("Show all reports", on_show_all, "small")
        self.back_button = ActionButton(app_actions.pages["Screen"], "Back to screening", "small")
        self.setLayout(
            create_row(
                Spacing(8), Stretched(self.message_label), self.show_all_button, self.back_button, margin=10
            )
        )
        self.hide()

    def show_progress(self, decided_count: int, record_count: int) -> None:
        """Show that `decided_count` of the check's `record_count` records have a full-text decision."""
        if decided_count == record_count:
            self.message_label.setText("The check is complete. Go back to see the new advice.")
        else:
            self.message_label.setText(
                f"Checking your latest includes: {decided_count:,} of {record_count:,} assessed. "
                "Assess them all, not only those that are easy to exclude."
            )
