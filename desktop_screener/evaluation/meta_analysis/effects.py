"""The effect size of a single study, with RevMan 5's treatment of zero cells.

In a 2x2 table, a and b are the treatment group's events and non-events, c and d are the control group's,
and n1 and n2 are the group sizes.
"""

from math import log, sqrt

from desktop_screener.evaluation.meta_analysis.studies import (
    ContinuousData,
    DichotomousData,
    EffectSize,
    StudyData,
)

# The variance of Hedges' g is undefined for smaller studies.
_MIN_SMD_SAMPLE_SIZE = 4


def compute_effect_size(data: StudyData, measure: str) -> EffectSize | None:
    """Return the study's effect size in `measure`, or None if it is not estimable."""
    if isinstance(data, DichotomousData):
        return _compute_dichotomous_effect(data, measure)
    if isinstance(data, ContinuousData):
        return _compute_continuous_effect(data, measure)
    return data if data.se else None


def apply_continuity_correction(data: DichotomousData) -> DichotomousData:
    """Return `data` with 0.5 added to all four cells if any of them is zero."""
    a, n1, c, n2 = data
    return DichotomousData(a + 0.5, n1 + 1, c + 0.5, n2 + 1) if 0 in (a, c, n1 - a, n2 - c) else data


def _compute_dichotomous_effect(data: DichotomousData, measure: str) -> EffectSize | None:
    if not data.total_treatment or not data.total_control:
        return None
    a, n1, c, n2 = apply_continuity_correction(data)
    b = n1 - a
    d = n2 - c
    if measure == "RD":
        difference = data.events_treatment / data.total_treatment - data.events_control / data.total_control
        return EffectSize(difference, sqrt(a * b / n1**3 + c * d / n2**3))
    event_count = data.events_treatment + data.events_control
    if not event_count or (measure == "OR" and event_count == data.total_treatment + data.total_control):
        return None
    if measure == "RR":
        return EffectSize(log(a * n2 / (c * n1)), sqrt(b / (a * n1) + d / (c * n2)))
    return EffectSize(log(a * d / (b * c)), sqrt(1 / a + 1 / b + 1 / c + 1 / d))


def _compute_continuous_effect(data: ContinuousData, measure: str) -> EffectSize | None:
    mean1, sd1, n1, mean2, sd2, n2 = data
    if 0 in (sd1, sd2, n1, n2):
        return None
    if measure == "MD":
        return EffectSize(mean1 - mean2, sqrt(sd1**2 / n1 + sd2**2 / n2))
    total = n1 + n2
    if total < _MIN_SMD_SAMPLE_SIZE:
        return None
    pooled_sd = sqrt(((n1 - 1) * sd1**2 + (n2 - 1) * sd2**2) / (total - 2))
    hedges_g = (mean1 - mean2) / pooled_sd * (1 - 3 / (4 * total - 9))
    return EffectSize(hedges_g, sqrt(total / (n1 * n2) + hedges_g**2 / (2 * (total - 3.94))))
