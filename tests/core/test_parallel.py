import multiprocessing
import os
import threading

import numpy as np
import torch
from threadpoolctl import threadpool_info

from salmonlib.core.parallel import parallel_map, workers


def test_tasks_run_side_by_side_in_order_with_one_thread_each():
    together = threading.Barrier(2, timeout=30)

    def task(item):
        together.wait()
        inner = parallel_map(lambda _: threading.get_ident(), range(3))
        threads = {torch.get_num_threads(), *(pool["num_threads"] for pool in threadpool_info())}
        return item, set(inner) == {threading.get_ident()}, threads == {1}, os.getpid()

    with workers(2):
        assert parallel_map(task, np.arange(4)) == [(k, True, True, os.getpid()) for k in range(4)]


def test_a_daemon_process_such_as_a_dask_worker_still_gets_its_threads(monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    together = threading.Barrier(7, timeout=30)
    with workers(7):
        assert sorted(parallel_map(lambda _: together.wait(), range(7))) == list(range(7))
