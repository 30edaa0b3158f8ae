import numpy as np
import pandas as pd
import pytest
from lifelines.statistics import multivariate_logrank_test

import salmonlib as sl
from salmonlib.stats import classification, decision, measures


@pytest.fixture(scope="module")
def result(cohort):
    return sl.cross_validate(sl.ClinicalCox(), cohort, 4)


def shuffled(table, seed=0):
    return table.sample(frac=1, random_state=seed)


STATISTICS = {
    "concordance": sl.concordance_index,
    "log-rank": lambda time, event, risk: sl.logrank_test(time, event, risk > 0.5),
    "curves": lambda time, event, risk: sl.kaplan_meier(time, event, risk > 0.5)["survival"],
    "uno": lambda *given: measures.uno_concordance(*given, 36),
    "auc at": lambda *given: measures.auc_at(*given, 36),
    "brier": lambda *given: measures.brier_at(*given, 36),
    "calibration": lambda *given: measures.calibration(*given, 36),
    "net benefit": lambda *given: decision.net_benefit(*given, 36, [0.3, 0.5]),
    "auc": lambda time, event, risk: classification.auc(event, risk, time),
    "confusion": lambda time, event, risk: classification.confusion(event, risk > 0.5, time),
}


@pytest.mark.parametrize("name", STATISTICS)
def test_series_are_matched_by_their_index(name, cohort):
    risk = cohort.clinical["age"].rank(pct=True)
    expected = STATISTICS[name](cohort.time.to_numpy(), cohort.event.to_numpy(), risk.to_numpy())
    found = STATISTICS[name](cohort.time, shuffled(cohort.event, 1), shuffled(risk, 2))
    np.testing.assert_allclose(found, expected)


def test_held_out_predictions_pair_with_the_cohorts_outcomes(cohort, result):
    table = result.predictions.set_index("patient")
    assert table["time"].to_dict() == cohort.time.to_dict()
    assert table["event"].to_dict() == cohort.event.to_dict()
    theirs = multivariate_logrank_test(table["time"], table["high_risk"], table["event"]).p_value
    assert sl.logrank_test(cohort.time, cohort.event, table["high_risk"])[1] == pytest.approx(theirs)


@pytest.mark.parametrize("numbered", [False, True])
def test_the_rows_of_predictions_are_not_taken_for_patients(cohort, numbered):
    if numbered:
        cohort = sl.Cohort({}, cohort.clinical.reset_index(drop=True), *cohort.outcome())
    table = sl.cross_validate(sl.ClinicalCox(), cohort).predictions
    with pytest.raises(sl.InputError, match="`predictions` has `time` and `event`"):
        sl.kaplan_meier(cohort.time, cohort.event, table["high_risk"])
    assert sl.concordance_index(table["time"], table["event"], table["risk"]) > 0.55


def test_a_table_of_several_models_risks_is_matched_by_its_columns(cohort):
    age = cohort.clinical["age"]
    risks = shuffled(pd.DataFrame({"up": age, "down": -age})).T
    one = sl.concordance_index(*cohort.outcome(), age.to_numpy())
    assert sl.concordance_index(cohort.time, cohort.event, risks) == pytest.approx([one, 1 - one])


@pytest.mark.parametrize(
    "change",
    [lambda risk: risk.reset_index(drop=True), lambda risk: risk[1:], lambda risk: pd.concat([risk, risk])],
    ids=["renumbered", "fewer", "repeated"],
)
def test_indexes_that_cannot_be_matched_are_refused(cohort, change):
    with pytest.raises(sl.InputError, match="cannot be matched by their index"):
        sl.concordance_index(cohort.time, cohort.event, change(cohort.clinical["age"]))


def test_an_array_beside_tables_in_two_orders_is_refused(cohort):
    with pytest.raises(sl.InputError, match="the order of `risk` is unknown"):
        sl.concordance_index(cohort.time, shuffled(cohort.event), np.arange(len(cohort)))
    with pytest.raises(sl.InputError, match="the order of `time` is unknown"):
        sl.Cohort(cohort.layers, shuffled(cohort.clinical), *cohort.outcome())


def test_a_selectors_targets_are_matched(cohort):
    x = cohort.layers["mirna"]
    selector = sl.NCASelector(1, alpha=0.01).fit(x, shuffled(x["m17"] > 5))
    assert list(selector.get_feature_names_out()) == ["m17"]


@pytest.mark.parametrize("form", [lambda days: days, lambda days: days.to_numpy(), list])
def test_durations_become_months(cohort, form):
    durations = pd.to_timedelta(cohort.time * 30.4375, unit="D")
    assert cohort.replace(time=form(durations)).time.tolist() == pytest.approx(cohort.time.tolist())


def test_dates_are_no_follow_up(cohort):
    with pytest.raises(sl.InputError, match="holds dates"):
        cohort.replace(time=pd.Timestamp("2010-01-01") + pd.to_timedelta(cohort.time, unit="D"))


def test_a_boolean_series_takes_a_subset_by_its_index(cohort, screen):
    old = cohort.clinical["age"] > 60
    assert list(cohort.subset(shuffled(old)).patients) == list(cohort.patients[old])
    assert list(cohort.subset(old.to_numpy()).patients) == list(cohort.patients[old])
    assert set(screen.subset(shuffled(screen.tissue == "skin")).tissue) == {"skin"}


def test_importance_finds_its_patients_in_a_reordered_cohort(cohort, result):
    reordered = cohort.subset(cohort.patients[::-1])
    pd.testing.assert_frame_equal(sl.importance(result, reordered), sl.importance(result, cohort))


def test_results_of_other_horizons_patients_or_outcomes_are_not_compared(cohort, result):
    early, late = (
        sl.cross_validate(sl.ClinicalCox(), cohort, 4, measures=["brier"], horizon=months)
        for months in (24, 60)
    )
    assert sl.compare(early, late).mean == 0
    with pytest.raises(sl.InputError, match="at 24 months for one model and at 60"):
        sl.compare(early, late, "brier")
    with pytest.raises(sl.InputError, match="no measure 'brier'"):
        sl.compare(early, result, "brier")
    for other, message in (
        (cohort.subset(cohort.patients[::-1]), "same folds"),
        (cohort.replace(time=cohort.time + 1), "same outcomes"),
    ):
        with pytest.raises(sl.InputError, match=message):
            sl.compare(sl.cross_validate(sl.ClinicalCox(), other, result.splits), result)
