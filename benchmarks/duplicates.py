"""Measure the accuracy and CPU time of duplicate detection, and of bib-dedupe if it is installed.

Usage: python -m benchmarks.duplicates [RECORD_COUNT]...
"""

import contextlib
import io
import random
import sys
import time
import warnings
from dataclasses import replace
from importlib.util import find_spec
from typing import NamedTuple

from desktop_screener.dedup.matching import ABSTRACT_CHARACTERS, find_duplicates
from tests.helpers.duplicate_datasets import DATASET_NAMES, get_dataset_path, read_dataset, score_merges
from tests.helpers.support import read_csv

DEFAULT_RECORD_COUNTS = (10_000, 50_000, 200_000)
CONSONANTS = "bcdfghjklmnpqrstvwxz"


class Measurement(NamedTuple):
    """The result of one run. `merges` pairs the lowest index of a cluster with its other indexes."""

    merges: list[tuple[int, int]]
    possible_count: int
    cpu_seconds: float


def measure_screener(records):
    """Run `find_duplicates` on `records`."""
    start_time = time.process_time()
    matches = find_duplicates(records)
    return Measurement(
        cpu_seconds=time.process_time() - start_time,
        merges=[(pair.first, pair.second) for pair in matches.certain],
        possible_count=len(matches.possible),
    )


def measure_bib_dedupe(dataset_name):
    """Run bib-dedupe on one core, on the dataset `dataset_name`."""
    import pandas as pd
    from bib_dedupe.bib_dedupe import block, cluster, match, prep

    frame = pd.DataFrame(read_csv(get_dataset_path(dataset_name))).drop(columns=["id", "cluster"])
    frame = frame.rename(columns={"authors": "author", "issue": "number"})
    frame = frame.assign(ID=frame.index.astype(str), ENTRYTYPE="article")
    start_time = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        matches = match(block(prep(frame, cpu=1), cpu=1), cpu=1)
        clusters = [sorted(map(int, members)) for members in cluster(matches)]
    return Measurement(
        cpu_seconds=time.process_time() - start_time,
        merges=[(root, member) for root, *members in clusters for member in members],
        possible_count=int((matches["duplicate_label"] == "maybe").sum()),
    )


def print_accuracy():
    """Print one row per labelled dataset and matcher."""
    print("dataset, matcher, duplicates, missed, false merges, sensitivity, possible pairs, CPU seconds")
    for dataset_name in DATASET_NAMES:
        records, cluster_labels = read_dataset(dataset_name)
        measurements = {"Desktop Screener": measure_screener(records)}
        if find_spec("bib_dedupe"):
            measurements["bib-dedupe"] = measure_bib_dedupe(dataset_name)
        for matcher_name, measurement in measurements.items():
            score = score_merges(measurement.merges, cluster_labels)
            print(
                f"{dataset_name}, {matcher_name}, {score.duplicate_count}, {score.missed_count}, "
                f"{score.false_merge_count}, {score.sensitivity:.3f}, {measurement.possible_count}, "
                f"{measurement.cpu_seconds:.2f}"
            )


def generate_records(record_count):
    """Repeat the labelled datasets, with a substitution cipher that makes every repetition distinct."""
    source_records = [record for name in DATASET_NAMES for record in read_dataset(name)[0].values()]
    records = {}
    for record_id in range(record_count):
        repetition, index = divmod(record_id, len(source_records))
        if index == 0:
            shuffled_consonants = random.Random(repetition).sample(CONSONANTS, len(CONSONANTS))
            cipher = str.maketrans(CONSONANTS, "".join(shuffled_consonants))
        record = source_records[index]
        records[record_id] = replace(
            record,
            title=record.title.translate(cipher),
            abstract=record.abstract[:ABSTRACT_CHARACTERS].translate(cipher),
            authors=tuple(author.translate(cipher) for author in record.authors),
            volume=f"{repetition}{record.volume}" if record.volume else "",
            doi=f"{record.doi}.{repetition}" if record.doi else "",
        )
    return records


def print_scaling(record_counts):
    """Print the CPU time for generated inputs of the sizes in `record_counts`."""
    print("records, duplicates merged, CPU seconds")
    for record_count in record_counts:
        measurement = measure_screener(generate_records(record_count))
        print(f"{record_count}, {len(measurement.merges)}, {measurement.cpu_seconds:.1f}")


if __name__ == "__main__":
    print_accuracy()
    print_scaling([int(argument) for argument in sys.argv[1:]] or DEFAULT_RECORD_COUNTS)
