"""The settings of the garbage collector."""

import gc
from unittest.mock import patch

import pytest

from desktop_screener.util.runtime import collect_due_garbage, freeze_imports


@pytest.mark.parametrize("set_state", [gc.enable, gc.disable])
def test_freeze_imports_restores_collector_after_error(set_state, request):
    request.addfinalizer(gc.enable if gc.isenabled() else gc.disable)
    request.addfinalizer(gc.unfreeze)
    set_state()
    expected = gc.isenabled()
    with pytest.raises(ImportError), freeze_imports():
        assert not gc.isenabled()
        raise ImportError
    assert gc.isenabled() == expected


@pytest.mark.parametrize(
    ("counts", "expected"), [((50, 4, 0), []), ((150, 0, 0), [0]), ((150, 4, 0), [1]), ((900, 0, 0), [1])]
)
def test_collect_due_garbage_selects_generation(counts, expected):
    with (
        patch.object(gc, "get_count", return_value=counts),
        patch.object(gc, "get_threshold", return_value=(100, 3, 1000)),
        patch.object(gc, "collect") as collect,
    ):
        collect_due_garbage()
    assert [call.args[0] for call in collect.call_args_list] == expected
