"""The bar above a record that is reviewed again: a maybe, or an exclude in a second look."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from desktop_screener.gui.widgets.controls import create_button, create_label
from desktop_screener.gui.widgets.layouts import Spacing, Stretched, create_row
from desktop_screener.presentation import messages
from desktop_screener.services.state import ProjectState


class ReviewQueueBar(QFrame):
    """Displays the position in `ProjectState.review_queue`, and is hidden while that is inactive."""

    def __init__(self, on_leave: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.message_label = create_label()
        self.leave_button = create_button("Back to screening", on_leave, "small")
        self.setLayout(create_row(Spacing(8), Stretched(self.message_label), self.leave_button, margin=10))
        self.hide()

    def show_state(self, state: ProjectState) -> None:
        """Show the position in the review queue of `state`, and the decision on its current record."""
        queue = state.review_queue
        self.setVisible(queue.record_id is not None)
        if queue.record_id is not None:
            decision = state.decisions.get(queue.record_id)
            decision_text = messages.format_decision(decision) if decision else "undecided"
            self.message_label.setText(
                f"{queue.title}: {queue.index + 1:,} of {len(queue.record_ids):,}. "
                f"This record is {decision_text}. Decide again, or skip to leave it so."
            )
