"""Scoring candidate networks on inner folds, and keeping the best or a weighted average of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from salmonlib.core.storable import Storable
from salmonlib.models.solvers.network import Network
from salmonlib.models.solvers.trainer import Job, Schedule, train
from salmonlib.stats.splits import inner_splits

#: Scores held-out risks (networks, patients), given the times and events. Higher is better.
Scorer = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


@dataclass
class Ensemble(Storable):
    """A weighted sum of networks' risks."""

    networks: list[Network]
    weights: list[np.ndarray]
    #: What the model wants to remember of how the weights were chosen.
    notes: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, networks: Sequence[Network], weights: np.ndarray) -> Ensemble:
        """Keep those of the stacks' networks, taken in order, whose weight is not zero."""
        ensemble, start = cls([], []), 0
        for stack in networks:
            own = weights[start : start + len(stack)]
            start += len(stack)
            if own.any():
                ensemble.networks.append(stack.take(np.flatnonzero(own)))
                ensemble.weights.append(own[own != 0])
        return ensemble

    def risk(self, x: np.ndarray) -> np.ndarray:
        """Return one risk per row of ``x``."""
        return self._weighted([stack.risk(x) for stack in self.networks])

    def risk_after(self, x: np.ndarray, columns: np.ndarray, changes: np.ndarray) -> np.ndarray:
        """Return risks (variants, rows) with each of ``changes`` (variants, rows, columns) added to ``x``."""
        return self._weighted(
            [stack.risk_after(x, columns, changes).swapaxes(0, 1) for stack in self.networks]
        )

    def _weighted(self, risks: list[np.ndarray]) -> np.ndarray:
        return np.sum([weight @ risk for weight, risk in zip(self.weights, risks, strict=True)], axis=0)


@dataclass
class Trial:
    """One training set's candidates: trained on all of it, and scored on a number of inner folds."""

    networks: list[Network]
    folds: int
    scores: np.ndarray


def try_candidates(
    candidates: Sequence[Sequence[Job]], schedule: Schedule, folds: int, score: Scorer
) -> list[Trial]:
    """Train and score each training set's stacks of candidates, all in one call of the trainer.

    A candidate's score is summed over the inner folds. All are zero if there is nothing to choose between,
    or too few events to choose with.
    """
    jobs: list[Job] = []
    splits = []
    for stacks in candidates:
        has_choice = sum(len(job.network) for job in stacks) > 1
        splits.append(inner_splits(stacks[0].event, folds, schedule.seed) if has_choice else [])
        jobs += stacks
        for rows, _ in splits[-1]:
            jobs += [replace(job, rows=rows) for job in stacks]

    trained, trials = iter(train(jobs, schedule)), []  # They come back in the order of the jobs.
    for stacks, inner in zip(candidates, splits, strict=True):
        networks = [next(trained) for _ in stacks]
        trial = Trial(networks, len(inner), np.zeros(sum(map(len, networks))))
        for _, held_out in inner:
            x, time, event = stacks[0].x, stacks[0].time, stacks[0].event
            networks = [next(trained) for _ in stacks]
            risks = np.vstack([network.risk(x[held_out]) for network in networks])
            trial.scores += score(risks, time[held_out], event[held_out])
        trials.append(trial)
    return trials


def best_of(trial: Trial) -> Ensemble:
    """Keep the candidate with the highest score; among equals, the first."""
    weights = np.zeros(len(trial.scores))
    weights[np.nan_to_num(trial.scores, nan=-np.inf).argmax()] = 1
    return Ensemble.of(trial.networks, weights)
