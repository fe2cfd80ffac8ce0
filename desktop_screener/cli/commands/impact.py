"""The `impact` command, which shows whether early stopping would have changed a review's results."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from desktop_screener.cli.commands.evaluate import parse_percentage
from desktop_screener.cli.commands.outcomes import (
    analyze_with_warnings,
    measure_option,
    method_option,
    read_review_with_warnings,
    studies_argument,
)
from desktop_screener.cli.console import print_warning, show_progress
from desktop_screener.cli.options import PATH, json_option
from desktop_screener.cli.tables import print_table
from desktop_screener.core.settings import RuleName, Settings

if TYPE_CHECKING:
    from desktop_screener.evaluation.impact.analysis import ImpactAnalysis
    from desktop_screener.evaluation.impact.orders import Cutoff
    from desktop_screener.evaluation.impact.outcome_change import OutcomeChange


def _parse_cutoff(text: str) -> Cutoff:
    if text.endswith("%"):
        return parse_percentage(text)
    if text.isdecimal():
        return int(text)
    if text.lower() in RuleName:
        return RuleName(text.lower())
    raise click.BadParameter(
        f"give a share such as 30%, a number of records, or one of {', '.join(RuleName)}."
    )


@click.command("impact")
@studies_argument
@click.option("--project", "project_path", metavar="PROJECT", type=PATH, help="Its own order of reading.")
@click.option(
    "--simulate", "dataset_path", metavar="FILE", type=PATH, help="A simulation on a labelled file."
)
@click.option("--label", "label_column", metavar="COLUMN", help="That file's column of labels.")
@click.option("--run", "run_paths", metavar="RUN", type=PATH, multiple=True, help="Another system's ranking.")
@click.option("--qrels", "qrels_path", metavar="QRELS", type=PATH, help="The runs' records and decisions.")
@click.option("--topic", help="Which of the runs' topics is this review.")
@click.option(
    "--at",
    "cutoff",
    metavar="CUT-OFF",
    type=_parse_cutoff,
    default="30%",
    show_default=True,
    help=f"A share of the records, a number of them, or a stopping rule: {', '.join(RuleName)}.",
)
@measure_option
@method_option
@json_option
def analyze_impact(
    path: Path,
    project_path: Path | None,
    dataset_path: Path | None,
    label_column: str | None,
    run_paths: tuple[Path, ...],
    qrels_path: Path | None,
    topic: str | None,
    cutoff: Cutoff,
    measure: str | None,
    method: str | None,
    as_json: bool,
) -> None:
    """Pool each outcome again with only the studies that were found by a cut-off."""
    if not (project_path or dataset_path or run_paths):
        raise click.UsageError("Give an order of reading with --project, --simulate or --run.")
    if run_paths and (not qrels_path or isinstance(cutoff, RuleName)):
        raise click.UsageError("--run needs --qrels, and a share or a number of records for --at.")
    from desktop_screener.evaluation.impact import project_data
    from desktop_screener.evaluation.impact.linking import copy_manual_links
    from desktop_screener.evaluation.impact.orders import create_run_order, simulate_order
    from desktop_screener.evaluation.metrics.runs import load_runs
    from desktop_screener.evaluation.simulation.dataset import read_labeled_dataset
    from desktop_screener.services.project import Project

    review = read_review_with_warnings(path, measure, method)
    orders = []
    with show_progress() as progress:
        if project_path:
            with Project.open(project_path) as project:
                orders.append(project_data.load_screening_order(project, progress))
                review = copy_manual_links(project_data.load_review(project), review)
        if dataset_path:
            dataset = read_labeled_dataset(dataset_path, label_column, progress, on_warning=print_warning)
            orders.append(simulate_order("Simulation", dataset, Settings(), progress))
        if run_paths and qrels_path:
            run_set = load_runs(run_paths, qrels_path, progress)
            selected_topic = run_set.select_topic(topic)
            orders += [create_run_order(run, run_set.qrels, selected_topic) for run in run_set.runs]
    analyses = [analyze_with_warnings(review, order, path) for order in orders]
    if as_json:
        documents = [_serialize_analysis(analysis, cutoff) for analysis in analyses]
        click.echo(json.dumps({"screenings": documents}))
    else:
        _print_analyses(analyses, cutoff)


def _serialize_analysis(analysis: ImpactAnalysis, cutoff: Cutoff) -> dict[str, object]:
    from desktop_screener.evaluation.impact.outcome_change import average_changes

    order = analysis.order
    changes = analysis.compute_changes(cutoff)
    return {
        "name": order.name,
        "records": len(order.records),
        "read": order.resolve_cutoff(cutoff),
        "stops": order.stops,
        "ap": order.includes.average_precision if order.includes else None,
        "unlinked": analysis.unlinked_studies,
        "means": average_changes(changes),
        "outcomes": {change.outcome.name: _serialize_change(analysis, change) for change in changes},
    }


def _serialize_change(analysis: ImpactAnalysis, change: OutcomeChange) -> dict[str, object]:
    return {
        "original": change.original.interval._asdict(),
        "found": change.partial.interval._asdict() if change.partial else None,
        "missed": change.missed_studies,
        "mod": change.magnitude,
        "distance": change.interval_distance,
        "direction": change.direction,
        "same_sign": change.has_same_sign,
        "estimable": change.partial is not None,
        "publications": [
            {
                "study": publication.study,
                "title": publication.title,
                "doi": publication.doi,
                "pmid": publication.pmid,
                "by_hand": publication.is_manual,
                "position": position,
                "influence": influence,
            }
            for publication, position, influence in analysis.compute_influences(change)
        ],
    }


def _print_analyses(analyses: Sequence[ImpactAnalysis], cutoff: Cutoff) -> None:
    from desktop_screener.evaluation.impact import tables

    for analysis in analyses:
        order = analysis.order
        changes = analysis.compute_changes(cutoff)
        click.echo(f"{order.name}, after {order.resolve_cutoff(cutoff):,} of {len(order.records):,} records")
        click.echo(f"{tables.format_conclusion(changes)} {tables.format_summary(changes)}")
        print_table([tables.CHANGE_HEADINGS, *map(tables.format_change_row, changes)])
        click.echo()
    orders = [analysis.order for analysis in analyses]
    precisions = [f"{order.includes.average_precision:.3f}" if order.includes else "" for order in orders]
    print_table(
        [
            ["", *(order.name for order in orders)],
            *([["Average precision", *precisions]] if any(precisions) else []),
            *tables.format_mod_rows([[analysis] for analysis in analyses]),
        ]
    )
