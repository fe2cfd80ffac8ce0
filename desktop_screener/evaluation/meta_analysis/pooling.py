"""The pooled effect and the heterogeneity of an outcome."""

from collections.abc import Container
from dataclasses import dataclass, replace
from math import exp
from statistics import NormalDist
from typing import NamedTuple

from desktop_screener.evaluation.meta_analysis.effects import compute_effect_size
from desktop_screener.evaluation.meta_analysis.estimators import (
    estimate_inverse_variance,
    estimate_mantel_haenszel,
)
from desktop_screener.evaluation.meta_analysis.studies import (
    DichotomousData,
    EffectSize,
    Outcome,
    PoolingMethod,
    Review,
    StudyResult,
)

# A very large standard error gives a confidence limit that would overflow `exp`.
_MAX_LOGARITHM = 700


class ConfidenceInterval(NamedTuple):
    """An estimate with its confidence limits. Ratios are on their natural scale. The fields are JSON keys."""

    estimate: float
    ci_lower: float
    ci_upper: float

    def __str__(self) -> str:
        scale = max(map(abs, self))
        lower = format_number(self.ci_lower, scale)
        upper = format_number(self.ci_upper, scale)
        return f"{format_number(self.estimate, scale)} ({lower} to {upper})"


@dataclass(frozen=True, kw_only=True)
class PooledEffect:
    """The result of a meta-analysis."""

    interval: ConfidenceInterval
    cochran_q: float
    i_squared_percent: float
    tau_squared: float
    # The weight of each estimable result. The weights sum to 1.
    weights: dict[StudyResult, float]

    @property
    def estimate(self) -> float:
        """The point estimate."""
        return self.interval.estimate

    @property
    def study_count(self) -> int:
        """The number of studies that have an estimable result."""
        return len({result.study for result in self.weights})


def format_number(value: float, scale: float = 0) -> str:
    """Return `value` with a precision that suits `scale`, the largest magnitude that is shown with it."""
    scale = scale or abs(value)
    if 0 < scale < 0.01 or abs(value) >= 1e6:
        format_spec = "z.2g"
    elif 0 < scale < 0.1:
        format_spec = "z.3f"
    else:
        format_spec = "z.2f"
    return format(value, format_spec).replace("-", "−")


def pool_outcome(outcome: Outcome, omitted_studies: Container[str] = ()) -> PooledEffect | None:
    """Return the pooled effect without `omitted_studies`, or None if no estimable study remains."""
    results, effects = [], []
    for result in outcome.results:
        if result.study not in omitted_studies and (
            size := compute_effect_size(result.data, outcome.measure)
        ):
            results.append(result)
            effects.append(size)
    if not results:
        return None
    degrees_of_freedom = len(effects) - 1
    pooled, weights = estimate_inverse_variance(effects)
    # The denominator of DerSimonian and Laird's estimate of τ².
    tau_denominator = sum(weights) - sum(weight**2 for weight in weights) / sum(weights)
    # A single study keeps its own interval.
    if outcome.method.is_mantel_haenszel and degrees_of_freedom > 0:
        tables = [DichotomousData(*result.data) for result in results]
        pooled, weights = estimate_mantel_haenszel(tables, effects, outcome.measure)
    cochran_q = sum(((size.effect - pooled.effect) / size.se) ** 2 for size in effects)
    i_squared_percent = tau_squared = 0.0
    if cochran_q > degrees_of_freedom > 0 and tau_denominator > 0:
        i_squared_percent = 100 * (cochran_q - degrees_of_freedom) / cochran_q
        if outcome.method.is_random:
            tau_squared = (cochran_q - degrees_of_freedom) / tau_denominator
    if outcome.method.is_random:
        pooled, weights = estimate_inverse_variance(effects, tau_squared)
    total_weight = sum(weights)
    return PooledEffect(
        interval=compute_interval(pooled, outcome),
        cochran_q=cochran_q,
        i_squared_percent=i_squared_percent,
        tau_squared=tau_squared,
        weights={result: weight / total_weight for result, weight in zip(results, weights, strict=True)},
    )


def compute_interval(size: EffectSize, outcome: Outcome) -> ConfidenceInterval:
    """Return the Wald interval of `size` at the confidence level of `outcome`."""
    margin = NormalDist().inv_cdf((1 + outcome.confidence) / 2) * size.se
    values = [size.effect, size.effect - margin, size.effect + margin]
    if outcome.is_ratio:
        values = [exp(max(-_MAX_LOGARITHM, min(value, _MAX_LOGARITHM))) for value in values]
    return ConfidenceInterval(*values)


def compute_influence(outcome: Outcome, original: PooledEffect, studies: Container[str]) -> float:
    """Return the absolute change in `original` without `studies`, or its magnitude if no study remains."""
    remaining = pool_outcome(outcome, studies)
    return abs(original.estimate - (remaining.estimate if remaining else 0))


def list_estimable_measures(outcome: Outcome) -> list[str]:
    """Return the measures in which `outcome` has a pooled effect."""
    return [
        measure for measure in outcome.supported_measures if pool_outcome(replace(outcome, measure=measure))
    ]


def set_outcome_pooling(review: Review, outcome: Outcome, measure: str, method: PoolingMethod) -> Review:
    """Return `review` with a new measure and method for `outcome`."""
    # The note describes the substitute method, so it is valid only while that method is selected.
    note = outcome.note if method is outcome.method else ""
    updated = replace(outcome, measure=measure, method=method, note=note)
    outcomes = tuple(updated if other.name == outcome.name else other for other in review.outcomes)
    return replace(review, outcomes=outcomes)


def override_pooling(review: Review, measure: str | None, method: PoolingMethod | None) -> Review:
    """Return `review` with `measure` and `method`, where given, applied to all outcomes.

    Outcomes that do not support them, or have no estimable effect, move to `not_pooled`.
    """
    outcomes = []
    not_pooled = list(review.not_pooled)
    for outcome in review.outcomes:
        updated = replace(outcome, measure=measure or outcome.measure)
        if method:
            updated = replace(updated, method=method, note="")
        if updated.measure not in outcome.supported_measures:
            reason = f"its data fits {' or '.join(outcome.supported_measures)}, not {measure}."
        elif updated.method not in outcome.supported_methods:
            reason = "Mantel-Haenszel needs counts of events. Use IV_fixed or IV_random."
        elif pool_outcome(updated) is None:
            reason = "no study has an effect that can be estimated."
        else:
            outcomes.append(updated)
            continue
        not_pooled.append((outcome.name, reason))
    return replace(review, outcomes=tuple(outcomes), not_pooled=tuple(not_pooled))
