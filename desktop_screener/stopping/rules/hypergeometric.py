"""The hypergeometric stopping test (Callaghan and Müller-Hansen 2020)."""

import math
from bisect import bisect_left
from dataclasses import replace
from fractions import Fraction
from typing import override

import numpy as np
from numpy.typing import NDArray

from desktop_screener.stopping.checkpoints import GainCurve, ScreeningCheckpoints
from desktop_screener.stopping.distributions import (
    MIN_LOG_PROBABILITY,
    ROUNDING_TOLERANCE,
    FloatArray,
    compute_hypergeometric_cdf,
    compute_negative_binomial_cdf,
)
from desktop_screener.stopping.evidence import Evidence, get_max_missed_includes
from desktop_screener.stopping.rules.base import StoppingRule

# Arrays of this length fit in the CPU cache.
_WINDOW_BATCH_SIZE = 4096


class HypergeometricRule(StoppingRule):
    """Stop when the null hypothesis that recall is below the target is rejected."""

    @override
    def is_met(self, evidence: Evidence) -> bool:
        return _is_significant(compute_p_value(evidence, self.settings.target), self.settings.confidence)

    @override
    def compute_limit_ratios(self, curve: GainCurve, lengths: FloatArray) -> FloatArray:
        p_values = approximate_p_values(curve.compute_checkpoints(lengths), self.settings.target)
        return p_values / (1 - self.settings.confidence)

    @override
    def find_first_stop(self, evidence: Evidence, lengths: NDArray[np.intp]) -> int | None:
        if len(lengths) == 0:
            return None
        # Branch and bound. Moving the includes after `first_length` out of the sequence gives a lower
        # bound on the p-value at all `lengths`.
        first_length, last_length = int(lengths[0]), int(lengths[-1])
        last_evidence = evidence.truncate_sequence(last_length)
        sequence = last_evidence.sequence.copy()
        sequence[first_length:] = False
        if not self.is_met(replace(last_evidence, sequence=sequence)):
            return None
        if first_length == last_length:
            return first_length
        for half in np.array_split(lengths, 2):
            stop_length = self.find_first_stop(evidence, half)
            if stop_length is not None:
                return stop_length
        return None


def compute_p_value(evidence: Evidence, target: Fraction) -> float:
    """Return the smallest p-value of any trailing window, for the hypothesis of a recall below `target`."""
    if len(evidence.sequence) == 0:
        return 1.0
    p_value, _ = _find_best_window(evidence, _get_null_missed_count(evidence, target))
    return p_value


def find_established_percent(evidence: Evidence, confidence: float) -> int:
    """Return the highest whole-percent target recall at which the test passes, or 0 if there is none."""

    def is_failed(percent: int) -> bool:
        return not _is_significant(compute_p_value(evidence, Fraction(percent, 100)), confidence)

    # The p-value does not decrease as the target rises.
    return bisect_left(range(1, 101), True, key=is_failed)


def approximate_p_values(checkpoints: ScreeningCheckpoints, target: Fraction) -> FloatArray:
    """Return `compute_p_value` per checkpoint, approximated by whole bins and sampling with replacement."""
    shapes = checkpoints.window_include_counts + 1
    means = shapes * checkpoints.unread_counts[:, None] / checkpoints.window_sizes
    cdf = compute_negative_binomial_cdf(checkpoints.get_max_missed_includes(target)[:, None], means, shapes)
    return np.asarray(1 - cdf.max(axis=1))


def count_excludes_to_pass(evidence: Evidence, target: Fraction, confidence: float) -> int:
    """Return the minimum number of further consecutive excludes after which the test passes."""
    missed_count = _get_null_missed_count(evidence, target)

    def count_excludes_for_window(window_size: int, upper_bound: int) -> int:
        window_includes = int(np.count_nonzero(evidence.sequence[::-1][:window_size]))

        def is_sufficient(exclude_count: int) -> bool:
            p_value = compute_hypergeometric_cdf(
                window_includes,
                population_size=evidence.unread_count + window_size,
                include_count=window_includes + missed_count,
                sample_size=window_size + exclude_count,
            )
            return _is_significant(p_value, confidence)

        return bisect_left(range(upper_bound), True, key=is_sufficient)

    # The count for any window is an upper bound. It is minimal once no window passes with one fewer.
    upper_bound = max(0, evidence.unread_count - missed_count + 1)
    upper_bound = count_excludes_for_window(_estimate_best_window_size(evidence, missed_count), upper_bound)
    while upper_bound > 0:
        p_value, window_size = _find_best_window(evidence, missed_count, extra_excludes=upper_bound - 1)
        if not _is_significant(p_value, confidence):
            break
        upper_bound = count_excludes_for_window(window_size, upper_bound - 1)
    if len(evidence.sequence) == 0:
        return max(1, upper_bound)
    return upper_bound


def _is_significant(p_value: float, confidence: float) -> bool:
    return p_value < 1 - confidence - ROUNDING_TOLERANCE


def _get_null_missed_count(evidence: Evidence, target: Fraction) -> int:
    """Return the minimum number of unread includes for which recall is below `target`."""
    return get_max_missed_includes(evidence.include_count, target) + 1


def _estimate_best_window_size(evidence: Evidence, missed_count: int) -> int:
    """Return the window that needs the fewest excludes by a normal approximation, to seed the search."""
    window_sizes = np.append(evidence.get_include_offsets(), len(evidence.sequence))
    ranks = np.arange(1.0, len(window_sizes) + 1)
    fractions = ranks / (ranks + missed_count)
    fractions += 2 * np.sqrt(fractions * (1 - fractions) / (ranks + missed_count + 1))
    exclude_counts = fractions * (evidence.unread_count + window_sizes) - window_sizes
    return int(window_sizes[exclude_counts.argmin()])


def _find_best_window(evidence: Evidence, missed_count: int, extra_excludes: int = 0) -> tuple[float, int]:
    """Return the smallest p-value and the size of its window, after `extra_excludes` further excludes.

    The size does not count those excludes. Extending a window by one record changes its p-value by one
    term, so a cumulative sum replaces one call of the distribution function per window.
    """
    unread_count = evidence.unread_count - extra_excludes
    if missed_count > unread_count:
        return 0.0, 0
    p_value = compute_hypergeometric_cdf(
        0, population_size=evidence.unread_count, include_count=missed_count, sample_size=extra_excludes
    )
    best_window = (p_value, 0)
    log_mass = math.log(p_value)
    include_count = 0.0
    reversed_sequence = evidence.sequence[::-1]
    for start in range(0, len(reversed_sequence), _WINDOW_BATCH_SIZE):
        labels = reversed_sequence[start : start + _WINDOW_BATCH_SIZE]
        sample_sizes = extra_excludes + np.arange(start + 1.0, start + len(labels) + 1)
        population_sizes = sample_sizes + unread_count
        include_counts = include_count + labels.astype(float).cumsum()
        exclude_counts = sample_sizes - include_counts
        # The records with the same label as the one that extends the window.
        sample_matches = np.where(labels, include_counts, exclude_counts)
        population_matches = sample_matches + np.where(labels, missed_count, unread_count - missed_count)
        # The log probability that exactly `missed_count` includes are unread, before each extension.
        mass_ratios = population_matches * sample_sizes / (sample_matches * population_sizes)
        log_masses = np.append(log_mass, np.log(mass_ratios)).cumsum()
        masses = np.exp(log_masses[:-1].clip(MIN_LOG_PROBABILITY))
        increments = np.where(labels, exclude_counts / sample_matches, -1.0) * masses / population_sizes
        p_values = p_value + missed_count * increments.cumsum()
        index = int(p_values.argmin())
        best_window = min(best_window, (max(0.0, float(p_values[index])), start + index + 1))
        p_value = p_values[-1]
        log_mass = log_masses[-1]
        include_count = include_counts[-1]
    return best_window
