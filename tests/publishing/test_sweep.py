import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from salmonlib.core.errors import InputError
from salmonlib.publishing.errors import BuildError
from salmonlib.publishing.sweep import sweep

DECLARED = ("gamma", "folds")
SCORES = r"""
import random
random.seed(parameters.seed)
rows = [
    f"{model},all,0,{fold},{0.6 + gain + random.random() / 100}\n"
    for model, gain in (("salmon", parameters.gamma - 0.5), ("clinical", 0))
    for fold in range(parameters.folds)
]
save("scores.csv", "model,inputs,repeat,fold,concordance\n" + "".join(rows))
"""


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"gamma": ["0.5", "0.50"]}, "same value twice"),
        ({"n_jobs": ["1", "2"]}, "can change the results"),
        ({"seed": range(50), "epochs": range(1, 50)}, "2,450 points"),
        ({"horizon": [24, 900]}, "horizon"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_runs(study, tmp_path, grid, message):
    with pytest.raises(InputError, match=message):
        sweep(study, tmp_path / "out", grid)
    assert not (tmp_path / "out").exists()


@pytest.mark.book
def test_a_sweep_resumes_and_ends_in_a_table_and_a_page(stand_in, study, tmp_path):
    broken, out, said = tmp_path / "broken", tmp_path / "out", []
    stand_in(
        "training",
        f"assert parameters.gamma < 0.6 or not os.path.exists({str(broken)!r})",
        SCORES,
        declared=DECLARED,
    )
    grid = {"gamma": ["0.3", "0.5", "0.7"], "folds": ["4"], "n_jobs": ["1"]}
    broken.touch()
    with pytest.raises(BuildError, match=r"training \(gamma=0.7\) failed"):
        sweep(study, out, grid)
    broken.unlink()
    sweep(study, out, grid, report=said.append)
    assert [line for line in said if line.startswith("Running")] == ["Running training (gamma=0.7)"]
    assert not [line for line in said if "WARNING" in line]

    scores = pd.read_csv(out / "results" / "sweep.csv")
    assert [*scores] == ["point", "gamma", "model", "inputs", "repeat", "fold", "concordance"]
    assert scores.groupby("gamma").size().to_dict() == {0.3: 8, 0.5: 8, 0.7: 8}
    assert [*pd.read_csv(out / "results" / "conclusions.csv")["verdict"]] == [
        "worse",
        "inconclusive",
        "better",
    ]
    page = (out / "html" / "index.html").read_text(encoding="utf-8")
    assert "The verdict depends on the settings" in page
    assert page.count("<figure") == 2
    assert (out / "points" / "3" / "notebooks" / "training.ipynb").exists()


@pytest.mark.book
def test_a_cluster_that_loses_a_worker_gives_the_serial_table(stand_in, study, tmp_path, monkeypatch):
    from distributed import LocalCluster

    victim = tmp_path / "victim"
    victim.mkdir()
    # The first kernel to get here names its worker, and hangs until that worker is killed.
    stand_in(
        "training",
        f"""
victim = pathlib.Path({str(victim)!r})
if parameters.gamma == 0.5 and not any(victim.iterdir()):
    (victim / str(os.getppid())).touch()
    time.sleep(600)
""",
        SCORES,
        declared=DECLARED,
    )
    grid = {"gamma": [0.3, 0.5, 0.7]}
    options = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with ThreadPoolExecutor(1) as pool, LocalCluster(n_workers=0, silence_logs=50, **options) as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host=127.0.0.1"]
        started = [
            subprocess.Popen([*command, "--no-nanny", "--no-dashboard", "--nthreads=1"]) for _ in range(2)
        ]
        try:
            result = pool.submit(sweep, study, tmp_path / "dask", grid | {"scheduler": [address]}, html=False)
            while not result.done() and not any(victim.iterdir()):
                time.sleep(0.1)
            (killed,) = [worker for worker in started if (victim / str(worker.pid)).exists()]
            killed.kill()
            result.result(timeout=240)
        finally:
            for worker in started:
                worker.kill()
                worker.wait()
    monkeypatch.setenv("SALMONLIB_CACHE", str(tmp_path / "another cache"))
    sweep(study, tmp_path / "serial", grid | {"n_jobs": [1]}, html=False)
    tables = [(tmp_path / name / "results" / "sweep.csv").read_bytes() for name in ("dask", "serial")]
    assert tables[0] == tables[1]
