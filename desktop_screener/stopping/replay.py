"""The replay of a stopping rule over a recorded sequence."""

import numpy as np
from numpy.typing import NDArray

from desktop_screener.core.settings import Settings
from desktop_screener.stopping.evidence import Evidence
from desktop_screener.stopping.posterior import DEFAULT_CONSTANTS, ModelConstants
from desktop_screener.stopping.rules.registry import create_rule


def find_first_stop(
    sequence: NDArray[np.bool_],
    known_include_count: int,
    known_exclude_count: int,
    record_count: int,
    settings: Settings,
    constants: ModelConstants = DEFAULT_CONSTANTS,
    *,
    is_update: bool = False,
) -> int | None:
    """Return the first length of `sequence` at which `compute_advice` advises stopping, or None.

    Known records were decided before the sequence began. `record_count` includes them.
    """
    pool_size = record_count - known_include_count - known_exclude_count
    lengths = np.arange(len(sequence) + 1)
    cumulative_includes = np.append(0, sequence.cumsum())
    include_counts = known_include_count + cumulative_includes
    exclude_counts = known_exclude_count + lengths - cumulative_includes
    has_evidence = (lengths > 0) & (include_counts > 0) & (exclude_counts > 0)
    evidence = Evidence(
        sequence,
        include_count=int(include_counts[-1]),
        unread_count=pool_size - len(sequence),
        is_update=is_update,
    )
    stop_length = create_rule(settings, constants).find_first_stop(
        evidence, lengths[has_evidence & (lengths < pool_size)]
    )
    if stop_length is None and record_count > 0 and len(sequence) >= pool_size:
        return pool_size
    return stop_length
