import numpy as np
import pytest

from salmonlib.models.solvers.forest import Patients, Tree, out_of_bag

pytest.importorskip("sksurv")
from sksurv.tree import SurvivalTree
from sksurv.util import Surv


def patients(seed, size=400):
    rng = np.random.default_rng(seed)
    x = np.c_[rng.normal(size=(size, 4)), rng.integers(3, size=size), np.ones(size)].astype(np.float32)
    time = np.minimum(rng.exponential(5 * np.exp(-x[:, 0] * x[:, 4])), 8).astype(int)
    return x, time, (rng.random(size) < 0.7) & (time > 0), rng


@pytest.mark.parametrize(("seed", "leaf"), [(0, 12), (1, 20), (2, 15), (3, 40)])
def test_a_tree_that_tries_every_input_equals_scikit_survivals(seed, leaf):
    x, time, event, rng = patients(seed)
    draws = rng.poisson(1, len(x))
    ours = Tree.grown(Patients.of(x, time, event), draws, np.arange(6), 6, leaf, rng)
    theirs = SurvivalTree(min_samples_leaf=leaf, random_state=0).fit(x, Surv.from_arrays(event, time), draws)
    assert (ours.child == 0).sum() > 3
    np.testing.assert_allclose(ours.deaths(x), theirs.predict(x))
    curves = theirs.predict_survival_function(x, return_array=True)
    np.testing.assert_allclose(ours.survival(x), curves[:, 1:], atol=1e-12)


def test_a_split_draws_on_until_an_input_varies():
    x, time, event, rng = patients(0)
    columns, everybody = np.array([5] * 30 + [0]), np.ones(len(x), int)
    tree = Tree.grown(Patients.of(x, time, event), everybody, columns, 1, 50, rng)
    assert tree.child[0] and set(tree.column[tree.child > 0]) == {0}


def test_a_patient_is_scored_only_by_the_trees_that_did_not_draw_them():
    x, time, event, rng = patients(0)
    place = np.arange(len(x)) % 3
    halves = [(place != k).astype(int) for k in (0, 1)]
    trees = [Tree.grown(Patients.of(x, time, event), draws, np.arange(6), 2, 10, rng) for draws in halves]
    expected = np.choose(place, [trees[0].deaths(x), trees[1].deaths(x), 0])
    np.testing.assert_allclose(out_of_bag(trees, x), expected)
