"""The interface of a stopping rule."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from desktop_screener.core.settings import Settings
from desktop_screener.stopping.checkpoints import GainCurve, ScreeningCheckpoints
from desktop_screener.stopping.distributions import FloatArray
from desktop_screener.stopping.evidence import Evidence
from desktop_screener.stopping.posterior import (
    DEFAULT_CONSTANTS,
    ModelConstants,
    RecallEstimate,
    RecallPosterior,
)


@dataclass(frozen=True)
class StoppingRule(ABC):
    """A criterion for stopping at the target recall and confidence of `settings`."""

    settings: Settings
    constants: ModelConstants = DEFAULT_CONSTANTS

    @abstractmethod
    def is_met(self, evidence: Evidence) -> bool:
        """Return whether screening may stop. `evidence` has a sequence, an include and an unread record."""

    @abstractmethod
    def compute_limit_ratios(self, curve: GainCurve, lengths: FloatArray) -> FloatArray:
        """Return the rule's statistic divided by its limit at each of `lengths`: below 1 where it is met.

        The forecast passes an extrapolated `curve` with fractional counts, so an approximation suffices.
        """

    def estimate_recall(self, evidence: Evidence) -> RecallEstimate | None:
        """Return the estimate to display with this rule, or None if `evidence` is insufficient."""
        return self.create_posterior(evidence.checkpoint, evidence.outcomes).estimate_recall()

    def create_posterior(
        self, checkpoints: ScreeningCheckpoints, outcomes: NDArray[np.int8]
    ) -> RecallPosterior:
        """Return the posterior at `checkpoints`. A single-stage review has no full-text `outcomes`."""
        return RecallPosterior(
            checkpoints, None if self.settings.is_single_stage else outcomes, self.constants
        )

    def find_first_stop(self, evidence: Evidence, lengths: NDArray[np.intp]) -> int | None:
        """Return the first of the ascending sequence `lengths` at which the rule is met, or None.

        A subclass may override this linear search with a faster one that gives the same result.
        """
        for length in map(int, lengths):
            if self.is_met(evidence.truncate_sequence(length)):
                return length
        return None
