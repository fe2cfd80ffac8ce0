"""The process pool for trials."""

import time

import pytest
from threadpoolctl import threadpool_info

from desktop_screener.evaluation.simulation.process_pool import open_process_pool

SLEEP_SECONDS = 60


def test_open_process_pool_limits_blas_to_one_thread(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    with open_process_pool(1) as pool:
        libraries = pool.submit(threadpool_info).result()
    assert [library for library in libraries if library["num_threads"] > 1] == []


def test_open_process_pool_terminates_workers_on_exception():
    def interrupt_running_task():
        with open_process_pool(1) as pool:
            pool.submit(time.sleep, SLEEP_SECONDS)
            raise KeyboardInterrupt

    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        interrupt_running_task()
    assert time.monotonic() - start < SLEEP_SECONDS / 2
