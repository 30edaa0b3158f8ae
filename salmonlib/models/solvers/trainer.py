"""Training many small Cox networks: every fold, penalty and ensemble member.

These networks are so small that a library for large ones spends its time between the operations. So each job is
laid out in plain arrays here, and `training_loop` trains it in one compiled call, which leaves Python free.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from salmonlib.core.parallel import parallel_map
from salmonlib.models.solvers.network import Network
from salmonlib.models.solvers.risk_sets import risk_sets


@dataclass(frozen=True)
class Schedule:
    """How to train. Batches follow the patients' order; ``anneal`` lowers the step to zero along a cosine."""

    epochs: int = 100
    batch_size: int | None = None
    ties: str = "efron"
    anneal: bool = True
    dropout: float = 0.0
    seed: int = 0


@dataclass
class Job:
    """A stack of networks at their starting weights, and the patients that it learns from.

    The objective is the loss per patient, plus ``ridge / 2`` times each weight's squared distance from
    ``towards`` and ``lasso`` times each absolute weight. Those and ``step``, the learning rate, map a weight's
    name to what broadcasts to it. A name that is left out gets zero.
    """

    network: Network
    x: np.ndarray
    time: np.ndarray
    event: np.ndarray
    step: dict[str, ArrayLike]
    ridge: dict[str, ArrayLike] = field(default_factory=dict)
    lasso: dict[str, ArrayLike] = field(default_factory=dict)
    towards: dict[str, ArrayLike] = field(default_factory=dict)
    #: The rows of ``x`` to train on; by default all.
    rows: np.ndarray | None = None


def train(jobs: Sequence[Job], schedule: Schedule) -> list[Network]:
    """Train every job's networks. Neither another job nor the number of workers can change a result."""
    return parallel_map(partial(_train, schedule), jobs)


def _train(schedule: Schedule, job: Job) -> Network:
    from salmonlib.models.solvers import training_loop as loop

    layout = _Layout(job.network)
    rows = np.arange(len(job.x)) if job.rows is None else job.rows
    size, batches = schedule.batch_size or len(rows), []
    for start in range(0, len(rows), size):
        own = rows[start : start + size]
        sets = risk_sets(job.time[own], job.event[own], schedule.ties)
        values = np.zeros((layout.rows, math.ceil((len(own) + 1) / loop.LANES) * loop.LANES), np.float32)
        values[layout.inputs, 1 : len(own) + 1] = job.x[own[sets.order]].T[layout.columns]
        values[layout.ones] = 1
        batches.append(
            loop.Batch(values, len(own), sets.deaths + 1, sets.last + 1, sets.before + 1, sets.tied)
        )

    steps = schedule.epochs * len(batches)
    rates = (1 + np.cos(np.pi * np.arange(steps) / steps)) / 2 if schedule.anneal else np.ones(steps)
    weights = layout.flat(job.network.weights)
    settings = np.stack([layout.flat(each) for each in (job.step, job.ridge, job.lasso, job.towards)], axis=1)
    rng = np.random.default_rng(schedule.seed)
    loop.descend(weights, settings, layout.layers, loop.joined(batches), rates, float(schedule.dropout), rng)
    return replace(job.network, weights={name: weights[:, at] for name, at in layout.places.items()})


class _Layout:
    """Where a network's parts lie in the loop's table of values, and in its vector of weights."""

    def __init__(self, network: Network) -> None:
        from salmonlib.models.solvers import training_loop as loop

        self.networks, self.columns = len(network), np.concatenate([network.direct, *network.branches])
        #: The rows that hold those columns of the inputs, and those that hold ones.
        self.inputs: list[int] = []
        self.ones: list[int] = []
        self.places: dict[str, np.ndarray] = {}
        self.rows = self.size = 0

        heads = [network.weights[f"{branch}.head"].shape[1] for branch in range(len(network.branches))]
        ends, layers = np.cumsum([0, *heads]), []
        top = self._run(ends[-1], len(network.direct))
        for branch, columns in enumerate(network.branches):
            source, hidden, names = self._run(0, len(columns)), 0, network.layer_names(branch)
            for name in names:
                _, units, inputs = network.weights[f"{name}.weight"].shape
                target = top + ends[branch] if name == names[-1] else self._run(units, 0)
                activation = getattr(loop, network.activation.upper())
                layers.append((source, inputs + 1, hidden, target, units, self.size, activation))
                places = self._weights(units * (inputs + 1)).reshape(units, -1)
                self.places |= {f"{name}.weight": places[:, :-1], f"{name}.bias": places[:, -1]}
                source, hidden = target, units
        output = loop.SIGMOID if network.squash else loop.IDENTITY
        layers.append((top, ends[-1] + len(network.direct) + 1, ends[-1], self.rows, 1, self.size, output))
        self.places |= {f"{branch}.head": self._weights(units) for branch, units in enumerate(heads)}
        self.places |= {"direct": self._weights(len(network.direct)), "bias": self._weights(1)}
        self.rows += 1
        self.layers = np.array(layers, loop.LAYER)

    def _run(self, units: int, inputs: int) -> int:
        """Set aside the rows that one layer reads, and return the first."""
        first, self.rows = self.rows, self.rows + units + inputs + 1
        self.inputs += range(first + units, self.rows - 1)
        self.ones.append(self.rows - 1)
        return first

    def _weights(self, count: int) -> np.ndarray:
        self.size += count
        return np.arange(self.size - count, self.size)

    def flat(self, values: Mapping[str, ArrayLike]) -> np.ndarray:
        """Lay values, by weight's name, out as (networks, weights). Those that are not named are zero."""
        flat = np.zeros((self.networks, self.size), np.float32)
        for name, value in values.items():
            flat[:, self.places[name]] = value
        return flat
