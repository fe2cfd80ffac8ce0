"""Commands for title and abstract screening."""

import json
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from desktop_screener.cli.console import show_progress
from desktop_screener.cli.options import MODEL, RULE, json_option, project_argument, question_option
from desktop_screener.core.errors import AnswerRequiredError, ScreenerError

if TYPE_CHECKING:
    from desktop_screener.services.state import ProjectState


@click.command("next")
@project_argument
@click.option("--round", "round_id", type=int, metavar="NUMBER", help="Switch to this round first.")
@json_option
def print_next_record(project_path: Path, round_id: int | None, as_json: bool) -> None:
    """Train if need be, and print the next record to screen."""
    from desktop_screener.presentation import messages
    from desktop_screener.services import rounds, screening
    from desktop_screener.services.project import Project

    exit_stack = click.get_current_context().with_resource(ExitStack())
    with Project.open(project_path) as project, show_progress() as progress:
        if round_id is not None:
            rounds.switch_round(project, round_id)
        current = screening.rank_and_advance(project, progress, exit_stack=exit_stack).state.current
    if current is None:
        scope = " in this round" if len(project.state.rounds) > 1 else ""
        click.echo(
            json.dumps({"id": None, "title": None}) if as_json else f"No record is left to screen{scope}."
        )
    elif as_json:
        record = current.record
        click.echo(json.dumps({"id": current.record_id, **record.to_dict(), "notice": record.notice}))
    else:
        _print_nonempty_lines(
            f"[{current.record_id}] {messages.format_flagged_title(current.record)}",
            messages.format_authors(current.record),
            messages.format_citation(current.record),
        )
        click.echo(f"\n{current.record.abstract or '(No abstract)'}")


def _parse_answers(
    context: click.Context, parameter: click.Parameter, assignments: tuple[str, ...]
) -> dict[int, list[str]]:
    """Return the values by question id, from `assignments` of the form NUMBER=VALUE."""
    answers: dict[int, list[str]] = {}
    for assignment in assignments:
        number, separator, value = assignment.partition("=")
        if not separator or not number.isdecimal():
            raise click.BadParameter(f"write NUMBER=VALUE, such as 1=Yes, not “{assignment}”.")
        answers.setdefault(int(number), []).append(value)
    return answers


@click.command("decide")
@project_argument
@click.argument("record_id", metavar="ID", type=int)
@click.argument(
    "verdict", type=click.Choice(["include", "maybe", "exclude", "not-retrieved"], case_sensitive=False)
)
@click.option(
    "--stage",
    type=click.Choice(["abstract", "full-text"]),
    default="abstract",
    show_default=True,
    help="The stage of the decision.",
)
@click.option("--reason", default="", help="Why it is excluded.")
@click.option(
    "--answer",
    "answers",
    metavar="NUMBER=VALUE",
    multiple=True,
    callback=_parse_answers,
    help="Answer a question first. NUMBER is the n of its export column Qn. Repeat it for more values.",
)
def decide_record(
    project_path: Path, record_id: int, verdict: str, stage: str, reason: str, answers: dict[int, list[str]]
) -> None:
    """Record a decision. It is evidence for stopping only if `next` offered the record."""
    from desktop_screener.core.decision_log import Stage, Verdict
    from desktop_screener.presentation import messages
    from desktop_screener.services import annotations, decisions, screening
    from desktop_screener.services.project import Project

    if reason and verdict != Verdict.EXCLUDE:
        raise click.UsageError("Only an exclude takes a reason.")
    is_full_text = stage == "full-text"
    if verdict == ("maybe" if is_full_text else "not-retrieved"):
        raise click.UsageError(f"The verdict {verdict} does not apply with --stage {stage}.")
    parsed_verdict = Verdict.NOT_RETRIEVED if verdict == "not-retrieved" else Verdict(verdict)
    with Project.open(project_path) as project:
        if is_full_text:
            decisions.require_sought_records(project, [record_id])
        for question_id, values in answers.items():
            annotations.set_answer(project, record_id, question_id, values)
        try:
            if is_full_text:
                decisions.decide(project, Stage.FULL_TEXT, [record_id], parsed_verdict, reason)
            else:
                screening.decide_current(project, record_id, parsed_verdict, reason, advance=False)
        except AnswerRequiredError as error:
            raise ScreenerError(f"{error} Use --answer {error.question_id}=VALUE.") from error
    subject = "Full text of record" if is_full_text else "Record"
    click.echo(f"{subject} {record_id} {messages.PAST_TENSE[parsed_verdict]}.")


@click.command("status")
@project_argument
@json_option
def print_status(project_path: Path, as_json: bool) -> None:
    """Show progress, the recall estimate and the advice on stopping."""
    from desktop_screener.presentation import advice_messages, messages
    from desktop_screener.presentation.key_paper_messages import format_key_paper_counts
    from desktop_screener.services.project import Project
    from desktop_screener.stopping.published_test import get_published_test

    with Project.open(project_path) as project:
        state = project.state
    status = state.status
    advice = status.advice
    advice_text = ". ".join(advice_messages.format_advice(status, state.settings))
    if as_json:
        click.echo(json.dumps(_serialize_status(state, advice_text)))
        return
    recall = "no estimate yet"
    if advice.estimated_recall is not None:
        subject = advice_messages.get_estimate_subject(state.settings)
        recall = f"{advice_messages.format_recall(advice.estimated_recall)} of {subject}"
    counts = state.counts
    _print_nonempty_lines(
        f"{counts.screened_count:,} of {messages.format_count(counts.record_count, 'record')} read: "
        f"{messages.format_decision_counts(counts)}",
        f"{messages.format_count(state.duplicate_count, 'duplicate')} merged, from all imports"
        if state.duplicate_count
        else "",
        _format_rounds(state),
        f"Estimated recall: {recall}",
        advice_text,
        _format_full_text_check(state),
        advice_messages.format_estimate_details(status),
        advice_messages.format_published_test(get_published_test(status)),
        advice_messages.format_sample_check(status.sample, state.settings),
        format_key_paper_counts(state.key_papers),
    )


@click.command("settings")
@project_argument
@question_option
@click.option("--target", "target_percent", type=float, help="The recall to reach, in percent.")
@click.option("--confidence", "confidence_percent", type=float, help="How sure to be of it, in percent.")
@click.option("--rule", type=RULE, help="The rule that advises stopping.")
@click.option("--model", type=MODEL, help="The model that ranks.")
@click.option("--lookback", type=int, help="How many includes back SWIFT's estimate looks.")
@click.option(
    "--single-stage/--two-stage",
    "is_single_stage",
    default=None,
    help="Whether your title and abstract decisions are final, or full-text assessment follows.",
)
@click.option("--reviewer", help="Your name, for a colleague's project and the report.")
def update_settings(project_path: Path, **options: Any) -> None:
    """Show a project's settings, after changing those given."""
    from desktop_screener.services.project import Project
    from desktop_screener.services.settings import save_settings

    changes = {name: value for name, value in options.items() if value is not None}
    with Project.open(project_path) as project:
        if changes:
            save_settings(project, replace(project.state.settings, **changes))
        settings = project.state.settings
    _print_nonempty_lines(
        f"Question: {settings.question or '(none)'}",
        f"Target: {settings.target_percent:g}%",
        f"Confidence: {settings.confidence_percent:g}%",
        f"Rule: {settings.rule}",
        f"Model: {settings.model}",
        f"Lookback: {settings.lookback}",
        f"Stages: {'single-stage' if settings.is_single_stage else 'two-stage'}",
        f"Reviewer: {settings.reviewer or '(no name)'}",
    )


def _format_rounds(state: ProjectState) -> str:
    """Return one line per round, or "" if there is only one."""
    from desktop_screener.presentation import advice_messages

    if len(state.rounds) == 1:
        return ""
    lines = [
        f"  {status.round.id}. {status.round.name}: {advice_messages.format_round_state(status)}"
        for status in state.rounds
    ]
    return "\n".join([*lines, f"Current round: {state.status.round.name}"])


def _format_full_text_check(state: ProjectState) -> str:
    """Return the offer of a full-text check with its record ids, or "" if there is none."""
    from desktop_screener.presentation import advice_messages

    offer = advice_messages.format_full_text_check(state.status.advice)
    return f"{offer} Record ids: {', '.join(map(str, state.status.check_record_ids))}" if offer else ""


def _serialize_status(state: ProjectState, advice_text: str) -> dict[str, object]:
    from desktop_screener.presentation import advice_messages
    from desktop_screener.stopping.advice import AdviceKind
    from desktop_screener.stopping.published_test import get_published_test, get_sequence_test

    counts = state.counts
    advice = state.status.advice
    test = get_published_test(state.status)
    sequence_test = test or get_sequence_test(state.status)
    check = advice.full_text_check
    return {
        "records": counts.record_count,
        "screened": counts.screened_count,
        "included": counts.include_count,
        "maybe": counts.maybe_count,
        "excluded": counts.exclude_count,
        "bulk": counts.bulk_count,
        "skipped": counts.skipped_count,
        "estimated_recall": advice.estimated_recall,
        "interval": advice.interval,
        "includes_left": advice.remaining_includes,
        "more_to_read": advice.remaining_records,
        "p_value": advice.p_value,
        "excludes_to_pass": sequence_test.excludes_to_pass if sequence_test else None,
        "established_recall": test.established_percent / 100 if test else None,
        "more_to_pass": test.remaining_records if test else None,
        "recall_of": advice_messages.get_estimate_subject(state.settings),
        "single_stage": state.settings.is_single_stage,
        "full_text_check": {"ids": list(state.status.check_record_ids), "may_save": check.saved_count}
        if check
        else None,
        "reopened": advice.kind is AdviceKind.REOPENED,
        "swift_estimate": advice.swift_estimate,
        "stop": state.can_stop,
        "key_papers": Counter(result.outcome for result in state.key_papers),
        "duplicates": state.duplicate_count,
        "advice": advice_text,
        "rounds": [
            {
                "number": status.round.id,
                "name": status.round.name,
                "current": status.round.id == state.round_id,
                "records": status.record_count,
                "screened": status.screened_count,
                "estimated_recall": status.advice.estimated_recall,
                "stop": status.advice.can_stop,
            }
            for status in state.rounds
        ],
    }


def _print_nonempty_lines(*lines: str) -> None:
    click.echo("\n".join(filter(None, lines)))
