"""The default rule, which limits the model's probability of missing the target. See docs/stopping.md."""

from fractions import Fraction
from typing import override

import numpy as np
from numpy.typing import NDArray

from desktop_screener.stopping.checkpoints import GainCurve
from desktop_screener.stopping.distributions import FloatArray
from desktop_screener.stopping.evidence import Evidence
from desktop_screener.stopping.rules.base import StoppingRule

_CHECKPOINT_BATCH_SIZE = 96
# The model is fitted at this target and too hopeful further from the end, so a lower one is raised halfway.
_FITTED_TARGET = Fraction(95, 100)
# A trained model finds the easy includes at once, so the include rate falls faster than the risk does.
_UPDATE_RISK_FACTOR = 0.5


class DefaultRule(StoppingRule):
    """Stop when the posterior probability of the target recall exceeds the confidence."""

    @override
    def is_met(self, evidence: Evidence) -> bool:
        curve = evidence.gain_curve
        return bool(self.compute_limit_ratios(curve, curve.lengths[-1:]).item() < 1)

    @override
    def compute_limit_ratios(self, curve: GainCurve, lengths: FloatArray) -> FloatArray:
        posterior = self.create_posterior(curve.compute_checkpoints(lengths), curve.outcomes)
        target = self.settings.target
        max_risk = 1 - self.settings.confidence
        if curve.is_update and not self.settings.is_single_stage:
            max_risk *= _UPDATE_RISK_FACTOR
        return posterior.compute_risks(max(target, (target + _FITTED_TARGET) / 2)) / max_risk

    @override
    def find_first_stop(self, evidence: Evidence, lengths: NDArray[np.intp]) -> int | None:
        if evidence.outcomes.any():
            # The pass rates then differ from one length to the next.
            return super().find_first_stop(evidence, lengths)
        for start in range(0, len(lengths), _CHECKPOINT_BATCH_SIZE):
            batch = lengths[start : start + _CHECKPOINT_BATCH_SIZE]
            is_met = self.compute_limit_ratios(evidence.gain_curve, batch.astype(float)) < 1
            if is_met.any():
                return int(batch[is_met.argmax()])
        return None
