"""Time every command on one record at several project sizes: python -m benchmarks.record_commands --help"""

import gc
import random
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from benchmarks.screening.tables import print_table
from benchmarks.speed import records
from desktop_screener.services.importing import ImportRequest, import_files
from desktop_screener.services.project import Project
from desktop_screener.util.runtime import retain_freed_blocks
from tests.helpers.record_commands import create_commands, prepare_project

REPETITION_COUNT = 21


@click.command()
@click.argument("record_counts", type=click.IntRange(200), nargs=-1, required=True)
@click.option(
    "--decided", "decided_fraction", default=0.75, help="The share that two reviewers have decided."
)
def main(record_counts, decided_fraction):
    """Print the median CPU time of each service call in milliseconds, for each of RECORD_COUNTS."""
    retain_freed_blocks()
    columns = []
    for record_count in record_counts:
        with TemporaryDirectory() as directory:
            columns.append(measure_commands(Path(directory), record_count, decided_fraction))
    print_table(
        ["Records", *(f"{count:,}" for count in record_counts)],
        [[name, *(f"{1000 * column[name]:.1f}" for column in columns)] for name in columns[0]],
    )


def measure_commands(directory, record_count, decided_fraction):
    """Return the median CPU seconds by command, in a new project of `record_count` records."""
    records.write_tagged_file(directory / "records.ris", records.generate_rows(record_count))
    import_files(directory / "review.screen", [ImportRequest(directory / "records.ris")])
    gc.collect()
    durations = defaultdict(list)
    with Project.open(directory / "review.screen", verify=False) as project:
        decided_ids = prepare_project(project, int(decided_fraction * record_count))
        record_ids = random.Random(0).sample(decided_ids, 2 * REPETITION_COUNT)
        for pair in zip(record_ids[::2], record_ids[1::2], strict=True):
            for name, run_command in create_commands(project, *sorted(pair)).items():
                start_seconds = time.thread_time()
                run_command()
                durations[name].append(time.thread_time() - start_seconds)
    return {name: median(values) for name, values in durations.items()}


if __name__ == "__main__":
    main()
