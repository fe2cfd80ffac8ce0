"""Metrics of a completed screening, and the replay of the stopping rules on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from desktop_screener.core.settings import RuleName, Settings
from desktop_screener.evaluation.metrics.confusion_matrix import count_required_includes
from desktop_screener.stopping.advice import Advice, compute_advice
from desktop_screener.stopping.evidence import Evidence
from desktop_screener.stopping.full_text_check import add_outcomes, select_check_indices
from desktop_screener.stopping.posterior import DEFAULT_CONSTANTS, ModelConstants
from desktop_screener.stopping.replay import find_first_stop
from desktop_screener.stopping.status import compute_advice_after

RULE_NAMES = {
    RuleName.DEFAULT: "Default rule",
    RuleName.SWIFT: "SWIFT's rule",
    RuleName.HYPERGEOMETRIC: "Hypergeometric test",
}
REPLAY_ACTIVITY = "Replaying the stopping rules"
FULL_TEXT_CHECK_KEY = "full_text_check"
# The number of evenly spaced points at which a simulated reviewer looks for a full-text check.
_CHECK_POINT_COUNT = 200


@dataclass(frozen=True)
class StopMetrics:
    """The metrics of Howard et al. 2020 at a stopping point. WSS is work saved over sampling."""

    screened_count: int
    screened_fraction: float
    recall: float
    theoretical_wss: float
    # The full texts that were assessed before the stop.
    assessed_count: int = 0

    @property
    def obtained_wss(self) -> float:
        """The WSS at the recall that was reached."""
        return self.recall - self.screened_fraction

    @property
    def cost(self) -> float:
        """The WSS that is lost because the true recall is unknown during screening."""
        return self.theoretical_wss - self.obtained_wss

    def to_dict(self) -> dict[str, float]:
        """Return the metrics under their documented JSON keys."""
        return {
            "read": self.screened_count,
            "screened": self.screened_fraction,
            "recall": self.recall,
            "theoretical_wss": self.theoretical_wss,
            "obtained_wss": self.obtained_wss,
            "cost": self.cost,
            "assessed": self.assessed_count,
        }


@dataclass(frozen=True)
class Trial:
    """The reviewer's labels of all records in screening order.

    Recall is judged on `final_labels` if there are any, which the stopping rules never see.
    The first `known_count` records were decided beforehand, so they are no evidence for stopping.
    """

    labels: NDArray[np.bool_]
    known_count: int = 0
    final_labels: NDArray[np.bool_] | None = None
    # See `Evidence.is_update`.
    is_update: bool = False

    @property
    def true_labels(self) -> NDArray[np.bool_]:
        """The labels on which recall is judged."""
        return self.labels if self.final_labels is None else self.final_labels

    def compute_recall(self, screened_count: int) -> float:
        """Return the true recall after `screened_count` records."""
        return int(self.true_labels[:screened_count].sum()) / int(self.true_labels.sum())

    def compute_wss(self, target: Fraction) -> float:
        """Return the WSS of stopping exactly where the true recall reaches `target`."""
        positions = np.flatnonzero(self.true_labels) + 1
        stop_position = int(positions[count_required_includes(len(positions), target) - 1])
        return float(target) - stop_position / len(self.labels)

    def compute_loss(self) -> float:
        """Return the fraction of include-exclude pairs in which the exclude was screened first."""
        labels = self.true_labels
        pair_count = int(labels.sum()) * int((~labels).sum())
        return int((~labels).cumsum()[labels].sum()) / max(pair_count, 1)

    def compute_advice(self, screened_count: int, settings: Settings) -> Advice:
        """Return the stopping advice that the product gives after `screened_count` records."""
        is_evidence = np.arange(screened_count) >= self.known_count
        return compute_advice_after(self.labels[:screened_count], is_evidence, len(self.labels), settings)

    def evaluate_rule(self, settings: Settings, constants: ModelConstants = DEFAULT_CONSTANTS) -> StopMetrics:
        """Return the metrics where `settings.rule` first advises stopping, or at the end if it never does."""
        record_count = len(self.labels)
        known_include_count = int(self.labels[: self.known_count].sum())
        known_exclude_count = self.known_count - known_include_count
        evidence_count = find_first_stop(
            self.labels[self.known_count :],
            known_include_count,
            known_exclude_count,
            record_count,
            settings,
            constants,
            is_update=self.is_update,
        )
        screened_count = record_count if evidence_count is None else self.known_count + evidence_count
        return self.measure_stop(screened_count, settings.target)

    def evaluate_full_text_checks(self, settings: Settings) -> StopMetrics:
        """Return the metrics of the default rule for a reviewer who accepts every full-text check offered."""
        settings = replace(settings, rule=RuleName.DEFAULT)
        sequence = self.labels[self.known_count :]
        has_passed = self.true_labels[self.known_count :][sequence]
        evidence = Evidence(sequence, int(self.labels.sum()), unread_count=0, is_update=self.is_update)
        grid = np.linspace(1, len(sequence), _CHECK_POINT_COUNT).astype(int).tolist()
        unchecked_length = self.evaluate_rule(settings).screened_count - self.known_count
        for length in sorted({*grid, unchecked_length}):
            exclude_count = int(np.count_nonzero(~self.labels[: self.known_count + length]))
            current = evidence.truncate_sequence(length)
            advice = compute_advice(current, settings, exclude_count=exclude_count)
            while advice.full_text_check:
                indices = select_check_indices(current)
                evidence = add_outcomes(evidence, indices, has_passed[indices])
                current = evidence.truncate_sequence(length)
                advice = compute_advice(current, settings, exclude_count=exclude_count)
            if advice.can_stop:
                break
        metrics = self.measure_stop(min(self.known_count + length, len(self.labels)), settings.target)
        return replace(metrics, assessed_count=int(np.count_nonzero(evidence.outcomes)))

    def measure_stop(self, screened_count: int, target: Fraction) -> StopMetrics:
        """Return the metrics of stopping after `screened_count` records."""
        return StopMetrics(
            screened_count=screened_count,
            screened_fraction=screened_count / len(self.labels),
            recall=self.compute_recall(screened_count),
            theoretical_wss=self.compute_wss(target),
        )

    def evaluate_all_rules(self, settings: Settings) -> dict[RuleName, StopMetrics]:
        """Return the result of `evaluate_rule` for every stopping rule."""
        return {rule: self.evaluate_rule(replace(settings, rule=rule)) for rule in RuleName}


def average_stop_metrics(stops: Sequence[StopMetrics], target: Fraction) -> dict[str, float]:
    """Return the mean of each metric by JSON key. `on_target` is the fraction that reached `target`."""
    rows = [stop.to_dict() | {"on_target": stop.recall >= float(target)} for stop in stops]
    return {key: fmean(row[key] for row in rows) for key in rows[0]}
