"""The progress of a round, with its stopping advice."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from desktop_screener.core.decision_log import SelectionMethod, Verdict
from desktop_screener.core.rounds import Round
from desktop_screener.core.screening_state import ScreeningState
from desktop_screener.core.settings import Settings
from desktop_screener.stopping.advice import ALL_READ_ADVICE, Advice, AdviceKind, compute_advice, has_evidence
from desktop_screener.stopping.evidence import Evidence
from desktop_screener.stopping.full_text_check import select_check_indices
from desktop_screener.stopping.gaps import CoverageGaps, find_gaps, limit_advice
from desktop_screener.stopping.pass_rates import Outcome
from desktop_screener.stopping.posterior import RecallEstimate
from desktop_screener.stopping.rules.registry import create_rule
from desktop_screener.stopping.sample import compute_max_remaining_includes

# Smaller earlier rounds, such as a list of known records, do not make a round an update.
_MIN_RECORDS_BEFORE_UPDATE = 100
_OUTCOMES: dict[Verdict | None, Outcome] = {Verdict.INCLUDE: Outcome.PASSED, Verdict.EXCLUDE: Outcome.FAILED}


@dataclass(frozen=True)
class SampleCheck:
    """The progress through a validation sample of `size` records from `population_size` unread ones."""

    population_size: int
    size: int
    read_count: int
    include_count: int
    confidence: float

    @cached_property
    def max_remaining_includes(self) -> int | None:
        """The upper confidence bound on the includes outside the sample, or None until it is all read."""
        if self.read_count < self.size:
            return None
        return compute_max_remaining_includes(
            self.population_size, self.size, self.include_count, self.confidence
        )


@dataclass(frozen=True, kw_only=True)
class ScreeningCounts:
    """The reviewer's title and abstract decisions on a set of records."""

    record_count: int
    # These three do not count bulk decisions.
    include_count: int
    maybe_count: int
    exclude_count: int
    bulk_count: int
    # The part of `screened_count` that was decided elsewhere.
    imported_count: int
    skipped_count: int

    @property
    def screened_count(self) -> int:
        """The number of records that were read and decided."""
        return self.include_count + self.maybe_count + self.exclude_count

    @property
    def unread_count(self) -> int:
        """The number of undecided records, including skipped ones."""
        return self.record_count - self.screened_count - self.bulk_count


@dataclass(frozen=True, kw_only=True)
class ScreeningStatus(ScreeningCounts):
    """An immutable summary of one round."""

    round: Round
    settings: Settings
    # Whether any ranked or random record of the round has been decided.
    has_screened: bool
    # The records that count toward the target in the order read, and whether each is an include or a maybe.
    # Bulk decisions and the imported decisions on prior records do not count.
    screened_ids: NDArray[np.int64]
    labels: NDArray[np.bool_]
    # Which elements of `labels` are evidence for stopping, and which were imported.
    is_evidence: NDArray[np.bool_]
    is_imported: NDArray[np.bool_]
    # These are those of `Evidence`.
    outcomes: NDArray[np.int8]
    is_update: bool
    gaps: CoverageGaps
    sample: SampleCheck | None

    @cached_property
    def evidence(self) -> Evidence:
        """The input of the stopping rules."""
        return Evidence(
            sequence=self.labels[self.is_evidence],
            include_count=int(self.labels.sum()),
            unread_count=self.population_size - len(self.labels),
            outcomes=self.outcomes,
            is_update=self.is_update,
        )

    @cached_property
    def advice(self) -> Advice:
        """The recall estimate and the advice. It is computed on first use, after the next record is shown."""
        if self.unread_count == 0 and self.gaps.recent_bulk_count == 0 and self.record_count > 0:
            if self.bulk_count:
                return Advice(AdviceKind.ALL_READ, remaining_records=0)
            return ALL_READ_ADVICE
        include_count = self.evidence.include_count
        advice = limit_advice(
            compute_advice(self.evidence, self.settings, exclude_count=len(self.labels) - include_count),
            self.gaps,
            include_count=include_count,
            target=float(self.settings.target),
        )
        if self.unread_count == 0 and self.bulk_count and not advice.can_stop:
            return replace(advice, kind=AdviceKind.BULK_DECIDED, remaining_records=None)
        return advice

    @property
    def assessed_count(self) -> int:
        """The number of the sequence's includes whose full text has been included or excluded."""
        return int(np.count_nonzero(self.outcomes))

    @property
    def check_record_ids(self) -> list[int]:
        """The includes that `Advice.full_text_check` refers to, latest first."""
        indices = select_check_indices(self.evidence)
        return list(self.screened_ids[self.is_evidence & self.labels][indices].tolist())

    @property
    def population_size(self) -> int:
        """The number of records that the estimate is about."""
        return len(self.labels) + self.unread_count + self.gaps.recent_bulk_count

    def evaluate(self) -> None:
        """Compute the cached properties in the calling thread."""
        _ = self.advice
        if self.sample:
            _ = self.sample.max_remaining_includes


def sum_counts(parts: Sequence[ScreeningCounts]) -> ScreeningCounts:
    """Return the totals of `parts`."""
    names = [field.name for field in fields(ScreeningCounts)]
    return ScreeningCounts(**{name: sum(getattr(part, name) for part in parts) for name in names})


def get_statuses(
    state: ScreeningState, unchanged: Sequence[ScreeningStatus] = ()
) -> tuple[ScreeningStatus, ...]:
    """Return the status of the current round and of every other that has records, oldest first.

    The statuses in `unchanged` are reused, with the advice that they have computed.
    """
    round_ids = sorted({state.round_id, *state.membership.record_counts})
    statuses = {status.round.id: status for status in unchanged}
    return tuple(statuses.get(round_id) or get_status(state, round_id) for round_id in round_ids)


def update_outcomes(status: ScreeningStatus, state: ScreeningState) -> ScreeningStatus:
    """Return `status` with the full-text outcomes in `state`, or `status` itself if those are the same."""
    outcomes = _get_outcomes(state, status.screened_ids[status.is_evidence & status.labels])
    return status if np.array_equal(outcomes, status.outcomes) else replace(status, outcomes=outcomes)


def get_status(state: ScreeningState, round_id: int) -> ScreeningStatus:
    """Return a summary of the round `round_id`."""
    coverage = state.get_coverage(round_id)
    decided = coverage.decided
    is_screened = ~decided.is_bulk
    is_counted = is_screened.copy()
    is_counted[decided.is_imported] &= ~state.membership.is_prior[decided.record_ids[decided.is_imported]]
    counted = decided.select_rows(is_counted)
    relevant_count = int(np.count_nonzero(decided.is_relevant & is_screened))
    maybe_count = int(np.count_nonzero(decided.is_maybe & is_screened))
    gaps = find_gaps(state, round_id)
    earlier_count = sum(count for id_, count in state.membership.record_counts.items() if id_ < round_id)
    return ScreeningStatus(
        round=state.membership.get_round(round_id),
        record_count=state.membership.record_counts.get(round_id, 0),
        include_count=relevant_count - maybe_count,
        maybe_count=maybe_count,
        exclude_count=int(np.count_nonzero(is_screened)) - relevant_count,
        bulk_count=int(np.count_nonzero(decided.is_bulk)),
        imported_count=int(np.count_nonzero(decided.is_imported)),
        skipped_count=gaps.skipped_count,
        settings=state.settings,
        has_screened=bool(np.count_nonzero(decided.queue_round_ids)),
        screened_ids=counted.record_ids,
        labels=counted.is_relevant,
        is_evidence=coverage.is_evidence[is_counted],
        is_imported=counted.is_imported,
        outcomes=_get_outcomes(
            state, decided.record_ids.compress(coverage.is_evidence & decided.is_relevant)
        ),
        is_update=earlier_count >= _MIN_RECORDS_BEFORE_UPDATE,
        gaps=gaps,
        sample=_check_sample(state, round_id),
    )


def compute_advice_after(
    labels: NDArray[np.bool_], is_evidence: NDArray[np.bool_], record_count: int, settings: Settings
) -> Advice:
    """Return the advice after reading `labels`. Pass prefixes of both arrays to replay an earlier point."""
    evidence = _create_evidence(labels, is_evidence, record_count)
    return compute_advice(evidence, settings, exclude_count=len(labels) - evidence.include_count)


def estimate_recall_after(
    labels: NDArray[np.bool_], is_evidence: NDArray[np.bool_], record_count: int, settings: Settings
) -> RecallEstimate | None:
    """Return only the estimate of `compute_advice_after`, for fewer `labels` than `record_count`."""
    evidence = _create_evidence(labels, is_evidence, record_count)
    if not has_evidence(evidence, exclude_count=len(labels) - evidence.include_count):
        return None
    return create_rule(settings).estimate_recall(evidence)


def _create_evidence(
    labels: NDArray[np.bool_], is_evidence: NDArray[np.bool_], record_count: int
) -> Evidence:
    return Evidence(labels[is_evidence], int(labels.sum()), unread_count=record_count - len(labels))


def _get_outcomes(state: ScreeningState, record_ids: NDArray[np.int64]) -> NDArray[np.int8]:
    """Return the full-text `Outcome` of each of `record_ids`."""
    decided = state.full_text_log.get_sequence()
    assessed = decided.select_rows(~(decided.is_not_retrieved | decided.is_maybe))
    outcomes = np.zeros(len(state.membership.round_ids), np.int8)
    outcomes[assessed.record_ids] = np.where(assessed.is_relevant, Outcome.PASSED, Outcome.FAILED)
    verdicts = state.combined_full_text_verdicts
    outcomes[list(verdicts)] = [_OUTCOMES.get(verdict, Outcome.UNASSESSED) for verdict in verdicts.values()]
    return outcomes[record_ids]


def _check_sample(state: ScreeningState, round_id: int) -> SampleCheck | None:
    sample = state.samples.get(round_id)
    if sample is None:
        return None
    log = state.decision_log
    decisions = {
        record_id: log.decisions.get(record_id)
        for record_id in sample.record_ids
        if state.membership.get_round_id(record_id) == round_id
    }
    # A record that was decided in bulk has not been read, and the queue does not offer it.
    sample_ids = [
        record_id
        for record_id, decision in decisions.items()
        if decision is None or decision.method is not SelectionMethod.BULK
    ]
    sample_labels = [log.labels[record_id] for record_id in sample_ids if record_id in log.labels]
    return SampleCheck(
        population_size=sample.unread_count,
        size=len(sample_ids),
        read_count=len(sample_labels),
        include_count=sum(sample_labels),
        confidence=state.settings.confidence,
    )
