"""The append-only log of decisions, and the state that results from replaying it."""

from array import array
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_screener.core.record_map import RecordMap


class Verdict(StrEnum):
    """The outcome of a decision."""

    INCLUDE = "include"
    MAYBE = "maybe"
    EXCLUDE = "exclude"
    SKIP = "skip"
    NOT_RETRIEVED = "not_retrieved"


SCREENING_VERDICTS = (Verdict.INCLUDE, Verdict.MAYBE, Verdict.EXCLUDE, Verdict.SKIP)
_INCLUSIVENESS = {
    Verdict.SKIP: 0,
    Verdict.NOT_RETRIEVED: 1,
    Verdict.EXCLUDE: 2,
    Verdict.MAYBE: 3,
    Verdict.INCLUDE: 4,
}


class SelectionMethod(StrEnum):
    """How a record was selected for its decision."""

    RANKED = "ranked"
    RANDOM = "random"
    MANUAL = "chosen"
    IMPORTED = "imported"
    # One title and abstract decision on several records, which the reviewer has not read.
    BULK = "bulk"


QUEUE_METHODS = (SelectionMethod.RANKED, SelectionMethod.RANDOM)
_UNREAD_METHODS = (SelectionMethod.IMPORTED, SelectionMethod.BULK)
_METHOD_CODES = {method: code for code, method in enumerate(SelectionMethod)}
# An order key is a revision, followed by this many bits for the index of a decision in its step.
_INDEX_BIT_COUNT = 32
_MAX_ORDER_KEY = 2**63 - 1


class Stage(StrEnum):
    """A stage of screening. Each has its own `DecisionLog`."""

    ABSTRACT = "abstract"
    # The resolution of conflicts between reviewers.
    CONSENSUS = "consensus"
    FULL_TEXT = "full_text"
    FULL_TEXT_CONSENSUS = "full_text_consensus"

    @property
    def is_full_text(self) -> bool:
        """Whether its decisions are about full texts."""
        return self in (Stage.FULL_TEXT, Stage.FULL_TEXT_CONSENSUS)


# For each stage at which several reviewers decide, the stage that resolves their conflicts.
RESOLUTION_STAGES = {Stage.ABSTRACT: Stage.CONSENSUS, Stage.FULL_TEXT: Stage.FULL_TEXT_CONSENSUS}


class Action(StrEnum):
    """The type of a `Step`."""

    DECIDE = "decide"
    UNDO = "undo"
    REDO = "redo"
    REMOVE_IMPORT = "remove_import"
    RESTORE_IMPORT = "restore_import"
    # The first step of a full-text blind copy. It includes every record, and cannot be undone.
    SEED = "seed"


class QueuedRecord(NamedTuple):
    """A record that has been selected for display."""

    record_id: int
    method: SelectionMethod


class Decision(NamedTuple):
    """A verdict on one record. Only an exclude has a `reason`."""

    record_id: int
    verdict: Verdict
    method: SelectionMethod
    reason: str = ""

    def get_inclusiveness(self) -> int:
        """Return a sort key that is highest for an include."""
        return _INCLUSIVENESS[self.verdict]


class Regrouping(NamedTuple):
    """A manual merge or separation of two sets of copies."""

    is_merge: bool
    first_copy_ids: Sequence[int]
    second_copy_ids: Sequence[int]
    # The (copy id, entry step) pairs that a separation overwrote.
    previous_entry_steps: tuple[tuple[int, int], ...] = ()


class ValidationSample(NamedTuple):
    """Records drawn at random from `unread_count` unread ones, to bound the remaining includes."""

    record_ids: Sequence[int]
    unread_count: int


@dataclass(frozen=True, slots=True)
class Step:
    """One entry of the log. Its decisions are undone and redone together."""

    number: int
    action: Action
    decisions: tuple[Decision, ...] = ()
    # In the order in which they are applied.
    regroupings: tuple[Regrouping, ...] = ()
    # For an undo or a redo, the number of the step that it acts on. The default is the latest.
    target: int | None = None
    # For a ranked or random decision, the round whose queue offered the record.
    round_id: int | None = None


class ScreeningSequence(NamedTuple):
    """Arrays with an element for each decided record, in the order first read.

    A record that was skipped or changed keeps the index and the selection method of its first decision.
    """

    is_relevant: NDArray[np.bool_]
    is_maybe: NDArray[np.bool_]
    is_not_retrieved: NDArray[np.bool_]
    is_bulk: NDArray[np.bool_]
    is_imported: NDArray[np.bool_]
    # The round whose queue offered it as a ranked or random record, or 0 if it was selected in another way.
    queue_round_ids: NDArray[np.intc]
    # For a record from a queue, the step of its first decision. For any other, that of its latest.
    step_numbers: NDArray[np.intc]
    record_ids: NDArray[np.int64]

    def select_rows(self, mask: NDArray[np.bool_]) -> ScreeningSequence:
        """Return the elements at which `mask` is true."""
        if mask.all():
            return self
        rows = np.flatnonzero(mask)
        return ScreeningSequence._make(column[rows] for column in self._get_columns())

    def replace_rows(self, start: int, stop: int, replacement: ScreeningSequence) -> ScreeningSequence:
        """Return a sequence with `replacement` in place of the elements from index `start` to `stop`."""
        return ScreeningSequence._make(
            np.concatenate((column[:start], new_column, column[stop:]))
            for column, new_column in zip(self._get_columns(), replacement._get_columns(), strict=True)
        )

    def _get_columns(self) -> tuple[NDArray[Any], ...]:
        # The element type that mypy infers for arrays of different dtypes depends on its hash seed.
        return self


class _Event(NamedTuple):
    """The application or the reversal of the decisions of step `step_number`, by step `revision`."""

    revision: int
    step_number: int
    is_undo: bool = False
    # Whether it is an undo after which later steps stayed in effect.
    is_reentry: bool = False


class DecisionLog:
    """The decisions in effect after a sequence of steps, with the undo and redo stacks."""

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        # The number of the latest step.
        self.revision = 0
        self.is_seeded = False
        # The number of an undone step that a later edit made impossible to redo, or 0.
        self.discarded_step_number = 0
        # By record id, in the order decided. A skip is not a decision.
        self.decisions: RecordMap[Decision] = RecordMap()
        # Whether each decided record counts as an include. A maybe goes on to full text, so it does.
        # A bulk exclude has no label, because it says nothing about the record's topic.
        self.labels: RecordMap[bool] = RecordMap()
        # For a record that an undo returned to the queue while later steps stayed in effect, that undo.
        self.reentry_steps: dict[int, int] = {}
        # For each skipped record, the step of its skip and the order key of its latest event.
        self._skip_keys: dict[int, tuple[int, int]] = {}
        # The steps that have been applied, by number. The stacks hold their numbers.
        self._steps: dict[int, Step] = {}
        self._undo_stack: list[int] = []
        self._redo_stack: list[int] = []
        self._undo_redo_events: list[_Event] = []
        # The step numbers and decisions in effect for each record.
        self._histories: dict[int, list[tuple[int, Decision]]] = {}
        # Parallel columns, so that `get_sequence` needs no loop over the records.
        # The row of a record whose decisions were all undone stays, with the inclusiveness of a skip.
        self._row_indexes: dict[int, int] = {}
        self._record_id_column = array("q")
        self._step_column = array("i")
        self._round_column = array("i")
        self._method_column = array("b")
        self._inclusiveness_column = array("b")
        # The order key of the event that added a row, by which the sequence is sorted.
        self._first_key_column = array("q")
        self._cached_sequence = self._build_sequence(np.empty(0, np.intp))
        # The lowest and the highest first key of the rows that changed after `_cached_sequence` was built.
        self._min_stale_key = _MAX_ORDER_KEY
        self._max_stale_key = 0
        for step in steps:
            self.append(step)

    def append(self, step: Step) -> None:
        """Apply `step`, which must have a higher number than `revision`."""
        self.revision = step.number
        if step.action is Action.UNDO:
            self._revert_step(step.target)
        elif step.action is Action.REDO:
            self._redo_step()
        elif step.action is Action.SEED:
            self._add_step(step)
            self._undo_stack.clear()
            self.is_seeded = True
        else:
            self._redo_stack.clear()
            if step.action is Action.DECIDE:
                self._add_step(step)

    def replace_decisions(
        self, record_ids: Collection[int], decisions_by_step: Mapping[int, Sequence[Decision]]
    ) -> None:
        """Update the log after copies have moved among `record_ids`, replaying only the events of those.

        `decisions_by_step` holds every decision on them, even an undone one, with its new record id.
        """
        if not decisions_by_step:
            return
        indexes_by_step = {}
        for number, new_decisions in decisions_by_step.items():
            decisions = list(self._steps[number].decisions)
            indexes = [index for index, decision in enumerate(decisions) if decision.record_id in record_ids]
            for index, decision in zip(indexes, new_decisions, strict=True):
                decisions[index] = decision
            self._steps[number] = replace(self._steps[number], decisions=tuple(decisions))
            indexes_by_step[number] = indexes
        for record_id in record_ids:
            self.reentry_steps.pop(record_id, None)
            if self.has_seen(record_id):
                self._remove_record(record_id)
        events = [_Event(number, number) for number in indexes_by_step]
        events += [event for event in self._undo_redo_events if event.step_number in indexes_by_step]
        for event in sorted(events):
            self._apply_event(*event, indexes=indexes_by_step[event.step_number])

    @property
    def undoable_step(self) -> Step | None:
        """The step that an undo would revert."""
        return self._steps[self._undo_stack[-1]] if self._undo_stack else None

    @property
    def redoable_step(self) -> Step | None:
        """The step that a redo would apply."""
        step = self._steps[self._redo_stack[-1]] if self._redo_stack else None
        return step if step and step.number != self.discarded_step_number else None

    @property
    def skipped_ids(self) -> list[int]:
        """The ids of the skipped records, the earliest skip first."""
        return sorted(self._skip_keys, key=self._skip_keys.__getitem__)

    def get_regroupings(self) -> list[Regrouping]:
        """Return the manual merges and separations that are in effect."""
        return [regrouping for number in self._undo_stack for regrouping in self._steps[number].regroupings]

    def get_effective_step(self, record_id: int) -> int:
        """Return the number of the step that gave `record_id` its current decision."""
        return self._histories[record_id][-1][0]

    def has_seen(self, record_id: int) -> bool:
        """Return whether `record_id` is decided or skipped."""
        return record_id in self._histories

    def get_verdict(self, record_id: int) -> Verdict | None:
        """Return the verdict on `record_id`, or None if it is undecided or skipped."""
        decision = self.decisions.get(record_id)
        return decision.verdict if decision else None

    def get_verdict_without(self, record_id: int, step_numbers: Container[int]) -> Verdict | None:
        """Return the verdict that `record_id` would have without the steps in `step_numbers`."""
        for number, decision in reversed(self._histories[record_id]):
            if number not in step_numbers:
                return decision.verdict
        return None

    def get_step_numbers(self, record_id: int) -> list[int]:
        """Return the numbers of the steps in effect that decided or skipped `record_id`."""
        return [number for number, _ in self._histories.get(record_id, ())]

    def is_changed(self, record_id: int) -> bool:
        """Return whether the latest decision on `record_id` replaced an earlier one."""
        history = self._histories[record_id]
        return len(history) > 1 and history[-2][1].verdict is not Verdict.SKIP

    def get_selection(self, record_id: int) -> tuple[int, SelectionMethod]:
        """Return the step number and the selection method that `get_sequence` has for `record_id`."""
        row_index = self._row_indexes[record_id]
        return self._step_column[row_index], list(SelectionMethod)[self._method_column[row_index]]

    def get_sequence(self) -> ScreeningSequence:
        """Return the decided records in the order first read."""
        if self._min_stale_key != _MAX_ORDER_KEY:
            keys = np.asarray(self._first_key_column)
            is_decided = np.asarray(self._inclusiveness_column) != _INCLUSIVENESS[Verdict.SKIP]
            is_before = is_decided & (keys < self._min_stale_key)
            is_after = is_decided & (keys > self._max_stale_key)
            rows = np.flatnonzero(is_decided & ~(is_before | is_after))
            replacement = self._build_sequence(rows[keys[rows].argsort(kind="stable")])
            start = int(np.count_nonzero(is_before))
            stop = len(self._cached_sequence.record_ids) - int(np.count_nonzero(is_after))
            self._cached_sequence = self._cached_sequence.replace_rows(start, stop, replacement)
            self._min_stale_key, self._max_stale_key = _MAX_ORDER_KEY, 0
        return self._cached_sequence

    def _build_sequence(self, rows: NDArray[np.intp]) -> ScreeningSequence:
        inclusiveness = np.asarray(self._inclusiveness_column)[rows]
        methods = np.asarray(self._method_column)[rows]
        return ScreeningSequence(
            is_relevant=inclusiveness != _INCLUSIVENESS[Verdict.EXCLUDE],
            is_maybe=inclusiveness == _INCLUSIVENESS[Verdict.MAYBE],
            is_not_retrieved=inclusiveness == _INCLUSIVENESS[Verdict.NOT_RETRIEVED],
            is_bulk=methods == _METHOD_CODES[SelectionMethod.BULK],
            is_imported=methods == _METHOD_CODES[SelectionMethod.IMPORTED],
            queue_round_ids=np.asarray(self._round_column)[rows],
            step_numbers=np.asarray(self._step_column)[rows],
            record_ids=np.asarray(self._record_id_column)[rows],
        )

    def _add_step(self, step: Step) -> None:
        self._steps[step.number] = step
        self._undo_stack.append(step.number)
        self._apply_event(step.number, step.number)

    def _redo_step(self) -> None:
        self._undo_stack.append(self._redo_stack.pop())
        event = _Event(self.revision, self._undo_stack[-1])
        self._undo_redo_events.append(event)
        self._apply_event(*event)

    def _revert_step(self, number: int | None) -> None:
        # Restoring an import can insert steps between an undo and its target.
        index = -1
        while number not in (None, self._undo_stack[index]):
            index -= 1
        self._redo_stack.append(self._undo_stack.pop(index))
        event = _Event(self.revision, self._redo_stack[-1], is_undo=True, is_reentry=index != -1)
        self._undo_redo_events.append(event)
        self._apply_event(*event)

    def _apply_event(
        self,
        revision: int,
        step_number: int,
        is_undo: bool = False,
        is_reentry: bool = False,
        *,
        indexes: Sequence[int] = (),
    ) -> None:
        """Apply the fields of an `_Event` to the decisions at `indexes` of its step, which default to all.

        Creating the tuple for each step would slow down loading.
        """
        decisions = self._steps[step_number].decisions
        for index in indexes or range(len(decisions)):
            decision = decisions[index]
            record_id = decision.record_id
            order_key = revision << _INDEX_BIT_COUNT | index
            if record_id not in self._histories:
                self._add_record(record_id, order_key)
            if is_undo:
                self._histories[record_id].remove((step_number, decision))
            else:
                self._histories[record_id].append((step_number, decision))
            if is_reentry:
                self.reentry_steps[record_id] = revision
            if self._histories[record_id]:
                self._update_record(record_id, order_key)
            else:
                self._remove_record(record_id)

    def _add_record(self, record_id: int, order_key: int) -> None:
        self._histories[record_id] = []
        self._row_indexes[record_id] = len(self._record_id_column)
        self._record_id_column.append(record_id)
        self._first_key_column.append(order_key)
        for column in (
            self._step_column,
            self._round_column,
            self._method_column,
            self._inclusiveness_column,
        ):
            column.append(0)

    def _remove_record(self, record_id: int) -> None:
        self.decisions.discard_item(record_id)
        self.labels.discard_item(record_id)
        self._skip_keys.pop(record_id, None)
        del self._histories[record_id]
        self._set_inclusiveness(self._row_indexes.pop(record_id), _INCLUSIVENESS[Verdict.SKIP])

    def _update_record(self, record_id: int, order_key: int) -> None:
        """Derive the state of `record_id` from its history, after the event with `order_key`."""
        history = self._histories[record_id]
        row_index = self._row_indexes[record_id]
        first_number, first = history[0]
        latest_number, latest = history[-1]
        is_skip = latest.verdict is Verdict.SKIP
        is_exclude = latest.verdict is Verdict.EXCLUDE
        if is_skip:
            self._skip_keys[record_id] = (latest_number, order_key)
            self.decisions.discard_item(record_id)
        else:
            self._skip_keys.pop(record_id, None)
            self.decisions.set_item(record_id, latest, order_key)
        if is_skip or (is_exclude and latest.method is SelectionMethod.BULK):
            self.labels.discard_item(record_id)
        else:
            self.labels.set_item(record_id, not is_exclude, order_key)
        was_read = first.verdict is not Verdict.SKIP or latest.method not in _UNREAD_METHODS
        queue_round_id = self._steps[first_number].round_id if was_read else None
        self._round_column[row_index] = queue_round_id or 0
        self._step_column[row_index] = first_number if queue_round_id else latest_number
        self._method_column[row_index] = _METHOD_CODES[first.method if queue_round_id else latest.method]
        self._set_inclusiveness(row_index, _INCLUSIVENESS[latest.verdict])

    def _set_inclusiveness(self, row_index: int, inclusiveness: int) -> None:
        """Set the `inclusiveness` at `row_index`, and invalidate that row of the cached sequence."""
        self._inclusiveness_column[row_index] = inclusiveness
        key = self._first_key_column[row_index]
        self._min_stale_key = min(self._min_stale_key, key)
        self._max_stale_key = max(self._max_stale_key, key)
