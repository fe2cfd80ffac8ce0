"""The review that both programs perform, and the metrics and limits that it is measured by."""

import math
from enum import IntEnum
from statistics import median
from typing import NamedTuple

EARLY_DECISION_COUNT = 15
MAX_LATE_DECISION_COUNT = 2_000
# Timed at both the early and the late decision count.
RERANKING_COUNT = 11
KEY_PRESS_COUNT = 100
IMPORT_COUNT = 5
LAUNCH_COUNT = 7
PDF_COUNT = 200
# A larger simulation would dominate the benchmark's duration.
MAX_SIMULATED_RECORDS = 20_000
IDLE_SAMPLE_COUNT = 3
IDLE_SAMPLE_SECONDS = 2


class StallLimit(IntEnum):
    """The longest stall of the main thread that a phase may have, in milliseconds."""

    INTERACTIVE = 50
    FIRST_BUILD = 100
    MODAL = 500


class Metric(NamedTuple):
    """A row of the comparison table. `label` is a format string."""

    label: str
    unit: str


METRICS = {
    "import_cpu": Metric("File to first trained ranking, CPU", "s"),
    "import_clock": Metric("File to first trained ranking, by the clock", "s"),
    "early_reranking_cpu": Metric("Decision to new ranking with {early_count:,} decisions, CPU", "ms"),
    "late_reranking_cpu": Metric("Decision to new ranking with {late_count:,} decisions, CPU", "ms"),
    "key_press_median": Metric("Key press to next record, median", "ms"),
    "key_press_p99": Metric("Key press to next record, 99th percentile", "ms"),
    "launch": Metric("Launch to first record", "s"),
    "peak_memory": Metric("Peak memory", "MB"),
    "idle_cpu": Metric("CPU while idle", "%"),
}
EXPORT_FORMAT_NAMES = {
    ".ris": "RIS",
    ".xml": "EndNote XML",
    ".bib": "BibTeX",
    ".xlsx": "XLSX",
    ".csv": "CSV",
    ".json": "JSON",
}
IMPORT_FORMAT_NAMES = EXPORT_FORMAT_NAMES | {
    ".nbib": "PubMed",
    ".pubmed": "PubMed XML",
    ".enw": "EndNote tagged",
    ".wos": "Web of Science",
    ".ovd": "Ovid",
    ".ovid": "Ovid text",
    ".cochrane": "Cochrane Library",
    ".refworks": "RefWorks",
    ".net": "NoteExpress",
    ".ebsco": "EBSCO XML",
    ".ictrp": "ICTRP XML",
    ".ctgov": "ClinicalTrials JSON",
    ".html": "HTML table",
    ".asreview": "ASReview project",
    ".zip": "zipped RIS",
    ".gz": "gzipped RIS",
}


def get_late_decision_count(labels):
    """Return the number of decisions at which re-ranking is timed for the second time."""
    return min(MAX_LATE_DECISION_COUNT, len(labels) // 2)


def get_seed_indexes(labels):
    """Return the indexes in `labels` of the include and the exclude that train the first ranking."""
    return labels.index(1), labels.index(0)


def measure_review(reviewer, labels):
    """Yield each metric's key and value as it is measured, in seconds or as a fraction of a core."""
    yield from reviewer.measure_import().items()
    decision_counts = {
        "early_reranking_cpu": EARLY_DECISION_COUNT,
        "late_reranking_cpu": get_late_decision_count(labels),
    }
    latencies = []
    for key, decision_count in decision_counts.items():
        # The middle one of the timed re-rankings then has `decision_count` decisions.
        reviewer.screen_until(decision_count - 1 - RERANKING_COUNT // 2)
        yield key, median(_measure_reranking_cpu(reviewer) for _ in range(RERANKING_COUNT))
        latencies += reviewer.measure_key_presses(KEY_PRESS_COUNT)
    yield "key_press_median", median(latencies)
    yield "key_press_p99", sorted(latencies)[math.ceil(0.99 * len(latencies)) - 1]
    # The median, because one sample may contain a backup.
    idle_cpu = median(reviewer.measure_idle_cpu(IDLE_SAMPLE_SECONDS) for _ in range(IDLE_SAMPLE_COUNT))
    yield "idle_cpu", idle_cpu / IDLE_SAMPLE_SECONDS


def _measure_reranking_cpu(reviewer):
    start_cpu = reviewer.get_cpu_seconds()
    reviewer.decide_and_rank()
    return reviewer.get_cpu_seconds() - start_cpu
