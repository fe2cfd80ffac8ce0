"""The advice on stopping, with the figures that support it."""

from dataclasses import dataclass, replace
from enum import StrEnum

from desktop_screener.core.settings import Settings
from desktop_screener.stopping.evidence import Evidence
from desktop_screener.stopping.forecast import forecast_remaining_records
from desktop_screener.stopping.full_text_check import FullTextCheck, propose_check
from desktop_screener.stopping.pass_rates import has_late_passes
from desktop_screener.stopping.rules.hypergeometric import compute_p_value
from desktop_screener.stopping.rules.registry import create_rule
from desktop_screener.stopping.rules.swift import estimate_swift_recall


class AdviceKind(StrEnum):
    """Whether screening may stop, or why not."""

    NO_EVIDENCE = "no_evidence"
    CONTINUE = "keep_going"
    # The rule would be met without the full-text decisions, because late includes passed.
    REOPENED = "reopened"
    SKIPPED_PENDING = "skipped_wait"
    # Records that entered the round after its evidence are being read first.
    LATE_RECORDS_PENDING = "late_records"
    # The rule is met, but too many includes were found outside the sequence.
    MISSED_INCLUDES = "missed_includes"
    # The rule is met, but a key paper is unread.
    KEY_PAPERS_PENDING = "key_papers_unread"
    # The queue is empty only because of a bulk decision.
    BULK_DECIDED = "bulk_decided"
    STOP = "may_stop"
    ALL_READ = "all_read"


@dataclass(frozen=True)
class Advice:
    """The result of the selected rule. A figure is None if the evidence is insufficient for it."""

    kind: AdviceKind
    estimated_recall: float | None = None
    # The hypergeometric test's p-value, under every rule.
    p_value: float | None = None
    # The 90% interval of the recall. SWIFT's estimate has none.
    interval: tuple[float, float] | None = None
    remaining_includes: int | None = None
    # The forecast of the records to screen until the selected rule is met.
    remaining_records: int | None = None
    # SWIFT's recall estimate, under every rule.
    swift_estimate: float | None = None
    # The includes that anyone found among the unread records, which the estimate counts as missed.
    missed_include_count: int = 0
    full_text_check: FullTextCheck | None = None

    @property
    def can_stop(self) -> bool:
        """Whether the advice is to stop."""
        return self.kind in (AdviceKind.STOP, AdviceKind.ALL_READ)


ALL_READ_ADVICE = Advice(
    AdviceKind.ALL_READ, estimated_recall=1.0, interval=(1.0, 1.0), remaining_includes=0, remaining_records=0
)


def has_evidence(evidence: Evidence, *, exclude_count: int) -> bool:
    """Return whether there are an include, an exclude and a sequence, which every rule requires."""
    return evidence.include_count > 0 and exclude_count > 0 and len(evidence.sequence) > 0


def compute_advice(evidence: Evidence, settings: Settings, *, exclude_count: int) -> Advice:
    """Return the advice of the rule that `settings` selects.

    `exclude_count` counts all excludes, also those outside the sequence.
    """
    if evidence.unread_count == 0 and evidence.include_count + exclude_count > 0:
        return ALL_READ_ADVICE
    if not has_evidence(evidence, exclude_count=exclude_count):
        return Advice(AdviceKind.NO_EVIDENCE)

    advice = Advice(
        AdviceKind.CONTINUE,
        p_value=compute_p_value(evidence, settings.target),
        swift_estimate=estimate_swift_recall(evidence, settings.lookback),
    )
    rule = create_rule(settings)
    estimate = rule.estimate_recall(evidence)
    if estimate is not None:
        advice = replace(
            advice,
            estimated_recall=estimate.recall,
            interval=estimate.interval,
            remaining_includes=round(estimate.remaining_count),
        )
    has_outcomes = settings.uses_full_text and evidence.outcomes.any()
    was_met = has_outcomes and rule.is_met(replace(evidence, outcomes=evidence.outcomes[:0]))
    # Full-text decisions withdraw a stop only if late includes pass, and not for the count of final includes.
    if rule.is_met(evidence) or (was_met and not has_late_passes(evidence.outcomes)):
        return replace(advice, kind=AdviceKind.STOP, remaining_records=0)
    if estimate is None:
        return advice
    remaining_count = forecast_remaining_records(rule, evidence)
    advice = replace(advice, remaining_records=remaining_count)
    if not settings.uses_full_text:
        return advice
    if was_met:
        return replace(advice, kind=AdviceKind.REOPENED)
    return replace(advice, full_text_check=propose_check(rule, evidence, remaining_count))
