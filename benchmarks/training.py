"""The paper's network on many folds through ``cross_validate``, beside a plain torch loop.

The loop is a careful one: its risk sets are matrices made once per batch, and it runs on one thread, which is
the faster for so small a network.
"""

import numpy as np

from benchmarks.cohorts import outcome

SMALL = {"repeats": 1}
RATE = 0.01


def make_input(repeats=50, patients=583):
    """Inputs of the paper's shape: 57 and 12 eigengenes, and five covariates."""
    from salmonlib.stats.splits import make_splits

    x = np.random.default_rng(0).normal(size=(patients, 74))
    time, event = outcome(0.6 * x[:, 0] + 0.6 * x[:, -1])
    return {"x": x, "time": time, "event": event, "splits": make_splits(event, 5, repeats)}


def as_cohort(data):
    import pandas as pd

    import salmonlib as sl

    table = pd.DataFrame(data["x"]).add_prefix("x")
    layers = {"mrna": table.iloc[:, :57], "mirna": table.iloc[:, 57:69]}
    return sl.Cohort(
        layers, table.iloc[:, 69:], data["time"], data["event"], dict.fromkeys(layers, "eigengenes")
    )


def ours(data):
    import salmonlib as sl

    result = sl.cross_validate(sl.Salmon.as_published(learning_rate=RATE), as_cohort(data), data["splits"])
    return result.scores["concordance"].to_numpy()


def peer(data):
    import torch
    from lifelines.utils import concordance_index

    torch.set_num_threads(1)
    time, event = data["time"], data["event"]
    return [
        concordance_index(time[test], -_one(data, train)[test], event[test]) for train, test in data["splits"]
    ]


def _one(data, train):
    import torch
    from torch import nn

    seen = data["x"][train]
    x = torch.tensor((data["x"] - seen.min(axis=0)) / np.ptp(seen, axis=0), dtype=torch.float32)
    time, event = torch.tensor(data["time"]), torch.tensor(data["event"], dtype=torch.float32)
    batches = [(x[r], (time[r] >= time[r, None]).float(), event[r]) for r in torch.tensor(train).split(256)]
    torch.manual_seed(666)
    mrna, mirna, head = layers = nn.ModuleList([nn.Linear(57, 8), nn.Linear(12, 4), nn.Linear(17, 1)])
    optimiser = torch.optim.Adam(layers.parameters(), RATE)

    def risk(rows):
        hidden = [mrna(rows[:, :57]).sigmoid(), mirna(rows[:, 57:69]).sigmoid(), rows[:, 69:]]
        return head(torch.cat(hidden, 1)).sigmoid()[:, 0]

    for _ in range(100):
        for rows, at_risk, died in batches:
            r = risk(rows)
            loss = -((r - torch.log(at_risk @ r.exp())) * died).mean()
            optimiser.zero_grad()
            (loss + 1e-5 * sum(w.abs().sum() for w in layers.parameters())).backward()
            optimiser.step()
    return risk(x).detach().numpy()


def agree(data, ours, peer):
    gap = np.abs(ours - np.array(peer))
    return gap.mean() < 0.002, f"concordances differ by {gap.mean():.4f} on average, {gap.max():.4f} at most"
