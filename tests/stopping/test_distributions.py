"""Tests of the distribution functions against `scipy.stats`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from desktop_screener.stopping.distributions import (
    compute_hypergeometric_cdf,
    compute_negative_binomial_cdf,
)

COUNTS = np.arange(500.0)


@given(st.floats(0.01, 500), st.floats(0.4, 100))
def test_compute_negative_binomial_cdf_matches_scipy_in_both_tails(mean, shape):
    distribution = stats.nbinom(shape, shape / (shape + mean))
    cdf = compute_negative_binomial_cdf(COUNTS, mean, shape)
    assert distribution.mean() == pytest.approx(mean)
    np.testing.assert_allclose(cdf, distribution.cdf(COUNTS), rtol=1e-9, atol=1e-100)
    np.testing.assert_allclose(1 - cdf, distribution.sf(COUNTS), rtol=1e-6, atol=1e-14)


def test_compute_negative_binomial_cdf_increases_between_integer_counts():
    assert (np.diff(compute_negative_binomial_cdf(np.array([2, 2.5, 3]), 4.0, 2.0)) > 0).all()


@given(st.data(), st.integers(1, 50) | st.integers(1, 100_000))
def test_compute_hypergeometric_cdf_matches_scipy(data, population_size):
    include_count = data.draw(st.integers(0, population_size))
    sample_size = data.draw(st.integers(0, population_size))
    # Counts near the mean, where the distribution function is neither 0 nor 1.
    count = include_count * sample_size // population_size + data.draw(st.integers(-5, 5))
    probability = compute_hypergeometric_cdf(
        count, population_size=population_size, include_count=include_count, sample_size=sample_size
    )
    expected = stats.hypergeom.cdf(count, population_size, include_count, sample_size)
    assert probability == pytest.approx(expected, abs=1e-8)
