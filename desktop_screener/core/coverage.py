"""Which of a round's decisions are evidence about its unread records."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from desktop_screener.core.decision_log import DecisionLog, ScreeningSequence
from desktop_screener.core.rounds import RoundMembership


@dataclass(frozen=True, kw_only=True)
class RoundCoverage:
    """A round's decided and unread records."""

    decided: ScreeningSequence
    # By record id. A skipped record is unread.
    is_unread: NDArray[np.bool_]
    # Every unread record has been in the round's queue since this step.
    start_step: int
    # Which of `decided` the round's queue offered after `start_step`.
    is_evidence: NDArray[np.bool_]
    # The unread records that entered last, if reading them is less work than replacing the earlier evidence.
    late_ids: NDArray[np.int64]

    @property
    def unread_ids(self) -> NDArray[np.int64]:
        """The ids of the unread records, in ascending order."""
        return np.flatnonzero(self.is_unread)


def compute_coverage(log: DecisionLog, membership: RoundMembership, round_id: int) -> RoundCoverage:
    """Return the coverage of `round_id`.

    A decision is evidence only if the queue preferred its record to every record that is unread now. The
    earlier evidence therefore counts again once the records that entered after it have all been decided.
    """
    decided = log.get_sequence()
    is_in_round = membership.round_ids == round_id
    if membership.record_counts.keys() != {round_id}:
        decided = decided.select_rows(is_in_round[decided.record_ids])
    is_unread = is_in_round & ~log.decisions.compute_mask(len(is_in_round))
    reentry_steps = {id_: step for id_, step in log.reentry_steps.items() if id_ < len(is_unread)}
    has_entered = membership.has_entry_step.copy()
    has_entered[list(reentry_steps)] = True
    entered_ids = np.flatnonzero(has_entered & is_unread)
    entry_steps = membership.entry_steps[entered_ids]
    for record_id, step_number in reentry_steps.items():
        is_record = entered_ids == record_id
        entry_steps[is_record] = entry_steps[is_record].clip(step_number)
    start_step = int(entry_steps.max(initial=0))
    is_queued = decided.queue_round_ids == round_id
    is_evidence = is_queued & (decided.step_numbers > start_step)
    late_ids = entered_ids[entry_steps == start_step]
    evidence_count = np.count_nonzero(is_evidence)
    if len(late_ids) + evidence_count > np.count_nonzero(is_queued) - evidence_count:
        late_ids = late_ids[:0]
    return RoundCoverage(
        decided=decided,
        is_unread=is_unread,
        start_step=start_step,
        is_evidence=is_evidence,
        late_ids=late_ids,
    )
