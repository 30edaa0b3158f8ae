"""The candidate networks that the default SALMON averages.

A candidate is the clinical Cox model plus some omics, and is named by three choices:

- its *layers*: one layer, or all of them;
- its *view* of them: their modules, a few of those, their principal components, or hidden units;
- its *strength*: how far the omics may move the log hazard, as a standard deviation.

These choices give every weight a prior standard deviation, and the training follows from that alone. The
weight is penalised as that prior says, and Adam moves it in steps of that size. An input that the candidate
does not use has a standard deviation of zero, and stays at zero.

`list_candidates` names the candidates, `candidate_jobs` sets them up for the trainer, and `candidate_weights`
says how much each counts in the average.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from salmonlib.features.design import Design
from salmonlib.models.base import Training
from salmonlib.models.clinical import NEARLY_FREE
from salmonlib.models.cox import fit_cox
from salmonlib.models.solvers.network import Network
from salmonlib.models.solvers.trainer import Job

ALL_LAYERS = "all layers"
MODULES, FEW_MODULES, COMPONENTS, HIDDEN_UNITS = "modules", "few modules", "components", "hidden units"
#: The strengths that are tried in each view.
STRENGTHS = {
    MODULES: (0.2, 0.4, 0.8, 1.6),
    FEW_MODULES: (0.2, 0.4, 0.8),
    COMPONENTS: (0.2, 0.4, 0.8, 1.6),
    HIDDEN_UNITS: (0.5, 1.0),
}
_NO_OMICS = ("none", "clinical", 0.0)

# Prior standard deviations: of a standardised covariate's and burden's coefficient, and of a hidden unit's input.
_COVARIATE_SD = NEARLY_FREE**-0.5
_BURDEN_SD = 0.15
_UNIT_INPUT_SD = 2.0
#: Beside hidden units, the same inputs also go straight to the head, with this share of the strength.
_SHORTCUT = 0.5
#: Adam's step and a branch's random starting weights, as shares of the prior standard deviation.
_STEP, _START = 0.2, 0.3
#: The covariates are nearly free, so their step needs a limit of its own.
_LONGEST_STEP = 0.04
#: Held-out likelihoods are noisy and the inner folds overlap, so their evidence is halved.
_TEMPERATURE = 2.0
#: A candidate with less weight than this share of the heaviest one's is left out of the average.
_NEGLIGIBLE = 0.03


def list_candidates(design: Design, ensemble: int) -> pd.DataFrame:
    """List the candidates in training order: ``layers``, ``view``, ``strength`` and ``prior`` probability.

    The first has no omics. Each one with hidden units is listed ``ensemble`` times, for as many random starts.
    """
    choices = [name for name, features in design.layers.items() if features.names_]
    if len(choices) > 1:
        choices.append(ALL_LAYERS)

    rows = [_NO_OMICS]
    for layers in choices:
        for view in (MODULES, FEW_MODULES, COMPONENTS):
            if _inputs_in_view(design, layers, view):
                rows += [(layers, view, strength) for strength in STRENGTHS[view]]
    for layers in choices:
        for _ in range(ensemble):
            rows += [(layers, HIDDEN_UNITS, strength) for strength in STRENGTHS[HIDDEN_UNITS]]
    candidates = pd.DataFrame(rows, columns=["layers", "view", "strength"])

    # The views are equally likely, and "no omics" counts as one. Its candidates share a view's probability.
    per_view = candidates["view"].value_counts()
    candidates["prior"] = 1 / candidates["view"].map(per_view) / len(per_view)
    return candidates


def candidate_jobs(
    training: Training, candidates: pd.DataFrame, allowed: np.ndarray, units: Mapping[str, int], seed: int
) -> list[Job]:
    """Set the candidates up for the trainer, with only the ``allowed`` columns of the design.

    A job holds networks of one shape. So the linear candidates make one job, and those with hidden units
    make one for each choice of layers. ``units`` gives the size of each layer's branch.
    """
    start = _clinical_coefficients(training, allowed)
    has_units = candidates["view"] == HIDDEN_UNITS
    jobs = [_linear_job(training, candidates[~has_units], allowed, start)]

    rng = np.random.default_rng(seed)
    for layers, stack in candidates[has_units].groupby("layers", sort=False):
        job = _linear_job(training, stack, allowed, start)
        branches = _inputs_in_view(training.design, layers, HIDDEN_UNITS)
        for layer, (columns, share) in branches.items():
            # A unit's input has the same spread, and the units together the candidate's strength, whatever
            # the number of branches.
            input_sd = _UNIT_INPUT_SD * np.sqrt(len(branches)) * share * allowed[columns]
            head_sd = stack["strength"].to_numpy() / np.sqrt(len(branches) * units[layer])
            _add_branch(job, columns, units[layer], input_sd, head_sd, rng)
        jobs.append(job)
    return jobs


def candidate_weights(candidates: pd.DataFrame, log_likelihoods: np.ndarray) -> np.ndarray:
    """Weigh the candidates by their prior, and by how likely they made the inner folds' held-out deaths."""
    evidence = np.exp((log_likelihoods - log_likelihoods.max()) / _TEMPERATURE)
    weights = candidates["prior"].to_numpy() * evidence
    weights[weights < _NEGLIGIBLE * weights.max()] = 0
    return weights / weights.sum()


class _Inputs(NamedTuple):
    """Some columns of the design, and each one's prior standard deviation as a share of the strength."""

    columns: np.ndarray
    share: np.ndarray


def _inputs_in_view(design: Design, layers: str, view: str) -> dict[str, _Inputs]:
    """Return, by layer, what a candidate reads. The shares' squares sum to one, with equal parts for the layers."""
    found = {}
    for name, features in design.layers.items():
        if layers not in (name, ALL_LAYERS):
            continue
        modules, components = np.split(design.span(name), [len(features.modules_)])
        if view == COMPONENTS or (view == HIDDEN_UNITS and not len(modules)):
            columns, size = components, features.spread_  # A minor component is shrunk more.
        else:
            columns, size = modules, np.ones(len(modules))
        if len(columns):
            found[name] = columns, size / np.linalg.norm(size)
    return {name: _Inputs(columns, share / np.sqrt(len(found))) for name, (columns, share) in found.items()}


def _prior_sd(design: Design, layers: str, view: str, strength: float) -> np.ndarray:
    """Return, for each column of the design, the prior standard deviation of a candidate's coefficient."""
    sd = np.zeros(len(design.centre))
    is_burden = np.isin(design.covariates.sources_, design.burdens)
    sd[design.span(None)] = np.where(is_burden, _BURDEN_SD, _COVARIATE_SD)
    if view == HIDDEN_UNITS:
        strength *= _SHORTCUT
    for columns, share in _inputs_in_view(design, layers, view).values():
        sd[columns] = strength * share
    return sd


def _clinical_coefficients(training: Training, allowed: np.ndarray) -> np.ndarray:
    """Fit the Cox model without omics, from which every candidate starts. The other coefficients are zero."""
    design, x, time, event = training
    sd = _prior_sd(design, *_NO_OMICS) * allowed
    used = np.flatnonzero(sd)
    coefficients = np.zeros(len(sd))
    coefficients[used] = fit_cox(x[:, used], time, event, ridge=sd[used] ** -2)
    return coefficients


def _linear_job(training: Training, stack: pd.DataFrame, allowed: np.ndarray, start: np.ndarray) -> Job:
    """Make a linear Cox network for each candidate of the stack. The arrays are (candidates, inputs)."""
    design, x, time, event = training
    sd = np.array([_prior_sd(design, each.layers, each.view, each.strength) for each in stack.itertuples()])
    sd *= allowed
    used = np.flatnonzero(sd.any(axis=0))
    sd = sd[:, used]

    # A normal prior is a ridge penalty. "Few modules" gives the omics a Laplace prior, which is a lasso.
    is_omics = ~np.isin(used, design.span(None))
    is_laplace = np.outer(stack["view"] == FEW_MODULES, is_omics)
    ridge = np.where(is_laplace, 0, _inverse(sd) ** 2 / len(x))
    lasso = np.where(is_laplace, np.sqrt(2) * _inverse(sd) / len(x), 0)
    step = np.minimum(_STEP * sd, _LONGEST_STEP)

    weights = {"direct": np.tile(start[used], (len(stack), 1)), "bias": np.zeros((len(stack), 1))}
    network = Network(used, [], weights, activation="silu")
    return Job(network, x, time, event, {"direct": step}, {"direct": ridge}, {"direct": lasso})


def _add_branch(
    job: Job,
    columns: np.ndarray,
    units: int,
    input_sd: np.ndarray,
    head_sd: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Give each of a job's networks hidden units on some columns, with small random starting weights.

    ``input_sd`` has a value for each column, and ``head_sd`` one for each network.
    """
    branch, networks = len(job.network.branches), len(job.network)
    prior = {
        f"{branch}.0.weight": np.broadcast_to(input_sd, (networks, units, len(columns))),
        f"{branch}.0.bias": np.ones((networks, units)),
        f"{branch}.head": np.broadcast_to(head_sd[:, None], (networks, units)),
    }
    job.network.branches.append(columns)
    for name, sd in prior.items():
        job.network.weights[name] = _START * sd * rng.normal(size=sd.shape)
        job.step[name] = _STEP * sd
        job.ridge[name] = _inverse(sd) ** 2 / len(job.x)


def _inverse(sd: np.ndarray) -> np.ndarray:
    """Return one over each standard deviation. A weight that cannot move needs no penalty, and gets zero."""
    return 1 / np.where(sd > 0, sd, np.inf)
