import numpy as np
import pytest
from scipy.optimize import least_squares

from salmonlib.models.solvers.levenberg import Linearised, levenberg_marquardt

BARD = np.array([14, 18, 22, 25, 29, 32, 35, 39, 37, 58, 73, 96, 134, 210, 439]) / 100
U, T = np.arange(1, 16), np.arange(1, 11)

# From Moré, Garbow and Hillstrom's (1981) collection, with their starting points.
PROBLEMS = {
    "rosenbrock": (lambda x: np.array([10 * (x[1] - x[0] ** 2), 1 - x[0]]), [-1.2, 1]),
    "beale": (lambda x: np.array([1.5, 2.25, 2.625]) - x[0] * (1 - x[1] ** np.arange(1, 4)), [1, 1]),
    "freudenstein-roth": (
        lambda x: (
            x[0] + np.array([((5 - x[1]) * x[1] - 2) * x[1] - 13, ((x[1] + 1) * x[1] - 14) * x[1] - 29])
        ),
        [0.5, -2],
    ),
    "jennrich-sampson": (lambda x: 2 + 2 * T - np.exp(T * x[0]) - np.exp(T * x[1]), [0.3, 0.4]),
    "bard": (lambda x: BARD - x[0] - U / ((16 - U) * x[1] + np.minimum(U, 16 - U) * x[2]), [1, 1, 1]),
    "box": (
        lambda x: np.exp(-T / 10 * x[0]) - np.exp(-T / 10 * x[1]) - x[2] * (np.exp(-T / 10) - np.exp(-T)),
        [0, 10, 20],
    ),
}


def linearised(function):
    def at(x):
        jacobian = np.array([function(x + 1e-30j * unit).imag / 1e-30 for unit in np.eye(len(x))]).T
        return Linearised(function(x), lambda v: jacobian @ v, lambda u: u @ jacobian)

    return at


@pytest.mark.parametrize("name", PROBLEMS)
def test_agrees_with_minpack(name):
    function, start = PROBLEMS[name]
    theirs = least_squares(function, start, method="lm", xtol=1e-14, ftol=1e-14)
    ours = levenberg_marquardt(linearised(function), np.array(start))
    np.testing.assert_allclose(ours.x, theirs.x, atol=1e-4)
    assert ours.losses[-1] == pytest.approx(2 * theirs.cost, rel=1e-8, abs=1e-14)
    assert (np.diff(ours.losses) < 0).all()


@pytest.mark.parametrize("inner_steps", [2, 50])
def test_a_penalised_linear_problem_gives_ridge_regression(inner_steps):
    rng = np.random.default_rng(0)
    x, y, ridge = rng.normal(size=(30, 8)), rng.normal(size=30), np.arange(8.0)
    found = levenberg_marquardt(linearised(lambda w: x @ w - y), np.zeros(8), ridge, inner_steps=inner_steps)
    np.testing.assert_allclose(found.x, np.linalg.solve(x.T @ x + np.diag(ridge), x.T @ y), atol=1e-5)


def test_a_start_at_the_minimum_stays_there():
    found = levenberg_marquardt(linearised(PROBLEMS["rosenbrock"][0]), np.ones(2))
    assert (found.x.tolist(), found.losses) == ([1, 1], [0])
