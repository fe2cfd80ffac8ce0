"""A process pool for independent trials."""

import multiprocessing
import os
import signal
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

# The limit of `ProcessPoolExecutor` on Windows.
_MAX_WORKERS = 61


@contextmanager
def open_process_pool(max_workers: int = _MAX_WORKERS) -> Iterator[ProcessPoolExecutor]:
    """Yield a pool with at most one worker per CPU. An exception in the block terminates the workers.

    Workers are spawned, because forking a process that has threads can deadlock. A frozen executable must
    therefore call `multiprocessing.freeze_support` at startup.
    """
    with ProcessPoolExecutor(
        max_workers=min(max_workers, os.process_cpu_count() or 1, _MAX_WORKERS),
        mp_context=multiprocessing.get_context("spawn"),
        initializer=_initialize_worker,
    ) as pool:
        try:
            yield pool
        except BaseException:
            pool.terminate_workers()
            raise


def _initialize_worker() -> None:
    # The parent handles Ctrl+C. Otherwise every worker prints a traceback.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # `threadpool_limits` affects only loaded libraries. This import loads NumPy's and SciPy's BLAS.
    import scipy.linalg  # noqa: F401

    threadpool_limits(1)
