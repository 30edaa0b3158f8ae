import numpy as np
import pytest
from scipy.optimize import minimize, rosen, rosen_der
from scipy.special import expit

from salmonlib.models.solvers.scg import scaled_conjugate_gradient

X = np.random.default_rng(0).normal(size=(80, 6))
Y = X[:, 0] + np.random.default_rng(1).normal(size=80) > 0


def rosenbrock(w):
    return rosen(w), rosen_der(w)


def logistic(w):
    return (np.logaddexp(0, X @ w) - Y * (X @ w)).sum(), X.T @ (expit(X @ w) - Y)


def double_well(w):
    return ((w**2 - 1) ** 2).sum(), 4 * w * (w**2 - 1)


@pytest.mark.parametrize(
    ("objective", "start"),
    [(rosenbrock, [-1.2, 1]), (rosenbrock, [0] * 8), (logistic, [3] * 6), (double_well, [0.3, -0.3])],
)
def test_reaches_scipys_minimum_and_never_climbs(objective, start):
    point, values = scaled_conjugate_gradient(objective, np.array(start), 2000)
    expected = minimize(objective, np.array(start, float), jac=True, method="BFGS", tol=1e-9)
    assert point == pytest.approx(expected.x, abs=1e-4)
    assert values[-1] == pytest.approx(expected.fun, abs=1e-8)
    assert (np.diff(values) <= 0).all()


def test_solves_a_quadratic_in_as_many_steps_as_it_has_unknowns():
    a, b = X.T @ X, X.T @ Y
    point, _ = scaled_conjugate_gradient(lambda w: (w @ a @ w / 2 - b @ w, a @ w - b), np.zeros(6), 7)
    assert point == pytest.approx(np.linalg.solve(a, b), abs=1e-6)
