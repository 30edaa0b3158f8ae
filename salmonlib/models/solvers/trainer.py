"""The stacked trainer: Adam on every fold, penalty and ensemble member at once.

These networks are so small that a loop over them spends its time in Python. Here they are padded to a
common shape and trained as one, by batched products. A padded weight has a step size of zero.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import torch
from numpy.typing import ArrayLike

from salmonlib.core.device import check_device
from salmonlib.core.parallel import parallel_map
from salmonlib.models.solvers.cox_loss import CoxLoss
from salmonlib.models.solvers.network import Network, forward
from salmonlib.models.solvers.risk_sets import risk_sets

#: About how many numbers a chunk works on in a step: enough to hide Python, few enough to stay in the cache.
_CHUNK = {"cpu": 1_500_000, "cuda": 200_000_000}
_BETAS, _EPSILON = (0.9, 0.999), 1e-8


@dataclass(frozen=True)
class Schedule:
    """How to train. Batches follow the patients' order; ``anneal`` lowers the step to zero along a cosine."""

    epochs: int = 100
    batch_size: int | None = None
    ties: str = "efron"
    anneal: bool = True
    dropout: float = 0.0
    seed: int = 0
    device: str = "cpu"


@dataclass
class Job:
    """A stack of networks at their starting weights, and the patients that it learns from.

    The objective is the loss per patient, plus ``ridge / 2`` times each squared weight and ``lasso`` times
    each absolute one. Those and ``step``, the learning rate, map a weight's name to what broadcasts to it.
    A name that is left out gets zero.
    """

    network: Network
    x: np.ndarray
    time: np.ndarray
    event: np.ndarray
    step: dict[str, ArrayLike]
    ridge: dict[str, ArrayLike] = field(default_factory=dict)
    lasso: dict[str, ArrayLike] = field(default_factory=dict)
    rows: np.ndarray | None = None

    def patients(self) -> np.ndarray:
        """Return the rows of ``x`` to train on."""
        return np.arange(len(self.x)) if self.rows is None else self.rows


def train(jobs: Sequence[Job], schedule: Schedule) -> list[Network]:
    """Train every job's networks, each as if it were alone.

    A job's padded shape follows from that job only, and chunks do not depend on the number of workers. So
    neither another fold's data nor the machine's cores can change even the rounding of a result.
    """
    check_device(schedule.device)
    alike = defaultdict(list)
    for number, job in enumerate(jobs):
        alike[_shape(job, schedule)].append(number)
    chunks = []
    for shape, numbers in alike.items():
        most = max(1, _CHUNK[torch.device(schedule.device).type] // shape.work())
        chunks += [(shape, part.tolist()) for part in np.array_split(numbers, math.ceil(len(numbers) / most))]
    chunks.sort(key=lambda chunk: -chunk[0].work() * len(chunk[1]))
    tasks = [(shape, [jobs[number] for number in numbers]) for shape, numbers in chunks]
    trained: dict[int, Network] = {}
    for (_, numbers), networks in zip(
        chunks, parallel_map(partial(_train_chunk, schedule), tasks), strict=True
    ):
        trained.update(zip(numbers, networks, strict=True))
    return [trained[number] for number in range(len(jobs))]


@dataclass(frozen=True)
class _Shape:
    """The padded sizes that jobs must share to be stacked."""

    weights: tuple[tuple[str, tuple[int, ...]], ...]
    columns: tuple[int, ...]
    batches: tuple[int, ...]
    activation: str
    squash: bool

    def work(self) -> int:
        units = sum(math.prod(shape) for name, shape in self.weights if name.endswith("bias"))
        return max(self.batches) * (sum(self.columns) // 2 + 3 * units)


def _padded(size: int, unit: int) -> int:
    return max(1, math.ceil(size / unit)) * unit


def _batches(job: Job, schedule: Schedule) -> list[np.ndarray]:
    rows = job.patients()
    size = schedule.batch_size or len(rows)
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _shape(job: Job, schedule: Schedule) -> _Shape:
    network = job.network
    weights = tuple(
        (name, (*value.shape[:-1], _padded(value.shape[-1], 8)) if _reads_inputs(name) else value.shape)
        for name, value in sorted(network.weights.items())
    )
    columns = tuple(_padded(len(part), 8) for part in (network.direct, *network.branches))
    batches = tuple(_padded(len(rows) + 1, 16) for rows in _batches(job, schedule))
    return _Shape(weights, columns, batches, network.activation, network.squash)


def _reads_inputs(name: str) -> bool:
    return name == "direct" or name.endswith(".0.weight")


def _train_chunk(schedule: Schedule, task: tuple[_Shape, list[Job]]) -> list[Network]:
    shape, jobs = task
    batches = [_stack_batch(shape, jobs, number, schedule) for number in range(len(shape.batches))]
    flat, step, ridge, lasso = (
        torch.as_tensor(a, device=schedule.device) for a in _stack_weights(shape, jobs)
    )
    has_ridge, has_lasso = bool(ridge.any()), bool(lasso.any())
    weights = {name: view.requires_grad_() for name, view in _views(flat, shape, len(jobs)).items()}
    mean, square = torch.zeros_like(flat), torch.zeros_like(flat)
    dropout = (
        partial(_drop, schedule.dropout, np.random.default_rng(schedule.seed)) if schedule.dropout else None
    )
    steps = schedule.epochs * len(batches)
    with torch.enable_grad():
        for done in range(steps):
            inputs, loss = batches[done % len(batches)]
            total = loss(forward(weights, inputs, shape.activation, shape.squash, dropout)).sum()
            gradient = torch.cat(
                [part.reshape(-1) for part in torch.autograd.grad(total, list(weights.values()))]
            )
            with torch.no_grad():
                if has_ridge:
                    gradient.addcmul_(ridge, flat)
                if has_lasso:
                    gradient.addcmul_(lasso, flat.sign())
                mean.lerp_(gradient, 1 - _BETAS[0])
                square.mul_(_BETAS[1]).addcmul_(gradient, gradient, value=1 - _BETAS[1])
                unbias = math.sqrt(1 - _BETAS[1] ** (done + 1))
                rate = (1 + math.cos(math.pi * done / steps)) / 2 if schedule.anneal else 1
                rate *= unbias / (1 - _BETAS[0] ** (done + 1))
                flat.addcdiv_(mean * step, square.sqrt().add_(_EPSILON * unbias), value=-rate)
    views = _views(flat.detach().cpu().numpy(), shape, len(jobs))
    return [
        replace(
            job.network,
            weights={n: views[n][k, ..., : w.shape[-1]].copy() for n, w in job.network.weights.items()},
        )
        for k, job in enumerate(jobs)
    ]


def _views(flat, shape: _Shape, sets: int) -> dict:  # type: ignore[no-untyped-def]
    """Cut one flat array or tensor into the named weights, so that Adam's update is a few operations."""
    views, start = {}, 0
    for name, size in shape.weights:
        stop = start + sets * math.prod(size)
        views[name], start = flat[start:stop].reshape(sets, *size), stop
    return views


def _stack_weights(shape: _Shape, jobs: list[Job]) -> np.ndarray:
    """Return the starting weights, steps, ridge and lasso penalties, each as one flat array."""
    stacked = np.zeros((4, len(jobs) * sum(math.prod(size) for _, size in shape.weights)), np.float32)
    for flat, values in zip(
        stacked, zip(*[(j.network.weights, j.step, j.ridge, j.lasso) for j in jobs], strict=True), strict=True
    ):
        views = _views(flat, shape, len(jobs))
        for k, named in enumerate(values):
            for name, value in named.items():
                views[name][k, ..., : jobs[k].network.weights[name].shape[-1]] = value
    return stacked


def _stack_batch(
    shape: _Shape, jobs: list[Job], number: int, schedule: Schedule
) -> tuple[list[torch.Tensor], CoxLoss]:
    size = shape.batches[number]
    inputs, all_sets = [np.zeros((len(jobs), width, size), np.float32) for width in shape.columns], []
    for k, job in enumerate(jobs):
        rows = _batches(job, schedule)[number]
        all_sets.append(sets := risk_sets(job.time[rows], job.event[rows], schedule.ties))
        ordered = job.x[rows[sets.order]].T
        for stacked, columns in zip(inputs, (job.network.direct, *job.network.branches), strict=True):
            stacked[k, : len(columns), 1 : len(rows) + 1] = ordered[columns]
    loss = CoxLoss(all_sets, size, _padded(max(len(sets.deaths) for sets in all_sets), 16), schedule.device)
    return [torch.as_tensor(array, device=schedule.device) for array in inputs], loss


def _drop(share: float, rng: np.random.Generator, hidden: torch.Tensor) -> torch.Tensor:
    """Apply dropout with one mask for the whole stack, so that no network's draws depend on the others."""
    mask = (rng.random(hidden.shape[1:], np.float32) >= share) / np.float32(1 - share)
    return hidden * torch.as_tensor(mask, dtype=hidden.dtype, device=hidden.device)
