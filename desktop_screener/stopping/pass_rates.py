"""The rates at which title and abstract includes pass full-text assessment. See docs/stopping.md."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from desktop_screener.stopping.distributions import FloatArray

# The logarithm of the factor by which the pass rate typically falls from the first include to the latest.
_TYPICAL_DECLINE = 1.2
_PRIOR_SHAPE = 4
_MIN_TYPICAL_RELATIVE_DECLINE = 0.75
_MIN_LATE_PASS_COUNT = 2
_MAX_RATE = 0.99
# The grid: a row for each decline, as a multiple of the typical one, and a column for each mean pass rate.
_MEAN_RATES, _RELATIVE_DECLINES = np.meshgrid((np.arange(6) + 0.5) / 6, (np.arange(8) + 0.5) * 0.4)
# A gamma prior with a mean of 1 on the decline, and a uniform one on the mean rate.
_LOG_PRIORS = np.log(_RELATIVE_DECLINES ** (_PRIOR_SHAPE - 1)) - _PRIOR_SHAPE * _RELATIVE_DECLINES


class Outcome(IntEnum):
    """The result of an include's full-text assessment."""

    FAILED = -1
    UNASSESSED = 0
    PASSED = 1


@dataclass(frozen=True, kw_only=True)
class PassRates:
    """A discrete posterior over pass-rate curves, with one element per curve in each array.

    A curve falls exponentially from the first include to the latest.
    """

    weights: FloatArray
    # As a multiple of the typical decline.
    relative_declines: FloatArray
    # The curve's mean over the includes found.
    mean_rates: FloatArray

    @cached_property
    def end_ratios(self) -> FloatArray:
        """The pass rate at the latest include divided by the mean rate."""
        from scipy.special import exprel

        return np.asarray(1 / exprel(_TYPICAL_DECLINE * self.relative_declines))


SINGLE_STAGE_RATES = PassRates(weights=np.ones(1), relative_declines=np.zeros(1), mean_rates=np.ones(1))


def infer_pass_rates(outcomes: NDArray[np.int8]) -> PassRates:
    """Return the posterior given the `outcomes` of the sequence's includes, in the order found.

    Only the earlier half of the includes updates the mean rate. Late failures would otherwise be attributed
    to a low rate throughout, which says nothing about the unread records relative to those found.
    """
    return _infer_pass_rates(outcomes.astype(np.int8).tobytes())


# One advice needs the rates of up to three sets of outcomes, and an exclude changes none of them.
@lru_cache(maxsize=8)
def _infer_pass_rates(outcome_bytes: bytes) -> PassRates:
    outcomes = np.frombuffer(outcome_bytes, np.int8)
    indices = np.flatnonzero(outcomes)
    has_passed = outcomes[indices] == Outcome.PASSED
    positions = (indices + 0.5) / max(1, len(outcomes))
    declines = _TYPICAL_DECLINE * _RELATIVE_DECLINES[..., None]
    first_rates = _MEAN_RATES[..., None] * declines / -np.expm1(-declines)
    rates = (first_rates * np.exp(-declines * positions)).clip(max=_MAX_RATE)
    log_likelihoods = np.log(np.where(has_passed, rates, 1 - rates))
    early_weights = _normalize_weights(_LOG_PRIORS + log_likelihoods[..., positions < 0.5].sum(axis=-1))
    decline_weights = _normalize_weights(_LOG_PRIORS + log_likelihoods.sum(axis=-1), axis=0)
    weights = early_weights.sum(axis=0) * decline_weights
    return PassRates(
        weights=weights.ravel(),
        relative_declines=_RELATIVE_DECLINES.ravel(),
        mean_rates=_MEAN_RATES.ravel(),
    )


def has_late_passes(outcomes: NDArray[np.int8]) -> bool:
    """Return whether late includes have passed, and the pass rate declines less than is typical."""
    if np.count_nonzero(outcomes[len(outcomes) // 2 :] == Outcome.PASSED) < _MIN_LATE_PASS_COUNT:
        return False
    rates = infer_pass_rates(outcomes)
    return bool(rates.relative_declines @ rates.weights < _MIN_TYPICAL_RELATIVE_DECLINE)


def _normalize_weights(log_weights: FloatArray, axis: int | None = None) -> FloatArray:
    """Return the probabilities along `axis` that are proportional to `exp(log_weights)`."""
    weights = np.exp(log_weights - log_weights.max(axis=axis))
    return np.asarray(weights / weights.sum(axis=axis))
