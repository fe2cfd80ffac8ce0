"""Ranked sequences and shortcuts for the tests of the stopping rules."""

import numpy as np

from desktop_screener.core.settings import Settings
from desktop_screener.stopping.advice import compute_advice
from desktop_screener.stopping.evidence import Evidence
from desktop_screener.stopping.replay import find_first_stop


def generate_sequence(record_count, include_count, separation, seed=0):
    """Return labels ranked by score, where excludes score N(0, 1) and includes N(separation, 1)."""
    scores = np.random.default_rng(seed).normal(size=record_count)
    scores[:include_count] += separation
    return np.argsort(-scores) < include_count


def create_evidence(labels, unread_count, known_include_count=0):
    """Return the evidence after screening `labels`."""
    sequence = np.array(labels, bool)
    return Evidence(sequence, known_include_count + int(sequence.sum()), unread_count)


def create_prefix_evidence(sequence, length):
    """Return the evidence after screening the first `length` records of `sequence`."""
    return create_evidence(sequence[:length], unread_count=len(sequence) - length)


def get_advice(evidence, **settings):
    """Return the advice under `Settings(**settings)`, given that there is an exclude."""
    return compute_advice(evidence, Settings(**settings), exclude_count=1)


def find_stop_length(sequence, known_include_count=0, **settings):
    """Return the length at which the complete `sequence` stops under `Settings(**settings)`."""
    return find_first_stop(
        sequence,
        known_include_count=known_include_count,
        known_exclude_count=0,
        record_count=known_include_count + len(sequence),
        settings=Settings(**settings),
    )
