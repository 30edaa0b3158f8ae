import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index
from scipy.stats import bootstrap

from salmonlib.analysis.validation import plain_summary
from salmonlib.core.errors import InputError
from salmonlib.data.cohort import Cohort, Endpoint
from salmonlib.evaluation.external import calibration_slope, validate
from salmonlib.models.clinical import ClinicalCox
from salmonlib.models.salmon.model import Salmon
from salmonlib.plots import prediction as plots
from salmonlib.publishing.validation import side_by_side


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


def test_the_result_shows_its_measures_and_no_patient(model, other):
    result = validate(model, other, bootstraps=50)
    for shown in (repr(result), result._repr_html_()):
        assert f"{result.measure('concordance')['mean']:.3f}" in shown and "P0" not in shown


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
    with pytest.raises(InputError, match="only ranks"):
        plots.validation(result, "calibration")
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


def renamed(cohort, change=lambda table: table):
    def rename(table):
        return table.add_prefix("new-", axis=0)[::-1]

    layers = {name: rename(change(table)) for name, table in cohort.layers.items()}
    return Cohort(layers, rename(cohort.clinical), rename(cohort.time), rename(cohort.event))


def joined(*cohorts):
    layers = {name: pd.concat([each.layers[name] for each in cohorts]) for name in cohorts[0].layers}
    return Cohort(
        layers, *(pd.concat([getattr(c, part) for c in cohorts]) for part in ("clinical", "time", "event"))
    )


@pytest.mark.parametrize(
    "change",
    [lambda table: table, lambda table: table.round(1).iloc[:, ::-1], lambda table: table.iloc[:, :-2]],
    ids=["renamed", "rounded", "with fewer genes"],
)
def test_training_patients_are_left_out_under_any_id(model, make_cohort, other, change):
    training = make_cohort(500)
    with pytest.raises(InputError, match=r"500 of the 500 patients are left out\. The model was trained on"):
        validate(model, renamed(training, change))
    some = renamed(training.subset(training.patients[:70]), change)
    result = validate(model, joined(some, other), bootstraps=50)
    assert list(result.left_out.index) == list(some.patients) and "Another 70" in plain_summary(result)
    pd.testing.assert_frame_equal(result.measures, validate(model, other, bootstraps=50).measures)


def test_training_patients_are_recognised_on_another_scale_and_by_a_clinical_model(model, make_cohort):
    training = make_cohort(500)
    with pytest.raises(InputError, match="was trained on"):
        validate(model, renamed(rescaled(training)), standardise=True)
    with pytest.raises(InputError, match="was trained on"):
        validate(ClinicalCox().fit(training), renamed(training.subset(training.patients[:200])))


def test_training_patients_are_recognised_by_their_mutations(cohort):
    def mutated(seed):
        calls = np.random.default_rng(seed).random((160, 200)) < np.linspace(0, 0.06, 160)[:, None]
        return cohort.replace(layers={"mutation": pd.DataFrame(calls * 1.0, cohort.patients)})

    model = ClinicalCox().fit(mutated(0))
    assert validate(model, mutated(1), bootstraps=50).left_out.empty
    with pytest.raises(InputError, match="100 of the 100 patients are left out"):
        validate(model, renamed(mutated(0).subset(cohort.patients[:100])))


def test_patients_who_cannot_be_scored_are_counted(model, other):
    table = other.layers["mrna"].copy()
    table.iloc[:7, ::2] = np.nan
    result = validate(model, other.replace(layers=other.layers | {"mrna": table}), bootstraps=50)
    assert list(result.left_out.index) == list(other.patients[:7]) and len(result.predictions) == 393
    assert "Another 7 are left out, because it cannot score them" in plain_summary(result)


def test_another_endpoint_is_only_ranked_and_both_are_named(model, other):
    progression = other.replace(endpoint=Endpoint("progression-free interval", "progression", "progressions"))
    result = validate(model, progression, bootstraps=50)
    assert set(result.measures["measure"]) == {"concordance"} and result.calibration.empty
    assert result.recalibrated is None and "probability" not in result.predictions
    assert "trained on overall survival, and this cohort's endpoint is progression-free" in plain_summary(
        result
    )
    mix = side_by_side(result).set_index("Characteristic")
    assert mix.loc["Deaths", "Validation"] == mix.loc["Progressions", "Training"] == "–"
    with pytest.raises(InputError, match="cannot be recalibrated"):
        model.recalibrated_on(progression)
