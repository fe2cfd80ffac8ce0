"""Vectorized distribution functions on `scipy.special`, which is imported on first use.

The window opens before SciPy is loaded. `scipy.stats` has too much overhead per call for each decision,
and rounds down the fractional counts that the forecast passes.
"""

import math

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.float64]

# Smaller log probabilities are clipped: they do not affect a sum, and underflow is slow.
MIN_LOG_PROBABILITY = -100
# A probability within this distance of a significance level is treated as equal to it.
ROUNDING_TOLERANCE = 1e-9


def compute_negative_binomial_cdf(count: FloatArray, mean: FloatArray, shape: FloatArray) -> FloatArray:
    """Return P(X <= count) for a negative binomial X with variance `mean + mean**2 / shape`."""
    from scipy.special import betainc

    return np.asarray(betainc(shape, count + 1, shape / (shape + mean)))


def compute_gamma_cdf(value: FloatArray, shape: FloatArray) -> FloatArray:
    """Return P(X <= value) for a gamma X with scale 1."""
    from scipy.special import gammainc

    return np.asarray(gammainc(shape, value))


def compute_gamma_quantiles(shape: FloatArray | float, levels: FloatArray) -> FloatArray:
    """Return the quantiles at `levels` of a gamma distribution with scale 1."""
    from scipy.special import gammaincinv

    return np.asarray(gammaincinv(shape, levels))


def compute_hypergeometric_cdf(
    count: int, *, population_size: int, include_count: int, sample_size: int
) -> float:
    """Return the probability of at most `count` includes in a sample drawn without replacement."""
    from scipy.special import gammaln

    exclude_count = population_size - include_count
    counts = np.arange(max(0, sample_size - exclude_count), min(count, include_count, sample_size) + 1)
    # The margins and cells of the contingency table of label against membership of the sample.
    margins = (include_count, exclude_count, sample_size, population_size - sample_size)
    cells = np.array(
        [counts, include_count - counts, sample_size - counts, exclude_count - sample_size + counts]
    )
    log_numerator = sum(math.lgamma(margin + 1) for margin in margins) - math.lgamma(population_size + 1)
    log_probabilities = log_numerator - gammaln(cells + 1).sum(axis=0)
    # Rounding can take the sum slightly above 1.
    return min(1.0, float(np.exp(np.maximum(log_probabilities, MIN_LOG_PROBABILITY)).sum()))
