"""The change in an outcome's pooled effect when some of its studies are missed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import isclose
from statistics import fmean

from desktop_screener.evaluation.meta_analysis.pooling import PooledEffect, pool_outcome
from desktop_screener.evaluation.meta_analysis.studies import Outcome


class BiasDirection(StrEnum):
    """How the estimate from the found studies compares with the estimate from all studies."""

    EQUAL = "equal"
    OVERESTIMATE = "overestimate"
    UNDERESTIMATE = "underestimate"


@dataclass(frozen=True, kw_only=True)
class OutcomeChange:
    """An outcome pooled with all studies (`original`) and without the missed studies (`partial`)."""

    outcome: Outcome
    missed_studies: tuple[str, ...]
    original: PooledEffect
    # None if no estimable study remains.
    partial: PooledEffect | None

    @property
    def magnitude(self) -> float:
        """The magnitude of difference (MoD), as a fraction of the original estimate."""
        if self.partial is None:
            return 1.0
        if self.original.estimate == 0:
            return 0.0 if self.partial.estimate == 0 else 1.0
        return abs(self.partial.estimate / self.original.estimate - 1)

    @property
    def interval_distance(self) -> float | None:
        """The distance of the partial estimate from the original confidence interval."""
        if self.partial is None:
            return None
        interval = self.original.interval
        return max(0.0, interval.ci_lower - self.partial.estimate, self.partial.estimate - interval.ci_upper)

    @property
    def direction(self) -> BiasDirection | None:
        """The direction in which the partial estimate differs from the original."""
        if self.partial is None:
            return None
        if isclose(self.partial.estimate, self.original.estimate, abs_tol=1e-12):
            return BiasDirection.EQUAL
        if self.partial.estimate > self.original.estimate:
            return BiasDirection.OVERESTIMATE
        return BiasDirection.UNDERESTIMATE

    @property
    def has_same_sign(self) -> bool:
        """Whether both estimates are on the same side of the null value."""
        if self.partial is None:
            return False
        return self._get_sign(self.partial.estimate) == self._get_sign(self.original.estimate)

    @property
    def conclusion_change(self) -> str | None:
        """The description of the most severe change to the conclusion, or None if it is unchanged."""
        if self.partial is None:
            return "No study left"
        if not self.has_same_sign:
            return "Direction changes"
        is_significant = self._is_significant(self.partial)
        if is_significant != self._is_significant(self.original):
            return "Becomes significant" if is_significant else "No longer significant"
        return "Outside the interval" if self.interval_distance else None

    def _get_sign(self, value: float) -> int:
        if value == self.outcome.null_value:
            return 0
        return 1 if value > self.outcome.null_value else -1

    def _is_significant(self, pooled: PooledEffect) -> bool:
        return self._get_sign(pooled.interval.ci_lower) == self._get_sign(pooled.interval.ci_upper)


def compute_outcome_changes(
    outcomes: Sequence[Outcome], missed_studies: Collection[str]
) -> list[OutcomeChange]:
    """Return the change in each estimable outcome when `missed_studies` are omitted."""
    return [
        OutcomeChange(
            outcome=outcome,
            missed_studies=tuple(study for study in outcome.studies if study in missed_studies),
            original=original,
            partial=pool_outcome(outcome, missed_studies),
        )
        for outcome in outcomes
        if (original := pool_outcome(outcome))
    ]


def average_changes(changes: Sequence[OutcomeChange]) -> dict[str, float | None]:
    """Return the means over `changes` by JSON key. `distance` covers only the estimable outcomes."""
    distances = [change.interval_distance for change in changes if change.interval_distance is not None]
    return {
        "mod": fmean(change.magnitude for change in changes),
        "distance": fmean(distances) if distances else None,
        "overestimated": fmean(change.direction is BiasDirection.OVERESTIMATE for change in changes),
        "underestimated": fmean(change.direction is BiasDirection.UNDERESTIMATE for change in changes),
        "same_sign": fmean(change.has_same_sign for change in changes),
        "estimable": fmean(change.partial is not None for change in changes),
    }
