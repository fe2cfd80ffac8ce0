"""Benchmark the ranking in special scenarios: python -m benchmarks.screening.scenarios --help"""

from dataclasses import replace
from math import ceil

import click
import numpy as np

from benchmarks.screening.tables import print_table
from benchmarks.screening.trials import (
    REVIEWS_DIRECTORY,
    WSS_TARGET,
    get_known_rows,
    list_review_names,
    load_review,
)
from desktop_screener.core.screening_state import RankingRequest
from desktop_screener.core.settings import Settings
from desktop_screener.evaluation.simulation.dataset import LabeledDataset
from desktop_screener.evaluation.simulation.simulator import simulate_screening
from desktop_screener.evaluation.simulation.trial import Trial
from desktop_screener.formats.reader import RecordReader
from desktop_screener.ranking.ranker import Ranker
from desktop_screener.services.demo import QUESTION
from tests.helpers.support import ROOT_DIRECTORY, load_demo_includes, read_csv

DEMO_PATH = ROOT_DIRECTORY / "resources" / "screener_resources" / "demo.ris"
SECOND_LOOK_TRIAL_COUNT = 5
FALSE_NEGATIVE_RATE = 0.05
RESCREENED_FRACTION = 0.02
MODIFIED_FRACTION = 0.1
# Infrequent retraining is sufficient for quantiles of the screening position.
COARSE_RETRAINING_GROWTH = 0.1
LATIN_TO_CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")


@click.group()
def main():
    """Print the Markdown table of one scenario."""


@main.command("second-look")
def measure_second_look():
    """Exclude 5% of the includes in error, then rescreen 2% of the excludes. Five trials a review."""
    rows = []
    error_counts = []
    recovery_rates = []
    for name in list_review_names():
        error_count, recovered_count = _count_recovered_errors(load_review(name))
        error_counts.append(error_count)
        recovery_rates.append(recovered_count / error_count)
        rows.append([name, error_count, recovery_rates[-1]])
    rows.append(["Mean of reviews", "", np.mean(recovery_rates)])
    rows.append(["Pooled", sum(error_counts), np.average(recovery_rates, weights=error_counts)])
    print_table(["Review", "Errors", "Share recovered"], rows)


@main.command("fairness")
def measure_fairness():
    """Measure when includes are screened if 10% of the records lose their abstract or change script."""
    modifiers = {
        "Unchanged": lambda record: record,
        "Title only": _keep_title_only,
        "In another script": _transliterate_record,
    }
    relative_positions = {title: [] for title in modifiers}
    for name in list_review_names():
        review = load_review(name)
        known_rows = get_known_rows(name, 1)
        is_modified = np.random.default_rng(0).random(len(review.labels)) < MODIFIED_FRACTION
        is_modified[known_rows] = False
        is_modified_include = is_modified & review.labels
        for title, modify_record in modifiers.items():
            records = [
                modify_record(record) if is_modified[row] else record
                for row, record in enumerate(review.records)
            ]
            order = simulate_screening(
                records,
                review.labels.item,
                Settings(),
                known_rows,
                retraining_growth=COARSE_RETRAINING_GROWTH,
            )
            relative_positions[title].extend(np.flatnonzero(is_modified_include[order]) / len(order))
    print_table(
        ["Records", "Includes", "Share screened at the median include", "At the 90th percentile"],
        [
            [title, len(values), *np.quantile(values, [0.5, 0.9])]
            for title, values in relative_positions.items()
        ],
    )


@main.command("question")
def measure_question_start():
    """Start from a question alone: the demo's, or a review's published criteria."""
    rows = [["demo", *_evaluate_question(_load_demo(), QUESTION)]]
    for row in read_csv(REVIEWS_DIRECTORY / "_criteria.csv"):
        rows.append([row["review"], *_evaluate_question(load_review(row["review"]), row["criteria"])])
    print_table(["Review", "First include at", "In random order", "WSS@95", "Loss"], rows)


def _count_recovered_errors(review):
    """Return the number of includes excluded in error over all trials, and the number recovered."""
    ranker = Ranker(range(len(review.records)), lambda rows: [review.records[row].get_text() for row in rows])
    rng = np.random.default_rng(0)
    include_rows = np.flatnonzero(review.labels)
    errors_per_trial = ceil(len(include_rows) * FALSE_NEGATIVE_RATE)
    recovered_count = 0
    for _ in range(SECOND_LOOK_TRIAL_COUNT):
        error_rows = rng.choice(include_rows, errors_per_trial, replace=False)
        labels = review.labels.copy()
        labels[error_rows] = False
        request = RankingRequest(revision=1, labels=dict(enumerate(labels.tolist())), inclusion_text="")
        suspect_rows = ranker.find_suspect_excludes(request, ceil((~labels).sum() * RESCREENED_FRACTION))
        recovered_count += len(np.intersect1d(error_rows, suspect_rows))
    return errors_per_trial * SECOND_LOOK_TRIAL_COUNT, recovered_count


def _keep_title_only(record):
    return replace(record, abstract="", keywords=(), mesh=())


def _transliterate_record(record):
    """Return `record` with Cyrillic letters for Latin ones, so that it shares no word with the others."""
    title = record.title.lower().translate(LATIN_TO_CYRILLIC)
    abstract = record.abstract.lower().translate(LATIN_TO_CYRILLIC)
    return replace(record, title=title, abstract=abstract, keywords=(), mesh=())


def _load_demo():
    records = [record for record, _ in RecordReader(DEMO_PATH).read_entries()]
    row_numbers = np.arange(1, len(records) + 1)
    return LabeledDataset(records=records, labels=np.isin(row_numbers, list(load_demo_includes())))


def _evaluate_question(review, question):
    """Return the position of the first include, its expectation in random order, WSS@95 and the loss."""
    order = simulate_screening(review.records, review.labels.item, Settings(question=question))
    trial = Trial(review.labels[order])
    expected_position = round((len(review.labels) + 1) / (review.labels.sum() + 1))
    return trial.labels.argmax() + 1, expected_position, trial.compute_wss(WSS_TARGET), trial.compute_loss()


if __name__ == "__main__":
    main()
