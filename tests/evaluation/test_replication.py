import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

import salmonlib as sl
from salmonlib.data.cohort import Endpoint
from salmonlib.evaluation.module_replication import summarise_modules

MODEL = sl.RidgeCox(components=4, strengths=[0.8])


def under_ids(cohort, ids):
    layers = {name: table.set_axis(ids) for name, table in cohort.layers.items()}
    parts = (part.set_axis(ids) for part in (cohort.clinical, cohort.time, cohort.event))
    return sl.Cohort(layers, *parts, filtered=cohort.filtered)


def shuffled(cohort, seed):
    order = np.random.default_rng(seed).permutation(len(cohort))
    return cohort.replace(layers={name: t.iloc[order].set_axis(t.index) for name, t in cohort.layers.items()})


@pytest.fixture(scope="module")
def other(make_cohort):
    return make_cohort(200, seed=1)


def test_the_ratio_is_lifelines_for_the_molecular_score(cohort, other):
    found = sl.replicate(MODEL, cohort, {"other": other})
    fitted = MODEL.unfitted().fit(cohort).standardised_on(other)
    same_clinic = other.replace(clinical=other.clinical.assign(age=60.0, grade="low"))
    score = fitted.predict(same_clinic)
    frame = pd.get_dummies(other.clinical, drop_first=True)
    frame = frame.assign(score=score / score.std(), time=other.time, event=other.event)
    theirs = CoxPHFitter().fit(frame, "time", "event").summary.loc["score"].filter(like="exp(coef)")
    row = found.cohorts.loc["other"]
    assert row[["ratio", "low", "high"]].tolist() == pytest.approx(theirs.tolist(), rel=1e-4)
    assert found.pooled[:3] == pytest.approx(row[["ratio", "low", "high"]].tolist())
    assert row[["patients", "events", "genes", "also_in_training"]].tolist() == [
        200,
        other.event.sum(),
        80,
        0,
    ]
    assert row["low"] > 1.5 and row["gain_low"] > 0


def test_another_platform_with_other_genes_covariates_and_endpoint(cohort, other):
    genes = other.layers["mrna"].iloc[:, 5:40]
    plain = other.replace(layers={"mrna": genes}, clinical=other.clinical[["age"]])
    array = (genes * np.linspace(0.1, 3, 35) - 20).iloc[:, ::-1].assign(unknown=genes["g9"] ** 2)
    awkward = other.replace(
        layers={"array": array},
        kinds={"array": "mrna"},
        clinical=other.clinical[["age"]].rename(columns={"age": "years"}),
        endpoint=Endpoint("relapse-free survival", "relapse", "relapses"),
    )
    table = sl.replicate(
        sl.Salmon(gamma={"mirna": 0.5}, epochs=5), cohort, {"a": plain, "b": awkward}
    ).cohorts
    assert table.at["b", "ratio"] == pytest.approx(table.at["a", "ratio"], rel=1e-4)
    described = ["genes", "layers", "adjusted_for", "endpoint"]
    assert table.loc["b", described].tolist() == [35, "mrna", "years", "relapse-free survival"]


def test_training_patients_are_left_out_by_profile_or_by_id(make_cohort):
    everybody = make_cohort(260)
    first, second = everybody.subset(everybody.patients[:160]), everybody.subset(everybody.patients[120:])
    noise = np.random.default_rng(0).normal(size=(140, 60))
    others = {
        "apart": everybody.subset(everybody.patients[160:]),
        "renamed": under_ids(second, [f"X{k}" for k in range(140)]),
        "measured again": second.replace(layers={"mrna": second.layers["mrna"] + 2 * noise}),
        "itself": first,
    }
    table = sl.replicate(MODEL, first, others).cohorts
    assert table["also_in_training"].tolist() == [0, 40, 40, 160]
    assert table.at["renamed", "ratio"] == pytest.approx(table.at["apart", "ratio"])
    assert (
        np.isnan(table.at["itself", "ratio"]) and "not in the training cohort" in table.at["itself", "reason"]
    )


def test_a_cohort_without_shared_features_is_listed_and_not_pooled(cohort, other):
    foreign = other.replace(layers={"mrna": other.layers["mrna"].add_prefix("probe ")})
    found = sl.replicate(MODEL, cohort, {"foreign": foreign, "other": other})
    assert found.pooled.cohorts == 1 and "No layer has 5 features" in repr(
        found.cohorts.at["foreign", "reason"]
    )
    assert sl.replicate(MODEL, cohort, {"foreign": foreign}).pooled.cohorts == 0


def test_with_shuffled_profiles_the_pooled_interval_covers_one(cohort, make_cohort):
    others = {seed: make_cohort(100, seed=seed) for seed in (1, 2, 3)}
    assert sl.replicate(MODEL, cohort, others).cohorts["low"].min() > 1
    covered = []
    for draw in range(8):
        pooled = sl.replicate(
            MODEL, cohort, {k: shuffled(each, [draw, k]) for k, each in others.items()}
        ).pooled
        covered.append(pooled.low < 1 < pooled.high)
    assert sum(covered) >= 7


def test_a_module_can_fall_apart_or_change_its_direction(cohort, other, make_cohort):
    mrna = other.layers["mrna"].copy()
    mrna.iloc[:, 15:29] = np.random.default_rng(0).permuted(mrna.iloc[:, 15:29], axis=0)
    others = {"broken": other.replace(layers={"mrna": mrna}), "reversed": make_cohort(200, effect=-1, seed=2)}
    found = sl.replicate(MODEL, cohort, others)
    each = found.modules_by_cohort.query("layer == 'mrna'").set_index(["cohort", "module"])
    assert each.loc["broken", "holds"].tolist() == [True, False, True]
    spearman = mrna.iloc[:, :15].corr("spearman").to_numpy()[np.triu_indices(15, 1)].mean()
    assert each.at[("broken", "module_1"), "correlation"] == pytest.approx(spearman, abs=1e-4)
    assert each.at[("reversed", "module_1"), "high"] < 1 < each.at[("broken", "module_1"), "low"]
    assert found.modules.loc[0, ["cohorts", "holds_in", "same_direction_in"]].tolist() == [2, 2, 1]


@pytest.mark.parametrize(
    ("here", "there", "direction"),
    [
        (0.5, 0.5, "kept"),
        (-0.5, -0.5, "kept"),
        (0.5, -0.5, "reversed"),
        (0.01, 0.5, "unclear"),
        (0.5, 0.01, "unclear"),
    ],
)
def test_a_module_keeps_its_direction_only_if_it_has_one_in_both_places(here, there, direction):
    module = pd.DataFrame([{"layer": "mrna", "module": "module_1", "holds": True, "error": 0.1}])
    found = summarise_modules(module.assign(log_ratio=here), module.assign(log_ratio=there))
    assert found["direction"].item() == direction


@pytest.mark.parametrize(
    ("model", "others", "message"),
    [(sl.ClinicalCox(), ["nki"], "model of omics"), (MODEL, {}, "at least one"), (MODEL, ["nkii"], "'nki'")],
)
def test_refusals(cohort, model, others, message):
    with pytest.raises(sl.InputError, match=message):
        sl.replicate(model, cohort, others)
