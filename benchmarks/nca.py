"""NCA at 600 x 2,000 with a fixed penalty, beside ncfs 0.1.2.

Both minimise the mean leave-one-out error plus ``alpha`` times the sum of squared weights, from weights of 1,
with the city-block distance and a kernel width of 1. ncfs sums over samples, so its ``reg`` is ``alpha``
times their number.
"""

import numpy as np

REG = 1.0
PLANTED = 10
#: The arguments of `make_input` for a warm-up, which compiles both libraries.
SMALL = {"samples": 40, "features": 30}


def make_input(samples=600, features=2000, seed=0):
    """Two classes that differ by 0.8 standard deviations in the first ten features, scaled to [0, 1]."""
    rng = np.random.default_rng(seed)
    y = np.arange(samples) % 2
    x = rng.normal(size=(samples, features))
    x[:, :PLANTED] += 0.8 * y[:, None]
    return {"x": (x - x.min(axis=0)) / np.ptp(x, axis=0), "y": y}


def ours(data):
    from salmonlib.features.selection.nca import NCASelector

    return NCASelector(alpha=REG / len(data["y"])).fit(data["x"], data["y"]).weights_


def peer(data):
    from ncfs import NCFS

    return np.abs(NCFS(reg=REG).fit(data["x"], data["y"]).coef_)


def objective(data, weights):
    """The objective in double precision, by neither library's code. Lower is better."""
    from scipy.spatial.distance import pdist, squareform
    from scipy.special import softmax

    distance = squareform(pdist(data["x"] * weights**2, "cityblock"))
    np.fill_diagonal(distance, np.inf)
    wrong = data["y"][:, None] != data["y"]
    return ((softmax(-distance, axis=1) * wrong).sum() + REG * (weights**2).sum()) / len(wrong)


def agree(data, ours, peer):
    """Our objective must be as low as the peer's, to the tolerance at which the peer stops."""
    mine, theirs = objective(data, ours), objective(data, peer)
    found = [(np.argsort(-weights)[:PLANTED] < PLANTED).sum() for weights in (ours, peer)]
    return bool(mine <= theirs + 1e-3 / len(data["y"])), (
        f"objective {mine:.6f} against {theirs:.6f}; planted in the top ten: {found[0]} against {found[1]}"
    )
