"""Benchmark the ranking and the stopping rules on real reviews: python -m benchmarks.screening --help"""

import subprocess
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.screening.tables import print_table
from benchmarks.screening.trials import (
    CONDITIONS,
    PEER_TRIAL_COUNT,
    REVIEWS_DIRECTORY,
    WSS_TARGET,
    get_known_rows,
    get_review_path,
    list_review_names,
    load_peer_results,
    load_trial,
    run_trials,
)
from desktop_screener.core.settings import RuleName, Settings
from tests.helpers.support import read_csv

DEFAULT_CONDITIONS = ("peer", "single-peer")
# The table heading, the attribute of `StopMetrics` and the column of `_swift_published.csv`.
SWIFT_METRICS = (
    ("Screened", "screened_fraction", "screened"),
    ("Theoretical WSS@95", "theoretical_wss", "theoretical_wss_95"),
    ("Obtained WSS", "obtained_wss", "obtained_wss_95"),
    ("Recall", "recall", "true_recall"),
)


@click.command()
@click.argument("conditions", nargs=-1, type=click.Choice(list(CONDITIONS)))
@click.option(
    "--cache",
    "cache_directory",
    type=Path,
    help="Directory in which trials are saved and reused. Empty it when the ranking changes.",
)
@click.option("--review", "name_filters", multiple=True, help="Only reviews whose name contains this text.")
@click.option("--target", "target_percent", default=95.0, help="The recall target, in percent.")
@click.option(
    "--jobs", "process_count", type=click.IntRange(min=1), help="Worker processes. Default: one a core."
)
@click.option("--peer-python", type=Path, help="An interpreter with ASReview 3, to run instead of _peer.csv.")
def main(conditions, cache_directory, name_filters, target_percent, process_count, peer_python):
    """Print Markdown tables for the CONDITIONS: by default the two-stage headline, peer, and single-peer."""
    if name_filters and not any(
        text in name
        for text in name_filters
        for is_single_stage in (False, True)
        for name in list_review_names(is_single_stage)
    ):
        raise click.UsageError(f"No review name contains any of the --review values {name_filters}.")
    with TemporaryDirectory() as temporary_directory:
        cache_directory = cache_directory or Path(temporary_directory)
        for condition_name in conditions or DEFAULT_CONDITIONS:
            is_single_stage = CONDITIONS[condition_name].is_single_stage
            if condition_name == "swift":
                _print_swift_table(cache_directory, name_filters, process_count)
                continue
            trials = run_trials(cache_directory, condition_name, name_filters, process_count)
            if not trials:
                continue
            print(f"## {condition_name}\n")
            baselines = {}
            if condition_name == "peer":
                baselines["ASReview"] = {name: _get_two_stage_peer_metrics(name) for name in trials}
            elif condition_name == "single-peer":
                baselines["ASReview"] = {
                    name: _compute_peer_metrics(cache_directory, name, peer_python) for name in trials
                }
            elif condition_name == "eager":
                peer_trials = run_trials(cache_directory, "single-peer", name_filters, process_count)
                baselines["As simulated"] = {
                    name: _compute_ranking_metrics(peer_trials[name][:1]) for name in trials
                }
            _print_ranking_table(trials, baselines)
            _print_stopping_tables(
                trials, Settings(target_percent=target_percent, is_single_stage=is_single_stage)
            )


def _print_ranking_table(trials, baselines):
    """Print mean WSS@95 and loss. `baselines` maps a heading to those two metrics by review name."""
    metrics = {name: _compute_ranking_metrics(review_trials) for name, review_trials in trials.items()}
    header = ["Review", "WSS@95", "Loss"]
    for heading in baselines:
        header += [f"{heading}: WSS@95", "Loss"]
    rows = []
    for title, review_names in _group_reviews(list(trials)).items():
        row = [title]
        for metrics_by_review in (metrics, *baselines.values()):
            row.extend(np.mean([metrics_by_review[name] for name in review_names], axis=0))
        rows.append(row)
    print_table(header, rows)


def _print_stopping_tables(trials, settings):
    """Print the results of every stopping rule by review, then pooled over all trials."""
    stops = {
        (rule, name): [trial.evaluate_rule(replace(settings, rule=rule)) for trial in trials[name]]
        for rule in RuleName
        for name in trials
    }

    def pool_stops(rule, review_names):
        return [stop for name in review_names for stop in stops[rule, name]]

    def compute_mean_unread(rule, review_names):
        return np.mean([1 - stop.screened_fraction for stop in pool_stops(rule, review_names)])

    rows = []
    for title, review_names in _group_reviews(list(trials)).items():
        unread_fractions = [compute_mean_unread(rule, review_names) for rule in RuleName]
        min_recall = min(stop.recall for stop in pool_stops(RuleName.DEFAULT, review_names))
        rows.append([title, *unread_fractions, min_recall])
    print_table(
        ["Review", *(f"Unread, {rule} rule" for rule in RuleName), "Lowest recall, default rule"], rows
    )

    rows = []
    for rule in RuleName:
        recalls = [stop.recall for stop in pool_stops(rule, trials)]
        success_count = sum(recall >= float(settings.target) for recall in recalls)
        rows.append(
            [rule, compute_mean_unread(rule, trials), f"{success_count} of {len(recalls)}", min(recalls)]
        )
    print_table(
        ["Rule", "Unread", f"Trials that reached {settings.target_percent:g}%", "Lowest recall"], rows
    )


def _print_swift_table(cache_directory, name_filters, process_count):
    """Print the results of SWIFT's model and rule beside the published ones."""
    published = {row["review"]: row for row in read_csv(REVIEWS_DIRECTORY / "_swift_published.csv")}
    review_names = [
        name for name in published if not name_filters or any(text in name for text in name_filters)
    ]
    values_by_review = {}
    for name, trials in run_trials(cache_directory, "swift", review_names, process_count).items():
        stops = [trial.evaluate_rule(Settings(rule=RuleName.SWIFT)) for trial in trials]
        values = []
        for _, attribute, column in SWIFT_METRICS:
            values += [np.mean([getattr(stop, attribute) for stop in stops]), float(published[name][column])]
        values_by_review[name] = values
    values_by_review["All"] = np.mean(list(values_by_review.values()), axis=0)
    header = ["Review"]
    for heading, _, _ in SWIFT_METRICS:
        header += [heading, "Published"]
    print_table(header, [[name, *values] for name, values in values_by_review.items()])


def _group_reviews(review_names):
    """Return the review names to average, by row title: one row a review, then the summary rows."""
    groups = {name: [name] for name in review_names}
    cohen_names = [name for name in review_names if name.startswith("cohen")]
    other_names = [name for name in review_names if name not in cohen_names]
    for title, names in {"Cohen": cohen_names, "Others": other_names, "All": review_names}.items():
        if names:
            groups[f"**{title} ({len(names)})**"] = names
    return groups


def _compute_ranking_metrics(trials):
    """Return the mean WSS@95 and the mean loss of `trials`."""
    return np.mean([(trial.compute_wss(WSS_TARGET), trial.compute_loss()) for trial in trials], axis=0)


def _get_two_stage_peer_metrics(review_name):
    """Return ASReview's recorded mean WSS@95. Its loss is not recorded."""
    results = load_peer_results(is_single_stage=False)
    return np.mean(
        [float(results[review_name, number + 1]["wss_95"]) for number in range(PEER_TRIAL_COUNT)]
    ), np.nan


def _compute_peer_metrics(cache_directory, review_name, peer_python):
    """Return ASReview's mean WSS@95 and loss: as recorded, or from a run with `peer_python` if given."""
    trial_numbers = range(1, PEER_TRIAL_COUNT + 1)
    if peer_python is None:
        results = [load_peer_results()[review_name, number] for number in trial_numbers]
        return np.mean([(float(result["wss_95"]), float(result["loss"])) for result in results], axis=0)
    output_directory = cache_directory / "asreview"
    output_directory.mkdir(exist_ok=True)
    script_path = Path(__file__).with_name("asreview_trial.py")
    trials = []
    for number in trial_numbers:
        output_path = output_directory / f"{review_name}-{number}.npz"
        if not output_path.exists():
            paths = (peer_python, script_path, get_review_path(review_name), output_path)
            command = [*(path.absolute() for path in paths), *map(str, get_known_rows(review_name, number))]
            # ASReview writes a file to the working directory.
            subprocess.run(command, check=True, cwd=cache_directory)
        trials.append(load_trial(output_path))
    return _compute_ranking_metrics(trials)


if __name__ == "__main__":
    main()
