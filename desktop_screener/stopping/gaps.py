"""What a round's sequence does not cover, and how that limits the advice of any rule."""

from dataclasses import dataclass, replace

import numpy as np

from desktop_screener.core.screening_state import ScreeningState
from desktop_screener.stopping.advice import Advice, AdviceKind
from desktop_screener.stopping.key_papers import count_unreached_key_papers

# A decision outside the sequence counts against the round until the sequence has grown by this much, which
# gives the retrained model the opportunity to find similar records.
_MIN_WINDOW_SIZE = 50
_WINDOW_FRACTION = 0.1


@dataclass(frozen=True, kw_only=True)
class CoverageGaps:
    """The records of a round that limit its advice."""

    skipped_count: int = 0
    # See `RoundCoverage.late_ids`.
    late_count: int = 0
    # The records decided in bulk within the window. The rules count them as unread.
    recent_bulk_count: int = 0
    # The includes picked by hand or imported within the window. The rules count them as found.
    picked_include_count: int = 0
    # The includes of other reviewers that this one has not decided, and bulk includes within the window.
    unread_include_count: int = 0
    # The records to read until no include counts as missed.
    recovery_count: int = 0
    # The key papers that the queue has not offered.
    key_paper_count: int = 0


def find_gaps(state: ScreeningState, round_id: int) -> CoverageGaps:
    """Return the gaps of `round_id`."""
    coverage = state.get_coverage(round_id)
    decided = coverage.decided
    evidence_steps = decided.step_numbers[coverage.is_evidence]
    window_size = max(_MIN_WINDOW_SIZE, int(len(evidence_steps) * _WINDOW_FRACTION))
    window_start_step = evidence_steps[-window_size:][0] if len(evidence_steps) else 0
    is_recent = (decided.queue_round_ids != round_id) & (decided.step_numbers > window_start_step)
    recent_bulk_count = int(np.count_nonzero(is_recent & decided.is_bulk))
    recent_includes = decided.select_rows(is_recent & decided.is_relevant)
    # An include that was supplied near the start of the sequence is a known include, not a missed one.
    is_missed = (
        (np.searchsorted(evidence_steps, recent_includes.step_numbers) >= _MIN_WINDOW_SIZE)
        & (state.membership.entry_steps[recent_includes.record_ids] <= coverage.start_step)
        & ~state.membership.is_prior[recent_includes.record_ids]
    )
    blocking_ids = [id_ for paper in state.key_papers if paper.has_blocked_stop for id_ in paper.record_ids]
    if blocking_ids:
        is_missed |= np.isin(recent_includes.record_ids, blocking_ids)
    voted_count = len(get_unread_voted_ids(state, round_id))
    recovery_count = voted_count + window_size
    if not voted_count:
        latest_step = recent_includes.step_numbers[is_missed].max(initial=0)
        recovery_count -= int(np.count_nonzero(evidence_steps > latest_step))
    skipped_ids = state.decision_log.skipped_ids
    return CoverageGaps(
        skipped_count=int(np.count_nonzero(state.membership.round_ids[skipped_ids] == round_id)),
        late_count=len(coverage.late_ids),
        # The records of a full-text blind copy were screened in another project.
        recent_bulk_count=0 if state.decision_log.is_seeded else recent_bulk_count,
        picked_include_count=int(np.count_nonzero(is_missed & ~recent_includes.is_bulk)),
        unread_include_count=voted_count + int(np.count_nonzero(is_missed & recent_includes.is_bulk)),
        recovery_count=min(max(1, recovery_count), int(np.count_nonzero(coverage.is_unread))),
        key_paper_count=count_unreached_key_papers(state, round_id),
    )


def get_unread_voted_ids(state: ScreeningState, round_id: int) -> list[int]:
    """Return the undecided records of `round_id` that another reviewer included or marked as maybe."""
    unread_ids = state.decision_log.decisions.select_missing_ids(state.voted_include_ids)
    return list(unread_ids[state.membership.round_ids[unread_ids] == round_id].tolist())


def limit_advice(advice: Advice, gaps: CoverageGaps, *, include_count: int, target: float) -> Advice:
    """Return `advice`, which a rule gave for `include_count` includes, with `gaps` counted against it."""
    if advice.kind is AdviceKind.ALL_READ:
        return advice
    if gaps.late_count:
        return Advice(AdviceKind.LATE_RECORDS_PENDING)
    missed_count = gaps.picked_include_count + gaps.unread_include_count

    def discount_recall(recall: float) -> float:
        total_count = include_count / recall + gaps.unread_include_count
        return (include_count - gaps.picked_include_count) / total_count

    if missed_count:
        advice = replace(advice, missed_include_count=missed_count)
        if advice.can_stop and discount_recall(advice.estimated_recall or 1) < target:
            advice = replace(advice, kind=AdviceKind.MISSED_INCLUDES, remaining_records=gaps.recovery_count)
        if advice.estimated_recall:
            advice = replace(
                advice,
                estimated_recall=discount_recall(advice.estimated_recall),
                remaining_includes=(advice.remaining_includes or 0) + gaps.unread_include_count,
            )
        if advice.interval:
            lower, upper = advice.interval
            advice = replace(advice, interval=(discount_recall(lower), discount_recall(upper)))
    if advice.can_stop and gaps.key_paper_count:
        return replace(advice, kind=AdviceKind.KEY_PAPERS_PENDING, remaining_records=None)
    if advice.can_stop and gaps.skipped_count:
        return replace(advice, kind=AdviceKind.SKIPPED_PENDING)
    return advice
