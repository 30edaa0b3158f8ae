import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.metrics import log_loss

from salmonlib.models.risk import network as class_network
from salmonlib.models.risk.network import ClassNetwork, oversample
from salmonlib.models.solvers.perceptron_kernels import cross_entropy

RNG = np.random.default_rng(0)
X, WEIGHT = RNG.normal(size=(300, 4)), RNG.uniform(1, 3, 300)
LABEL = X[:, 0] + RNG.normal(size=300) > 1


def test_cross_entropy_equals_scikit_learns():
    expected = log_loss(LABEL, expit(X[:, 0]), sample_weight=WEIGHT, normalize=False)
    assert WEIGHT @ cross_entropy(LABEL, X[:, 0]) == pytest.approx(expected)


def test_gradient_equals_finite_differences(monkeypatch):
    seen = []
    monkeypatch.setattr(class_network, "scaled_conjugate_gradient", lambda *given: (seen.extend(given), []))
    ClassNetwork((3, 2), penalty=5).fit(X, LABEL, WEIGHT, X[:, 1])
    objective, point = seen[0], seen[1] + 0.3
    assert objective(point)[1] == pytest.approx(approx_fprime(point, lambda w: objective(w)[0]), abs=1e-6)


def test_learns_a_boundary_that_no_line_gives():
    label = X[:, 0] * X[:, 1] > 0
    network = ClassNetwork(penalty=0.1, steps=200).fit(X[:200], label[:200])
    assert ((network.log_odds(X[200:]) > 0) == label[200:]).mean() > 0.85


def test_a_strong_penalty_leaves_the_offset_and_the_weighted_risk():
    network = ClassNetwork(penalty=1e4, steps=200).fit(X, LABEL, WEIGHT, X[:, 1])
    assert network.log_odds(X).std() < 0.03
    risk = np.average(LABEL, weights=WEIGHT)
    assert network.cut_ == pytest.approx(risk)
    assert np.average(expit(network.log_odds(X, X[:, 1])), weights=WEIGHT) == pytest.approx(risk, abs=0.005)


def test_smote_balances_the_weights_and_inflates_the_probabilities():
    plain, smote = (ClassNetwork(penalty=10, smote=on).fit(X, LABEL, WEIGHT) for on in (False, True))
    assert smote.cut_ == pytest.approx(0.5)
    assert expit(smote.log_odds(X)).mean() > expit(plain.log_odds(X)).mean() + 0.1


@pytest.mark.parametrize(("positives", "rows"), [(0, 10), (1, 10), (2, 16), (5, 10), (8, 16)])
def test_oversampling_needs_two_of_the_rarer_class(positives, rows):
    x, label = oversample(X[:10], np.arange(10) < positives, 0)
    assert len(x) == len(label) == rows
    assert (x[:10] == X[:10]).all()
