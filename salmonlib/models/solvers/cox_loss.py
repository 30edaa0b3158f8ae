"""The Cox loss in torch, for many networks on many training sets at once."""

from collections.abc import Sequence

import numpy as np
import torch

from salmonlib.models.solvers.risk_sets import RiskSets


class CoxLoss:
    """Minus the log partial likelihood, per patient, of one batch from each training set.

    A batch's patients fill rows 1 onward in the order of its risk sets, and the other of the ``rows`` are
    padding. Row 0 stands for "nobody". Padding comes after every risk set, so it is in no sum.
    """

    def __init__(self, batches: Sequence[RiskSets], rows: int, deaths: int, device: str = "cpu") -> None:
        # By row: each death's weight in the loss, and minus infinity for what is not a patient.
        died = np.zeros((len(batches), 1, rows), np.float32)
        absent = np.full_like(died, -np.inf)
        # By death: that weight again, and `RiskSets.tied`, `last` and `before`.
        counts, tied = np.zeros((2, len(batches), 1, deaths), np.float32)
        ends = np.ones((2, len(batches), 1, deaths), np.int64)
        for k, sets in enumerate(batches):
            size, count = len(sets.order), len(sets.deaths)
            absent[k, 0, 1 : size + 1] = 0
            died[k, 0, sets.deaths + 1] = counts[k, 0, :count] = 1 / size
            tied[k, 0, :count] = sets.tied
            ends[:, k, 0, :count] = sets.last + 1, sets.before + 1
        self.has_ties = bool(tied.any())
        self.died, self.absent, self.ends, self.tied, self.counts = (
            torch.as_tensor(array, device=device) for array in (died, absent, ends, tied, counts)
        )

    def __call__(self, risk: torch.Tensor) -> torch.Tensor:
        """Return the loss (training sets, networks) of risks (training sets, networks, rows)."""
        risk = risk - (risk.detach() + self.absent).amax(dim=2, keepdim=True)
        running = torch.exp(risk + self.absent).cumsum(dim=2)
        last, before = self.ends.expand(-1, -1, risk.shape[1], -1)
        total = running.gather(2, last)
        if self.has_ties:
            total = torch.lerp(total, running.gather(2, before), self.tied.to(risk.dtype))
        return (torch.log(total + 1e-30) * self.counts).sum(dim=2) - (risk * self.died).sum(dim=2)
