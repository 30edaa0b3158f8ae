import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.analysis import methods
from salmonlib.analysis.chapters import report
from salmonlib.analysis.wording import plain
from salmonlib.data.cohort import DROPPED_COLUMNS, Endpoint, Origin
from salmonlib.evaluation.comparison import _log_hazard

SMALL = {"folds": 3, "epochs": 10, "components": 2, "n_jobs": 1}


def assert_told(done, *phrases):
    assert [phrase for phrase in phrases if phrase not in done.text] == []
    assert done.text.count("✓") == 2 and not re.search(r"\b(nan|inf|breast|P\d{4})\b", done.text)


def test_a_study_with_gaps_strata_batches_and_another_endpoint(run_chapter, make_cohort):
    usual, position = make_cohort(240), np.arange(240)
    age, grade = usual.clinical["age"], usual.clinical["grade"]
    columns = {
        "copy <b>$x$": age,
        "seldom": age.where(position % 3 == 0),
        "grade": grade.where(position % 10 > 0),
    }
    gappy = usual.replace(
        layers=usual.layers | {"mirna": usual.layers["mirna"][position % 5 > 0]},
        clinical=usual.clinical.assign(**columns),
        burdens=pd.DataFrame({"TMB": position % 50}, usual.patients),
        annotations=pd.DataFrame({"batch": (position % 6).astype(str)}, usual.patients),
        endpoint=Endpoint("progression-free interval", "progression", "progressions", cause_specific=True),
        origin=Origin(
            dropped=pd.DataFrame([("patient", "P9999", "clinical", "no time")], columns=DROPPED_COLUMNS)
        ),
    )
    done = run_chapter("report", gappy, split="batch", strata="grade", **SMALL)
    assert_told(done, "stratified by grade", "leaves out seldom", "hold out whole", "(copy <b>$x$, per 10)")
    assert_told(done, "folds that held out whole batches", "log-transformed TMB")
    assert not re.search(r"\bdeath\b|\d deaths", done.text)
    assert not any(
        "<b>" in each.data.get(kind, "") for each in done.outputs for kind in ("text/html", "text/markdown")
    )

    adjusted = done.variables["adjusted"].ratios.set_index("variable")
    assert adjusted.loc[report.MOLECULAR, "low"] > 1.3 and "grade" not in adjusted.index
    assert pd.read_csv(done.results / "patient-flow.csv")["patients"].tolist() == [241, 1, 240, 24, 216]
    assert pd.read_csv(done.results / "missingness.csv")["patients missing"].tolist() == [
        0,
        24,
        0,
        160,
        0,
        0,
        48,
    ]

    hazard = np.array([0.1, 0.4, 0.2, 0.8])  # Each fold's risks have their own zero, which must not matter.
    table = pd.DataFrame(
        {"patient": list("abab"), "risk": [9, 9, -9, -9], "probability": 1 - np.exp(-hazard)}
    )
    pooled = _log_hazard(SimpleNamespace(predictions=table))
    assert pooled.to_dict() == pytest.approx({"a": np.log(0.02) / 2, "b": np.log(0.32) / 2})


def test_a_study_without_covariates_batches_or_modules(run_chapter, make_cohort):
    done = run_chapter("report", make_cohort(80).replace(clinical=None), min_size=50, **SMALL)
    assert_told(done, "With no covariate to adjust for", "does not distinguish any batches")
    assert_told(done, "a constant score", "at least 50 features")


def test_a_study_of_eigengenes_with_few_events(run_chapter, make_cohort):
    small = make_cohort(40)
    layers = {"mrna": small.layers["mrna"].iloc[:, [0, 20]]}
    small = small.replace(layers=layers, kinds={"mrna": "eigengenes"}, event=np.arange(40) % 6 == 0)
    assert_told(
        run_chapter("report", small, **SMALL), "supplied as eigengenes", "the adjusted model is unsteady"
    )


def test_a_ratio_that_comes_from_the_batch_is_not_confirmed(run_chapter, confounded):
    done = run_chapter("report", confounded, epochs=15, inner_folds=2, components=2, n_jobs=1)
    assert_told(
        done, "not confirmed within batches", "may be recognising the batch", "is better than a guess"
    )


@pytest.mark.parametrize(
    "model, phrases",
    [
        (
            "Mine(layers=['mirna'])",
            ["Mine, as Mine(layers=['mirna']), given mirna, age and grade", "the Mine score"],
        ),
        ("sl.ClinicalCox()", ["modelled with a Cox model of age and grade", "score could not be estimated"]),
    ],
)
def test_everything_follows_a_subset_and_another_model(run_chapter, cohort, model, phrases):
    then = {
        "sl.load_cohort(": "cohort = cohort.subset(cohort.patients[:120])",
        "model = sl.Salmon(": f"class Mine(sl.RidgeCox): pass\nmodel = {model}",
    }
    done = run_chapter("report", cohort, then, **SMALL)
    assert_told(done, *phrases, f"in 120 patients ({cohort.event[:120].sum()} deaths)")
    assert not re.search("SALMON|For mrna|epochs on", done.text)


def test_the_methods_claim_a_seed_only_if_it_gives_the_folds(cohort):
    result = sl.cross_validate(sl.ClinicalCox(), cohort, cv=4, repeats=2, seed=7, horizon=36)
    right, wrong = (
        plain(methods.sections(result, result, seed, "full")["Cross-validation"]) for seed in (7, 0)
    )
    assert "4-fold cross-validation with folds stratified by event (2 repeats, seed 7)" in right
    assert "cross-validation over 8 splits;" in wrong and "calibration at 36 months" in wrong


def test_misspelt_strata_are_refused_without_torch(cohort):
    with pytest.raises(sl.InputError, match="Did you mean 'grade'"):
        report.check(cohort, SimpleNamespace(strata=["Age", "grad"]))
    code = "import sys, salmonlib.analysis.chapters.report; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
