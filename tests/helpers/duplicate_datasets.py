"""Load the searches whose duplicates are labelled, and score predicted duplicates against the labels."""

from typing import NamedTuple

from desktop_screener.formats.reader import RecordReader
from tests.helpers.support import SHARED_DIRECTORY, read_csv

DATASET_NAMES = ("respiratory", "cytology_screening", "diabetes")


class DuplicateScore(NamedTuple):
    """The number of labelled duplicates, and of the errors in finding them."""

    duplicate_count: int
    missed_count: int
    false_merge_count: int

    @property
    def sensitivity(self):
        """The fraction of the labelled duplicates that were merged."""
        return 1 - self.missed_count / self.duplicate_count


def get_dataset_path(name):
    """Return the CSV file of the dataset `name`."""
    return SHARED_DIRECTORY / "duplicates" / f"{name}.csv"


def read_records(*paths):
    """Return the records of all `paths` as an import reads them, keyed by index."""
    return dict(enumerate(record for path in paths for record, _ in RecordReader(path).read_entries()))


def read_dataset(name):
    """Return the records of the dataset `name`, and their cluster labels in the same order."""
    path = get_dataset_path(name)
    return read_records(path), [row["cluster"] for row in read_csv(path)]


def score_merges(merges, cluster_labels):
    """Score `merges`, which are pairs of the lowest index in a predicted cluster and another index in it."""
    false_merge_count = sum(cluster_labels[first] != cluster_labels[second] for first, second in merges)
    duplicate_count = len(cluster_labels) - len(set(cluster_labels))
    return DuplicateScore(
        duplicate_count=duplicate_count,
        missed_count=duplicate_count - (len(merges) - false_merge_count),
        false_merge_count=false_merge_count,
    )
