"""Process-wide settings of the garbage collector and the memory allocator."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# From glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8
# The highest value to which glibc raises its mmap threshold by itself. Its trim threshold is then double.
_MAX_MMAP_THRESHOLD = 32 * 1024 * 1024
# New objects beyond this multiple of the first threshold indicate that a task is loading data.
_BULK_ALLOCATION_FACTOR = 3


def configure_garbage_collector() -> None:
    """Make full collections rare.

    A large project is millions of long-lived objects without cycles. With the default thresholds, the
    collector traverses them repeatedly, which slows imports and stops every thread each time.
    """
    gc.set_threshold(5_000, 3, 20_000)


@contextmanager
def freeze_imports() -> Iterator[None]:
    """Run a block of start-up imports without collections, and exempt their objects from later ones."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()


def collect_due_garbage() -> None:
    """Run the collection that the thresholds call for, if any, while automatic collection is disabled."""
    counts, limits = gc.get_count(), gc.get_threshold()
    is_due = [count > limit for count, limit in zip(counts, limits, strict=True)]
    # Loaded data survives. Promoting each batch at once avoids traversing several of them in one pause.
    is_due[1] |= counts[0] > _BULK_ALLOCATION_FACTOR * limits[0]
    if is_due[0]:
        gc.collect(max(generation for generation, due in enumerate(is_due) if due))


def share_heap_between_threads() -> None:
    """Let any thread reuse the memory that another has freed. By default, glibc keeps a heap for each."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def retain_freed_blocks() -> None:
    """Keep large freed blocks for reuse until `trim_heap`, which saves the page faults of new ones."""
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, _MAX_MMAP_THRESHOLD)
    _call_glibc("mallopt", _M_TRIM_THRESHOLD, 2 * _MAX_MMAP_THRESHOLD)


def trim_heap() -> None:
    """Return freed memory to the operating system."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(function_name: str, *arguments: int) -> None:
    """Call `function_name` if the C library has it."""
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), function_name, None)):
        function(*arguments)
