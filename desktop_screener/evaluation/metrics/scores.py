"""All metrics of one ranking, with their JSON keys and display names."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil
from statistics import fmean
from typing import Self

from desktop_screener.evaluation.metrics.confusion_matrix import (
    METRIC_NAMES,
    ConfusionMatrix,
    count_required_includes,
)

DEFAULT_RECALL = Fraction(95, 100)
# The fractions of the records screened at which recall and MoD are reported.
DEFAULT_FRACTIONS = tuple(Fraction(percentage, 100) for percentage in (5, 10, 20, 30, 50))
_WHOLE_RANKING_METRIC_NAMES = {"ap": "Average precision", "last_rel": "Last include"}

type Scores = dict[str, float]


@dataclass(frozen=True)
class IncludePositions:
    """The one-based positions of the includes in a ranking, which may omit some of them."""

    positions: Sequence[int]
    record_count: int
    include_count: int

    @classmethod
    def from_labels(cls, labels: Sequence[bool]) -> Self:
        """Return the positions of the includes in a complete ranking."""
        positions = [position for position, is_include in enumerate(labels, 1) if is_include]
        return cls(positions, record_count=len(labels), include_count=len(positions))

    @property
    def average_precision(self) -> float:
        """The mean precision at each include. An omitted include contributes 0."""
        return (
            sum(number / position for number, position in enumerate(self.positions, 1)) / self.include_count
        )

    def get_position(self, include_number: int) -> int:
        """Return the position of the n-th include. Omitted includes take the last positions."""
        if include_number <= len(self.positions):
            return self.positions[include_number - 1]
        return self.record_count - self.include_count + include_number

    def compute_confusion_matrix(self, recall: Fraction) -> ConfusionMatrix:
        """Return the confusion matrix at the first position that reaches `recall`."""
        true_positives = count_required_includes(self.include_count, recall)
        false_positives = self.get_position(true_positives) - true_positives
        return ConfusionMatrix(
            record_count=self.record_count,
            include_count=self.include_count,
            recall=recall,
            # CLEF TAR's record count omits some unjudged records, so the difference can be negative.
            true_negatives=max(0, self.record_count - self.include_count - false_positives),
        )

    def compute_recall(self, screened_count: int) -> float:
        """Return the recall after `screened_count` records."""
        return bisect_right(self.positions, screened_count) / self.include_count


def convert_fraction_to_count(fraction: Fraction, record_count: int) -> int:
    """Return the number of records that make up `fraction` of `record_count`, rounded up."""
    return ceil(fraction * record_count)


def compute_scores(
    includes: IncludePositions,
    extra_recalls: Iterable[Fraction] = (),
    fractions: Iterable[Fraction] = DEFAULT_FRACTIONS,
    *,
    clef: bool = False,
) -> Scores:
    """Return the metrics at `DEFAULT_RECALL` and `extra_recalls`, and the recall at each of `fractions`.

    With `clef`, WSS and `last_rel` follow CLEF TAR's official script.
    """
    compute_wss = _compute_clef_wss if clef else _compute_wss
    last_position = (
        max(includes.positions, default=0) if clef else includes.get_position(includes.include_count)
    )
    scores = {"ap": includes.average_precision, "last_rel": last_position}
    for recall in (DEFAULT_RECALL, *extra_recalls):
        metrics = includes.compute_confusion_matrix(recall).compute_metrics()
        metrics["wss"] = compute_wss(includes, recall)
        scores |= {f"{key}_{format_percentage(recall)}": value for key, value in metrics.items()}
    scores["wss_100"] = compute_wss(includes, Fraction(1))
    for fraction in fractions:
        screened_count = convert_fraction_to_count(fraction, includes.record_count)
        scores[f"recall_at_{format_percentage(fraction)}"] = includes.compute_recall(screened_count)
    return scores


def average_scores(score_sets: Sequence[Mapping[str, float]], *, clef: bool = False) -> Scores:
    """Return the mean of each metric. With `clef`, the mean of `last_rel` is rounded."""
    means = {key: fmean(scores[key] for scores in score_sets) for key in score_sets[0]}
    if clef:
        means["last_rel"] = round(means["last_rel"])
    return means


def format_percentage(fraction: Fraction) -> str:
    """Return `fraction` as a percentage without the percent sign."""
    return f"{float(fraction * 100):g}"


def format_metric_name(key: str) -> str:
    """Return the display name for a key of `Scores`."""
    if key in _WHOLE_RANKING_METRIC_NAMES:
        return _WHOLE_RANKING_METRIC_NAMES[key]
    metric, _, level = key.rpartition("_")
    return f"Recall at {level}% read" if metric == "recall_at" else f"{METRIC_NAMES[metric]}@{level}%"


def format_score(key: str, value: float) -> str:
    """Return `value` with the precision that suits the metric `key`."""
    return f"{value:,.0f}" if key == "last_rel" else f"{value:.3f}"


def format_score_rows(columns: Sequence[Mapping[str, float]]) -> list[list[str]]:
    """Return a table row for each metric: its name, then its value in each of `columns`."""
    return [
        [format_metric_name(key), *(format_score(key, scores[key]) for scores in columns)]
        for key in columns[0]
    ]


def _compute_wss(includes: IncludePositions, recall: Fraction) -> float:
    return includes.compute_confusion_matrix(recall).wss


def _compute_clef_wss(includes: IncludePositions, recall: Fraction) -> float:
    required_count = max(1, round(recall * includes.include_count))
    if required_count > len(includes.positions):
        return 0.0
    return float(recall - Fraction(includes.get_position(required_count), includes.record_count))
