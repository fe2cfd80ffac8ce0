"""Summaries of a screening at many sequence lengths, for vectorized evaluation."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from desktop_screener.stopping.distributions import FloatArray

BIN_COUNT = 32
# Relative positions, from 0 at the start of the sequence to 1 at the checkpoint.
BIN_CENTERS = (np.arange(BIN_COUNT) + 0.5) / BIN_COUNT
# An include at relative position x has the weight x**RECENCY_EXPONENT in the recent include rate.
RECENCY_EXPONENT = 3


@dataclass(frozen=True)
class ScreeningCheckpoints:
    """Counts with one row per checkpoint. They are fractional in a forecast."""

    lengths: FloatArray
    unread_counts: FloatArray
    include_counts: FloatArray
    # The includes in each of `BIN_COUNT` equal bins of the sequence up to the checkpoint.
    histograms: FloatArray

    @cached_property
    def recent_include_counts(self) -> FloatArray:
        """The includes, weighted by recency. The weights of all records sum to a quarter of the length."""
        return np.asarray(self.histograms @ BIN_CENTERS**RECENCY_EXPONENT)

    @cached_property
    def window_sizes(self) -> FloatArray:
        """The records in each trailing window: the last bin, the last two bins, and so on."""
        return self.lengths[:, None] * np.arange(1, BIN_COUNT + 1) / BIN_COUNT

    @cached_property
    def window_include_counts(self) -> FloatArray:
        """The includes in each trailing window."""
        return self.histograms[:, ::-1].cumsum(axis=1)

    def get_max_missed_includes(self, target: Fraction) -> FloatArray:
        """Return `evidence.get_max_missed_includes` per checkpoint, interpolated for fractional counts."""
        integer_parts, fractional_parts = np.divmod(self.include_counts, 1)
        miss_numerator = target.denominator - target.numerator
        lower = integer_parts * miss_numerator // target.numerator
        upper = (integer_parts + 1) * miss_numerator // target.numerator
        return np.asarray(lower + fractional_parts * (upper - lower))


@dataclass(frozen=True)
class GainCurve:
    """The cumulative include count of a sequence, as a piecewise linear function of its length."""

    lengths: FloatArray
    cumulative_includes: FloatArray
    # The includes outside the sequence.
    known_include_count: int
    # The sequence and the unread records together.
    record_count: int
    # These are those of `Evidence`.
    outcomes: NDArray[np.int8]
    is_update: bool

    def compute_checkpoints(self, lengths: FloatArray) -> ScreeningCheckpoints:
        """Return a checkpoint for each of the positive `lengths`.

        Linear binning divides an include between the two nearest bins, so that the histogram changes
        continuously with the length.
        """
        include_counts = np.interp(lengths, self.lengths, self.cumulative_includes)
        areas = self._integrate_to(lengths[:, None] * BIN_CENTERS)
        mean_heights = np.diff(areas) * BIN_COUNT / lengths[:, None]
        return ScreeningCheckpoints(
            lengths=lengths,
            unread_counts=self.record_count - lengths,
            include_counts=self.known_include_count + include_counts,
            histograms=np.diff(mean_heights, prepend=0, append=include_counts[:, None]).clip(0),
        )

    def _integrate_to(self, positions: FloatArray) -> FloatArray:
        indices = np.searchsorted(self.lengths, positions) - 1
        end_heights = np.interp(positions, self.lengths, self.cumulative_includes)
        mean_heights = (self.cumulative_includes[indices] + end_heights) / 2
        widths = positions - self.lengths[indices]
        return np.asarray(self._cumulative_areas[indices] + widths * mean_heights)

    @cached_property
    def _cumulative_areas(self) -> FloatArray:
        mean_heights = (self.cumulative_includes[1:] + self.cumulative_includes[:-1]) / 2
        return np.append(0.0, np.diff(self.lengths) * mean_heights).cumsum()
