"""Compare the ranking with ASReview's by group of reviews: python -m benchmarks.screening.groups --help"""

import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import click
import numpy as np

from benchmarks.screening.tables import print_table
from benchmarks.screening.trials import ABSTRACT_LABEL_COLUMN, REVIEWS_DIRECTORY, WSS_TARGET
from desktop_screener.core.settings import Settings
from desktop_screener.evaluation.simulation.dataset import DEFAULT_LABEL_COLUMN, read_labeled_dataset
from desktop_screener.evaluation.simulation.simulator import simulate_screening
from desktop_screener.evaluation.simulation.trial import Trial
from tests.helpers.support import read_csv

TRIAL_NUMBERS = (1, 2, 3)
SOFTWARE_ENGINEERING_REVIEWS = {
    "design_patterns",
    "game_engineering",
    "hall",
    "kitchenham",
    "modelling_assistants",
    "product_lines",
    "software_trust",
}


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The mean WSS@95 of both programs on one review, and the groups that the review belongs to."""

    review_name: str
    group_titles: list[str]
    wss: float
    peer_wss: float


@click.command()
@click.option(
    "--cache",
    "cache_directory",
    type=Path,
    required=True,
    help="Directory in which trials are saved and reused. Empty it when the ranking changes.",
)
@click.option("--peer-python", type=Path, required=True, help="An interpreter with ASReview 3.")
def main(cache_directory, peer_python):
    """Print WSS@95 by review, then by group. ASReview runs only where no result of it is recorded."""
    comparisons = [
        compare_programs(path, cache_directory, peer_python, is_two_stage=False)
        for path in sorted(REVIEWS_DIRECTORY.rglob("[a-z]*.csv"))
    ]
    for name in sorted({row["review"] for row in read_csv(REVIEWS_DIRECTORY / "_peer_two_stage.csv")}):
        path = REVIEWS_DIRECTORY / f"{name}.csv"
        comparisons.append(compare_programs(path, cache_directory, peer_python, is_two_stage=True))
    columns = ["WSS@95", "ASReview", "Lead"]
    print_table(
        ["Review", "Group", *columns],
        [[item.review_name, item.group_titles[0], *_average_wss([item])] for item in comparisons],
    )
    groups = defaultdict(list)
    for comparison in comparisons:
        for title in comparison.group_titles:
            groups[title].append(comparison)
    print_table(
        ["Group", "Reviews", *columns],
        [[title, len(group), *_average_wss(group)] for title, group in sorted(groups.items())],
    )


def compare_programs(review_path, cache_directory, peer_python, *, is_two_stage):
    """Return the `Comparison` for one review. Both programs start from the same include and exclude."""
    name = review_path.stem
    is_abstract_only = review_path.parent.name == "abstract_only"
    label_column = ABSTRACT_LABEL_COLUMN if is_abstract_only else DEFAULT_LABEL_COLUMN
    review = read_labeled_dataset(review_path, label_column)
    decisions = review.labels
    if is_two_stage:
        decisions = decisions | read_labeled_dataset(review_path, ABSTRACT_LABEL_COLUMN).labels
    results_path = REVIEWS_DIRECTORY / ("_peer_two_stage.csv" if is_two_stage else "_peer.csv")
    peer_results = {int(row["trial"]): row for row in read_csv(results_path) if row["review"] == name}
    output_directory = cache_directory / ("groups-two-stage" if is_two_stage else "groups-single-stage")
    output_directory.mkdir(parents=True, exist_ok=True)
    wss_pairs = []
    for number in TRIAL_NUMBERS:
        if result := peer_results.get(number):
            known_rows = [int(result["known_include"]) - 1, int(result["known_exclude"]) - 1]
            peer_wss = float(result["wss_95"])
        else:
            rng = np.random.default_rng([crc32(name.encode()), number])
            known_rows = [int(rng.choice(np.flatnonzero(decisions == label))) for label in (True, False)]
            peer_path = output_directory / f"{name}-{number}-asreview.npz"
            if not peer_path.exists():
                _run_peer_trial(peer_python, review_path, peer_path, known_rows, label_column)
            peer_wss = _compute_saved_wss(peer_path, review.labels)
        output_path = output_directory / f"{name}-{number}.npz"
        if not output_path.exists():
            order = simulate_screening(review.records, decisions.item, Settings(), known_rows, seed=number)
            np.savez(output_path, order=order)
        wss_pairs.append((_compute_saved_wss(output_path, review.labels), peer_wss))
    wss, peer_wss = np.mean(wss_pairs, axis=0)
    if is_two_stage:
        group_titles = ["Two-stage"]
    elif is_abstract_only:
        group_titles = ["Education, title and abstract decisions"]
    else:
        group_titles = _list_single_stage_groups(name, review.records)
    return Comparison(review_name=name, group_titles=group_titles, wss=wss, peer_wss=peer_wss)


def _list_single_stage_groups(review_name, records):
    """Return the title of the review's subject group and, if no record has keywords, of that group too."""
    if review_name.startswith("cohen"):
        titles = ["Single-stage, Cohen's drug reviews"]
    elif review_name in SOFTWARE_ENGINEERING_REVIEWS:
        titles = ["Single-stage, software engineering"]
    else:
        titles = ["Single-stage, other subjects"]
    if not any(record.get_text().terms for record in records):
        titles.append("Single-stage, without keywords")
    return titles


def _run_peer_trial(peer_python, review_path, output_path, known_rows, label_column):
    paths = (peer_python, Path(__file__).with_name("asreview_trial.py"), review_path, output_path)
    command = [*(path.absolute() for path in paths), *map(str, known_rows), "--label", label_column]
    # ASReview writes a file to the working directory.
    subprocess.run(command, check=True, cwd=output_path.parent)


def _compute_saved_wss(path, labels):
    with np.load(path) as arrays:
        return Trial(labels[arrays["order"]]).compute_wss(WSS_TARGET)


def _average_wss(comparisons):
    """Return the mean WSS@95 of the product, that of ASReview, and their difference."""
    wss, peer_wss = np.mean([(item.wss, item.peer_wss) for item in comparisons], axis=0)
    return wss, peer_wss, wss - peer_wss


if __name__ == "__main__":
    main()
