"""Judging candidate networks on inner folds, and keeping the best or a weighted average of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from salmonlib.core.storable import Storable
from salmonlib.models.solvers.network import Network
from salmonlib.models.solvers.trainer import Job, Schedule, train
from salmonlib.stats.splits import inner_splits

#: Scores held-out risks (networks, patients), given the times and events. Higher is better.
Judge = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


@dataclass
class Ensemble(Storable):
    """A weighted sum of networks' risks."""

    networks: list[Network]
    weights: list[np.ndarray]
    #: What the model wants to remember of how the weights were chosen.
    notes: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, networks: Sequence[Network], weights: np.ndarray) -> "Ensemble":
        """Keep those of the stacks' networks, taken in order, whose weight is not zero."""
        parts = np.split(weights, np.cumsum([len(network) for network in networks])[:-1])
        used = [
            (network.take(np.flatnonzero(w)), w[w != 0])
            for network, w in zip(networks, parts, strict=True)
            if w.any()
        ]
        return cls([network for network, _ in used], [w for _, w in used])

    def risk(self, x: np.ndarray) -> np.ndarray:
        """Return one risk per row of ``x``."""
        return np.sum(
            [w @ network.risk(x) for network, w in zip(self.networks, self.weights, strict=True)], axis=0
        )

    def risk_after(self, x: np.ndarray, columns: np.ndarray, changes: np.ndarray) -> np.ndarray:
        """Return risks (variants, rows) with each of ``changes`` (variants, rows, columns) added to ``x``."""
        return np.sum(
            [
                w @ n.risk_after(x, columns, changes).swapaxes(0, 1)
                for n, w in zip(self.networks, self.weights, strict=True)
            ],
            axis=0,
        )


@dataclass
class Trial:
    """One training set's candidates: trained on all of it, and on each inner fold with its held-out rows."""

    networks: list[Network]
    inner: list[tuple[list[Network], np.ndarray]]
    scores: np.ndarray


def try_candidates(
    candidates: Sequence[Sequence[Job]], schedule: Schedule, folds: int, judge: Judge
) -> list[Trial]:
    """Train and judge each training set's stacks of candidates, all in one call of the trainer.

    A candidate's score is summed over the inner folds. All are zero if there is nothing to choose between,
    or too few events to choose with.
    """
    splits = [
        inner_splits(stacks[0].event, folds, schedule.seed) if sum(len(s.network) for s in stacks) > 1 else []
        for stacks in candidates
    ]
    jobs = [
        replace(job, rows=rows)
        for stacks, inner in zip(candidates, splits, strict=True)
        for rows in (None, *(rows for rows, _ in inner))
        for job in stacks
    ]
    trained, trials = iter(train(jobs, schedule)), []
    for stacks, inner in zip(candidates, splits, strict=True):
        trial = Trial([next(trained) for _ in stacks], [], np.zeros(sum(len(job.network) for job in stacks)))
        for _, rows in inner:
            networks, job = [next(trained) for _ in stacks], stacks[0]
            trial.inner.append((networks, rows))
            risks = np.vstack([network.risk(job.x[rows]) for network in networks])
            trial.scores += judge(risks, job.time[rows], job.event[rows])
        trials.append(trial)
    return trials


def best_of(trial: Trial) -> Ensemble:
    """Keep the candidate with the highest score; among equals, the first."""
    return Ensemble.of(
        trial.networks, np.eye(len(trial.scores))[np.nan_to_num(trial.scores, nan=-np.inf).argmax()]
    )
