"""Exact bounds from a random validation sample of the unread records."""

from bisect import bisect_left

from desktop_screener.stopping.distributions import ROUNDING_TOLERANCE, compute_hypergeometric_cdf


def compute_max_remaining_includes(
    unread_count: int, sample_size: int, include_count: int, confidence: float
) -> int:
    """Return the upper confidence bound on the includes outside the sample.

    The sample of `sample_size` was drawn from `unread_count` records and held `include_count` includes.
    """

    def is_rejected(remaining_count: int) -> bool:
        p_value = compute_hypergeometric_cdf(
            include_count,
            population_size=unread_count,
            include_count=include_count + remaining_count,
            sample_size=sample_size,
        )
        return _is_at_most_alpha(p_value, confidence)

    return bisect_left(range(1, unread_count - sample_size + 1), True, key=is_rejected)


def compute_sample_size(unread_count: int, max_missed_includes: int, confidence: float) -> int:
    """Return the smallest sample size that gives a bound of `max_missed_includes` if it holds no include."""

    def is_sufficient(sample_size: int) -> bool:
        p_value = compute_hypergeometric_cdf(
            0, population_size=unread_count, include_count=max_missed_includes + 1, sample_size=sample_size
        )
        return _is_at_most_alpha(p_value, confidence)

    return bisect_left(range(unread_count - max_missed_includes), True, key=is_sufficient)


def _is_at_most_alpha(p_value: float, confidence: float) -> bool:
    return p_value <= 1 - confidence + ROUNDING_TOLERANCE
