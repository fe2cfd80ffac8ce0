"""Simulated screening: the product's screening state and ranker, with decisions taken from labels."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from desktop_screener.core.decision_log import (
    QUEUE_METHODS,
    Action,
    Decision,
    DecisionLog,
    SelectionMethod,
    Step,
    Verdict,
)
from desktop_screener.core.records import Record
from desktop_screener.core.rounds import FIRST_ROUND, RoundMembership
from desktop_screener.core.screening_state import ScreeningState
from desktop_screener.core.settings import ModelName, Settings
from desktop_screener.evaluation.simulation.dataset import LabeledDataset
from desktop_screener.evaluation.simulation.process_pool import open_process_pool
from desktop_screener.ranking.ranker import SWIFT_BATCH_SIZE, Ranker
from desktop_screener.util.progress import ProgressCallback, ignore_progress
from desktop_screener.util.runtime import retain_freed_blocks

# The default model is retrained whenever the decision count has grown by this fraction.
RETRAINING_GROWTH = 0.01
# A list of more than `MAX_SMALL_RECORD_COUNT` records would take minutes at that rate.
LARGE_RETRAINING_GROWTH = 0.05
MAX_SMALL_RECORD_COUNT = 10_000
_ACTIVITY = "Simulating"
_SIMULATED_ROUND_ID = 2


def simulate_screening(
    records: Sequence[Record],
    get_label: Callable[[int], bool],
    settings: Settings,
    known_rows: Sequence[int] = (),
    seed: int = 0,
    *,
    earlier_rows: Collection[int] = (),
    retraining_growth: float | None = None,
    progress: ProgressCallback = ignore_progress,
) -> NDArray[np.intp]:
    """Screen all `records`, starting with `known_rows`, and return the zero-based rows in screening order.

    `earlier_rows` form a finished round, which trains the model and is omitted from the result.
    `get_label` is called with a row only when that row is screened. The default `retraining_growth`
    depends on the number of records.
    """
    if retraining_growth is None:
        is_large = len(records) > MAX_SMALL_RECORD_COUNT
        retraining_growth = LARGE_RETRAINING_GROWTH if is_large else RETRAINING_GROWTH
    # A record's ID is its index in this permutation, so the file order cannot affect the ranking.
    rows = shuffle_rows(records, seed)
    record_ids = np.argsort(rows)
    round_ids = np.full(len(rows), _SIMULATED_ROUND_ID)
    round_ids[record_ids[list(earlier_rows)]] = FIRST_ROUND.id
    membership = RoundMembership.from_round_ids(round_ids.tolist())
    state = ScreeningState(membership, DecisionLog(), settings, _SIMULATED_ROUND_ID)
    ranker = Ranker(state.record_ids, lambda ids: [records[rows[record_id]].get_text() for record_id in ids])
    order: list[int] = []

    def screen_record(record_id: int, selection_method: SelectionMethod) -> None:
        row = rows[record_id]
        order.append(row)
        verdict = Verdict.INCLUDE if get_label(row) else Verdict.EXCLUDE
        decision = Decision(record_id, verdict, selection_method)
        round_id = state.round_id if selection_method in QUEUE_METHODS else None
        state.decision_log.append(Step(len(order), Action.DECIDE, (decision,), round_id=round_id))

    for row in (*earlier_rows, *known_rows):
        screen_record(record_ids.item(row), SelectionMethod.MANUAL)
    next_retraining = 0
    # `select_next_record` would pass over the decided part of the ranking again for each record.
    candidates = state.iterate_candidates()
    while len(order) < len(rows):
        if len(order) >= next_retraining and state.can_rank:
            state.ranking = ranker.rank(state.create_ranking_request())
            candidates = state.iterate_candidates()
            interval = _get_retraining_interval(len(order), settings.model, retraining_growth)
            next_retraining = len(order) + interval
            # The next training allocates similar temporary arrays.
            retain_freed_blocks()
            progress(_ACTIVITY, len(order) / len(rows))
        screen_record(*next(candidates))
    return np.array(order[len(earlier_rows) :], np.intp)


def simulate_seeds(
    dataset: LabeledDataset,
    settings: Settings,
    known_rows: Sequence[int],
    seeds: Sequence[int],
    progress: ProgressCallback = ignore_progress,
) -> list[NDArray[np.intp]]:
    """Return the screening order for each of `seeds`. Several seeds run in parallel processes."""
    simulate_seed = partial(simulate_screening, dataset.records, dataset.labels.item, settings, known_rows)
    if len(seeds) == 1:
        return [simulate_seed(seeds[0], progress=progress)]
    orders = []
    with open_process_pool(len(seeds)) as pool:
        for order in pool.map(simulate_seed, seeds):
            orders.append(order)
            progress(_ACTIVITY, len(orders) / len(seeds))
    return orders


def shuffle_rows(records: Sequence[Record], seed: int) -> list[int]:
    """Return the row indices in an order that depends only on the records' content and on `seed`."""
    digests = [blake2b(ascii((seed, *record.to_dict().values())).encode()).digest() for record in records]
    return sorted(range(len(digests)), key=digests.__getitem__)


def _get_retraining_interval(screened_count: int, model: ModelName, growth: float) -> int:
    if model is ModelName.SWIFT and screened_count >= SWIFT_BATCH_SIZE:
        return SWIFT_BATCH_SIZE - screened_count % SWIFT_BATCH_SIZE
    return max(1, int(screened_count * growth))
