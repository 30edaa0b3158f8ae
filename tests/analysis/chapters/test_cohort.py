import re

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter

from salmonlib.data.cohort import DROPPED_COLUMNS, Endpoint, Origin


def test_the_risks_and_the_tables_follow_a_subset(run_chapter, cohort):
    then = {"sl.load_cohort(": "cohort = cohort.subset(cohort.patients[:120])"}
    done = run_chapter("cohort", cohort, then, horizon=48)
    time, event = cohort.time[:120], cohort.event[:120]
    curve, died = KaplanMeierFitter().fit(time, event), (event & (time <= 48)).sum()
    expected = [died / 120, 1 - curve.predict(48), died / (120 - (~event & (time < 48)).sum())]
    assert done.variables["risks"].tolist() == pytest.approx(expected)
    assert f"The study follows 120 patients, with {event.sum()} deaths" in done.text
    assert f"At 48 months the curve stands at {curve.predict(48):.0%}" in done.text
    assert f"It reaches one half at {curve.median_survival_time_:.0f} months" in done.text
    layers = pd.read_csv(done.results / "layers.csv").to_numpy().tolist()
    assert layers == [["mrna", "mrna", 60, 3, 120, 0], ["mirna", "mirna", 20, 2, 120, 0]]
    assert len(list(done.results.glob("figures/*.svg"))) == 2


def test_gaps_exclusions_and_another_endpoint_are_reported(run_chapter, cohort):
    has = (cohort.time > 20) | (np.arange(160) % 2 == 0)
    dropped = pd.DataFrame([("patient", "P9999", "clinical", "no time")], columns=DROPPED_COLUMNS)
    gappy = cohort.replace(
        layers=cohort.layers | {"mrna": cohort.layers["mrna"][has]},
        clinical=cohort.clinical.rename(columns={"grade": "<b>x"}),
        endpoint=Endpoint("progression-free interval", "progression", "progressions", cause_specific=True),
        origin=Origin(dropped=dropped),
    )
    done = run_chapter("cohort", gappy)
    assert f"absent for {(~has).sum()} patients" in done.text
    assert "Having mrna predicts the outcome" in done.text and "p < 0.001" in done.text
    assert "cause-specific" in done.text and "leaves out 1 patient," in done.text
    assert not re.search(r"\b(nan|inf|P\d{4}|death)\b|\d deaths", done.text)
    assert not any("<b>" in each.data.get("text/markdown", "") for each in done.outputs)
    assert pd.read_csv(done.results / "dropped.csv").equals(dropped)


def test_a_study_of_eigengenes_without_covariates(run_chapter, cohort):
    layers = {"mrna": cohort.layers["mrna"][["g0", "g20"]]}
    text = run_chapter(
        "cohort", cohort.replace(layers=layers, kinds={"mrna": "eigengenes"}, clinical=None)
    ).text
    for phrase in ("are modules already", "no clinical covariates", "Nothing was left out"):
        assert phrase in text


def test_the_modules_are_counted_at_the_runs_settings(run_chapter, cohort):
    assert "80 features and 0 modules" in run_chapter("cohort", cohort, min_size=50).text
