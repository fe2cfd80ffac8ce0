"""Combining the decisions of all reviewers and stages."""

from collections.abc import Collection, Container, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_screener.core.decision_log import (
    RESOLUTION_STAGES,
    Decision,
    DecisionLog,
    SelectionMethod,
    Stage,
    Verdict,
)
from desktop_screener.core.record_map import RecordMap
from desktop_screener.storage.sql import Database
from desktop_screener.storage.tables import step_table, vote_table

type Decisions = Mapping[int, Decision]

# With more changed records, `AbstractConsensus` combines all decisions again.
_MAX_CHANGED_RECORD_COUNT = 1000
# Several queries start on each new state, and would otherwise all combine its decisions.
_COMBINATION_LOCK = Lock()


class StageDecisions(NamedTuple):
    """What each reviewer decided at one stage, by record id."""

    own_decisions: Decisions
    reviewers: Mapping[str, Decisions]
    # The records on which the reviewers disagree, each with its resolution or None.
    conflicts: Mapping[int, Decision | None]

    @property
    def open_conflict_ids(self) -> set[int]:
        """The ids of the conflicts without a resolution."""
        return {id_ for id_, resolution in self.conflicts.items() if resolution is None}

    def restrict_to(self, record_ids: Container[int]) -> StageDecisions:
        """Return the decisions on `record_ids` only."""
        return StageDecisions(
            own_decisions=_filter_mapping(self.own_decisions, record_ids),
            reviewers={name: _filter_mapping(votes, record_ids) for name, votes in self.reviewers.items()},
            conflicts=_filter_mapping(self.conflicts, record_ids),
        )


@dataclass(frozen=True, kw_only=True)
class ConsensusDecisions:
    """The decisions that exports and the report use, by record id."""

    own_decisions: Mapping[int, Decision]
    reviewers: Mapping[str, Mapping[int, Decision]]
    # The records that one reviewer excluded and another did not, each with its resolution or None.
    conflicts: Mapping[int, Decision | None]
    # The combined title and abstract decisions, in no defined order. An open conflict is a maybe.
    screened: Mapping[int, Decision]
    # The ids of the records that go on to full text, in ascending order.
    full_text_ids: Sequence[int]
    # The combined full-text decisions. An open conflict has none, so it awaits assessment.
    full_text: Mapping[int, Decision]
    # Each reviewer's full-text decisions. These and `full_text` cover only the records in `full_text_ids`.
    assessments: StageDecisions

    @property
    def open_conflict_count(self) -> int:
        """The number of title and abstract conflicts without a resolution."""
        return sum(resolution is None for resolution in self.conflicts.values())

    def get_stage_decisions(self, stage: Stage) -> StageDecisions:
        """Return each reviewer's decisions at `stage`, which is title and abstract or full text."""
        if stage is Stage.FULL_TEXT:
            return self.assessments
        return StageDecisions(self.own_decisions, self.reviewers, self.conflicts)

    def restrict_to(self, record_ids: Container[int]) -> ConsensusDecisions:
        """Return the decisions on `record_ids` only."""
        return ConsensusDecisions(
            **self.get_stage_decisions(Stage.ABSTRACT).restrict_to(record_ids)._asdict(),
            screened=_filter_mapping(self.screened, record_ids),
            full_text_ids=[id_ for id_ in self.full_text_ids if id_ in record_ids],
            full_text=_filter_mapping(self.full_text, record_ids),
            assessments=self.assessments.restrict_to(record_ids),
        )

    def filter_ids(
        self,
        record_ids: Sequence[int] | NDArray[np.int64],
        verdicts: Container[Verdict | None],
        *,
        full_text: bool = False,
    ) -> list[int]:
        """Return the `record_ids` whose verdict is in `verdicts`, where None stands for undecided."""
        decisions = self.full_text if full_text else self.screened
        ids = np.asarray(record_ids, np.int64)
        if len(ids) < len(decisions):
            decisions = _look_up_items(decisions, ids.tolist())
        is_selected = np.isin(
            ids, [id_ for id_, decision in decisions.items() if decision.verdict in verdicts]
        )
        if None in verdicts:
            is_selected |= ~np.isin(ids, np.fromiter(decisions, np.int64))
        if full_text and len(ids):
            is_selected &= np.isin(ids, self.full_text_ids)
        return list(ids[is_selected].tolist())


class _Combination(NamedTuple):
    """The fields of `ConsensusDecisions` that result from combining the title and abstract decisions."""

    screened: RecordMap[Decision]
    conflicts: Mapping[int, Decision | None]
    full_text_ids: Sequence[int]


@dataclass(frozen=True)
class AbstractConsensus:
    """The title and abstract decisions of all reviewers, combined on first use."""

    own_decisions: Decisions
    reviewers: Mapping[str, Decisions]
    resolutions: Decisions
    # An earlier instance's result, which is still valid for all records but `changed_ids`.
    base: _Combination | None = field(default=None, repr=False, compare=False)
    changed_ids: Set[int] = field(default=frozenset(), repr=False, compare=False)

    @cached_property
    def decided_ids(self) -> NDArray[np.int64]:
        """The ids of the records that any reviewer has decided, in ascending order."""
        return self._combination.screened.get_ascending_ids()

    def update(self, successor: AbstractConsensus, changed_ids: Set[int]) -> AbstractConsensus:
        """Return `successor`, which differs only in `changed_ids`, reusing what has been combined so far."""
        if not changed_ids:
            return self
        # `cached_property` stores its value in the instance's dictionary.
        base = vars(self).get("_cached_combination")
        if base is None:
            base, changed_ids = self.base, self.changed_ids | changed_ids
        if base is None or len(changed_ids) > _MAX_CHANGED_RECORD_COUNT:
            return successor
        return replace(successor, base=base, changed_ids=changed_ids)

    def add_assessments(self, assessments: StageDecisions) -> ConsensusDecisions:
        """Return the consensus of both stages. `assessments` is the result of `compare_assessments`."""
        assessments = assessments.restrict_to(set(self._combination.full_text_ids))
        return ConsensusDecisions(
            own_decisions=self.own_decisions,
            reviewers=self.reviewers,
            full_text=combine_assessments(assessments),
            assessments=assessments,
            **self._combination._asdict(),
        )

    @property
    def _combination(self) -> _Combination:
        with _COMBINATION_LOCK:
            return self._cached_combination

    @cached_property
    def _cached_combination(self) -> _Combination:
        sources = [self.own_decisions, *self.reviewers.values()]
        base, changed_ids = self.base, self.changed_ids
        if base is None:
            return _combine_decisions(sources, self.resolutions)
        changed = _combine_decisions(
            [_look_up_items(source, changed_ids) for source in sources], self.resolutions
        )
        conflicts = {id_: resolution for id_, resolution in base.conflicts.items() if id_ not in changed_ids}
        full_text_ids = [id_ for id_ in base.full_text_ids if id_ not in changed_ids]
        return _Combination(
            screened=base.screened.replace_items(changed_ids, changed.screened),
            conflicts=dict(sorted(chain(conflicts.items(), changed.conflicts.items()))),
            full_text_ids=sorted(chain(full_text_ids, changed.full_text_ids)),
        )


def _combine_decisions(sources: Sequence[Decisions], resolutions: Decisions) -> _Combination:
    """Combine the title and abstract decisions in `sources`, of which the reviewer's own come first."""
    screened = dict(sources[0].items())
    conflicts: dict[int, Decision | None] = {}
    for decisions in sources[1:]:
        for record_id, decision in decisions.items():
            verdict = screened.setdefault(record_id, decision).verdict
            if verdict is not decision.verdict and Verdict.EXCLUDE in (verdict, decision.verdict):
                conflicts[record_id] = resolutions.get(record_id)
    for record_id, resolution in conflicts.items():
        screened[record_id] = resolution or Decision(record_id, Verdict.MAYBE, SelectionMethod.MANUAL)
    return _Combination(
        screened=RecordMap(screened),
        conflicts=dict(sorted(conflicts.items())),
        full_text_ids=sorted(
            id_ for id_, decision in screened.items() if decision.verdict is not Verdict.EXCLUDE
        ),
    )


def compare_assessments(
    own_decisions: Decisions, reviewers: Mapping[str, Decisions], resolutions: Decisions
) -> StageDecisions:
    """Find the conflicts among full-text decisions, and pair them with their `resolutions`.

    PRISMA counts a report in one box and under one reason, so any difference in either is a conflict.
    """
    first_decisions = dict(own_decisions.items())
    conflict_ids = set()
    for decisions in reviewers.values():
        for record_id, decision in decisions.items():
            first = first_decisions.setdefault(record_id, decision)
            if first.verdict is not decision.verdict or first.reason.casefold() != decision.reason.casefold():
                conflict_ids.add(record_id)
    return StageDecisions(
        own_decisions, reviewers, {id_: resolutions.get(id_) for id_ in sorted(conflict_ids)}
    )


def combine_assessments(assessments: StageDecisions) -> dict[int, Decision]:
    """Return the decision on each full text that has one and is not an open conflict."""
    combined: dict[int, Decision | None] = dict(assessments.own_decisions.items())
    for decisions in assessments.reviewers.values():
        for record_id, decision in decisions.items():
            combined.setdefault(record_id, decision)
    combined |= assessments.conflicts
    return {record_id: decision for record_id, decision in combined.items() if decision}


def load_consensus(db: Database) -> ConsensusDecisions:
    """Return the consensus as `db` stores it."""
    logs = {stage: step_table.load_decision_log(db, stage) for stage in Stage}
    assessments = compare_assessments(
        logs[Stage.FULL_TEXT].decisions,
        vote_table.load_decisions(db, Stage.FULL_TEXT),
        load_resolutions(db, logs, Stage.FULL_TEXT),
    )
    return AbstractConsensus(
        logs[Stage.ABSTRACT].decisions, vote_table.load_decisions(db), load_resolutions(db, logs)
    ).add_assessments(assessments)


def load_combined_verdicts(
    db: Database, logs: Mapping[Stage, DecisionLog], reviewers: Mapping[str, Decisions] | None = None
) -> dict[int, Verdict | None]:
    """Return the value of `ScreeningState.combined_full_text_verdicts`.

    `reviewers` holds the full-text votes, if they need not be loaded.
    """
    if reviewers is None:
        reviewers = vote_table.load_decisions(db, Stage.FULL_TEXT)
    if not reviewers:
        return {}
    resolutions = load_resolutions(db, logs, Stage.FULL_TEXT)
    combined = combine_assessments(
        compare_assessments(logs[Stage.FULL_TEXT].decisions, reviewers, resolutions)
    )
    return {
        record_id: combined[record_id].verdict if record_id in combined else None
        for decisions in reviewers.values()
        for record_id in decisions
    }


def load_resolutions(
    db: Database, logs: Mapping[Stage, DecisionLog], stage: Stage = Stage.ABSTRACT
) -> dict[int, Decision]:
    """Return the resolutions of conflicts at `stage` that are later than every decision on their record."""
    consensus_log = logs[RESOLUTION_STAGES[stage]]
    if not consensus_log.decisions:
        return {}
    resolution_times = step_table.get_step_times(db, RESOLUTION_STAGES[stage])
    step_numbers = {id_: logs[stage].get_step_numbers(id_) for id_ in consensus_log.decisions}
    decision_times = step_table.get_step_times(db, stage, list(chain.from_iterable(step_numbers.values())))
    vote_times = vote_table.get_latest_times(db, list(consensus_log.decisions), stage)

    def is_latest(record_id: int) -> bool:
        times = [decision_times[number] for number in step_numbers[record_id]]
        return resolution_times[consensus_log.get_effective_step(record_id)] >= max(
            [vote_times.get(record_id, ""), *times]
        )

    return {id_: decision for id_, decision in consensus_log.decisions.items() if is_latest(id_)}


def _look_up_items(decisions: Decisions, record_ids: Collection[int]) -> dict[int, Decision]:
    """Return the `decisions` on `record_ids`, at a cost that depends only on the number of those."""
    return {id_: decision for id_ in record_ids if (decision := decisions.get(id_))}


def _filter_mapping[T](values: Mapping[int, T], record_ids: Container[int]) -> dict[int, T]:
    return {id_: value for id_, value in values.items() if id_ in record_ids}
