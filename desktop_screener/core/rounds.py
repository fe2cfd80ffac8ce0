"""Rounds: the sets of records that are screened toward one stop each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray


class Round(NamedTuple):
    """A round. Its `id` counts from 1."""

    id: int
    name: str


FIRST_ROUND = Round(1, "Round 1")


class RoundChoice(StrEnum):
    """The round that imported records are assigned to."""

    NEW = "new"
    CURRENT = "current"


@dataclass(frozen=True, kw_only=True)
class RoundMembership:
    """The round of each record. The arrays are indexed by record id, and never modified."""

    # All rounds, oldest first, including those without records.
    rounds: tuple[Round, ...]
    # 0 for an id that is no record.
    round_ids: NDArray[np.intc]
    # The ranked decisions up to this step were made while the record was not in its round's queue.
    entry_steps: NDArray[np.intc]
    # Whether the record came only in files that held a decision on every entry, such as an earlier review.
    is_prior: NDArray[np.bool_]

    @classmethod
    def from_round_ids(cls, round_ids: Sequence[int]) -> Self:
        """Return the membership of records that have been present since the first step."""
        return cls(
            rounds=tuple(Round(number, f"Round {number}") for number in range(1, max(round_ids) + 1)),
            round_ids=np.array(round_ids, np.intc),
            entry_steps=np.zeros(len(round_ids), np.intc),
            is_prior=np.zeros(len(round_ids), bool),
        )

    @cached_property
    def record_counts(self) -> dict[int, int]:
        """The number of records by round id, for the rounds that have any."""
        counts = {round_.id: int(np.count_nonzero(self.round_ids == round_.id)) for round_ in self.rounds}
        return {round_id: count for round_id, count in counts.items() if count}

    @cached_property
    def has_entry_step(self) -> NDArray[np.bool_]:
        """Whether each record entered its round after the first step."""
        return np.asarray(self.entry_steps != 0)

    def complete_from(self, previous: RoundMembership, record_ids: Collection[int]) -> Self:
        """Return this membership of `record_ids`, with all other records as in `previous`."""
        size = len(self.round_ids)
        ids = [record_id for record_id in record_ids if record_id < size]

        def combine[T: np.generic](values: NDArray[T], previous_values: NDArray[T]) -> NDArray[T]:
            result = np.append(previous_values[:size], values[len(previous_values) :])
            result[ids] = values[ids]
            return result

        return replace(
            self,
            round_ids=combine(self.round_ids, previous.round_ids),
            entry_steps=combine(self.entry_steps, previous.entry_steps),
            is_prior=combine(self.is_prior, previous.is_prior),
        )

    def get_round(self, round_id: int) -> Round:
        """Return the round with `round_id`."""
        return next(round_ for round_ in self.rounds if round_.id == round_id)

    def get_round_id(self, record_id: int) -> int:
        """Return the id of the round of `record_id`, or 0 if there is no such record."""
        return self.round_ids.item(record_id) if 0 <= record_id < len(self.round_ids) else 0

    def get_record_ids(self, round_id: int) -> NDArray[np.int64]:
        """Return the ascending ids of the records of `round_id`."""
        return np.flatnonzero(self.round_ids == round_id)
