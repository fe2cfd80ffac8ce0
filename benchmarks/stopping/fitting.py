"""Grid search for the three constants of the default rule, with leave-one-review-out cross-validation."""

from itertools import product

import numpy as np

from benchmarks.stopping.trials import HEADLINE_CONDITION, STRICT_CONDITION, map_cases
from desktop_screener.stopping.posterior import ModelConstants
from desktop_screener.stopping.rules.default import DefaultRule

GRID = [
    ModelConstants(decay_exponent=exponent, pass_exponent=decline, decay_floor=floor)
    for exponent, decline, floor in product((1.5, 3.0, 6.0), (4.0, 8.0, 16.0), (0.05, 0.1, 0.2))
]
CHECKPOINT_COUNT = 96
SAVING_CONDITIONS = (HEADLINE_CONDITION, "single-peer")
# The conditions that are too hard for any rule that saves work, or that have their own limit.
UNCONSTRAINED_CONDITIONS = ("hidden cluster", STRICT_CONDITION)
# The most trials of any other condition that may miss the target.
MAX_MISS_RATE = 0.055
# The most trials of a strict reviewer that may end over five points below the target.
MAX_STRICT_MISS_RATE = 0.02


class GridSearch:
    """The outcome of every case under every element of `GRID`."""

    def __init__(self, cases):
        outcomes = np.array(map_cases(_replay_grid, cases))
        self._unread_fractions, self._shortfalls = outcomes[..., 0], outcomes[..., 1]
        self._review_names = np.array([case.review_name for case in cases])
        self._conditions = np.array([case.condition for case in cases])

    def select_constants(self, held_out_review=None):
        """Return the reliable constants that leave the most unread, without the cases of one review."""
        is_training = self._review_names != held_out_review
        is_strict = self._conditions == STRICT_CONDITION
        is_reliable = (self._shortfalls[is_training & is_strict] > 0.05).mean(axis=0) <= MAX_STRICT_MISS_RATE
        for condition in set(self._conditions) - set(UNCONSTRAINED_CONDITIONS):
            shortfalls = self._shortfalls[is_training & (self._conditions == condition)]
            is_reliable &= (shortfalls > 0).mean(axis=0) <= MAX_MISS_RATE
        savings = self._unread_fractions[is_training & np.isin(self._conditions, SAVING_CONDITIONS)].mean(
            axis=0
        )
        if not is_reliable.any():
            raise ValueError(f"No element of GRID is reliable without the review {held_out_review}.")
        return GRID[np.where(is_reliable, savings, -1).argmax()]


def _replay_grid(case):
    """Return the unread fraction and the shortfall of recall under each element of `GRID`."""
    evidence = case.get_evidence()
    lengths = np.unique(np.linspace(1, len(evidence.sequence), CHECKPOINT_COUNT).astype(int))
    # The rule is not consulted before the first include.
    lengths = lengths[case.trial.labels.cumsum()[case.trial.known_count + lengths - 1] > 0]
    outcomes = []
    for constants in GRID:
        length = DefaultRule(case.settings, constants).find_first_stop(evidence, lengths) or lengths[-1]
        stop = case.trial.measure_stop(case.trial.known_count + length, case.settings.target)
        outcomes.append((1 - stop.screened_fraction, round(float(case.settings.target) - stop.recall, 9)))
    return outcomes
