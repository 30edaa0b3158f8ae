"""The stacked trainer: Adam on every fold, penalty and ensemble member at once.

These networks are so small that a loop over them spends its time in Python. Here they are padded to a
common shape and trained as one, by batched products. A padded weight has a step size of zero.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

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
    """Train every job's networks, each as if it were alone.

    A job's padded shape follows from that job only, and chunks do not depend on the number of workers. So
    neither another fold's data nor the machine's cores can change even the rounding of a result.
    """
    check_device(schedule.device)
    by_shape = defaultdict(list)
    for number, job in enumerate(jobs):
        by_shape[_shape(job, schedule)].append(number)

    chunks = []
    for shape, numbers in by_shape.items():
        most = max(1, _CHUNK[torch.device(schedule.device).type] // shape.work())
        for part in np.array_split(numbers, math.ceil(len(numbers) / most)):
            chunks.append(_Chunk(shape, part.tolist(), [jobs[number] for number in part]))
    chunks.sort(key=lambda chunk: -chunk.shape.work() * len(chunk.jobs))  # The longest start first.

    trained: dict[int, Network] = {}
    for networks in parallel_map(partial(_train_chunk, schedule), chunks):
        trained |= networks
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


class _Chunk(NamedTuple):
    """Jobs of one shape that are trained together, and their positions among all the jobs."""

    shape: _Shape
    numbers: list[int]
    jobs: list[Job]


def _padded(size: int, unit: int) -> int:
    return max(1, math.ceil(size / unit)) * unit


def _batches(job: Job, schedule: Schedule) -> list[np.ndarray]:
    rows = np.arange(len(job.x)) if job.rows is None else job.rows
    size = schedule.batch_size or len(rows)
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _shape(job: Job, schedule: Schedule) -> _Shape:
    network, weights = job.network, []
    for name, value in sorted(network.weights.items()):
        *leading, width = value.shape
        if name == "direct" or name.endswith(".0.weight"):  # These read the inputs, which are padded.
            width = _padded(width, 8)
        weights.append((name, (*leading, width)))
    columns = tuple(_padded(len(part), 8) for part in (network.direct, *network.branches))
    batches = tuple(_padded(len(rows) + 1, 16) for rows in _batches(job, schedule))
    return _Shape(tuple(weights), columns, batches, network.activation, network.squash)


def _train_chunk(schedule: Schedule, chunk: _Chunk) -> dict[int, Network]:
    shape, numbers, jobs = chunk
    batches = [_stack_batch(chunk, number, schedule) for number in range(len(shape.batches))]
    flat = _flattened(chunk, [job.network.weights for job in jobs], schedule.device)
    step = _flattened(chunk, [job.step for job in jobs], schedule.device)
    ridge = _flattened(chunk, [job.ridge for job in jobs], schedule.device)
    lasso = _flattened(chunk, [job.lasso for job in jobs], schedule.device)
    towards = _flattened(chunk, [job.towards for job in jobs], schedule.device)
    has_ridge, has_lasso = bool(ridge.any()), bool(lasso.any())
    weights = {name: view.requires_grad_() for name, view in _views(chunk, flat).items()}
    dropout = None
    if schedule.dropout:
        dropout = partial(_drop, schedule.dropout, np.random.default_rng(schedule.seed))

    mean, square = torch.zeros_like(flat), torch.zeros_like(flat)
    steps = schedule.epochs * len(batches)
    for done in range(steps):
        inputs, loss = batches[done % len(batches)]
        with torch.enable_grad():
            total = loss(forward(weights, inputs, shape.activation, shape.squash, dropout)).sum()
        parts = torch.autograd.grad(total, list(weights.values()))
        gradient = torch.cat([part.reshape(-1) for part in parts])
        if has_ridge:
            gradient.addcmul_(ridge, flat - towards)
        if has_lasso:
            gradient.addcmul_(lasso, flat.sign())
        # Adam, written out because each weight has its own step, which torch's optimiser cannot take.
        mean.lerp_(gradient, 1 - _BETAS[0])
        square.mul_(_BETAS[1]).addcmul_(gradient, gradient, value=1 - _BETAS[1])
        unbias = math.sqrt(1 - _BETAS[1] ** (done + 1))
        rate = (1 + math.cos(math.pi * done / steps)) / 2 if schedule.anneal else 1
        rate *= unbias / (1 - _BETAS[0] ** (done + 1))
        flat.addcdiv_(mean * step, square.sqrt().add_(_EPSILON * unbias), value=-rate)

    padded, trained = _views(chunk, flat.cpu().numpy()), {}
    for k, job in enumerate(jobs):
        own = {name: _unpadded(padded[name][k], start).copy() for name, start in job.network.weights.items()}
        trained[numbers[k]] = replace(job.network, weights=own)
    return trained


def _views(chunk: _Chunk, flat: Any) -> dict[str, Any]:
    """Cut one flat array or tensor into the named weights, so that Adam's update is a few operations."""
    views, start = {}, 0
    for name, size in chunk.shape.weights:
        stop = start + len(chunk.jobs) * math.prod(size)
        views[name] = flat[start:stop].reshape(len(chunk.jobs), *size)
        start = stop
    return views


def _unpadded(padded: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return padded[..., : weight.shape[-1]]


def _flattened(chunk: _Chunk, values: Sequence[Mapping[str, ArrayLike]], device: str) -> torch.Tensor:
    """Lay each job's values, by weight's name, out in one flat tensor. The padding is zero."""
    flat = np.zeros(len(chunk.jobs) * sum(math.prod(size) for _, size in chunk.shape.weights), np.float32)
    views = _views(chunk, flat)
    for k, job in enumerate(chunk.jobs):
        for name, value in values[k].items():
            _unpadded(views[name][k], job.network.weights[name])[:] = value
    return torch.as_tensor(flat, device=device)


def _stack_batch(chunk: _Chunk, number: int, schedule: Schedule) -> tuple[list[torch.Tensor], CoxLoss]:
    """Return one batch of every job: its inputs as `forward` takes them, and its loss."""
    size, all_sets = chunk.shape.batches[number], []
    inputs = [np.zeros((len(chunk.jobs), width, size), np.float32) for width in chunk.shape.columns]
    for k, job in enumerate(chunk.jobs):
        rows = _batches(job, schedule)[number]
        sets = risk_sets(job.time[rows], job.event[rows], schedule.ties)
        all_sets.append(sets)
        ordered = job.x[rows[sets.order]].T
        for stacked, columns in zip(inputs, (job.network.direct, *job.network.branches), strict=True):
            stacked[k, : len(columns), 1 : len(rows) + 1] = ordered[columns]
    deaths = _padded(max(len(sets.deaths) for sets in all_sets), 16)
    loss = CoxLoss(all_sets, size, deaths, schedule.device)
    return [torch.as_tensor(array, device=schedule.device) for array in inputs], loss


def _drop(share: float, rng: np.random.Generator, hidden: torch.Tensor) -> torch.Tensor:
    """Apply dropout with one mask for the whole stack, so that no network's draws depend on the others."""
    mask = (rng.random(hidden.shape[1:], np.float32) >= share) / np.float32(1 - share)
    return hidden * torch.as_tensor(mask, dtype=hidden.dtype, device=hidden.device)
