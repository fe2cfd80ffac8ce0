"""The data that the tabs of the Evaluate page share."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from desktop_screener.evaluation.impact import project_data
from desktop_screener.evaluation.impact.orders import ScreeningOrder
from desktop_screener.evaluation.impact.project_data import ProjectEvaluation
from desktop_screener.evaluation.meta_analysis.studies import Review
from desktop_screener.gui.tasks.session import Session


class EvaluationModel(QObject):
    """Loads the project's evaluation. Added orders are kept in memory until the project is closed."""

    # Emitted after `evaluation` has been replaced.
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        # None until the first load has finished.
        self.evaluation: ProjectEvaluation | None = None
        self._cached_project_order: ScreeningOrder | None = None
        self._added_orders: dict[str, ScreeningOrder] = {}

    def reload(self, *, is_order_stale: bool = False) -> None:
        """Load `evaluation` in a query. The project's order is reused unless `is_order_stale`."""
        if is_order_stale:
            self._cached_project_order = None
        query = partial(
            project_data.load_evaluation,
            added_orders=list(self._added_orders.values()),
            project_order=self._cached_project_order,
        )
        self.session.run_query(query, self._set_evaluation, owner=self, key="evaluation")

    def add_orders(self, orders: Sequence[ScreeningOrder]) -> None:
        """Add `orders`, replacing any with the same name."""
        self._added_orders |= {order.name: order for order in orders}
        self.reload()

    def clear_added_orders(self) -> None:
        """Remove all orders except the project's."""
        self._added_orders.clear()
        self.reload()

    def update_review(self, transform: Callable[[Review], Review]) -> None:
        """Apply `transform` to the stored outcome data in a command."""
        self.session.run_command(partial(project_data.update_review, transform=transform))

    def _set_evaluation(self, evaluation: ProjectEvaluation) -> None:
        self.evaluation = evaluation
        self._cached_project_order = evaluation.project.order
        self.changed.emit()
