"""How time and memory grow with the cohort: ``python -m benchmarks.scaling [library] [commands]``.

The cohorts are simulated, and none was used for tuning. Each size runs in its own process.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

import pandas as pd

import salmonlib as sl
from benchmarks import cohorts
from benchmarks.book import Side, by_chapter, show, write_study

SIZES = {"small": (80, 500), "usual": (700, 5000), "10x patients": (7000, 5000), "10x genes": (700, 50_000)}


def library(size):
    _steps(*_two_cohorts(80, 300))  # Imports and compiling.
    seconds = _steps(*_two_cohorts(*size))
    return seconds | {"peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9}


def _two_cohorts(patients, genes):
    """One to train on, and one of new patients to validate on."""
    both = cohorts.cohort(2 * patients, genes, seed=7)
    return both.subset(both.patients[:patients]), both.subset(both.patients[patients:])


def _steps(cohort, new):
    seconds, outcome = {}, (cohort.time, cohort.event)

    def step(name, function, *arguments):
        start = time.perf_counter()
        result = function(*arguments)
        seconds[name] = time.perf_counter() - start
        return result

    step("Cohort", sl.Cohort, cohort.layers, cohort.clinical, *outcome)
    step("LmQCM", sl.LmQCM().fit_transform, cohort.layers["mrna"])
    model = step("Salmon.fit", sl.Salmon().fit, cohort)
    risk = step("predict", model.predict, cohort)
    with tempfile.TemporaryDirectory() as folder:
        step("save and load", lambda: (model.save(folder), sl.load_model(folder)))
    result = step("cross_validate(Salmon)", sl.cross_validate, sl.Salmon(), cohort)
    clinical = step("cross_validate(ClinicalCox)", sl.cross_validate, sl.ClinicalCox(), cohort)
    step("compare", sl.compare, result, clinical)
    step("hazard_ratios", sl.hazard_ratios, cohort)
    step("importance", sl.importance, result, cohort)
    step("validate", sl.validate, model, new)
    step("added_value", sl.added_value, cohort)
    step("replicate", sl.replicate, sl.Salmon(), cohort, {"new": new})
    step("concordance_index", sl.concordance_index, *outcome, risk)
    step("kaplan_meier", sl.kaplan_meier, *outcome, risk > model.cut_)
    step("logrank_test", sl.logrank_test, *outcome, risk > model.cut_)
    for name in ("RidgeCox", "ElasticNetCox", "CoxNnet", "DeepSurv", "SurvivalForest", "RiskClassifier"):
        step(f"{name}.fit", getattr(sl, name)().fit, cohort)
    return seconds


def commands(size):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        training, new = _two_cohorts(*size)
        study, new_study = write_study(training, folder / "study"), write_study(new, folder / "new")
        show("init", Side(folder).command("init", _without_study(study)))
        show("check", Side(folder).command("check", study))
        show(
            "build, quick preset",
            Side(folder).command("build", study, "--out", "out", "-p", "preset=quick", "--strict"),
        )
        by_chapter(folder / "out")
        show("predict", Side(folder).command("predict", "out/model", study, "--out", "risk.csv"))
        show("validate", Side(folder).command("validate", "out/model", new_study, "--out", "validation"))


def _without_study(study):
    loose = study.parent.with_name("loose")
    loose.mkdir()
    for path in study.parent.glob("*.csv"):
        (loose / path.name).hardlink_to(path)
    return loose


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["library", "commands"])
    parser.add_argument("--sizes", nargs="+", default=list(SIZES), choices=list(SIZES))
    options = parser.parse_args()
    if "library" in options.parts:
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            print(pd.DataFrame({name: pool.apply(library, [SIZES[name]]) for name in options.sizes}).round(2))
    for name in options.sizes if "commands" in options.parts else ():
        print(name, SIZES[name])
        commands(SIZES[name])


if __name__ == "__main__":
    main()
