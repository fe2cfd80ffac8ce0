"""The model of the final includes that are still unread. docs/stopping.md states it."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from desktop_screener.stopping.checkpoints import RECENCY_EXPONENT, ScreeningCheckpoints
from desktop_screener.stopping.distributions import FloatArray, compute_gamma_cdf, compute_gamma_quantiles
from desktop_screener.stopping.pass_rates import SINGLE_STAGE_RATES, infer_pass_rates

# Added to the recent includes: Jeffreys' prior on their rate.
_PRIOR_COUNT = 0.5
# The edges of the quadrature intervals for a gamma variable, denser in the tail that carries the risk.
_TAIL_EDGES = np.array([0, 0.01, 0.04, 0.12, 0.3, 0.6, 1])
_TAIL_LEVELS = (_TAIL_EDGES[1:] + _TAIL_EDGES[:-1]) / 2
_RATE_LEVELS = (np.arange(32) + 0.5) / 32
_MIN_INCLUDE_COUNT = 3
_MIN_SEQUENCE_LENGTH = 20
_INTERVAL_QUANTILES = (0.05, 0.95)
_DRAW_COUNT = 4000
# Keeps the relative rate finite in a sequence without an include.
_MIN_POSITIVE_COUNT = 1e-9


@dataclass(frozen=True, kw_only=True)
class ModelConstants:
    """The three constants that benchmarks.stopping fits."""

    # With a relative rate r < 1, unread records hold includes at the recent rate times a power of r. This is
    # the exponent for as many unread records as the sequence holds.
    decay_exponent: float = 3.0
    # What a typical decline of the pass rate adds to that exponent.
    pass_exponent: float = 8.0
    # The lower bound on that factor before the pass rate, for includes that the ranking cannot recognize.
    decay_floor: float = 0.1


DEFAULT_CONSTANTS = ModelConstants()


@dataclass(frozen=True)
class RecallEstimate:
    """A point estimate of recall, with a 90% interval if the method gives one."""

    recall: float
    # The expected number of the includes that `recall` refers to among the unread records.
    remaining_count: float
    interval: tuple[float, float] | None = None


@lru_cache(maxsize=1024)
def _compute_max_means(max_missed: float) -> FloatArray:
    """Return the Poisson means that exceed `max_missed` with the probabilities `_TAIL_LEVELS`."""
    return compute_gamma_quantiles(max_missed + 1, _TAIL_LEVELS)


class RecallPosterior:
    """The distribution of the recall of final includes at each checkpoint.

    Arrays have an axis for the checkpoints, and then one for the pass-rate curves.
    """

    def __init__(
        self,
        checkpoints: ScreeningCheckpoints,
        outcomes: NDArray[np.int8] | None,
        constants: ModelConstants = DEFAULT_CONSTANTS,
    ) -> None:
        """Condition on the full-text `outcomes`, which are None if every include is final."""
        self._checkpoints = checkpoints
        rates = SINGLE_STAGE_RATES if outcomes is None else infer_pass_rates(outcomes)
        self._weights = rates.weights
        self._floors = constants.decay_floor * rates.end_ratios
        sequence_counts = checkpoints.histograms.sum(axis=1, keepdims=True).clip(_MIN_POSITIVE_COUNT)
        # The recent include rate over the sequence's mean has a gamma posterior with this shape and scale.
        self._shapes = checkpoints.recent_include_counts[:, None] + _PRIOR_COUNT
        self._scales = (RECENCY_EXPONENT + 1) / sequence_counts
        self._found_counts = (checkpoints.include_counts[:, None] * rates.mean_rates).round()
        unread_ratios = (checkpoints.unread_counts / checkpoints.lengths)[:, None]
        exponents = constants.decay_exponent + constants.pass_exponent * rates.relative_declines
        self._exponents = unread_ratios * exponents
        # The unread final includes if they came at the sequence's mean rate.
        means = sequence_counts * unread_ratios * rates.mean_rates
        self._undecayed_means = means.clip(_MIN_POSITIVE_COUNT**2)

    def compute_risks(self, target: Fraction) -> FloatArray:
        """Return the probability at each checkpoint that recall is below `target`.

        A Poisson count exceeds m if its mean exceeds a gamma variable of shape m + 1. For each value of that
        variable, the mean is solved for the relative rate, whose distribution function is known.
        """
        max_missed = self._found_counts * (target.denominator - target.numerator) // target.numerator
        distinct_counts, indices = np.unique(max_missed, return_inverse=True)
        max_means = np.array([_compute_max_means(count) for count in distinct_counts.tolist()])[indices]
        limits = max_means / self._undecayed_means[..., None]
        max_rates = np.maximum(limits, limits ** (1 / (1 + self._exponents[..., None])))
        max_rates = np.minimum(max_rates, limits / self._floors[:, None])
        probabilities = compute_gamma_cdf(max_rates / self._scales[..., None], self._shapes[..., None])
        return np.asarray(1 - probabilities @ np.diff(_TAIL_EDGES) @ self._weights)

    def estimate_recall(self) -> RecallEstimate | None:
        """Return the mean recall and its interval at a single checkpoint, or None with too few includes."""
        checkpoints = self._checkpoints
        informative_count = checkpoints.include_counts.item()
        if checkpoints.lengths.item() < _MIN_SEQUENCE_LENGTH:
            # Includes outside the sequence carry no information about the include rate in it.
            informative_count = checkpoints.histograms.sum().round()
        if informative_count < _MIN_INCLUDE_COUNT:
            return None
        shape, scale = self._shapes.item(), self._scales.item()
        found_counts = self._found_counts[0].clip(1)
        # The mean is computed by quadrature, so that it does not fluctuate from one record to the next.
        rates = scale * compute_gamma_quantiles(shape, _RATE_LEVELS)
        means = self._compute_means(rates[:, None], np.arange(len(self._weights)))
        recall = float((found_counts / (found_counts + means)).mean(axis=0) @ self._weights)

        rng = np.random.default_rng(0)
        curves = rng.choice(len(self._weights), _DRAW_COUNT, p=self._weights)
        missed_counts = rng.poisson(self._compute_means(rng.gamma(shape, scale, _DRAW_COUNT), curves))
        missed_counts = missed_counts.clip(max=checkpoints.unread_counts.item())
        recalls = found_counts[curves] / (found_counts[curves] + missed_counts)
        lower, upper = np.quantile(recalls, _INTERVAL_QUANTILES).tolist()
        remaining_count = float(found_counts @ self._weights) * (1 / recall - 1)
        return RecallEstimate(recall, remaining_count, interval=(min(lower, recall), max(upper, recall)))

    def _compute_means(self, rates: FloatArray, curves: NDArray[np.intp]) -> FloatArray:
        """Return the mean unread final includes at a single checkpoint, for relative `rates` and `curves`."""
        decay_factors = (rates.clip(max=1) ** self._exponents[0, curves]).clip(self._floors[curves])
        means = self._undecayed_means[0, curves] * rates * decay_factors
        return np.asarray(means.clip(max=self._checkpoints.unread_counts.item()))
