"""The `outcomes` and `outcomes-template` commands, and the options for outcome data."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from desktop_screener.cli.options import PATH, json_option
from desktop_screener.cli.tables import print_table
from desktop_screener.core.errors import FileError

if TYPE_CHECKING:
    from desktop_screener.evaluation.impact.analysis import ImpactAnalysis
    from desktop_screener.evaluation.impact.orders import ScreeningOrder
    from desktop_screener.evaluation.meta_analysis.pooling import PooledEffect
    from desktop_screener.evaluation.meta_analysis.studies import Outcome, Review

_HEADINGS = ("Outcome", "Measure", "Method", "Studies", "Effect (interval)", "Q", "I²", "Tau²")

studies_argument = click.argument("path", metavar="STUDIES", type=PATH)
measure_option = click.option(
    "--measure",
    type=click.Choice(["RR", "OR", "RD", "MD", "SMD"], case_sensitive=False),
    help="The default is the file's own, or else RR or MD.",
)
method_option = click.option(
    "--method",
    type=click.Choice(["MH_fixed", "IV_fixed", "MH_random", "IV_random"], case_sensitive=False),
    help="The default is the file's own, or else MH_fixed for events and IV_fixed for the rest.",
)


@click.command("outcomes")
@studies_argument
@measure_option
@method_option
@json_option
def pool_outcomes(path: Path, measure: str | None, method: str | None, as_json: bool) -> None:
    """Pool each outcome in a table of studies, a RevMan 5 file or RevMan Web's data rows."""
    from desktop_screener.evaluation.meta_analysis.pooling import format_number, pool_outcome

    review = read_review_with_warnings(path, measure, method)
    results = [(outcome, pooled) for outcome in review.outcomes if (pooled := pool_outcome(outcome))]
    if as_json:
        documents = {outcome.name: _serialize_outcome(outcome, pooled) for outcome, pooled in results}
        click.echo(json.dumps({"outcomes": documents, "not_pooled": dict(review.not_pooled)}))
        return
    rows = [
        [
            outcome.name,
            outcome.measure,
            outcome.method,
            str(pooled.study_count),
            str(pooled.interval),
            format_number(pooled.cochran_q),
            f"{pooled.i_squared_percent:.0f}%",
            format_number(pooled.tau_squared),
        ]
        for outcome, pooled in results
    ]
    print_table([_HEADINGS, *rows])


@click.command("outcomes-template")
@click.argument("path", metavar="OUT", type=PATH)
def write_outcomes_template(path: Path) -> None:
    """Write a table of studies to fill in, as .xlsx or .csv."""
    from desktop_screener.evaluation.meta_analysis.template import write_template

    if path.exists():
        raise FileError(path, "a file of this name already exists.")
    write_template(path)
    click.echo(f"Wrote {path}. Replace its examples with your studies.")


def read_review_with_warnings(path: Path, measure: str | None = None, method: str | None = None) -> Review:
    """Read outcome data, and print its warnings to standard error."""
    from desktop_screener.evaluation.meta_analysis.reader import iterate_review_warnings, read_review
    from desktop_screener.evaluation.meta_analysis.studies import PoolingMethod

    review = read_review(path, measure, PoolingMethod(method) if method else None)
    for warning in iterate_review_warnings(review):
        click.echo(warning, err=True)
    return review


def analyze_with_warnings(review: Review, order: ScreeningOrder, review_path: Path) -> ImpactAnalysis:
    """Return the impact analysis of `order`, and print the unlinked studies to standard error."""
    from desktop_screener.evaluation.impact.analysis import require_analysis

    analysis = require_analysis(review, order, review_path)
    if analysis.unlinked_studies:
        names = "; ".join(analysis.unlinked_studies)
        click.echo(f"Not linked to a record of “{order.name}”, and so counted as found: {names}", err=True)
    return analysis


def _serialize_outcome(outcome: Outcome, pooled: PooledEffect) -> dict[str, object]:
    from desktop_screener.evaluation.meta_analysis.pooling import compute_influence, pool_outcome

    return {
        "measure": outcome.measure,
        "method": outcome.method,
        "note": outcome.note,
        **_serialize_pooled_effect(pooled),
        "influence": {study: compute_influence(outcome, pooled, {study}) for study in outcome.studies},
        "subgroups": {
            name: _serialize_pooled_effect(subtotal)
            for name, subgroup in outcome.split_subgroups().items()
            if (subtotal := pool_outcome(subgroup))
        },
    }


def _serialize_pooled_effect(pooled: PooledEffect) -> dict[str, float]:
    return {
        **pooled.interval._asdict(),
        "q": pooled.cochran_q,
        "i2": pooled.i_squared_percent,
        "tau2": pooled.tau_squared,
        "studies": pooled.study_count,
    }
