"""Estimating the reviewer's speed from the times of their decisions."""

from dataclasses import dataclass

import numpy as np

from desktop_screener.services.project import ProjectReader
from desktop_screener.storage.tables import step_table

# A longer interval between two decisions is a break.
_MAX_INTERVAL_SECONDS = 300
_MIN_INTERVAL_COUNT = 5


@dataclass(frozen=True, kw_only=True)
class Pace:
    """Reading times. The last two are None while there is no forecast of the stop."""

    seconds_spent: float
    seconds_per_record: float
    seconds_remaining: float | None
    seconds_saved: float | None


def compute_pace(reader: ProjectReader) -> Pace | None:
    """Return the reviewer's pace, or None until enough records have been timed."""
    with reader.begin_read() as db:
        intervals = np.diff(step_table.get_decision_timestamps(db))
    intervals = intervals[(intervals >= 0) & (intervals <= _MAX_INTERVAL_SECONDS)]
    if len(intervals) < _MIN_INTERVAL_COUNT or not intervals.any():
        return None
    mean_seconds = float(intervals.mean())
    status = reader.state.status
    remaining_count = status.advice.remaining_records
    seconds_remaining = seconds_saved = None
    if remaining_count is not None:
        seconds_remaining = remaining_count * mean_seconds
        seconds_saved = (status.unread_count - remaining_count) * mean_seconds
    return Pace(
        seconds_spent=float(intervals.sum()),
        seconds_per_record=mean_seconds,
        seconds_remaining=seconds_remaining,
        seconds_saved=seconds_saved,
    )
