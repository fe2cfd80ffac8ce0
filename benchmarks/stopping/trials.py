"""The ranked lists on which the stopping rules are fitted and evaluated."""

import gzip
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from benchmarks.screening.trials import CONDITIONS, load_trial
from desktop_screener.core.settings import Settings
from desktop_screener.evaluation.simulation.trial import Trial
from desktop_screener.stopping.evidence import Evidence
from tests.helpers.support import SHARED_DIRECTORY

HEADLINE_CONDITION = "peer"
# A reviewer who plans full-text assessment, but includes only what will pass it.
STRICT_CONDITION = "strict"
RECORD_COUNTS = (500, 2000, 10_000)
INCLUDE_RATES = (0.01, 0.05, 0.25)
# Excludes score N(0, 1), and includes N(separation, 1). The share is of includes that score like excludes.
SEPARATIONS_AND_HIDDEN_SHARES = {
    "generated": list(product((1, 1.5, 2, 2.5, 3, 3.5), [0])),
    "random order": [(0, 0)] * 6,
    "hidden cluster": list(product((2, 2.5, 3, 3.5, 4, 4.5), [0.1])),
}
REPETITION_COUNT = 2


@dataclass(frozen=True, eq=False)
class Case:
    """A trial, with the settings under which it is replayed."""

    condition: str
    review_name: str
    trial: Trial
    settings: Settings

    def get_evidence(self):
        """Return the evidence after the whole list."""
        labels = self.trial.labels
        return Evidence(
            labels[self.trial.known_count :],
            int(labels.sum()),
            unread_count=0,
            is_update=self.trial.is_update,
        )


def map_cases(function, cases, **arguments):
    """Return `function(case, **arguments)` for each case, computed in a process pool."""
    with ProcessPoolExecutor() as executor:
        return list(executor.map(partial(function, **arguments), cases, chunksize=4))


def load_review_cases(cache_directory):
    """Yield the trials that benchmarks.screening saved in `cache_directory`, also in other settings."""
    for name, condition in CONDITIONS.items():
        settings = Settings(is_single_stage=condition.is_single_stage)
        for path in sorted((cache_directory / name).glob("*.npz")):
            case = Case(name, path.stem.rpartition("-")[0], load_trial(path, condition), settings)
            yield case
            if name in ("peer", "single-peer"):
                yield replace(case, condition=f"{name} at 90%", settings=replace(settings, target_percent=90))
            if name == "single-peer":
                yield replace(case, condition=STRICT_CONDITION, settings=Settings())
            if name.startswith("single-update"):
                yield replace(case, condition=name.replace("single", STRICT_CONDITION), settings=Settings())


def load_clef_cases():
    """Yield the CLEF TAR 2019 topics in each participant's ranking, judged on the content qrels."""
    directory = SHARED_DIRECTORY / "clef"
    includes = {}
    for level in ("abs", "content"):
        qrels = map(str.split, (directory / f"intervention.{level}.qrels").read_text().splitlines())
        includes[level] = {(topic, record_id) for topic, _, record_id, label in qrels if label == "1"}
    for path in sorted(directory.glob("*.run.gz")):
        keys_by_topic = defaultdict(dict)
        with gzip.open(path, "rt") as file:
            for topic, _, record_id, *_ in map(str.split, file):
                keys_by_topic[topic][topic, record_id] = None
        for topic, keys in keys_by_topic.items():
            final_labels = np.array([key in includes["content"] for key in keys])
            labels = final_labels | [key in includes["abs"] for key in keys]
            if final_labels.any():
                yield Case("CLEF 2019", topic, Trial(labels, final_labels=final_labels), Settings())


def generate_cases():
    """Yield single-stage lists for every score model, record count and include rate."""
    rng = np.random.default_rng(1)
    for (name, models), record_count, include_rate in product(
        SEPARATIONS_AND_HIDDEN_SHARES.items(), RECORD_COUNTS, INCLUDE_RATES
    ):
        include_count = round(record_count * include_rate)
        for separation, hidden_share in models * REPETITION_COUNT:
            scores = rng.normal(size=record_count)
            scores[round(include_count * hidden_share) : include_count] += separation
            trial = Trial(np.argsort(-scores) < include_count)
            yield Case(name, name, trial, Settings(is_single_stage=True))
