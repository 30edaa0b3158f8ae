"""The default SALMON beside its rivals in TCGA's other cancers, on the same folds, with times.

Run ``python -m benchmarks.cancers``. These cohorts shaped the default, so use a seed that did not.
``--rscript`` adds R's cv.glmnet, and ``--release`` the default of another checkout.
"""

import argparse
import os
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import salmonlib as sl
from benchmarks.simulations import MODELS
from salmonlib.evaluation.adjusting import covariate_matrix

ZIPPED = ["blca", "coadread", "hnsc", "kirp", "lihc", "lusc", "paad", "skcm", "stad"]
_IN_RELEASE = """
import pickle, sys, time, salmonlib as sl
tables, splits = pickle.load(sys.stdin.buffer)
cohort = sl.Cohort(*tables)
sl.Salmon(epochs=1).fit(cohort)
started = time.perf_counter()
print(sl.cross_validate(sl.Salmon(), cohort, splits).scores["concordance"].mean(), time.perf_counter() - started)
"""


def timed(model, cohort, splits):
    started = time.perf_counter()
    return sl.cross_validate(model, cohort, splits).scores[
        "concordance"
    ].mean(), time.perf_counter() - started


def ranked_ridge(cohort, splits):
    """Ridge on 40 principal components of the genes' ranks among each fold's training patients."""
    genes, model = cohort.layers["mrna"], sl.RidgeCox(components=40, clip=0, layers=["mrna"])
    started, scores = time.perf_counter(), []
    for train, test in splits:
        known = np.sort(genes.to_numpy()[train].T)
        ranks = [
            each.searchsorted(values, "left") + each.searchsorted(values, "right")
            for each, values in zip(known, genes.to_numpy().T, strict=True)
        ]
        table = pd.DataFrame(np.transpose(ranks) / len(train), genes.index, genes.columns)
        scores.append(
            timed(model, cohort.replace(layers={"mrna": table}, filtered=["mrna"]), [(train, test)])[0]
        )
    return np.mean(scores), time.perf_counter() - started


def cv_glmnet(rscript, cohort, splits):
    tables = {
        "genes": cohort.layers["mrna"],
        "covariates": pd.DataFrame(covariate_matrix(cohort)),
        "outcome": pd.DataFrame({"time": cohort.time, "event": cohort.event.astype(int)}),
        "tested": pd.DataFrame([np.isin(range(len(cohort)), test) for _, test in splits]).T.astype(int),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            table.to_csv(Path(folder, f"{name}.csv"))
        seconds = subprocess.check_output([rscript, Path(__file__).with_name("cv_glmnet.R"), folder])
        risks = pd.read_csv(Path(folder, "risks.csv")).to_numpy().T
    months, event = cohort.outcome()
    tested = zip(risks, (test for _, test in splits), strict=True)
    return np.mean([sl.concordance_index(months[t], event[t], risk[t]) for risk, t in tested]), float(seconds)


def released(checkout, cohort, splits):
    sent = pickle.dumps(((cohort.layers, cohort.clinical, cohort.time, cohort.event), splits))
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    answer = subprocess.check_output(
        [sys.executable, "-c", _IN_RELEASE], input=sent, cwd=checkout, env=environment
    )
    return tuple(map(float, answer.split()))


def one_cancer(code, options):
    """Return, by model, the mean concordance and the seconds for all the folds."""
    whole = sl.load_cohort(f"tcga-{code}")
    cohort = whole.replace(layers={"mrna": whole.layers["mrna"]})
    splits = sl.cross_validate(sl.ClinicalCox(), cohort, repeats=3, seed=options.seed).splits
    sl.Salmon(epochs=1).fit(cohort)  # So that imports and compiling are not timed.
    found = {
        name: timed(MODELS[name](), cohort, splits) for name in dict.fromkeys(["clinical", *options.models])
    }
    if "salmon" in found:
        found["salmon, no prior"] = timed(sl.Salmon(prior=False), cohort, splits)
        found["salmon, all layers"] = timed(sl.Salmon(), whole, splits)
        found["ranked ridge"] = ranked_ridge(cohort, splits)
    if options.release:
        found["release"] = released(options.release, cohort, splits)
    if options.rscript:
        found["cv.glmnet"] = cv_glmnet(options.rscript, cohort, splits)
    return pd.DataFrame(found, ["concordance", "seconds"]).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cancers", nargs="*", default=ZIPPED)
    parser.add_argument("--seed", type=int, default=20270104)
    parser.add_argument("--models", nargs="*", default=list(MODELS), choices=list(MODELS))
    parser.add_argument("--rscript", help="the Rscript of an R that has glmnet")
    parser.add_argument("--release", type=Path, help="a checkout of an earlier salmonlib")
    options = parser.parse_args()
    found = pd.concat({code: one_cancer(code, options) for code in options.cancers}, axis=1)
    scores, seconds = (found.xs(column, axis=1, level=1) for column in ("concordance", "seconds"))
    gains = scores - scores.loc["clinical"]
    gains.loc["clinical"] = scores.loc["clinical"]
    print("The clinical model's concordance, and each other model's gain over it")
    print(gains.assign(mean=gains.mean(axis=1), seconds=seconds.mean(axis=1)).round(4).to_string())


if __name__ == "__main__":
    main()
