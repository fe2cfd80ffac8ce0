"""Invented records for the ranking tests."""

import random

from desktop_screener.core.records import RecordText

FILLER_WORDS = ["winter", "valley", "county", "sample", "season", "northern", "annual", "regional", "coastal"]


def is_include(index):
    """Return whether the record of `make_texts` at `index` is an include."""
    return index % 5 == 0


def make_texts(count):
    """Return `count` texts, about otters for the includes and about bridges for the excludes."""
    rng = random.Random(0)
    texts = []
    for index in range(count):
        if is_include(index):
            title, abstract = "Otter habitat survey", "We counted the pups in rivers."
        else:
            title, abstract = "Bridge paint fatigue", "We counted the cracks on steel."
        texts.append(
            RecordText(
                title=f"{title} {rng.choice(FILLER_WORDS)}",
                abstract=" ".join([abstract, *rng.choices(FILLER_WORDS, k=8)]),
            )
        )
    return texts
