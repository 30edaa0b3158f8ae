"""The candidate networks that SALMON is trained from: the default's, and the paper's."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from salmonlib.features.design import Design
from salmonlib.models.base import Training
from salmonlib.models.clinical import NEARLY_FREE
from salmonlib.models.cox import fit_cox
from salmonlib.models.solvers.network import Network, torch_start
from salmonlib.models.solvers.trainer import Job

ALL_LAYERS = "all layers"
#: By view of a layer, the spreads of the log hazard that its prior allows the omics to add.
STRENGTHS = {
    "modules": (0.2, 0.4, 0.8, 1.6),
    "few modules": (0.2, 0.4, 0.8),
    "components": (0.2, 0.4, 0.8, 1.6),
    "hidden units": (0.5, 1.0),
}
#: The prior standard deviation of a standardised burden's coefficient.
_BURDEN = 0.15
#: Adam's step as a share of a weight's prior spread, and its limit for the nearly free weights.
_STEP, _LONGEST_STEP = 0.2, 0.04
#: The prior spread of a hidden unit's input, and the starting weights as a share of their prior spread.
_INNER, _START = 2.0, 0.3


def describe(design: Design, ensemble: int) -> pd.DataFrame:
    """List the default's candidates in training order: ``layers``, ``view``, ``strength`` and ``prior``."""
    layers = [name for name, features in design.layers.items() if features.names_]
    focuses = layers + [ALL_LAYERS] * (len(layers) > 1)
    rows = [
        (focus, view, strength)
        for hidden in (False, True)
        for focus in focuses
        for view, strengths in STRENGTHS.items()
        if (view == "hidden units") == hidden and _shares(design, focus, view)
        for strength in strengths * (ensemble if hidden else 1)
    ]
    table = pd.DataFrame([("none", "clinical", 0.0), *rows], columns=["layers", "view", "strength"])
    # Before the data speak, "no omics" counts for as much as one view, and the views are alike.
    return table.assign(prior=1 / table.groupby("view")["view"].transform("size") / table["view"].nunique())


def _shares(design: Design, focus: str, view: str) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """By layer, the columns in a view and their relative prior spreads, whose squares sum to one overall."""
    shares = {}
    for name, features in design.layers.items():
        modules, components = np.split(design.span(name), [len(features.modules_)])
        if view == "components" or (view == "hidden units" and not len(modules)):
            columns, spread = components, features.spread_
        else:
            columns, spread = modules, np.ones(len(modules))
        if focus in (name, ALL_LAYERS) and len(columns):
            shares[name] = columns, spread / np.linalg.norm(spread)
    return {name: (columns, spread / np.sqrt(len(shares))) for name, (columns, spread) in shares.items()}


def shrunk_candidates(
    training: Training, table: pd.DataFrame, keep: np.ndarray, units: Mapping[str, int], seed: int
) -> list[Job]:
    """Make the stacks of the candidates in ``table``. Each starts as the clinical Cox model, or close to it.

    A weight with prior standard deviation s gets the penalty of that prior and steps in proportion to s. An
    input that a candidate does not use, or that ``keep`` rules out, has s = 0 and stays at zero.
    """
    design, x, time, event = training
    free = design.span(None)
    base, start = np.zeros((2, x.shape[1]))
    base[free] = np.where(np.isin(design.covariates.sources_, design.burdens), _BURDEN, NEARLY_FREE**-0.5)
    used = free[keep[free]]
    start[used] = fit_cox(x[:, used], time, event, base[used] ** -2)
    rng, jobs = np.random.default_rng(seed), []
    stack = table["layers"].where(table["view"] == "hidden units", "")
    for focus, members in table.groupby(stack, sort=False):
        spread, sparse = np.tile(base, (len(members), 1)), np.zeros((len(members), x.shape[1]), bool)
        for k, (layers, view, strength) in enumerate(members[["layers", "view", "strength"]].to_numpy()):
            for columns, share in _shares(design, layers, view).values():
                spread[k, columns], sparse[k, columns] = strength * share, view == "few modules"
            if view == "hidden units":
                spread[k, : len(base) - len(free)] *= 0.5
        spread *= keep
        direct = np.flatnonzero(spread.any(axis=0))
        prior = {"direct": spread[:, direct], "bias": np.zeros((len(members), 1))}
        weights = {"direct": np.tile(start[direct], (len(members), 1)), "bias": prior["bias"]}
        branches = _shares(design, focus, "hidden units")
        for number, (name, (columns, share)) in enumerate(branches.items()):
            size = (len(members), units[name])
            inner = _INNER * np.sqrt(len(branches)) * share * keep[columns]
            outer = members[["strength"]].to_numpy() / np.sqrt(len(branches) * size[1])
            for key, value in (
                ("0.weight", inner * np.ones((*size, 1))),
                ("0.bias", np.ones(size)),
                ("head", outer * np.ones(size)),
            ):
                prior[f"{number}.{key}"] = value
                weights[f"{number}.{key}"] = _START * value * rng.normal(size=value.shape)
        network = Network(direct, [columns for columns, _ in branches.values()], weights, "silu")
        precision = {name: 1 / np.where(s > 0, s, np.inf) for name, s in prior.items()}
        ridge = {name: value**2 / len(x) for name, value in precision.items()}
        ridge["direct"] *= ~sparse[:, direct]
        lasso = {"direct": np.sqrt(2) * precision["direct"] * sparse[:, direct] / len(x)}
        step = {
            name: np.minimum(_STEP * s, _LONGEST_STEP if name == "direct" else np.inf)
            for name, s in prior.items()
        }
        jobs.append(Job(network, x, time, event, step, ridge, lasso))
    return jobs


def published_candidates(
    training: Training, rates: Sequence[float], units: Mapping[str, int], seed: int
) -> Job:
    """Make the paper's network, once for each learning rate, all from the same starting weights."""
    design, x, time, event = training
    layers = [name for name, features in design.layers.items() if features.names_]
    direct, branches = design.span(None), [design.span(name) for name in layers]
    start = torch_start(
        len(direct), tuple((len(c), units[n]) for c, n in zip(branches, layers, strict=True)), seed
    )
    weights = {name: value.repeat(len(rates), axis=0) for name, value in start.items()}
    step = {name: np.reshape(rates, (-1,) + (1,) * (value.ndim - 1)) for name, value in start.items()}
    network = Network(direct, branches, weights, "sigmoid", squash=True)
    return Job(network, x, time, event, step, lasso=dict.fromkeys(weights, 1e-5))
