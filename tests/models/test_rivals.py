import sys

import pytest

import salmonlib as sl
from salmonlib.models import base
from salmonlib.stats.curves import survival_at


@pytest.fixture(scope="module")
def forest(cohort):
    return sl.SurvivalForest(trees=12, settings=[(15, 0.0)]).fit(cohort)


@pytest.fixture(scope="module")
def sicker(make_cohort):
    other = make_cohort(300, seed=1)
    return other.replace(time=other.time / 4)


def test_a_recalibrated_forest_agrees_with_the_new_outcomes(forest, sicker):
    observed = survival_at(*sicker.outcome(), 15)
    recalibrated = forest.recalibrated_on(sicker)
    assert recalibrated.predict_survival(sicker, 15).mean(axis=None) == pytest.approx(observed, abs=0.03)
    assert recalibrated.predict(sicker).equals(forest.predict(sicker))
    assert forest.predict_survival(sicker, 15).mean(axis=None) > observed + 0.2


def test_a_standardised_forest_gives_only_ranks_until_it_is_recalibrated(forest, sicker):
    standardised = forest.standardised_on(sicker)
    with pytest.raises(sl.InputError, match="only ranks"):
        standardised.predict_survival(sicker, 15)
    predicted = standardised.recalibrated_on(sicker).predict_survival(sicker, 15).mean(axis=None)
    assert predicted == pytest.approx(survival_at(*sicker.outcome(), 15), abs=0.03)


def test_fitting_again_forgets_a_recalibration(forest, sicker, cohort):
    again = forest.recalibrated_on(sicker).fit(cohort)
    assert again.predict_survival(cohort, 30).equals(forest.predict_survival(cohort, 30))


@pytest.mark.parametrize("model", [sl.ElasticNetCox(), sl.SurvivalForest()], ids=repr)
def test_without_scikit_survival_a_fit_says_how_to_add_it_before_any_work(model, cohort, monkeypatch):
    monkeypatch.setitem(sys.modules, "sksurv", None)
    monkeypatch.setattr(base, "fit_designs", lambda *_: pytest.fail("the work began"))
    for attempt in (model.fit, lambda patients: sl.cross_validate(model, patients)):
        with pytest.raises(
            sl.InputError, match=r"needs scikit-survival.*pip install --no-deps scikit-survival"
        ):
            attempt(cohort)
