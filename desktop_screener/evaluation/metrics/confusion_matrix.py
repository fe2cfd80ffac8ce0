"""Metrics of a ranking that is truncated where it reaches a given recall (Kusa et al. 2023 and 2024)."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, sqrt

METRIC_NAMES = {
    "wss": "WSS",
    "wss_min": "Least WSS",
    "wss_max": "Greatest WSS",
    "tnr": "TNR",
    "precision": "Precision",
    "np": "nP",
    "snp": "snP",
}


def count_required_includes(include_count: int, recall: Fraction) -> int:
    """Return the smallest number of includes that reaches `recall`."""
    return ceil(recall * include_count)


@dataclass(frozen=True, kw_only=True)
class ConfusionMatrix:
    """The confusion matrix at a fixed recall, where rankings differ only in their true negatives."""

    record_count: int
    include_count: int
    recall: Fraction
    true_negatives: int

    @property
    def exclude_count(self) -> int:
        """The number of excludes in the whole ranking."""
        return self.record_count - self.include_count

    @property
    def true_positives(self) -> int:
        """The number of includes that are screened."""
        return count_required_includes(self.include_count, self.recall)

    @property
    def false_negatives(self) -> int:
        """The number of includes that are not screened."""
        return self.include_count - self.true_positives

    @property
    def unscreened_count(self) -> int:
        """The number of records after the cutoff."""
        return self.true_negatives + self.false_negatives

    @property
    def wss(self) -> float:
        """The work saved over sampling."""
        return self._compute_wss(self.true_negatives)

    @property
    def wss_min(self) -> float:
        """The WSS of the worst possible ranking."""
        return self._compute_wss(0)

    @property
    def wss_max(self) -> float:
        """The WSS of the best possible ranking."""
        return self._compute_wss(self.exclude_count)

    @property
    def tnr(self) -> float:
        """The true negative rate, which equals min-max normalized WSS. It is 0 if there are no excludes."""
        return self.true_negatives / max(1, self.exclude_count)

    @property
    def precision(self) -> float:
        """The fraction of includes among the screened records."""
        return self.true_positives / (self.record_count - self.unscreened_count)

    @property
    def normalized_precision(self) -> float:
        """The min-max normalized precision (nP)."""
        return self.precision * self.tnr

    def compute_metrics(self) -> dict[str, float]:
        """Return all metrics under the keys of `METRIC_NAMES`."""
        return {
            "wss": self.wss,
            "wss_min": self.wss_min,
            "wss_max": self.wss_max,
            "tnr": self.tnr,
            "precision": self.precision,
            "np": self.normalized_precision,
            "snp": sqrt(self.normalized_precision),
        }

    def _compute_wss(self, true_negatives: int) -> float:
        return float(Fraction(true_negatives + self.false_negatives, self.record_count) - (1 - self.recall))
