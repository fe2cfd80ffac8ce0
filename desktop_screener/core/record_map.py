"""An ordered mapping from record ids that is cheap to copy."""

from array import array
from collections.abc import ItemsView, Iterable, Iterator, Mapping, ValuesView
from itertools import repeat
from threading import Lock
from typing import Any, Self, overload

import numpy as np
from numpy.typing import NDArray

# Copies share one list of values, to which `replace_items` can append from several threads.
_APPEND_LOCK = Lock()


class RecordMap[T](Mapping[int, T]):
    """Values by record id, in ascending order of the order key that each was set with.

    Copying a `dict` updates the reference count of every key and value. This class copies one integer array,
    and shares the values. Only one thread may call `set_item` on a map and its copies.
    """

    def __init__(self, items: Mapping[int, T] | None = None) -> None:
        items = items or {}
        # Both are append-only, and shared between copies. Index 0 stands for an id without a value.
        self._values: list[Any] = [None, *items.values()]
        self._order_keys = array("q", np.arange(len(self._values), dtype=np.int64).tobytes())
        self._item_count = len(items)
        self._cached_ids: NDArray[np.int64] | None = np.fromiter(items, np.int64, len(items))
        value_indexes = np.zeros(self._cached_ids.max(initial=0) + 1, np.intc)
        value_indexes[self._cached_ids] = np.arange(1, len(self._values))
        # Indexed by record id.
        self._value_indexes = array("i", value_indexes.tobytes())

    def __len__(self) -> int:
        return self._item_count

    def __iter__(self) -> Iterator[int]:
        record_ids: list[int] = self._get_ordered_ids().tolist()
        return iter(record_ids)

    def __contains__(self, record_id: Any) -> bool:
        return bool(0 <= record_id < len(self._value_indexes) and self._value_indexes[record_id])

    def __getitem__(self, record_id: int) -> T:
        # Calling `get` would double the time of a lookup.
        if 0 <= record_id < len(self._value_indexes) and (index := self._value_indexes[record_id]):
            value: T = self._values[index]
            return value
        raise KeyError(record_id)

    def __repr__(self) -> str:
        return f"RecordMap({dict(self.items())})"

    @overload
    def get(self, record_id: int, /) -> T | None: ...
    @overload
    def get[D](self, record_id: int, /, default: T | D) -> T | D: ...
    def get(self, record_id: int, /, default: object = None) -> object:
        """Return the value of `record_id`, or `default` if it has none."""
        if 0 <= record_id < len(self._value_indexes) and (index := self._value_indexes[record_id]):
            return self._values[index]
        return default

    def values(self) -> ValuesView[T]:
        """Return a view of the values."""
        return _ValuesView(self)

    def items(self) -> ItemsView[int, T]:
        """Return a view of the (record id, value) pairs."""
        return _ItemsView(self)

    def iterate_values(self) -> Iterator[T]:
        """Return an iterator over the values that needs no lookup by id."""
        indexes = np.asarray(self._value_indexes)[self._get_ordered_ids()]
        return map(self._values.__getitem__, indexes.tolist())

    def get_ascending_ids(self) -> NDArray[np.int64]:
        """Return the ids that have a value, in ascending order."""
        return np.flatnonzero(np.asarray(self._value_indexes) != 0)

    def compute_mask(self, size: int) -> NDArray[np.bool_]:
        """Return for each id below `size` whether it has a value."""
        has_value = np.asarray(self._value_indexes)[:size] != 0
        return np.append(has_value, np.zeros(size - len(has_value), bool))

    def select_missing_ids(self, record_ids: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return those of `record_ids` that have no value."""
        indexes = np.asarray(self._value_indexes)
        return record_ids.compress(
            (record_ids >= len(indexes)) | (indexes.take(record_ids, mode="clip") == 0)
        )

    def copy(self) -> Self:
        """Return a map that later changes to this one do not affect."""
        result = object.__new__(type(self))
        vars(result).update(vars(self))
        result._value_indexes = self._value_indexes[:]
        return result

    def replace_items(self, record_ids: Iterable[int], items: Mapping[int, T]) -> Self:
        """Return a copy without the values of `record_ids`, and with `items` added in no defined order."""
        result = self.copy()
        for record_id in record_ids:
            result.discard_item(record_id)
        with _APPEND_LOCK:
            for record_id, value in items.items():
                result.set_item(record_id, value, len(self._values))
        return result

    def set_item(self, record_id: int, value: T, order_key: int) -> None:
        """Set the `value` of `record_id` and its position by `order_key`."""
        if record_id >= len(self._value_indexes):
            self._value_indexes.extend(repeat(0, record_id + 1 - len(self._value_indexes)))
        if not self._value_indexes[record_id]:
            self._item_count += 1
        self._value_indexes[record_id] = len(self._values)
        self._values.append(value)
        self._order_keys.append(order_key)
        self._cached_ids = None

    def discard_item(self, record_id: int) -> None:
        """Remove the value of `record_id`, if it has one."""
        if record_id in self:
            self._value_indexes[record_id] = 0
            self._item_count -= 1
            self._cached_ids = None

    def _get_ordered_ids(self) -> NDArray[np.int64]:
        if self._cached_ids is None:
            record_ids = self.get_ascending_ids()
            # The slice is a copy, because another thread cannot append to an array while it has a view.
            keys = np.asarray(self._order_keys[:])[np.asarray(self._value_indexes)[record_ids]]
            self._cached_ids = record_ids[keys.argsort()]
        return self._cached_ids


class _ValuesView[T](ValuesView[T]):
    _mapping: RecordMap[T]

    def __iter__(self) -> Iterator[T]:
        return self._mapping.iterate_values()


class _ItemsView[T](ItemsView[int, T]):
    _mapping: RecordMap[T]

    def __iter__(self) -> Iterator[tuple[int, T]]:
        return zip(self._mapping, self._mapping.iterate_values(), strict=True)
