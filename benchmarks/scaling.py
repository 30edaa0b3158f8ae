"""How time and memory grow with the cohort: ``python -m benchmarks.scaling [library] [drugs] [commands]``.

The cohorts are simulated, and none was used for tuning. Each size runs in its own process.
"""

import argparse
import math
import multiprocessing
import os
import resource
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest import mock

import pandas as pd

import salmonlib as sl
from benchmarks import cohorts
from benchmarks.book import Side, by_chapter, show, write_study
from salmonlib.analysis.contents import named
from salmonlib.publishing.chapter_cache import recall
from salmonlib.publishing.job import Job
from salmonlib.publishing.manuscript.contents import gather
from salmonlib.publishing.manuscript.word import word_file
from salmonlib.publishing.own_chapters import study_chapters
from salmonlib.publishing.settings import open_run

SIZES = {"small": (80, 500), "usual": (700, 5000), "10x patients": (7000, 5000), "10x genes": (700, 50_000)}
#: The chapters that fill the Word file. `benchmarks.book` times `selection`, the slowest on many patients.
CHAPTERS = ["cohort", "training", "markers", "report"]


def library(size):
    _steps(*_two_cohorts(80, 300))  # Imports and compiling.
    seconds = _steps(*_two_cohorts(*size))
    return seconds | {"peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9}


def _two_cohorts(patients, genes):
    """One to train on, and one of new patients to validate on."""
    both = cohorts.cohort(2 * patients, genes, seed=7)
    return both.subset(both.patients[:patients]), both.subset(both.patients[patients:])


def _timed(seconds, name, function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    seconds[name] = time.perf_counter() - start
    return result


def drugs(size):
    """Each drug model on a screen with half as many lines and genes as the cohort, and 30 drugs."""
    seconds = {}
    for screen in (
        cohorts.screen(40, 100),
        cohorts.screen(size[0] // 2, size[1] // 2),
    ):  # The first warms up.
        for name in ("DrugResponse", "DrugKernelRidge", "DrugSVM", "DrugNetwork", "MOLI"):
            _timed(seconds, f"{name}.fit", getattr(sl, name)().fit, screen)
    return seconds


def _steps(cohort, new):
    seconds, outcome = {}, (cohort.time, cohort.event)
    step = partial(_timed, seconds)
    step("Cohort", sl.Cohort, cohort.layers, cohort.clinical, *outcome)
    with tempfile.TemporaryDirectory() as folder:
        step("load_cohort", sl.load_cohort, write_study(cohort, Path(folder, "study")))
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
        options = "--out", "out", "--chapters", ",".join(CHAPTERS), "-p", "preset=quick"
        show("build", Side(folder).command("build", study, *options))
        by_chapter(folder / "out")
        show("Its Word file", (_word_file(study, folder), math.nan))
        show("predict", Side(folder).command("predict", "out/model", study, "--out", "risk.csv"))
        show("validate", Side(folder).command("validate", "out/model", new_study, "--out", "validation"))


def _word_file(study, folder):
    """Recall the chapters that were just built, and time the Word file alone."""
    with mock.patch.dict(os.environ, SALMONLIB_CACHE=str(folder / "cache")):
        run = open_run(study, {"preset": "quick"})
        executed = [recall(Job.of(chapter, run)) for chapter in named(CHAPTERS, study_chapters(study))]
    start = time.perf_counter()
    word_file(gather(run, executed))
    return time.perf_counter() - start


def _without_study(study):
    loose = study.parent.with_name("loose")
    loose.mkdir()
    for path in study.parent.glob("*.csv"):
        (loose / path.name).hardlink_to(path)
    return loose


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["library", "drugs", "commands"])
    parser.add_argument("--sizes", nargs="+", default=list(SIZES), choices=list(SIZES))
    options = parser.parse_args()
    for part in (each for each in (library, drugs) if each.__name__ in options.parts):
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            print(pd.DataFrame({name: pool.apply(part, [SIZES[name]]) for name in options.sizes}).round(2))
    for name in options.sizes if "commands" in options.parts else ():
        print(name, SIZES[name])
        commands(SIZES[name])


if __name__ == "__main__":
    main()
