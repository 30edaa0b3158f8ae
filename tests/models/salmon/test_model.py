import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import salmonlib as sl
from salmonlib.models.rivals import RIVALS


@pytest.fixture(scope="module")
def model(cohort):
    return sl.Salmon().fit(cohort)


def with_mrna(cohort, table):
    return cohort.replace(layers=cohort.layers | {"mrna": table})


def test_finds_the_planted_layer(model, make_cohort):
    new = make_cohort(600, seed=1)
    salmon, clinical = (
        sl.concordance_index(new.time, new.event, m.predict(new)) for m in (model, model.clinical_)
    )
    assert salmon > clinical + 0.08
    weight = model.candidates_.groupby("layers")["weight"].sum()
    assert weight.sum() == pytest.approx(1)
    assert weight["mirna"] + weight["none"] < 0.01


def test_noise_leaves_it_close_to_the_clinical_model(make_cohort):
    new, losses = make_cohort(1000, effect=0, seed=9), []
    for seed in range(4):
        model = sl.Salmon().fit(make_cohort(300, effect=0, seed=seed))
        risks = [model.clinical_.predict(new), model.predict(new)]
        losses.append(np.subtract(*sl.concordance_index(new.time, new.event, risks)))
    assert np.mean(losses) < 0.01


def test_one_patient_or_many_in_any_column_order(model, cohort):
    risks = model.predict(cohort)
    for patient in cohort.patients[::8]:
        one = cohort.subset([patient])
        one = sl.Cohort(
            {name: t.iloc[:, ::-1] for name, t in reversed(one.layers.items())}, one.clinical.iloc[:, ::-1]
        )
        assert model.predict(one).item() == pytest.approx(risks[patient], abs=1e-10)


@pytest.mark.parametrize("patients", [1, 160])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        pytest.param(lambda t: 2**t, "another scale", id="not logged"),
        pytest.param(lambda t: t - 8, "another scale", id="centred"),
        pytest.param(lambda t: t.iloc[:, :20], "lacks 40 of the 60", id="most genes absent"),
        pytest.param(
            lambda t: t.iloc[:, 10:], "10 of the 15 genes of module_1", id="a module's genes absent"
        ),
    ],
)
def test_data_that_do_not_fit_are_refused(model, cohort, change, message, patients):
    new = with_mrna(cohort, change(cohort.layers["mrna"])).subset(cohort.patients[:patients])
    with pytest.raises(ValueError, match=message):
        model.predict(new)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        pytest.param(lambda t: t.assign(age=t["age"] * 365), "'age' is on another scale", id="age in days"),
        pytest.param(lambda t: t.drop(columns="age"), "needs the covariate 'age'", id="absent"),
        pytest.param(lambda t: t.assign(age="old"), "was a number", id="text"),
    ],
)
def test_covariates_that_do_not_fit_are_refused(model, cohort, change, message):
    with pytest.raises(ValueError, match=message):
        model.predict(cohort.replace(clinical=change(cohort.clinical)))


def test_standardising_on_a_cohort_gives_ranks_until_recalibrated(model, cohort):
    shifted = with_mrna(cohort, cohort.layers["mrna"] * 0.7 - 6)
    adapted = model.standardised_on(shifted)
    np.testing.assert_allclose(adapted.predict(shifted), model.predict(cohort), atol=1e-4)
    with pytest.raises(ValueError, match="only ranks"):
        adapted.predict_survival(shifted, 60)
    survival = adapted.recalibrated_on(shifted).predict_survival(shifted, 60)
    np.testing.assert_allclose(survival, model.predict_survival(cohort, 60), atol=1e-4)


@pytest.mark.parametrize(
    "make",
    [
        sl.Salmon,
        sl.Salmon.as_published,
        *(
            pytest.param(r, marks=pytest.mark.rivals) if r.needs_scikit_survival else r
            for r in RIVALS.values()
        ),
    ],
)
def test_every_model_learns_and_survives_awkward_cohorts(make, cohort, make_cohort):
    model = clone(make(inner_folds=2))
    model.set_params(**{"trees": 60} if hasattr(model, "trees") else {})
    new = make_cohort(300, seed=1)
    assert sl.concordance_index(new.time, new.event, model.fit(cohort).predict(new)) > 0.65
    gappy = cohort.layers["mirna"].iloc[20:]
    for awkward in (
        cohort.replace(layers={"mrna": cohort.layers["mrna"].iloc[:, 45:]}, clinical=None),
        cohort.replace(layers=cohort.layers | {"mirna": gappy}).subset(cohort.patients[:40]),
        cohort.replace(layers={"scores": cohort.layers["mrna"].iloc[:, :1]}, kinds={"scores": "eigengenes"}),
    ):
        survival = model.fit(awkward).predict_survival(awkward, [0, 12, 60]).to_numpy()
        assert (np.diff(survival) <= 0).all()
        assert ((survival >= 0) & (survival <= 1)).all()


def test_selection_keeps_the_planted_module(cohort):
    model = sl.Salmon(select=True, components=0, inner_folds=3).fit(cohort)
    kept = model.design_.inputs()[model.kept_]
    assert ["mrna", "module_1"] in kept[["source", "name"]].to_numpy().tolist()
    assert not model.kept_.all()
    x = model.design_.matrix(cohort)
    np.testing.assert_allclose(model.risk(x * model.kept_), model.risk(x))


def test_contributions_point_to_the_planted_module(model, cohort):
    assert model.contributions(cohort).abs().mean().idxmax() == ("mrna", "module_1")


def test_a_mistyped_layer_is_refused(cohort):
    for model in (sl.Salmon(layers=["mrnaa"]), sl.Salmon(gamma={"mrnaa": 0.5})):
        with pytest.raises(ValueError, match="Did you mean 'mrna'"):
            model.fit(cohort)


def test_burdens_enter_salmon_and_not_the_clinical_model(cohort):
    model = sl.Salmon(layers=[]).fit(
        cohort.replace(burdens=pd.DataFrame({"TMB": np.arange(160.0)}, cohort.patients))
    )
    assert model.design_.inputs()["kind"].tolist() == ["burden", "covariate", "covariate"]
    assert model.clinical_.design_.inputs()["kind"].tolist() == ["covariate", "covariate"]


def test_a_tree_of_a_large_cohort_draws_only_so_many_patients(cohort):
    forest = sl.SurvivalForest(trees=4, most_patients=50).fit(cohort).learnt_
    assert {tree.draws.sum() for tree in forest.trees} == {50}


def test_hidden_units_get_the_weight_where_the_effect_is_not_linear(make_cohort):
    cohort = make_cohort(500, effect=0)
    bend = cohort.layers["mrna"].iloc[:, :15].mean(axis=1).sub(8).abs()
    bent = cohort.replace(time=cohort.time * np.exp(-bend))
    weight = sl.Salmon().fit(bent).candidates_.groupby("view")["weight"].sum()
    assert weight["hidden units"] > 0.9


def test_epochs_and_inner_folds_reach_the_networks_alone(model, cohort):
    is_network = model.candidates_["view"] == "hidden units"
    for settings in ({"epochs": 10}, {"inner_folds": 2}):
        changed = sl.Salmon(**settings).fit(cohort).candidates_["gain"] != model.candidates_["gain"]
        assert changed.equals(is_network)
