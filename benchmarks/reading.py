"""Loading a whole study from a TSV of 60,000 genes by 1,100 patients, beside ``pandas.read_csv`` on that file."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.cohorts import expression

SMALL = {"patients": 40, "genes": 300}
STUDY = """
cohort:
  clinical: {path: clinical.csv, id: patient, time: months, time_unit: months, event: died}
  layers:
    mrna: {path: mrna.tsv}
"""


def make_input(patients=1100, genes=60_000):
    import pyarrow as pa
    from pyarrow import csv

    folder, ids = Path(tempfile.mkdtemp()), [f"P{k}" for k in range(patients)]
    atexit.register(shutil.rmtree, folder)
    columns = {"gene": [f"probe_{k}" for k in range(genes)]} | dict(
        zip(ids, expression(patients, genes).round(4), strict=True)
    )
    csv.write_csv(
        pa.table(columns), folder / "mrna.tsv", csv.WriteOptions(delimiter="\t", quoting_style="none")
    )
    clinical = {"patient": ids, "months": np.linspace(1, 120, patients), "died": np.arange(patients) % 2}
    pd.DataFrame(clinical).to_csv(folder / "clinical.csv", index=False)
    (folder / "study.yml").write_text(STUDY, encoding="utf-8")
    return {"folder": folder}


def load_uncached(folder):
    import salmonlib as sl

    with tempfile.TemporaryDirectory() as empty:
        os.environ["SALMONLIB_CACHE"] = empty
        return sl.load_cohort(folder / "study.yml").layers["mrna"]


def ours(data):
    return load_uncached(data["folder"]).iloc[::50, ::500].to_numpy(copy=True)


def peer(data):
    return (
        pd.read_csv(data["folder"] / "mrna.tsv", sep="\t", index_col=0)
        .iloc[::500, ::50]
        .to_numpy(copy=True)
        .T
    )


def agree(data, ours, peer):
    return np.allclose(ours, peer, atol=1e-5), f"{ours.size:,} sampled values compared"
