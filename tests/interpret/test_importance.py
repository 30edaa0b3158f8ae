import numpy as np
import pytest
from lifelines.utils import concordance_index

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
    [sl.Salmon(epochs=30, inner_folds=2), pytest.param(sl.SurvivalForest(trees=8), marks=pytest.mark.rivals)],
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
