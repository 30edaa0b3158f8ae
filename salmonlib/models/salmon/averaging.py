"""Fitting the default SALMON's candidates, finding the evidence for each, and averaging them.

A linear candidate takes one fit by Newton's method, which also gives its marginal likelihood. A network has no
such formula. It is set against the best linear candidate on inner folds, and gets that one's evidence plus what
it gains there.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from salmonlib.core.parallel import parallel_map
from salmonlib.models.base import Training
from salmonlib.models.cox import log_evidence, newton, partial_likelihood
from salmonlib.models.salmon.candidates import (
    HIDDEN_UNITS,
    candidate_weights,
    inputs_in_view,
    list_candidates,
    weight_priors,
)
from salmonlib.models.solvers.network import Network
from salmonlib.models.solvers.risk_sets import risk_sets
from salmonlib.models.solvers.trainer import Job, Schedule
from salmonlib.models.solvers.tuning import Ensemble, Trial, try_candidates
from salmonlib.stats.splits import inner_splits

#: The prior standard deviation of a hidden unit's input.
_UNIT_INPUT_SD = 2.0
#: Adam's step and a branch's random starting weights, as shares of the prior standard deviation.
_STEP, _START = 0.2, 0.3
#: The covariates are nearly free, so their step needs a limit of its own.
_LONGEST_STEP = 0.04


class Task(NamedTuple):
    """A training set, the columns of its design that may be used, and the size of each layer's branch."""

    training: Training
    allowed: np.ndarray
    units: Mapping[str, int]


class _LinearFits(NamedTuple):
    """A training set's candidates, with what is known of the linear ones, which come first."""

    candidates: pd.DataFrame
    coefficients: np.ndarray
    log_evidence: np.ndarray
    #: The log partial likelihood, summed over the inner folds, of the one with the most evidence.
    best_score: float


def average_candidates(
    tasks: Sequence[Task], schedule: Schedule, ensemble: int, folds: int
) -> list[Ensemble]:
    """Return each training set's weighted average. The workers share the networks of all of them."""
    fits = parallel_map(partial(_fit_linear, ensemble, folds, schedule.seed), tasks)
    jobs = [_network_jobs(task, fit, schedule.seed) for task, fit in zip(tasks, fits, strict=True)]
    trials = try_candidates(jobs, schedule, folds, partial_likelihood)
    return list(map(_average, tasks, fits, trials, strict=True))


def _priors(task: Task, candidates: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return the prior means and standard deviations, of shape (candidates, columns)."""
    choices = candidates[["layers", "view", "strength"]].to_numpy()
    means, sds = np.stack([weight_priors(task.training.design, *each) for each in choices], axis=1)
    return means * task.allowed, sds * task.allowed


def _fit_linear(ensemble: int, folds: int, seed: int, task: Task) -> _LinearFits:
    design, x, time, event = task.training
    candidates = list_candidates(design, ensemble)
    means, sds = _priors(task, candidates[candidates["view"] != HIDDEN_UNITS])
    sets = risk_sets(time, event)
    coefficients, evidence = np.zeros(sds.shape), np.zeros(len(sds))
    for k, (mean, sd) in enumerate(zip(means, sds, strict=True)):
        used = sd > 0
        fit = newton(x[:, used], sets, sd[used] ** -2, mean[used], start=coefficients[k - 1, used])
        coefficients[k, used], evidence[k] = fit.coefficients, log_evidence(fit, sd[used] ** -2)

    best, score = evidence.argmax(), 0.0
    used = sds[best] > 0
    for rows, held in inner_splits(event, folds, seed):
        inner = risk_sets(time[rows], event[rows])
        fit = newton(
            x[rows][:, used], inner, sds[best, used] ** -2, means[best, used], coefficients[best, used]
        )
        score += float(partial_likelihood(x[held][:, used] @ fit.coefficients, time[held], event[held]))
    return _LinearFits(candidates, coefficients, evidence, score)


def _network_jobs(task: Task, fits: _LinearFits, seed: int) -> list[Job]:
    """Stack the candidates with hidden units, if there are any. They start from the clinical Cox model."""
    design, x, time, event = task.training
    stack = fits.candidates[len(fits.coefficients) :]
    if stack.empty:
        return []
    means, sds = _priors(task, stack)
    used = np.flatnonzero(sds.any(axis=0))
    means, sds = means[:, used], sds[:, used]
    weights = {"direct": fits.coefficients[0, used] + means, "bias": np.zeros((len(stack), 1))}
    job = Job(Network(used, [], weights, activation="silu"), x, time, event, step={})
    job.step["direct"], job.towards["direct"] = np.minimum(_STEP * sds, _LONGEST_STEP), means
    job.ridge["direct"] = _precision(sds) / len(x)

    rng = np.random.default_rng(seed)
    branches = inputs_in_view(design, stack["layers"].iloc[0], HIDDEN_UNITS)
    for layer, (columns, share) in branches.items():
        # A unit's input has the same spread, and the units together the candidate's strength, whatever the
        # number of branches.
        input_sd = _UNIT_INPUT_SD * np.sqrt(len(branches)) * share * task.allowed[columns]
        head_sd = stack["strength"].to_numpy() / np.sqrt(len(branches) * task.units[layer])
        _add_branch(job, columns, task.units[layer], input_sd, head_sd, rng)
    return [job]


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
        job.ridge[name] = _precision(sd) / len(job.x)


def _precision(sd: np.ndarray) -> np.ndarray:
    """Return one over each variance. A weight that cannot move needs no penalty, and gets zero."""
    return np.where(sd > 0, sd, np.inf) ** -2


def _average(task: Task, fits: _LinearFits, trial: Trial) -> Ensemble:
    """Average the candidates, and note what `Salmon.candidates_` and `Salmon.kept_` show."""
    evidence = np.r_[fits.log_evidence, fits.log_evidence.max() + trial.scores - fits.best_score]
    prior = fits.candidates["prior"].to_numpy(copy=True)
    if not trial.folds:  # With too few events for inner folds, nothing speaks for a network.
        prior[len(fits.coefficients) :] = 0
    weights = candidate_weights(prior, evidence)
    # The weighted sum of the linear candidates is itself one linear model.
    of_linear, of_networks = np.split(weights, [len(fits.coefficients)])
    direct = {"direct": of_linear[None] @ fits.coefficients, "bias": np.zeros((1, 1))}
    linear = Network(np.arange(len(task.allowed)), [], direct)
    ensemble = Ensemble.of([linear, *trial.networks], np.r_[1, of_networks])
    table = fits.candidates.assign(gain=evidence - evidence[0], weight=weights)
    ensemble.notes = {"candidates": table, "kept": task.allowed}
    return ensemble
