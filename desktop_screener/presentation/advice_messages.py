"""The texts on recall and stopping that the window, the command line and the report share."""

import math

from desktop_screener.core.settings import RuleName, Settings
from desktop_screener.presentation.messages import format_count
from desktop_screener.stopping.advice import Advice, AdviceKind
from desktop_screener.stopping.published_test import PublishedTest
from desktop_screener.stopping.status import SampleCheck, ScreeningStatus

_FORECAST_SIGNIFICANT_DIGITS = 2
_ABSTRACT_INCLUDES = "title and abstract includes"
_FINAL_INCLUDES = "finally included studies"


def get_target_subject(settings: Settings) -> str:
    """Return the records to which the selected rule applies the target recall."""
    return _ABSTRACT_INCLUDES if settings.rule is not RuleName.DEFAULT else get_estimate_subject(settings)


def get_estimate_subject(settings: Settings) -> str:
    """Return the records that the estimate is the recall of."""
    return _FINAL_INCLUDES if is_final_recall_estimated(settings) else _ABSTRACT_INCLUDES


def is_final_recall_estimated(settings: Settings) -> bool:
    """Return whether the estimate is of the finally included studies, and so uses full-text decisions."""
    return not settings.is_single_stage and settings.rule is not RuleName.SWIFT


def format_recall(recall: float) -> str:
    """Return `recall` as a percentage, rounded down so that it never overstates the estimate."""
    return f"{math.floor(recall * 100)}%"


def format_interval(interval: tuple[float, float]) -> str:
    """Return `interval` as a range of percentages, rounded outward."""
    lower, upper = interval
    return f"{math.floor(lower * 100)}–{math.ceil(upper * 100)}%"


def format_recall_range(advice: Advice) -> str:
    """Return the interval of the recall estimate, or "" if there is none or the recall is certain."""
    return f"likely {format_interval(advice.interval)}" if advice.interval and advice.interval[0] < 1 else ""


def format_remaining_includes(advice: Advice, settings: Settings) -> str:
    """Return the estimated number of unread includes, or "" if there is no estimate or no unread record."""
    if advice.remaining_includes is None or advice.kind is AdviceKind.ALL_READ:
        return ""
    noun = "final include" if is_final_recall_estimated(settings) else "include"
    if advice.remaining_includes == 0:
        return f"Probably no {noun}s left"
    return f"About {format_count(advice.remaining_includes, noun)} left"


def format_round_state(status: ScreeningStatus) -> str:
    """Return how far the round of `status` is, in a few words."""
    progress = f"{status.screened_count:,} of {status.record_count:,} read"
    if status.advice.kind is AdviceKind.ALL_READ:
        return f"{progress}, finished"
    return f"{progress}, can stop" if status.advice.can_stop else progress


def format_advice(status: ScreeningStatus, settings: Settings) -> tuple[str, str]:
    """Return the headline and the explanation of the advice on stopping."""
    headline, explanation = _describe_advice(status, settings)
    advice = status.advice
    if (
        advice.missed_include_count
        and advice.estimated_recall
        and advice.kind is not AdviceKind.MISSED_INCLUDES
    ):
        includes = format_count(advice.missed_include_count, "include")
        explanation += f" The estimate counts {includes} found outside the ranked order as missed."
    if status.bulk_count and advice.can_stop:
        explanation += f" This does not cover the {format_count(status.bulk_count, 'record')} decided unread."
    return headline, explanation


def format_full_text_check(advice: Advice) -> str:
    """Return the offer of a full-text check, or "" if `advice` has none."""
    check = advice.full_text_check
    if check is None:
        return ""
    includes = (
        "this latest include"
        if check.include_count == 1
        else f"these {check.include_count:,} latest includes"
    )
    abstracts = format_count(_round_forecast(check.saved_count), "abstract")
    return f"Assess {includes} in full text; it may save {abstracts}."


def format_stop_change(status: ScreeningStatus, *, has_other_rounds: bool) -> str:
    """Return the notice that full-text decisions have stopped or reopened the round of `status`."""
    subject = f"Screening of “{status.round.name}”" if has_other_rounds else "Screening"
    if status.advice.can_stop:
        return f"{subject} can stop: with your full-text decisions, you have very likely reached the target."
    _, explanation = format_advice(status, status.settings)
    return f"{subject} is open again. {explanation}"


def _describe_missing_evidence(status: ScreeningStatus) -> str:
    if not status.is_evidence.any() and status.imported_count:
        return "Imported decisions train the ranking. Advice starts once you have read records in its order."
    if not status.is_evidence.any():
        return "Advice on stopping starts once you have read records in the order offered."
    missing_verdict = "exclude" if status.labels.any() else "include"
    return f"Advice on stopping starts with the first {missing_verdict} among this round’s records."


def _describe_advice(status: ScreeningStatus, settings: Settings) -> tuple[str, str]:
    advice = status.advice
    target = f"at least {settings.target_percent:g}% of the {get_target_subject(settings)}"
    match advice.kind:
        case AdviceKind.NO_EVIDENCE:
            return "No evidence yet", _describe_missing_evidence(status)
        case AdviceKind.LATE_RECORDS_PENDING:
            records = format_count(status.gaps.late_count, "added record")
            return (
                "Read what was added",
                f"Your screening so far counts again after {records}, offered first.",
            )
        case AdviceKind.MISSED_INCLUDES:
            includes = format_count(advice.missed_include_count, "include")
            records = format_count(status.gaps.recovery_count, "more record")
            return (
                "Keep going",
                f"{includes} turned up among records that you had left unread. Read about {records}.",
            )
        case AdviceKind.BULK_DECIDED:
            records = format_count(status.bulk_count, "record")
            return (
                "The target is not shown to be met",
                f"The queue is empty because you decided {records} unread, which may hold includes.",
            )
        case AdviceKind.CONTINUE:
            if advice.estimated_recall is None or advice.remaining_records is None:
                return "Keep going", f"It is too early to say that you have found {target}."
            records = format_count(_round_forecast(advice.remaining_records), "more record")
            if get_target_subject(settings) != get_estimate_subject(settings):
                return "Keep going", f"Roughly {records} to show that you have found {target}."
            # The estimate passes the target before the rule is confident of it.
            is_above_target = advice.estimated_recall >= settings.target
            headline = "Keep going, to be sure" if is_above_target else "Keep going"
            return headline, f"Roughly {records} to read."
        case AdviceKind.REOPENED:
            records = format_count(_round_forecast(advice.remaining_records or 1), "more record")
            return (
                "Screening is open again",
                f"Late includes passed at full text, so unread records may too. Read roughly {records}.",
            )
        case AdviceKind.KEY_PAPERS_PENDING:
            papers = format_count(status.gaps.key_paper_count, "key paper")
            return "Keep going", f"The rule is met, but the ranking has not yet reached {papers}."
        case AdviceKind.SKIPPED_PENDING:
            skipped = format_count(status.skipped_count, "skipped record")
            return "Decide what you skipped", f"Advice to stop waits until you decide {skipped}."
        case AdviceKind.STOP:
            justifications = {
                RuleName.DEFAULT: "You have very likely found",
                RuleName.SWIFT: "By SWIFT’s estimate, which can be too hopeful, you have found",
                RuleName.HYPERGEOMETRIC: f"With {settings.confidence_percent:g}% confidence, you have found",
            }
            return "You can stop here", f"{justifications[settings.rule]} {target}."
        case AdviceKind.ALL_READ:
            return (
                "All records are screened",
                "The queue is empty." if status.bulk_count else "Nothing is left unread.",
            )


def _round_forecast(count: int) -> int:
    """Round `count` down to `_FORECAST_SIGNIFICANT_DIGITS`, so that it never exceeds the unread records."""
    unit: int = 10 ** max(0, len(str(count)) - _FORECAST_SIGNIFICANT_DIGITS)
    return count - count % unit


def format_p_value(p_value: float) -> str:
    """Return `p_value` to three decimals, or as an upper bound if it is smaller."""
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def format_estimate_details(status: ScreeningStatus) -> str:
    """Return the estimate's interval, the includes left and SWIFT's estimate, as far as they are known."""
    advice = status.advice
    sentences = []
    if advice.interval and advice.interval[0] < 1:
        sentences.append(f"Recall is likely {format_interval(advice.interval)} (90% interval).")
    if remaining := format_remaining_includes(advice, status.settings):
        sentences.append(f"{remaining} among the {status.population_size - len(status.labels):,} unread.")
    if advice.swift_estimate and status.settings.rule is not RuleName.SWIFT:
        sentences.append(f"SWIFT’s estimate: {format_recall(advice.swift_estimate)} of {_ABSTRACT_INCLUDES}.")
    return " ".join(sentences)


def format_established_recall(test: PublishedTest) -> str:
    """Return the recall that `test` establishes, with its confidence."""
    confidence = f"{test.settings.confidence_percent:g}% confidence"
    if test.established_percent == 0:
        return f"no minimum recall at {confidence}"
    return f"a recall of at least {test.established_percent}% of {_ABSTRACT_INCLUDES}, at {confidence}"


def format_published_test(test: PublishedTest | None) -> str:
    """Return what `test` establishes and when it passes at the target, or "" if `test` is None."""
    if test is None:
        return ""
    result = f"The published hypergeometric test establishes {format_established_recall(test)}."
    return " ".join(filter(None, (result, _format_test_progress(test))))


def format_read_on_advice(test: PublishedTest) -> tuple[str, str]:
    """Return the headline and the explanation for a reviewer who reads on until `test` passes."""
    if test.is_passed:
        return "The published test has passed", f"It establishes {format_established_recall(test)}."
    return "Reading on", _format_test_progress(test)


def _format_test_progress(test: PublishedTest) -> str:
    if test.is_passed:
        return f"It passes at your target ({format_p_value(test.p_value)})."
    if test.remaining_records is None:
        return ""
    records = format_count(_round_forecast(test.remaining_records), "more record")
    return f"About {records} to pass the published test at your target."


def format_sample_check(sample: SampleCheck | None, settings: Settings) -> str:
    """Return the progress or the result of the validation sample, or "" if `sample` is None."""
    if sample is None:
        return ""
    if sample.max_remaining_includes is None:
        return (
            f"Random sample: {sample.read_count:,} of {sample.size:,} read, "
            f"{sample.include_count:,} relevant so far."
        )
    return (
        f"Random sample: {sample.include_count:,} of {sample.size:,} relevant. "
        f"With {settings.confidence_percent:g}% confidence, "
        f"the other {sample.population_size - sample.size:,} held at most "
        f"{format_count(sample.max_remaining_includes, 'include')}."
    )
