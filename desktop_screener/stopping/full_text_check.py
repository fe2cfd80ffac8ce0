"""Whether assessing the latest includes in full text is likely to bring the stop forward."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_screener.stopping.evidence import Evidence
from desktop_screener.stopping.forecast import forecast_remaining_records
from desktop_screener.stopping.pass_rates import Outcome
from desktop_screener.stopping.rules.base import StoppingRule

_CHECK_SIZE = 12
# The saving is forecast for this many passes. It is the median among the latest includes of public reviews.
_ASSUMED_PASS_COUNT = 1
_MIN_SAVED_COUNT = 40


class FullTextCheck(NamedTuple):
    """An offer to assess `include_count` late includes, which may save reading `saved_count` records."""

    include_count: int
    saved_count: int


def select_check_indices(evidence: Evidence) -> NDArray[np.intp]:
    """Return the indices of the latest unassessed includes among those of the sequence, latest first."""
    include_count = np.count_nonzero(evidence.sequence)
    is_unassessed = np.ones(include_count, bool)
    is_unassessed[np.flatnonzero(evidence.outcomes)] = False
    # Only the later half says much about the unread records.
    is_unassessed[: include_count // 2] = False
    return np.flatnonzero(is_unassessed)[::-1][:_CHECK_SIZE]


def add_outcomes(evidence: Evidence, indices: NDArray[np.intp], has_passed: NDArray[np.bool_]) -> Evidence:
    """Return `evidence` with the includes at `indices` assessed."""
    outcomes = np.zeros(np.count_nonzero(evidence.sequence), np.int8)
    outcomes[: len(evidence.outcomes)] = evidence.outcomes
    outcomes[indices] = np.where(has_passed, Outcome.PASSED, Outcome.FAILED)
    return replace(evidence, outcomes=outcomes)


def propose_check(rule: StoppingRule, evidence: Evidence, remaining_count: int) -> FullTextCheck | None:
    """Return a check if a typical result would shorten `remaining_count`, the forecast of `rule`, enough."""
    indices = select_check_indices(evidence)
    if len(indices) < _CHECK_SIZE or remaining_count < _MIN_SAVED_COUNT:
        return None
    assessed = add_outcomes(evidence, indices, np.arange(_CHECK_SIZE) < _ASSUMED_PASS_COUNT)
    # Far from the stop, later includes would make the check obsolete.
    min_saved_count = max(_MIN_SAVED_COUNT, remaining_count / 3)
    saved_count = remaining_count
    if not rule.is_met(assessed):
        saved_count -= forecast_remaining_records(rule, assessed, remaining_count - min_saved_count)
    if saved_count < min_saved_count:
        return None
    return FullTextCheck(_CHECK_SIZE, saved_count)
