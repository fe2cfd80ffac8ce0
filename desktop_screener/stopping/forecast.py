"""The forecast of the records to screen until a stopping rule is met."""

import math
from dataclasses import replace

import numpy as np

from desktop_screener.stopping.checkpoints import RECENCY_EXPONENT
from desktop_screener.stopping.evidence import Evidence
from desktop_screener.stopping.rules.base import StoppingRule

# The fractions of the unread records at which the rule is evaluated, denser near 0.
_HORIZON_FRACTIONS = np.linspace(0, 1, 25)[:-1] ** 1.5
# The future include rate falls as this power of the position.
_DECAY_POWER = 2.5
# The horizons are evaluated in batches of this size, up to the first one at which the rule is met.
_HORIZON_BATCH_SIZE = 12


def forecast_remaining_records(rule: StoppingRule, evidence: Evidence, max_count: float = math.inf) -> int:
    """Return the approximate number of records to screen until `rule`, which is not met yet, is met.

    A result above `max_count` is only a lower bound, which takes less time.
    """
    curve = evidence.gain_curve
    horizons = _HORIZON_FRACTIONS * evidence.unread_count
    lengths = len(evidence.sequence) + horizons
    # Rates in includes per sequence length. The recent one is a mean, which the current one is below.
    recent_count = (RECENCY_EXPONENT + 1) * evidence.checkpoint.recent_include_counts.item()
    current_count = recent_count * min(1, recent_count / max(1, curve.cumulative_includes[-1]))
    future_includes = (
        current_count * (1 - (lengths[1:] / lengths[0]) ** (1 - _DECAY_POWER)) / (_DECAY_POWER - 1)
    )
    extrapolated_curve = replace(
        curve,
        lengths=np.append(curve.lengths, lengths[1:]),
        cumulative_includes=np.append(
            curve.cumulative_includes, curve.cumulative_includes[-1] + future_includes
        ),
    )
    lengths = lengths[: np.searchsorted(horizons, max_count, side="right") + 1]
    ratios = np.empty(0)
    while len(ratios) < len(lengths) and not (ratios[1:] < 1).any():
        batch = lengths[len(ratios) :][:_HORIZON_BATCH_SIZE]
        ratios = np.append(ratios, rule.compute_limit_ratios(extrapolated_curve, batch))
    # Every rule is met once no record is unread. Before that horizon, this ratio yields a lower bound.
    ratios = np.append(ratios, 0)
    horizons = np.append(horizons, evidence.unread_count)
    index = 1 + int((ratios[1:] < 1).argmax())
    crossing = np.interp(
        1, [ratios[index], max(1, ratios[index - 1])], [horizons[index], horizons[index - 1]]
    )
    return max(1, math.ceil(crossing))
