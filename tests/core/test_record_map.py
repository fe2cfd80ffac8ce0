"""Tests of `RecordMap`, with `dict` as the reference."""

import random

import numpy as np
import pytest

from desktop_screener.core.record_map import RecordMap


def test_copies_equal_dict_after_random_changes_to_original():
    rng = random.Random(0)
    expected = {7: True, 0: False}
    record_map = RecordMap(expected)
    snapshots = []
    for order_key in range(10, 300):
        record_id = rng.randrange(order_key // 5)
        expected.pop(record_id, None)
        if rng.random() < 0.3:
            record_map.discard_item(record_id)
        else:
            expected[record_id] = rng.random() < 0.5
            record_map.set_item(record_id, expected[record_id], order_key)
        assert list(record_map) == list(expected)
        snapshots.append((record_map.copy(), dict(expected)))
    for snapshot, items in snapshots:
        assert (snapshot, len(snapshot)) == (items, len(items))
        assert list(snapshot.items()) == list(items.items())
        assert list(snapshot.values()) == list(items.values())
        assert snapshot.get_ascending_ids().tolist() == sorted(items)
        assert snapshot.select_missing_ids(np.arange(70)).tolist() == sorted({*range(70)} - items.keys())
        for record_id in range(-2, 70):
            assert snapshot.get(record_id) is items.get(record_id)
            assert (record_id in snapshot) is (record_id in items)


def test_set_item_orders_by_key():
    record_map = RecordMap()
    record_map.set_item(1, "later", order_key=9)
    record_map.set_item(2, "earlier", order_key=3)
    assert list(record_map.values()) == ["earlier", "later"]


def test_getitem_raises_key_error_for_missing_id():
    with pytest.raises(KeyError):
        RecordMap({2: "value"})[1]


def test_replace_items_leaves_original_unchanged():
    original = RecordMap({1: "a", 2: "b", 3: "c"})
    assert original.replace_items([1, 2, 9], {2: "d", 5: "e"}) == {2: "d", 3: "c", 5: "e"}
    assert original == {1: "a", 2: "b", 3: "c"}
