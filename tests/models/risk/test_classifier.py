import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from salmonlib import InputError, RiskClassifier, cross_validate, load_model
from salmonlib.stats.curves import survival_at
from salmonlib.stats.measures import auc_at, brier_at

SMALL = {"n_features": 4, "inner_folds": 3}


@pytest.fixture(scope="module")
def model(cohort):
    return RiskClassifier(horizon=60, **SMALL).fit(cohort)


def test_gives_calibrated_probabilities_that_beat_the_clinic_on_new_patients(make_cohort):
    model, new = RiskClassifier(60, **SMALL).fit(make_cohort(600)), make_cohort(1500, seed=1)
    time, event = new.outcome()
    probability = model.predict(new)
    clinical = 1 - model.clinical_.predict_survival(new, 60)[60]
    assert auc_at(time, event, probability, 60) > auc_at(time, event, clinical, 60) + 0.08
    assert brier_at(time, event, probability, 60) < brier_at(time, event, clinical, 60)
    assert probability.mean() == pytest.approx(1 - survival_at(time, event, 60), abs=0.05)


def test_the_cut_is_the_kaplan_meier_risk(model, cohort):
    assert model.cut_ == pytest.approx(1 - survival_at(*cohort.outcome(), 60))
    assert model.classify(cohort).equals(model.predict(cohort) > model.cut_)


def test_noise_for_omics_costs_little(make_cohort):
    training, new = (make_cohort(size, effect=0, seed=size, genes=300) for size in (200, 1500))
    model = RiskClassifier(60, inner_folds=3).fit(training)
    clinical = 1 - model.clinical_.predict_survival(new, 60)[60]
    assert brier_at(*new.outcome(), model.predict(new), 60) < brier_at(*new.outcome(), clinical, 60) + 0.01


def test_inner_folds_select_without_their_test_patients(make_cohort):
    training = RiskClassifier(alpha=0.003, **SMALL).prepare(make_cohort(effect=0, genes=300), 60)
    whole = training.inputs.features["mrna"]
    for train, _, inputs in training.folds:
        assert inputs.features["mrna"][train].mean(axis=0) == pytest.approx(0, abs=1e-9)
        assert np.corrcoef(whole.T, inputs.features["mrna"].T)[:4, 4:].max(axis=1).min() < 0.99


def test_a_test_patients_risk_ignores_the_rest_of_the_test_fold(cohort):
    split = [(np.arange(120), np.arange(120, 160))]
    layers = {name: table.copy() for name, table in cohort.layers.items()}
    layers["mrna"].iloc[121:] *= 3
    changed = cohort.replace(layers=layers, event=cohort.event ^ (np.arange(160) >= 120))
    model = RiskClassifier(60, **SMALL)
    before, after = (cross_validate(model, each, split, horizon=60).predictions for each in (cohort, changed))
    alone = model.fit(cohort.subset(cohort.patients[:120])).predict(cohort).iloc[120]
    assert [before["risk"][0], after["risk"][0], before["probability"][0]] == pytest.approx([alone] * 3)


def test_a_saved_model_scores_one_patient_in_any_column_order(model, cohort, tmp_path):
    model.save(tmp_path)
    one = cohort.subset(["P0007"])
    layers = {name: table.iloc[:, ::-1] for name, table in reversed(one.layers.items())}
    one = one.replace(layers=layers, clinical=one.clinical.iloc[:, ::-1], time=None, event=None)
    loaded = load_model(tmp_path)
    assert loaded.predict(one)["P0007"] == pytest.approx(model.predict(cohort)["P0007"])
    assert clone(loaded).get_params() == model.get_params()


def test_preparing_once_serves_any_subset_of_the_layers(cohort):
    alone = RiskClassifier(60, ["mirna"], **SMALL)
    shared = clone(alone).learn(RiskClassifier(**SMALL).prepare(cohort, 60))
    without = cohort.replace(layers={"mirna": cohort.layers["mirna"]})
    pd.testing.assert_series_equal(shared.predict(without), alone.fit(cohort).predict(cohort))


@pytest.mark.parametrize(
    "settings", [{}, {"smote": True}, {"search": "bayesian", "trials": 3}, {"layers": []}]
)
def test_fits_with_gaps_and_no_covariates(cohort, settings, tmp_path):
    layers = {name: table.copy() for name, table in cohort.layers.items()}
    layers["mirna"].iloc[:50] = layers["mrna"].iloc[::9, ::7] = np.nan
    bare = cohort.replace(layers=layers | {"empty": layers["mirna"] * np.nan}, clinical=None)
    RiskClassifier(**SMALL | settings).fit(bare).save(tmp_path)
    probability = load_model(tmp_path).predict(bare)
    assert probability.between(0, 1, inclusive="neither").all()
    assert auc_at(*bare.outcome(), probability, 60) >= (0.5 if "layers" in settings else 0.7)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda layers: layers | {"mrna": 2 ** layers["mrna"]}, "another scale"),
        (lambda layers: layers | {"mrna": layers["mrna"].iloc[:, :10]}, "lacks 50 of the 60"),
        (lambda layers: {"mrna": layers["mrna"]}, "needs the layer 'mirna'"),
    ],
)
def test_patients_who_do_not_fit_are_refused(model, cohort, change, message):
    with pytest.raises(InputError, match=message):
        model.predict(cohort.replace(layers=change(cohort.layers)))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"horizon": 600}, "longest usable horizon"),
        ({"layers": ["mrma"]}, "Did you mean 'mrna'"),
        ({"search": "bayes"}, "Did you mean 'bayesian'"),
        ({"penalty": -1}, "penalty cannot be -1"),
        ({"n_features": 0}, "n_features cannot be 0"),
    ],
)
def test_bad_settings_are_refused(cohort, settings, message):
    with pytest.raises(InputError, match=message):
        RiskClassifier(**SMALL | settings).fit(cohort)


def test_an_unfitted_model_says_so(cohort):
    with pytest.raises(NotFittedError):
        RiskClassifier().predict(cohort)
