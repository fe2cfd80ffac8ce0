"""The inverse-variance and Mantel-Haenszel estimators. The symbols are those of `effects`."""

from collections.abc import Sequence
from math import log, sqrt

from desktop_screener.evaluation.meta_analysis.effects import apply_continuity_correction
from desktop_screener.evaluation.meta_analysis.studies import DichotomousData, EffectSize

# A pooled effect size and the unnormalized weight of each study.
type WeightedEstimate = tuple[EffectSize, list[float]]


def estimate_inverse_variance(effects: Sequence[EffectSize], tau_squared: float = 0) -> WeightedEstimate:
    """Return the inverse-variance estimate. `tau_squared` is the variance between studies."""
    weights = [1 / (size.se**2 + tau_squared) for size in effects]
    return EffectSize(_average_effects(effects, weights), sqrt(1 / sum(weights))), weights


def estimate_mantel_haenszel(
    tables: Sequence[DichotomousData], effects: Sequence[EffectSize], measure: str
) -> WeightedEstimate:
    """Return the Mantel-Haenszel estimate of `measure`. `effects` holds the effect size of each table."""
    if measure == "RD":
        return _estimate_risk_difference(tables, effects)
    corrected_tables = [apply_continuity_correction(table) for table in tables]
    if measure == "RR":
        return _estimate_risk_ratio(corrected_tables)
    return _estimate_odds_ratio(corrected_tables)


def _estimate_risk_ratio(tables: Sequence[DichotomousData]) -> WeightedEstimate:
    """Return the log risk ratio, with the variance of Greenland and Robins."""
    weights = [c * n1 / (n1 + n2) for _, n1, c, n2 in tables]
    numerator = sum(a * n2 / (n1 + n2) for a, n1, _, n2 in tables)
    denominator = sum(weights)
    p_sum = sum((n1 * n2 * (a + c) - a * c * (n1 + n2)) / (n1 + n2) ** 2 for a, n1, c, n2 in tables)
    return EffectSize(log(numerator / denominator), sqrt(p_sum / (numerator * denominator))), weights


def _estimate_odds_ratio(tables: Sequence[DichotomousData]) -> WeightedEstimate:
    """Return the log odds ratio, with the variance of Robins, Breslow and Greenland, in their notation."""
    r_terms = [a * (n2 - c) / (n1 + n2) for a, n1, c, n2 in tables]
    s_terms = [c * (n1 - a) / (n1 + n2) for a, n1, c, n2 in tables]
    p_terms = [(a + n2 - c) / (n1 + n2) for a, n1, c, n2 in tables]
    r_sum = sum(r_terms)
    s_sum = sum(s_terms)
    double_variance = sum(
        (p / r_sum + (1 - p) / s_sum) * (r / r_sum + s / s_sum)
        for p, r, s in zip(p_terms, r_terms, s_terms, strict=True)
    )
    return EffectSize(log(r_sum / s_sum), sqrt(double_variance / 2)), s_terms


def _estimate_risk_difference(
    tables: Sequence[DichotomousData], effects: Sequence[EffectSize]
) -> WeightedEstimate:
    weights = [_compute_size_weight(table) for table in tables]
    variance = sum(
        (_compute_size_weight(apply_continuity_correction(table)) * size.se) ** 2
        for table, size in zip(tables, effects, strict=True)
    )
    return EffectSize(_average_effects(effects, weights), sqrt(variance) / sum(weights)), weights


def _compute_size_weight(table: DichotomousData) -> float:
    return table.total_treatment * table.total_control / (table.total_treatment + table.total_control)


def _average_effects(effects: Sequence[EffectSize], weights: Sequence[float]) -> float:
    return sum(weight * size.effect for weight, size in zip(weights, effects, strict=True)) / sum(weights)
