"""Loading the screening state from a project's tables."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from desktop_screener.core.decision_log import DecisionLog
from desktop_screener.core.rounds import FIRST_ROUND, RoundMembership
from desktop_screener.core.screening_state import ScreeningState
from desktop_screener.storage.sql import Database
from desktop_screener.storage.tables import key_paper_table, round_table, state_table


def load_screening_state(db: Database, decision_log: DecisionLog) -> ScreeningState:
    """Return the state for `decision_log`. A current round without records yields to the latest one."""
    return _load_state(
        db, decision_log, round_table.load_membership(db), round_table.load_voted_include_ids(db)
    )


def reload_screening_state(
    db: Database, previous: ScreeningState, record_ids: Collection[int]
) -> ScreeningState:
    """Return what `load_screening_state` would, given that only `record_ids` differ from `previous`."""
    membership = round_table.load_membership(db, record_ids).complete_from(previous.membership, record_ids)
    voted_ids = np.append(
        np.setdiff1d(previous.voted_include_ids, list(record_ids), assume_unique=True),
        round_table.load_voted_include_ids(db, record_ids),
    )
    return _load_state(db, previous.decision_log, membership, np.sort(voted_ids))


def _load_state(
    db: Database, decision_log: DecisionLog, membership: RoundMembership, voted_include_ids: NDArray[np.int64]
) -> ScreeningState:
    round_id = state_table.load_current_round_id(db)
    if round_id is None or round_id not in membership.record_counts:
        round_id = max(membership.record_counts, default=FIRST_ROUND.id)
    state = ScreeningState(membership, decision_log, state_table.load_settings(db), round_id)
    for round_ in membership.rounds:
        if sample := state_table.load_sample(db, round_.id):
            state.samples[round_.id] = sample
    state.voted_include_ids = voted_include_ids
    state.key_papers = key_paper_table.load_key_papers(db)
    return state
