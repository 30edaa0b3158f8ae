import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from salmonlib import InputError, NCASelector, RiskClassifier, cross_validate, load_model
from salmonlib.core.cache import Cache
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
    noise = make_cohort(effect=0, genes=300)
    [training] = RiskClassifier(60, alpha=0.003, **SMALL)._prepare(noise, [np.arange(len(noise))])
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


def test_variants_share_each_layers_selection_through_the_cache(cohort, tmp_path, monkeypatch):
    def risks(data=cohort, cache=None, **settings):
        model = RiskClassifier(**{"horizon": 60, "penalty": 9, "alpha": 0.01} | SMALL | settings)
        return cross_validate(model, data, 2, cache=cache).predictions["risk"].tolist()

    variant, cache = {"layers": ["mirna"], "smote": True, "hidden": [3]}, Cache(tmp_path)
    expected = risks(**variant)
    risks(cache=cache)
    fits, fit = [], NCASelector.fit
    monkeypatch.setattr(NCASelector, "fit", lambda *arguments: fits.append(1) or fit(*arguments))
    assert risks(cache=cache, **variant) == expected
    assert not fits

    other_values = cohort.replace(layers={"mirna": -cohort.layers["mirna"]})
    for change in (
        {"horizon": 48},
        {"n_features": 3},
        {"inner_folds": 2},
        {"seed": 1},
        {"data": other_values},
    ):
        fits.clear()
        risks(cache=cache, **variant | change)
        assert fits, change


def test_folds_do_not_depend_on_the_number_of_workers(cohort):
    model = RiskClassifier(60, search="bayesian", trials=2, **SMALL)
    serial, threaded = (cross_validate(model, cohort, 2, n_jobs=jobs).predictions for jobs in (1, 2))
    pd.testing.assert_frame_equal(serial, threaded, check_exact=True)


def test_folds_can_be_sent_to_other_processes(cohort, monkeypatch):
    model = RiskClassifier(60, alpha=0.01, penalty=9, **SMALL)
    expected = cross_validate(model, cohort, 2).predictions

    def sent(function, items):
        return [pickle.loads(pickle.dumps(function))(pickle.loads(pickle.dumps(item))) for item in items]

    for module in ("inputs", "classifier"):
        monkeypatch.setattr(f"salmonlib.models.risk.{module}.parallel_map", sent)
    pd.testing.assert_frame_equal(cross_validate(model, cohort, 2).predictions, expected)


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
