import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from salmonlib.core.errors import InputError
from salmonlib.core.parallel import workers
from salmonlib.features.selection.nca import NCASelector, pair_losses
from salmonlib.features.selection.nca_kernels import pair_distances
from salmonlib.features.selection.nca_objective import find_weights, leave_one_out


def noise(samples=200, features=100, seed=0):
    return np.random.default_rng(seed).normal(size=(samples, features))


def plain_loss(x, losses, squares):
    distance = cdist(x * squares, x * squares, "cityblock") + np.diag(np.full(len(x), np.inf))
    return (softmax(-distance, axis=1) * losses).sum(axis=1).mean()


@parametrize_with_checks([NCASelector(n_features=2)])
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


@pytest.mark.parametrize("samples", [2, 3, 4, 5, 10, 11])
def test_distances_equal_scipys(samples):
    x = noise(samples, 37)
    assert pair_distances(x, 0, np.ones(x.shape[1])) == pytest.approx(cdist(x, x, "cityblock"))


@pytest.mark.parametrize("samples", [20, 21, 22, 23])
@pytest.mark.parametrize("target", ["classes", "continuous"])
def test_gradient_equals_finite_differences(samples, target):
    x, squares = noise(samples, 6), np.linspace(0.1, 1, 6)
    losses = pair_losses(np.arange(samples) % 3 if target == "classes" else noise(samples, 2, 1))
    value, gradient = leave_one_out([(x, losses)], squares)
    assert value == pytest.approx(plain_loss(x, losses, squares))
    expected = approx_fprime(squares, lambda s: plain_loss(x, losses, s))
    assert gradient == pytest.approx(expected, abs=1e-6)
    assert leave_one_out([(x.astype(np.float32), losses)], squares)[1] == pytest.approx(expected, abs=1e-5)


def test_weights_are_a_minimum_of_the_stated_objective():
    x = noise(120, 30)
    y = x[:, 0] + x[:, 1] > 0
    weights = NCASelector(alpha=0.005).fit(x, y).weights_
    unit = (x - x.min(axis=0)) / np.ptp(x, axis=0)
    slope = approx_fprime(weights, lambda w: plain_loss(unit, y[:, None] != y, w**2) + 0.005 * w @ w)
    assert weights[:2].min() > 1
    assert np.abs(slope).max() < 5e-4


@pytest.mark.parametrize("alpha", [None, 1 / 300])
@pytest.mark.parametrize("seed", range(3))
def test_finds_a_pair_that_matters_only_jointly(alpha, seed):
    x = noise(300, 100, seed)
    assert set(NCASelector(2, alpha).fit(x, x[:, 7] * x[:, 40] > 0).get_support(indices=True)) == {7, 40}


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda x: np.array(["a", "b", "c"])[(x[:, 3] > 0) * (1 + (x[:, 9] > 0))], id="text"),
        pytest.param(lambda x: x[:, 3] + np.sin(2 * x[:, 9]), id="one target"),
        pytest.param(lambda x: (50 * (x[:, 3] + x[:, 9])).round(), id="whole numbers"),
        pytest.param(lambda x: np.where(x[:, :2] > 0.7, np.nan, x[:, [3, 9]] * [1, 1000]), id="gaps"),
    ],
)
def test_finds_planted_features(make):
    x = noise()
    assert set(NCASelector(2).fit(x, make(x)).get_support(indices=True)) == {3, 9}


def test_continuous_losses_use_only_the_targets_that_a_pair_shares():
    y = noise(12, 4)
    y[noise(12, 4, 1) > 0.8] = np.nan
    z = (y - np.nanmean(y, axis=0)) / np.nanstd(y, axis=0)
    expected = np.nanmean(np.abs(z[:, None] - z), axis=2)
    assert pair_losses(y) == pytest.approx(expected / (2 * expected[~np.eye(12, dtype=bool)].std()), abs=1e-5)


def test_tuning_tells_signal_from_noise_on_any_number_of_workers():
    x = noise()
    with workers(1):
        serial = NCASelector().fit(x, x[:, 0] > 0)
    with workers(2):
        assert (NCASelector().fit(x, x[:, 0] > 0).weights_ == serial.weights_).all()
    assert serial.tuning_["skill"].max() > 0.5
    assert NCASelector().fit(x, np.arange(200) % 2).tuning_["skill"].max() < 0.05


def test_works_in_a_pipeline_whatever_the_units():
    x = pd.DataFrame(noise() * np.geomspace(1e-3, 1e3, 100) + 1e4).add_prefix("g").assign(g5=1.0)
    before, y = x.copy(), x["g0"] > 1e4
    pipeline = make_pipeline(NCASelector(1), KNeighborsClassifier()).fit(x[:150], y[:150])
    assert list(pipeline[0].get_feature_names_out()) == ["g0"]
    assert pipeline[0].order_[-1] == 5
    assert pipeline.score(x[150:], y[150:]) > 0.9
    assert x.equals(before)


def test_blocks_keep_memory_linear_in_the_samples():
    x = noise(4000, 8)
    tracemalloc.start()
    selector = NCASelector(1, 1e-3, block_size=200).fit(x, x[:, 2] > 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert selector.order_[0] == 2
    assert peak < 4000**2


@pytest.mark.parametrize("seed", range(3))
def test_block_by_block_finds_a_joint_pair_and_comes_near_the_minimum_of_l_bfgs(seed, monkeypatch):
    x, alpha = np.random.default_rng(seed).random((1200, 100)), 1 / 1200
    y = (x[:, 7] > 0.5) ^ (x[:, 40] > 0.5) ^ (noise(1200, 1, seed + 9)[:, 0] > 1.5)
    blocks = [(x[k::6].astype(np.float32), pair_losses(y[k::6])) for k in range(6)]

    def objective(weights):
        losses = [plain_loss(*block, weights**2) for block in blocks]
        return np.mean(losses) + alpha * weights @ weights

    quick, _, passes = find_weights(blocks, alpha, 200)
    monkeypatch.setattr("salmonlib.features.selection.nca_objective._MANY_BLOCKS", 7)
    exact, _, iterations = find_weights(blocks, alpha, 200)
    assert set(np.argsort(-quick)[:2]) == {7, 40} and np.count_nonzero(quick) < 50
    assert objective(quick) == pytest.approx(objective(exact), abs=0.003)
    assert passes < iterations


def test_unlabelled_classes_are_refused():
    with pytest.raises(InputError, match="leave out unlabelled"):
        NCASelector(target="classes").fit(noise(4, 2), [0, 1, np.nan, 1])


def test_a_gradient_over_several_spans_of_features_is_right_on_any_number_of_threads():
    x, squares, losses = noise(30, 4700), np.linspace(0, 0.002, 4700), pair_losses(np.arange(30) % 2)
    value, gradient = leave_one_out([(x, losses)], squares)
    assert value == pytest.approx(plain_loss(x, losses, squares))
    for feature in (3, 600, 4699):
        moved = plain_loss(x, losses, squares + 1e-6 * (np.arange(4700) == feature))
        assert gradient[feature] == pytest.approx((moved - plain_loss(x, losses, squares)) / 1e-6, abs=1e-6)
    with workers(1):
        assert np.array_equal(leave_one_out([(x, losses)], squares)[1], gradient)
