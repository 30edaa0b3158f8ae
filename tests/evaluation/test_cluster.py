import os
import threading
import time

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import salmonlib as sl

pytestmark = [pytest.mark.book, pytest.mark.filterwarnings("ignore::ResourceWarning")]


def test_folds_on_a_cluster_equal_the_serial_ones_although_a_worker_dies(make_cohort):
    cohort, model = make_cohort(200, genes=400), sl.Salmon(epochs=40, inner_folds=3)
    serial = sl.cross_validate(model, cohort, 4, repeats=2, n_jobs=1)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options, silence_logs=50) as cluster, Client(cluster, set_as_default=False) as client:
        pids, killed = client.run(os.getpid), []

        def kill_a_busy_worker():
            deadline = time.monotonic() + 60
            while not killed and time.monotonic() < deadline:
                for address in [address for address, tasks in client.processing().items() if tasks][:1]:
                    os.kill(pids[address], 9)
                    killed.append(address)
                time.sleep(0.02)

        killer = threading.Thread(target=kill_a_busy_worker)
        killer.start()
        spread = sl.cross_validate(model, cohort, 4, repeats=2, scheduler=cluster.scheduler_address)
        killer.join()
    assert killed
    pd.testing.assert_frame_equal(spread.predictions, serial.predictions, check_exact=True)
    pd.testing.assert_frame_equal(spread.scores, serial.scores, check_exact=True)
