"""The input of every stopping rule."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from desktop_screener.stopping.checkpoints import GainCurve, ScreeningCheckpoints


@dataclass(frozen=True)
class Evidence:
    """The decisions and counts on which stopping is judged."""

    # The label (True for an include) of each ranked or randomly selected record, in screening order.
    sequence: NDArray[np.bool_]
    # All includes, also those outside `sequence`.
    include_count: int
    unread_count: int
    # The full-text `Outcome` of each include in `sequence`. It may be empty if none is assessed.
    outcomes: NDArray[np.int8] = field(default_factory=lambda: np.zeros(0, np.int8))
    # Whether an earlier round trained the model before the sequence began.
    is_update: bool = False

    @cached_property
    def gain_curve(self) -> GainCurve:
        """The cumulative include count of `sequence`."""
        cumulative_includes = np.append(0.0, self.sequence).cumsum()
        return GainCurve(
            lengths=np.arange(len(self.sequence) + 1.0),
            cumulative_includes=cumulative_includes,
            known_include_count=self.include_count - int(cumulative_includes[-1]),
            record_count=len(self.sequence) + self.unread_count,
            outcomes=self.outcomes,
            is_update=self.is_update,
        )

    @cached_property
    def checkpoint(self) -> ScreeningCheckpoints:
        """The single checkpoint at the end of a nonempty `sequence`."""
        return self.gain_curve.compute_checkpoints(self.gain_curve.lengths[-1:])

    def get_include_offsets(self) -> NDArray[np.intp]:
        """Return the number of records in `sequence` after each include, latest include first."""
        return np.flatnonzero(self.sequence[::-1])

    def truncate_sequence(self, length: int) -> Evidence:
        """Return the evidence as it was after the first `length` records of `sequence`."""
        removed = self.sequence[length:]
        return replace(
            self,
            sequence=self.sequence[:length],
            include_count=self.include_count - int(np.count_nonzero(removed)),
            unread_count=self.unread_count + len(removed),
            outcomes=self.outcomes[: np.count_nonzero(self.sequence[:length])],
        )


def get_max_missed_includes(include_count: int, target: Fraction) -> int:
    """Return how many includes may remain unread if `include_count` is to meet the `target` recall."""
    return include_count * target.denominator // target.numerator - include_count
