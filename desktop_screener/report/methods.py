"""The paragraphs for the methods section of a review, with their references."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from desktop_screener import APP_NAME, __version__
from desktop_screener.core.settings import ModelName, RuleName, Settings
from desktop_screener.presentation import advice_messages
from desktop_screener.presentation.messages import format_count
from desktop_screener.presentation.search_tables import SOURCE_TYPE_LABELS
from desktop_screener.report import round_methods
from desktop_screener.report.extraction_methods import describe_extraction
from desktop_screener.report.flow import FlowCounts, IncludedCounts
from desktop_screener.report.key_paper_methods import describe_key_papers
from desktop_screener.report.phrases import format_breakdown, format_passive, format_study_count, join_phrases
from desktop_screener.report.reviewer_methods import describe_assessors, describe_reviewers
from desktop_screener.report.round_summary import RoundSummary
from desktop_screener.report.scope import ReportScope
from desktop_screener.report.study_table import StudyTable
from desktop_screener.services.project import ProjectReader
from desktop_screener.storage.tables import state_table
from desktop_screener.util.text import normalize_whitespace

# By in-text citation.
_REFERENCES = {
    "Callaghan and Müller-Hansen 2020": (
        "Callaghan MW, Müller-Hansen F. Statistical stopping criteria for automated screening in "
        "systematic reviews. Systematic Reviews 2020;9:273."
    ),
    "Howard et al. 2020": (
        "Howard BE, et al. SWIFT-Active Screener: accelerated document screening through active learning "
        "and integrated recall estimation. Environment International 2020;138:105623."
    ),
    "Page et al. 2021": (
        "Page MJ, et al. The PRISMA 2020 statement: an updated guideline for reporting systematic reviews. "
        "BMJ 2021;372:n71."
    ),
}
# How the default rule works and how it was validated, by `Settings.is_single_stage`. See docs/stopping.md.
_DEFAULT_RULE_SENTENCES = {
    False: (
        "That rule models the final includes among the unread records from the falling rate of includes and "
        "of passing full text. In 60 simulated screenings of the 20 published reviews on which it was "
        "developed, it always reached a 95% target."
    ),
    True: (
        "That rule models the includes among the unread records from their falling rate. In 78 simulated "
        "screenings of the 26 published reviews on which it was developed, it always reached a 95% target."
    ),
}
_MODEL_DESCRIPTIONS = {
    ModelName.DEFAULT: (
        "its default model (a regularised linear classifier on weighted words, retrained after each decision)"
    ),
    ModelName.SWIFT: (
        "the model of SWIFT-Active Screener (logistic regression on weighted words; Howard et al. 2020)"
    ),
}


class Methods(NamedTuple):
    """The paragraphs of the methods and the references that they cite, each on one line."""

    paragraphs: Sequence[str]
    references: Sequence[str]


def write_methods(
    reader: ProjectReader,
    scope: ReportScope,
    flow: FlowCounts,
    rounds: Sequence[RoundSummary],
    study_table: StudyTable,
) -> Methods:
    """Return one paragraph, or with several `rounds` one for each between an opening and a closing one."""
    settings = reader.state.settings
    has_screened = any(summary.has_screened for summary in rounds)
    opening = [
        *_describe_identification(flow),
        *_describe_screening(settings, _load_earlier_settings(reader, scope), has_screened=has_screened),
    ]
    if not all(summary.is_known for summary in rounds):
        opening += _describe_known_records(rounds)
        rounds = [summary for summary in rounds if not summary.is_known]
    consensus = reader.state.consensus.restrict_to(scope.new_ids)
    reviewers = list(describe_reviewers(reader, consensus))
    closing = [
        *describe_key_papers(reader.state, scope),
        *_describe_full_text(flow),
        *describe_assessors(reader, consensus.assessments),
        *describe_extraction(study_table),
        "The flow of records is reported as in PRISMA 2020 (Page et al. 2021).",
    ]
    if len(rounds) == 1:
        decisions = round_methods.describe_decisions(rounds[0], settings.reviewer)
        groups = [[*opening, *decisions, *reviewers, *round_methods.describe_stop(rounds[0]), *closing]]
    elif rounds:
        opening.append(f"The records were in {len(rounds)} rounds, and the rule applied to each separately.")
        if reviewers:
            reviewers[0] = f"Over all rounds, {reviewers[0][0].lower()}{reviewers[0][1:]}"
        groups = [
            opening,
            *(round_methods.describe_round(summary, settings.reviewer) for summary in rounds),
            [*reviewers, *closing],
        ]
    else:
        groups = [[*opening, *closing]]
    # A reviewer's name may contain a line break.
    paragraphs = [normalize_whitespace(" ".join(sentences)) for sentences in groups]
    references = [
        reference
        for citation, reference in _REFERENCES.items()
        if any(citation in text for text in paragraphs)
    ]
    return Methods(paragraphs, references)


def _describe_known_records(rounds: Sequence[RoundSummary]) -> Iterator[str]:
    if known_count := sum(summary.record_count for summary in rounds if summary.is_known):
        yield (
            f"Earlier decisions on {format_count(known_count, 'known record')} were imported. "
            "They trained the model, and did not count toward the target recall."
        )


def _load_earlier_settings(reader: ProjectReader, scope: ReportScope) -> list[Settings]:
    """Return the settings that were replaced during screening, without those replaced before an update."""
    start_time = scope.searches[0].time if scope.is_update and scope.searches else ""
    with reader.begin_read() as db:
        return [settings for time, settings in state_table.load_earlier_settings(db) if time >= start_time]


def _describe_identification(flow: FlowCounts) -> Iterator[str]:
    searched: Counter[str] = Counter()
    other: Counter[str] = Counter()
    supplied: Counter[str] = Counter()
    for source_type, counts in flow.sources_by_type.items():
        if source_type.is_other_method:
            label = SOURCE_TYPE_LABELS[source_type].lower()
            for name, count in counts.items():
                # A source may be named for its type, such as "Websites".
                is_generic = name.lower() in (label, f"{label}s")
                other[name.lower() if is_generic else f"{label}: {name}"] += count
        else:
            (searched if source_type.is_search else supplied).update(counts)
    new = "new " if flow.previous else ""
    if searched:
        records = format_count(searched.total(), "record")
        scope = " of databases and registers" if other else ""
        yield f"The {new}searches{scope} identified {records} ({format_breakdown(searched)})."
    if other:
        records = format_count(other.total(), "record")
        subject = "Other methods" if searched else "Methods other than database and register searches"
        yield f"{subject} identified {records} ({format_breakdown(other)})."
    if not (searched or other):
        yield f"No {new}search was imported."
    if supplied:
        records = format_count(supplied.total(), "record")
        yield f"We added {records} that no search found ({format_breakdown(supplied)})."
    removals = []
    if flow.duplicate_count:
        prior = f" ({flow.prior_duplicate_count:,} before import)" if flow.prior_duplicate_count else ""
        removals.append(format_count(flow.duplicate_count, "duplicate") + prior)
    if flow.previously_screened_count:
        removals.append(f"{format_count(flow.previously_screened_count, 'record')} from the previous version")
    if removals:
        remaining_count = flow.identified_count - flow.duplicate_count - flow.previously_screened_count
        yield f"Removing {join_phrases(removals)} left {remaining_count:,}."
    elif searched or other:
        yield "No duplicates were removed."
    if flow.carried_over_count:
        records = format_count(flow.carried_over_count, "record")
        yield f"The update also covers {records} from earlier imports."


def _describe_screening(
    settings: Settings, earlier_settings: Sequence[Settings], *, has_screened: bool
) -> Iterator[str]:
    if not has_screened:
        yield (
            f"Records were managed in {APP_NAME} {__version__}. None has yet been screened in the order of "
            f"its ranking, for which the stopping rule is {_describe_rule(settings)}."
        )
        return
    yield (
        f"Titles and abstracts were screened in {APP_NAME} {__version__}, which puts the likeliest includes "
        f"first with {_MODEL_DESCRIPTIONS[settings.model]}."
    )
    yield f"The stopping rule was {_describe_rule(settings)}."
    if settings.rule is RuleName.DEFAULT:
        yield _DEFAULT_RULE_SENTENCES[settings.is_single_stage]
    # Descriptions are compared, so that a setting that the rule ignores is not a change of method.
    earlier_methods = dict.fromkeys(_describe_method(other, settings.model) for other in earlier_settings)
    earlier_methods.pop(_describe_rule(settings), None)
    for method in earlier_methods:
        yield f"Earlier in screening, the rule was {method}."
    is_stage_changed = any(other.is_single_stage != settings.is_single_stage for other in earlier_settings)
    if is_stage_changed:
        plan = "with" if settings.is_single_stage else "without"
        yield f"For part of screening, the review was planned {plan} full-text assessment."
    if not (earlier_methods or is_stage_changed):
        yield "These settings did not change during screening."


def _describe_method(settings: Settings, current_model: ModelName) -> str:
    """Return the rule of `settings`, and its model if that differs from `current_model`."""
    if settings.model is current_model:
        return _describe_rule(settings)
    return f"{_describe_rule(settings)}, with {_MODEL_DESCRIPTIONS[settings.model]}"


def _describe_rule(settings: Settings) -> str:
    subject = advice_messages.get_target_subject(settings)
    target = f"a target recall of {settings.target_percent:g}% of {subject}"
    confidence = f"a confidence of {settings.confidence_percent:g}%"
    match settings.rule:
        case RuleName.DEFAULT:
            return f"the software’s default, with {target} and {confidence}"
        case RuleName.HYPERGEOMETRIC:
            return (
                f"the hypergeometric test (Callaghan and Müller-Hansen 2020), with {target} and {confidence}"
            )
        case RuleName.SWIFT:
            return (
                "SWIFT-Active Screener’s estimate (Howard et al. 2020), "
                f"with {target} and a lookback of {settings.lookback}"
            )


def _describe_full_text(flow: FlowCounts) -> Iterator[str]:
    if flow.skips_full_text:
        yield "No full-text assessment followed."
        yield f"On title and abstract, we included {_describe_included(flow)}."
        if flow.awaiting_count:
            yield f"A final decision is still needed on {format_count(flow.awaiting_count, 'record')}."
    elif flow.awaiting_count == flow.sought_count:
        yield (
            f"In all, {format_passive(flow.sought_count, 'record')} retained for full-text assessment."
            if flow.sought_count
            else "No report was sought."
        )
    else:
        outcomes = {
            "could not be retrieved": flow.not_retrieved_count,
            f"{'was' if flow.assessed_count == 1 else 'were'} assessed in full text": flow.assessed_count,
            f"still {'awaits' if flow.awaiting_count == 1 else 'await'} assessment": flow.awaiting_count,
        }
        clauses = [f"{count:,} {outcome}" for outcome, count in outcomes.items() if count]
        yield f"Of {format_count(flow.sought_count, 'report')} sought, {join_phrases(clauses)}."
    if flow.assessed_count:
        excluded = (
            format_count(flow.excluded_report_count, "report") if flow.excluded_report_count else "none"
        )
        yield f"We excluded {excluded} and included {_describe_included(flow)}."
    if flow.previous and flow.previous.study_count:
        previous = format_study_count(flow.previous.study_count)
        is_open = flow.awaiting_count or flow.unscreened_count or flow.previous_awaiting_count
        verb = "so far includes" if is_open else "includes"
        yield f"With the previous version’s {previous}, the review {verb} {_format_included(flow.total)}."
    if flow.previous_awaiting_count:
        reports = format_count(flow.previous_awaiting_count, "report")
        kind = "final" if flow.skips_full_text else "full-text"
        yield f"A {kind} decision is still needed on {reports} sought for the previous version."


def _describe_included(flow: FlowCounts) -> str:
    included = flow.included
    if not included.report_count:
        return "none"
    reports = format_count(included.report_count, "report")
    if flow.previous:
        # A new report can belong to a study of the previous version.
        studies = format_study_count(included.study_count, "new") if included.study_count else "no new study"
        return f"{reports}, which added {studies}"
    return _format_included(included)


def _format_included(counts: IncludedCounts) -> str:
    return f"{format_study_count(counts.study_count)} in {format_count(counts.report_count, 'report')}"
