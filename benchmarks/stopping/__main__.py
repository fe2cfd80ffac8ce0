"""Benchmark the stopping rules: python -m benchmarks.stopping --help"""

from collections import Counter
from pathlib import Path

import click

from benchmarks.stopping import tables
from benchmarks.stopping.fitting import GridSearch
from benchmarks.stopping.trials import generate_cases, load_clef_cases, load_review_cases
from desktop_screener.stopping.posterior import DEFAULT_CONSTANTS

TABLE_PRINTERS = {
    "rules": tables.print_rules,
    "reviews": tables.print_reviews,
    "estimate": tables.print_estimate,
    "checks": tables.print_checks,
}


@click.command()
@click.argument("cache_directory", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--table",
    "table_names",
    type=click.Choice(list(TABLE_PRINTERS)),
    multiple=True,
    default=["rules"],
    show_default=True,
    help="A table to print. Repeat it for more.",
)
@click.option(
    "--condition", "conditions", multiple=True, help="Print only this condition. Repeat it for more."
)
@click.option("--cross-validate", is_flag=True, help="Refit the default rule without each review in turn.")
def main(cache_directory, table_names, conditions, cross_validate):
    """Replay the rules on the trials of benchmarks.screening in CACHE_DIRECTORY, CLEF and generated lists."""
    review_cases = list(load_review_cases(cache_directory))
    cases = [*review_cases, *load_clef_cases(), *generate_cases()]
    constants = dict.fromkeys((case.review_name for case in cases), DEFAULT_CONSTANTS)
    if cross_validate:
        constants |= _fit_constants(cases, sorted({case.review_name for case in review_cases}))
    for table_name in table_names:
        TABLE_PRINTERS[table_name](
            [case for case in cases if not conditions or case.condition in conditions], constants
        )


def _fit_constants(cases, review_names):
    """Return the constants for each of `review_names`, fitted without it, and print a summary."""
    grid_search = GridSearch(cases)
    fold_fits = {name: grid_search.select_constants(name) for name in review_names}
    print(f"In the application: {DEFAULT_CONSTANTS}\nFitted to all reviews: {grid_search.select_constants()}")
    for constants, fold_count in Counter(fold_fits.values()).most_common():
        print(f"Fitted in {fold_count} folds: {constants}")
    return fold_fits


if __name__ == "__main__":
    main()
