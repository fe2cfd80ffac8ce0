"""A queue of decided records to review again: the maybes, or the excludes of a second look."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from desktop_screener.core.decision_log import Action, Step


@dataclass(frozen=True)
class ReviewQueue:
    """An immutable position in a list of records. The default is the inactive queue."""

    title: str = ""
    record_ids: tuple[int, ...] = ()
    # For each record passed, the number of the step that decided it, or None if it was skipped.
    passed_steps: tuple[int | None, ...] = ()

    @property
    def index(self) -> int:
        """The number of records passed."""
        return len(self.passed_steps)

    @property
    def record_id(self) -> int | None:
        """The record to review, or None at the end."""
        return self.record_ids[self.index] if self.index < len(self.record_ids) else None

    @property
    def can_undo_skip(self) -> bool:
        """Whether the previous record was skipped."""
        return bool(self.passed_steps) and self.passed_steps[-1] is None

    def advance(self, step_number: int | None) -> ReviewQueue:
        """Move past the current record, which `step_number` decided, or which was skipped if that is None."""
        return replace(self, passed_steps=(*self.passed_steps, step_number))

    def go_back(self) -> ReviewQueue:
        """Move to the previous record."""
        return replace(self, passed_steps=self.passed_steps[:-1])

    def follow_step(self, action: Action, step: Step) -> ReviewQueue:
        """Move back on an undo of `step` and on with a redo. A step from outside the queue ends it."""
        if action is Action.UNDO and self.passed_steps[-1:] == (step.number,):
            return self.go_back()
        if action is Action.REDO and [decision.record_id for decision in step.decisions] == [self.record_id]:
            return self.advance(step.number)
        return ReviewQueue()

    def drop_missing(self, has_record: Callable[[int], bool]) -> ReviewQueue:
        """Remove the records ahead that were merged or removed."""
        remaining_ids = filter(has_record, self.record_ids[self.index :])
        return replace(self, record_ids=(*self.record_ids[: self.index], *remaining_ids))
