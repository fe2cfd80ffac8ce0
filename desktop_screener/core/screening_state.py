"""Selecting the next record. The window, the command line and the simulator all use this module."""

from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from desktop_screener.core.coverage import RoundCoverage, compute_coverage
from desktop_screener.core.decision_log import (
    DecisionLog,
    QueuedRecord,
    SelectionMethod,
    ValidationSample,
    Verdict,
)
from desktop_screener.core.key_papers import KeyPaper
from desktop_screener.core.rounds import FIRST_ROUND, RoundMembership
from desktop_screener.core.settings import ModelName, Settings


@dataclass(frozen=True)
class RankingRequest:
    """An immutable snapshot of everything that a ranking depends on."""

    # The revision of the decision log.
    revision: int
    # Whether each decided record is an include, in the order decided.
    labels: Mapping[int, bool]
    inclusion_text: str
    model: ModelName = ModelName.DEFAULT
    exclusion_text: str = ""
    round_id: int = FIRST_ROUND.id
    # The records that are neither to be ranked nor evidence for the round: those of other rounds, and those
    # decided manually, in bulk, by an import or before the round's evidence starts.
    unranked_ids: Sequence[int] | NDArray[np.int64] = ()


@dataclass(frozen=True)
class Ranking:
    """The order of the unread records, computed at `revision` of the decision log."""

    revision: int
    # Record ids, the likeliest include first. It is empty while there is no training data.
    order: Sequence[int] | NDArray[np.int64] = ()
    round_id: int = FIRST_ROUND.id


class ScreeningState:
    """The records, decisions and ranking that determine the next record."""

    def __init__(
        self,
        membership: RoundMembership,
        decision_log: DecisionLog,
        settings: Settings,
        round_id: int = FIRST_ROUND.id,
    ) -> None:
        self.membership = membership
        # Of all rounds, in ascending order.
        self.record_ids: Sequence[int] = array("q", np.flatnonzero(membership.round_ids != 0).tobytes())
        self.decision_log = decision_log
        self.settings = settings
        self.samples: dict[int, ValidationSample] = {}
        # The records that another reviewer included or marked as maybe.
        self.voted_include_ids: NDArray[np.int64] = np.empty(0, np.int64)
        # They affect only the advice, never the selection of records.
        self.key_papers: tuple[KeyPaper, ...] = ()
        self.full_text_log = DecisionLog()
        # The combined verdicts on the full texts that another reviewer decided, which replace those in
        # `full_text_log`. An open conflict has None.
        self.combined_full_text_verdicts: Mapping[int, Verdict | None] = {}
        self._cached_coverage: tuple[tuple[int, int], RoundCoverage] | None = None
        self.select_round(round_id)

    def select_round(self, round_id: int) -> None:
        """Make `round_id` the round that records are selected from, and discard the ranking."""
        self.round_id = round_id
        self.ranking = Ranking(-1, round_id=round_id)
        self._shuffled_ids: NDArray[np.int64] | None = None
        self._has_entry_steps = bool(
            (self.membership.has_entry_step & (self.membership.round_ids == round_id)).any()
        )

    @property
    def can_rank(self) -> bool:
        """Whether there is an include or a description of one to train on."""
        return bool(self.settings.inclusion_text) or bool(self.decision_log.get_sequence().is_relevant.any())

    @property
    def has_screened(self) -> bool:
        """Whether any ranked or random record has been decided."""
        return bool(np.count_nonzero(self.decision_log.get_sequence().queue_round_ids))

    def has_record(self, record_id: int) -> bool:
        """Return whether `record_id` exists."""
        return self.membership.get_round_id(record_id) > 0

    def is_in_round(self, record_id: int) -> bool:
        """Return whether `record_id` is a record of the current round."""
        return self.membership.get_round_id(record_id) == self.round_id

    def get_coverage(self, round_id: int) -> RoundCoverage:
        """Return the coverage of `round_id`. The latest result is cached."""
        key = (round_id, self.decision_log.revision)
        if self._cached_coverage is None or self._cached_coverage[0] != key:
            self._cached_coverage = (key, compute_coverage(self.decision_log, self.membership, round_id))
        return self._cached_coverage[1]

    def create_ranking_request(self) -> RankingRequest:
        """Return a snapshot that another thread can rank from."""
        coverage = self.get_coverage(self.round_id)
        round_ids = self.membership.round_ids
        is_unranked = (round_ids != 0) & (round_ids != self.round_id)
        is_unranked[coverage.decided.record_ids[~coverage.is_evidence]] = True
        return RankingRequest(
            revision=self.decision_log.revision,
            labels=self.decision_log.labels.copy(),
            inclusion_text=self.settings.inclusion_text,
            model=self.settings.model,
            exclusion_text=self.settings.exclusion_text,
            round_id=self.round_id,
            unranked_ids=np.flatnonzero(is_unranked),
        )

    def get_top_unseen_ids(self, count: int) -> list[int]:
        """Return the first `count` ids of the ranking that are neither decided nor skipped."""
        return list(islice(self._filter_unseen(self.ranking.order), count))

    def select_next_record(self, excluded_ids: Collection[int] = ()) -> QueuedRecord | None:
        """Return the first of `iterate_candidates` that is not in `excluded_ids`."""
        return next(
            (record for record in self.iterate_candidates() if record.record_id not in excluded_ids), None
        )

    def get_record_reopened_by_undo(self) -> QueuedRecord | None:
        """Return the record that an undo would leave undecided, if the step decided only that one."""
        step = self.decision_log.undoable_step
        if step is None or len(step.decisions) != 1:
            return None
        [decision] = step.decisions
        if self.decision_log.is_changed(decision.record_id):
            return None
        round_id = self.membership.get_round_id(decision.record_id)
        is_evidence = step.round_id == round_id and step.number > self.get_coverage(round_id).start_step
        return QueuedRecord(decision.record_id, decision.method if is_evidence else SelectionMethod.MANUAL)

    def draw_sample(self, size: int) -> ValidationSample:
        """Return `size` unseen records of the round, drawn at random with the log's revision as the seed."""
        unread_ids = np.setdiff1d(self.get_coverage(self.round_id).unread_ids, self.decision_log.skipped_ids)
        sample_ids = np.random.default_rng(self.decision_log.revision).permutation(unread_ids)[:size]
        return ValidationSample(sample_ids.tolist(), len(unread_ids))

    def iterate_candidates(self) -> Iterator[QueuedRecord]:
        """Yield the round's late, sampled, ranked, random and skipped records, in that precedence.

        Records may be decided during the iteration, but a new `ranking` needs a new iterator.
        """
        if len(self.decision_log.decisions) == len(self.record_ids):
            return
        if self._has_entry_steps or self.decision_log.reentry_steps:
            for record_id in self._filter_unseen(
                self._sort_by_rank(self.get_coverage(self.round_id).late_ids)
            ):
                yield QueuedRecord(record_id, SelectionMethod.MANUAL)
        if sample := self.samples.get(self.round_id):
            for record_id in self._filter_unseen(sample.record_ids):
                yield QueuedRecord(record_id, SelectionMethod.RANDOM)
        for record_id in self._filter_unseen(self.ranking.order):
            yield QueuedRecord(record_id, SelectionMethod.RANKED)
        for record_id in self._filter_unseen(self._get_shuffled_ids()):
            yield QueuedRecord(record_id, SelectionMethod.RANDOM)
        for record_id in filter(self.is_in_round, self.decision_log.skipped_ids):
            yield QueuedRecord(record_id, SelectionMethod.MANUAL)

    def _sort_by_rank(self, record_ids: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return those of `record_ids` that the ranking holds in its order, followed by all of them."""
        if len(record_ids) == 0:
            return record_ids
        order = np.asarray(self.ranking.order, np.int64)
        return np.append(order[np.isin(order, record_ids)], record_ids)

    def _get_shuffled_ids(self) -> NDArray[np.int64]:
        """Return the round's ids in random order. It is computed on first use, which loads `numpy.random`."""
        if self._shuffled_ids is None:
            # The seed is fixed, so that the same files and decisions give the same order.
            record_ids = self.membership.get_record_ids(self.round_id)
            self._shuffled_ids = np.random.default_rng(0).permutation(record_ids)
        return self._shuffled_ids

    def _filter_unseen(self, record_ids: Iterable[int | np.int64]) -> Iterator[int]:
        # A ranking can contain records that were merged or removed after it was computed.
        for record_id in map(int, record_ids):
            if not self.decision_log.has_seen(record_id) and self.is_in_round(record_id):
                yield record_id
