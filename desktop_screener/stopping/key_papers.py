"""The outcome of each key paper. The cost depends only on the number of key papers."""

from enum import StrEnum
from typing import NamedTuple

from desktop_screener.core.decision_log import SelectionMethod, Verdict
from desktop_screener.core.key_papers import KeyPaper
from desktop_screener.core.screening_state import ScreeningState


class KeyPaperOutcome(StrEnum):
    """What screening has done with a key paper. The values appear in JSON output."""

    # The queue offered it after it was named, and it was not excluded.
    FOUND = "found"
    NOT_REACHED = "not_reached"
    EXCLUDED = "excluded"
    REMOVED_IN_BULK = "removed_in_bulk"
    # Included by hand, in bulk, by an import, as a late record or in a validation sample.
    INCLUDED_OUTSIDE_RANKING = "included_outside_ranking"
    NAMED_AFTER_DECISION = "named_after_decision"
    NOT_IN_RESULTS = "not_in_results"
    WITHDRAWN = "withdrawn"


class KeyPaperResult(NamedTuple):
    """A key paper with its outcome, and the record that determines the outcome."""

    paper: KeyPaper
    outcome: KeyPaperOutcome
    record_id: int | None = None
    # The round of `record_id`, or 0.
    round_id: int = 0


def classify_key_papers(state: ScreeningState) -> tuple[KeyPaperResult, ...]:
    """Return the result of every key paper, in the order named."""
    return tuple(_classify_key_paper(state, paper) for paper in state.key_papers)


def count_unreached_key_papers(state: ScreeningState, round_id: int) -> int:
    """Return the number of key papers in `round_id` that are neither decided nor skipped."""
    record_ids = (
        paper.select_record_id(state.decision_log) for paper in state.key_papers if not paper.is_withdrawn
    )
    return sum(
        state.membership.get_round_id(record_id) == round_id and not state.decision_log.has_seen(record_id)
        for record_id in record_ids
        if record_id is not None
    )


def _classify_key_paper(state: ScreeningState, paper: KeyPaper) -> KeyPaperResult:
    record_id = paper.select_record_id(state.decision_log)
    if record_id is None:
        outcome = KeyPaperOutcome.WITHDRAWN if paper.is_withdrawn else KeyPaperOutcome.NOT_IN_RESULTS
        return KeyPaperResult(paper, outcome)
    round_id = state.membership.get_round_id(record_id)
    return KeyPaperResult(paper, _get_outcome(state, paper, record_id, round_id), record_id, round_id)


def _get_outcome(state: ScreeningState, paper: KeyPaper, record_id: int, round_id: int) -> KeyPaperOutcome:
    log = state.decision_log
    decision = log.decisions.get(record_id)
    if paper.is_withdrawn:
        return KeyPaperOutcome.WITHDRAWN
    if decision is None:
        return KeyPaperOutcome.NOT_REACHED
    if decision.verdict is Verdict.EXCLUDE:
        is_bulk = decision.method is SelectionMethod.BULK
        return KeyPaperOutcome.REMOVED_IN_BULK if is_bulk else KeyPaperOutcome.EXCLUDED
    step_number, method = log.get_selection(record_id)
    if step_number <= paper.named_step:
        return KeyPaperOutcome.NAMED_AFTER_DECISION
    sample = state.samples.get(round_id)
    is_sampled = sample is not None and record_id in sample.record_ids
    if method is SelectionMethod.RANKED or (method is SelectionMethod.RANDOM and not is_sampled):
        return KeyPaperOutcome.FOUND
    return KeyPaperOutcome.INCLUDED_OUTSIDE_RANKING
