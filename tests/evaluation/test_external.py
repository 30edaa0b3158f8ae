import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index
from scipy.stats import bootstrap

from salmonlib.core.errors import InputError
from salmonlib.evaluation.external import calibration_slope, validate
from salmonlib.models.clinical import ClinicalCox
from salmonlib.models.salmon import Salmon


@pytest.fixture(scope="module")
def model(make_cohort):
    return Salmon(epochs=30, inner_folds=3, ensemble=1, components=2).fit(make_cohort(500))


@pytest.fixture(scope="module")
def other(make_cohort):
    return make_cohort(400, seed=1)


def rescaled(cohort):
    return cohort.replace(layers={name: 4 * table + 50 for name, table in cohort.layers.items()})


def test_a_cohort_like_the_training_one_is_ranked_and_calibrated(model, other):
    result = validate(model, other, bootstraps=200)
    assert result.difference.verdict == "better" and result.logrank_p < 1e-6
    assert result.measure("calibration slope")["mean"] == pytest.approx(1, abs=0.25)
    assert result.measure("observed / expected")["mean"] == pytest.approx(1, abs=0.2)
    assert result.case_mix.query("characteristic == 'Patients'")["count"].tolist() == [500, 400]
    high = result.curves.query("group == 'high risk'")["at_risk"].iloc[0]
    assert high == (model.predict(other) > model.cut_).sum() != 200


def test_concordance_and_its_interval_agree_with_lifelines_and_scipy(model, other):
    few = other.subset(other.patients[:80])
    data = few.time.to_numpy(), -model.predict(few).to_numpy(), few.event.to_numpy()
    theirs = bootstrap(data, concordance_index, paired=True, n_resamples=300, method="percentile", rng=0)
    ours = validate(model, few).measure("concordance")
    assert ours["mean"] == pytest.approx(concordance_index(*data))
    assert ours[["low", "high"]].tolist() == pytest.approx(theirs.confidence_interval, abs=0.02)


def test_the_slope_and_its_interval_agree_with_lifelines(model, other):
    table = pd.concat([other.time, other.event, 3 * model.predict(other)], axis=1)
    theirs = (
        CoxPHFitter()
        .fit(table, "time", "event")
        .summary.iloc[0][["coef", "coef lower 95%", "coef upper 95%"]]
    )
    assert calibration_slope(*other.outcome(), table["risk"].to_numpy()) == pytest.approx(
        theirs.tolist(), rel=1e-3
    )


def test_faster_deaths_show_as_observed_over_expected_until_recalibrated(model, other):
    faster = other.replace(time=other.time / 2)
    result = validate(model, faster, bootstraps=50)
    assert result.measure("observed / expected")["mean"] == pytest.approx(2, rel=0.25)
    again = validate(result.recalibrated, faster, bootstraps=50)
    assert again.measure("observed / expected")["mean"] == pytest.approx(1)
    assert again.predictions["risk"].equals(result.predictions["risk"])


def test_another_scale_is_refused_unless_standardised_and_then_gives_only_ranks(model, other):
    with pytest.raises(ValueError, match="another scale"):
        validate(model, rescaled(other))
    result = validate(model, rescaled(other), standardise=True, bootstraps=50)
    assert np.corrcoef(result.predictions["risk"], model.predict(other))[0, 1] > 0.99
    assert result.standardised and result.calibration.empty and "probability" not in result.predictions
    one = rescaled(other).subset(other.patients[:1])
    assert result.recalibrated.predict(one).item() == pytest.approx(result.predictions["risk"].iloc[0])
    assert 0 < result.recalibrated.predict_survival(one, 60).iloc[0, 0] < 1


def test_a_model_without_covariates_is_a_guess(other):
    bare = other.replace(clinical=None)
    result = validate(ClinicalCox().fit(bare), bare, bootstraps=50)
    assert result.measure("concordance").tolist() == [0.5] * 3 and result.difference.verdict == "inconclusive"
    assert result.measure("calibration slope").isna().all()


@pytest.mark.parametrize(
    "change, options, message",
    [
        pytest.param({"time": None, "event": None}, {}, "no outcomes", id="no outcomes"),
        pytest.param({"event": np.arange(400) < 9}, {}, "at least 10 deaths", id="few events"),
        pytest.param({}, {"horizon": 500}, "longest usable horizon", id="late horizon"),
    ],
)
def test_refusals(model, other, change, options, message):
    with pytest.raises(InputError, match=message):
        validate(model, other.replace(**change), **options)
