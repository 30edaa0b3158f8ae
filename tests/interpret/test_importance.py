import numpy as np
import pytest
from lifelines.utils import concordance_index
from scipy import stats

import salmonlib as sl
from salmonlib.features.design import Group


@pytest.fixture(scope="module")
def result(cohort):
    return sl.cross_validate(sl.Salmon(epochs=50, inner_folds=3), cohort, 3)


@pytest.mark.parametrize("method", ["permutation", "zeroing"])
def test_the_planted_module_leads(result, cohort, method):
    table = sl.rank_inputs(result, method=method).set_index(["source", "name"])
    assert table.query("kind == 'module'").index[0] == ("mrna", "module_1")
    assert (
        table.loc[("mrna", "whole layer"), "mean"] > 0.08 > abs(table.loc[("mirna", "whole layer"), "mean"])
    )
    assert set(table["kind"]) == {"module", "other genes", "layer", "covariate"}


@pytest.mark.parametrize(
    "model",
    [sl.Salmon(epochs=30, inner_folds=2), sl.SurvivalForest(trees=8)],
    ids=repr,
)
def test_equals_shuffling_the_raw_table_and_predicting(cohort, model):
    result, genes = sl.cross_validate(model, cohort, 2), ["g0", "g3", "g20", "g55"]
    groups = [Group("mrna", "some", members=genes), Group("age", "age", is_layer=False)]
    drops = sl.importance(result, cohort, groups, permutations=1, seed=4).query("split == 1")["drop"]
    test = cohort.subset(cohort.patients[result.splits[1][1]])
    order = np.random.default_rng([4, 1]).permutation(len(test))
    mrna = test.layers["mrna"].copy()
    mrna[genes] = mrna[genes].to_numpy()[order]
    aged = test.clinical.assign(age=test.clinical["age"].to_numpy()[order])
    whole, *shuffled = (
        concordance_index(test.time, -result.models[1].predict(patients), test.event)
        for patients in (test, test.replace(layers=test.layers | {"mrna": mrna}), test.replace(clinical=aged))
    )
    assert drops.tolist() == pytest.approx([whole - score for score in shuffled])


def test_a_subgroup_without_events_has_no_importance(result, cohort):
    assert sl.importance(result, cohort, within=~cohort.event.to_numpy())["drop"].isna().all()


def test_the_ranking_is_the_corrected_test_of_the_drops_with_holm_in_each_family(result):
    drops, table = sl.importance(result), sl.rank_inputs(result).set_index(["source", "name"])
    by_group = drops.groupby(["source", "name"])["drop"]
    mean, error = by_group.mean()[table.index], np.sqrt((1 / 3 + 1 / 2) * by_group.var())[table.index]
    assert table["low"].tolist() == pytest.approx((mean - stats.t.ppf(0.975, 2) * error).tolist())
    assert table["median"].tolist() == by_group.median()[table.index].tolist()
    assert table["mean"].is_monotonic_decreasing
    p = (mean / error).map(lambda t: 2 * stats.t.sf(abs(t), 2)).fillna(1)
    for _, family in table.groupby(table["kind"].isin(["layer", "covariate"])):
        first = p[family.index].idxmin()
        assert family["clear"][first] == (mean[first] > 0 and p[first] * len(family) < 0.05)


def test_a_layer_is_ranked_on_the_patients_who_have_it_unless_they_are_too_few(cohort):
    layers = {"mrna": cohort.layers["mrna"].iloc[80:], "mirna": cohort.layers["mirna"].iloc[:12]}
    result = sl.cross_validate(sl.RidgeCox(components=2, inner_folds=2), cohort.replace(layers=layers), 2)
    table = sl.rank_inputs(result).query("kind in ('layer', 'covariate')").set_index("source")
    assert table["patients"].to_dict() == {"mrna": 80, "mirna": 160, "age": 160, "grade": 160}
    drops = sl.importance(result, within=cohort.patients[80:]).query("source == 'mrna' and kind == 'layer'")
    assert table["mean"]["mrna"] == pytest.approx(drops["drop"].mean())
    assert "layer" not in set(sl.rank_inputs(result, whole_layers=False)["kind"])


def test_a_list_of_genes_is_a_group_and_one_that_the_model_never_takes_loses_nothing(result, cohort):
    genes = {("mrna", "mine"): [f"g{k}" for k in range(15)]}
    planted = sl.importance(result).query("source == 'mrna' and name == 'module_1'")
    assert sl.importance(result, groups=genes)["drop"].tolist() == pytest.approx(planted["drop"].tolist())
    assert sl.importance(sl.cross_validate(sl.ClinicalCox(), cohort, 2), groups=genes)["drop"].tolist() == [
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"groups": {("mRNA", "mine"): ["g1"]}}, "Did you mean 'mrna'"),
        ({"groups": {("mrna", "mine"): ["TP53"]}}, "no feature of the group 'mine'"),
        ({"groups": {"mine": ["g1"]}}, "its layer and a name"),
        ({"within": ["nobody"]}, "the cohort lacks"),
        ({"permutations": 0}, "at least 1"),
        ({"method": "shuffle"}, "'permutation' or by 'zeroing'"),
    ],
)
@pytest.mark.parametrize("function", [sl.importance, sl.rank_inputs])
def test_a_slip_is_refused_with_its_remedy(result, function, arguments, message):
    with pytest.raises(sl.InputError, match=message):
        function(result, **arguments)


def test_the_ranking_recalls_the_drops_but_not_those_of_other_settings(result, monkeypatch):
    sl.use_cache()
    try:
        drops = sl.importance(result, permutations=2)
        monkeypatch.setattr(sl.Salmon, "risk_after", None)
        assert sl.rank_inputs(result, permutations=2)["mean"].sum() == pytest.approx(drops["drop"].sum() / 3)
        with pytest.raises(TypeError, match="not callable"):
            sl.rank_inputs(result, permutations=2, within=result.cohort.patients[1:])
    finally:
        sl.use_cache(False)
