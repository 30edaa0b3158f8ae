import numpy as np
import pandas as pd
import pytest

pytest.importorskip("sksurv")
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

import salmonlib as sl


def fit(cohort, strata=(), **columns):
    return sl.cox_regression(cohort.clinical.assign(**columns), cohort, strata)


def test_ratios_equal_scikit_survivals(cohort):
    ratios = fit(cohort).ratios
    base, other = cohort.clinical["grade"].value_counts().index
    x = np.c_[cohort.clinical["age"] / 10, cohort.clinical["grade"] == other]
    theirs = CoxPHSurvivalAnalysis(ties="efron").fit(x, Surv.from_arrays(cohort.event, cohort.time))
    assert ratios["term"].tolist() == ["age, per 10", f"grade: {other} vs {base}"]
    assert ratios["ratio"].to_numpy() == pytest.approx(np.exp(theirs.coef_), rel=1e-3)
    assert ((ratios["low"] > 1) | (ratios["high"] < 1)).equals(ratios["p"] < 0.05)


def test_adjusting_removes_the_effect_of_a_proxy(make_cohort):
    cohort = make_cohort(500, effect=0)
    proxy = cohort.clinical["age"] + np.random.default_rng(1).normal(0, 8, 500)
    alone = sl.cox_regression(proxy, cohort).ratios.iloc[-1]
    adjusted = fit(cohort, proxy=proxy).ratios.iloc[-1]
    assert alone["low"] > 1 and adjusted["low"] < 1 < adjusted["high"]


@pytest.mark.parametrize("case", ["constant", "copy", "no events", "stratum"])
def test_a_term_that_cannot_be_estimated_is_blank_and_spares_the_rest(cohort, case):
    safe = ~cohort.event & (np.arange(len(cohort)) % 4 == 0)
    columns = {
        "constant": 1.0,
        "copy": cohort.clinical["age"] * 2,
        "no events": safe,
        "stratum": cohort.time.rank() % 2 == 0,
    }
    cohort = cohort.replace(annotations=columns["stratum"].to_frame("site"))
    result = fit(cohort, ["Site"] if case == "stratum" else [], x=columns[case])
    assert result.ratios["ratio"].isna().tolist() == [False, False, True]
    assert result.proportionality["variable"].tolist() == ["age", "grade"]


def test_a_variable_that_nobody_has_is_blank(cohort):
    result = sl.cox_regression(pd.DataFrame({"x": np.nan}, cohort.patients), cohort)
    assert result.ratios["ratio"].isna().tolist() == [True]
    for plot in (sl.plot.forest, sl.plot.schoenfeld):
        with pytest.raises(sl.InputError, match="estimated"):
            plot(result)


def test_patients_with_a_missing_value_are_left_out_and_counted(cohort):
    age = cohort.clinical["age"].mask(np.arange(len(cohort)) < 30)
    ratios = fit(cohort, age=age).ratios
    assert ratios["patients"].tolist() == [130, 130]
    assert ratios["ratio"].tolist() == pytest.approx(
        fit(cohort.subset(cohort.patients[30:])).ratios["ratio"].tolist()
    )


@pytest.mark.parametrize("stratified", [False, True])
def test_an_effect_that_fades_fails_the_check_and_a_steady_one_passes(stratified):
    rng = np.random.default_rng(0)
    variables = pd.DataFrame({"fading": rng.random(600) < 0.5, "steady": rng.normal(size=600)})
    scaled = rng.exponential(np.exp(-0.5 * variables["steady"]))
    early = scaled / np.where(variables["fading"], 4, 1)
    time = pd.Series(np.where(early < 0.2, early, scaled - np.where(variables["fading"], 0.6, 0)))
    batch = pd.DataFrame({"batch": np.arange(600) % 10})
    cohort = sl.Cohort({}, time=time, event=pd.Series(True, time.index), annotations=batch)
    result = sl.cox_regression(variables, cohort, ["batch"] if stratified else [])
    fading, steady = result.proportionality["p"]
    assert fading < 1e-4 and steady > 0.05
    effect = result.residuals[result.residuals["term"] == "steady"]
    assert effect["effect"].mean() == pytest.approx(np.log(result.ratios["ratio"][1]), abs=1e-3)
    assert sorted(effect["time"]) == sorted(time)


def test_variables_are_matched_by_patient(cohort):
    pd.testing.assert_frame_equal(sl.cox_regression(cohort.clinical[::-1], cohort).ratios, fit(cohort).ratios)
    with pytest.raises(sl.InputError, match="under the cohort's ids"):
        sl.cox_regression(cohort.clinical.reset_index(drop=True), cohort)


def test_a_number_is_stratified_by_its_thirds_and_loses_its_ratio(cohort):
    limits = cohort.clinical["age"].quantile([1 / 3, 2 / 3])
    thirds = pd.DataFrame({"third": np.searchsorted(limits, cohort.clinical["age"])}, cohort.patients)
    by_hand = sl.cox_regression(cohort.clinical[["grade"]], cohort.replace(annotations=thirds), ["third"])
    pd.testing.assert_frame_equal(fit(cohort, ["age"]).ratios, by_hand.ratios)
