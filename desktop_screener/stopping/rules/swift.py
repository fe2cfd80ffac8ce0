"""SWIFT-Active Screener's recall estimate (Howard et al. 2020)."""

from typing import override

import numpy as np

from desktop_screener.stopping.checkpoints import GainCurve
from desktop_screener.stopping.distributions import FloatArray
from desktop_screener.stopping.evidence import Evidence
from desktop_screener.stopping.posterior import RecallEstimate
from desktop_screener.stopping.rules.base import StoppingRule


class SwiftRule(StoppingRule):
    """Stop when the recall that `estimate_swift_recall` returns reaches the target."""

    @override
    def is_met(self, evidence: Evidence) -> bool:
        recall = estimate_swift_recall(evidence, self.settings.lookback)
        return recall is not None and recall >= float(self.settings.target)

    @override
    def compute_limit_ratios(self, curve: GainCurve, lengths: FloatArray) -> FloatArray:
        lookback = self.settings.lookback
        checkpoints = curve.compute_checkpoints(lengths)
        earlier_counts = checkpoints.include_counts - curve.known_include_count - lookback
        window_sizes = lengths - np.interp(earlier_counts, curve.cumulative_includes, curve.lengths, left=0)
        remaining_includes = lookback / window_sizes * checkpoints.unread_counts
        max_missed_includes = checkpoints.include_counts * float(1 / self.settings.target - 1)
        return np.asarray(remaining_includes / max_missed_includes)

    @override
    def estimate_recall(self, evidence: Evidence) -> RecallEstimate | None:
        recall = estimate_swift_recall(evidence, self.settings.lookback)
        return None if recall is None else RecallEstimate(recall, evidence.include_count * (1 / recall - 1))


def estimate_swift_recall(evidence: Evidence, lookback: int) -> float | None:
    """Return the recall if the rate of the latest `lookback` includes holds for all unread records.

    Return None unless there are more than `lookback` includes, and `lookback` of them are in the sequence.
    """
    if evidence.unread_count == 0:
        return 1.0
    offsets = evidence.get_include_offsets()
    if evidence.include_count <= lookback or len(offsets) < lookback:
        return None
    # The longest trailing window with `lookback` includes. Of the interpretations that the paper allows,
    # this one reproduces its results.
    window_size = int(offsets[lookback]) if len(offsets) > lookback else len(evidence.sequence)
    include_rate = lookback / window_size
    return evidence.include_count / (evidence.include_count + include_rate * evidence.unread_count)
