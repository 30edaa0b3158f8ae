"""One tuned five-fold cross-validation of DeepSurv, beside pycox with the same network, grid and epochs."""

import numpy as np

from benchmarks import training

SMALL = {"repeats": 1, "epochs": 2}
DECAYS, LIGHT_DECAY = (10, 40, 160, 640, 5000), 3


def make_input(repeats=1, epochs=100):
    from salmonlib.stats.splits import inner_splits

    data = training.make_input(repeats)
    return data | {
        "epochs": epochs,
        "inner": [inner_splits(data["event"][train], 5, 0) for train, _ in data["splits"]],
    }


def ours(data):
    import salmonlib as sl

    model = sl.DeepSurv(decays=DECAYS, epochs=data["epochs"], units=(16, 16), dropout=0.1, learning_rate=0.01)
    return sl.cross_validate(model, training.as_cohort(data), data["splits"]).scores["concordance"].to_numpy()


def peer(data):
    import torch
    from lifelines.utils import concordance_index

    torch.set_num_threads(1)
    time, event, scores = data["time"], data["event"], []
    for (train, test), inner in zip(data["splits"], data["inner"], strict=True):
        x = ((data["x"] - data["x"][train].mean(axis=0)) / data["x"][train].std(axis=0)).astype(np.float32)

        def patients(rows, x=x):
            return x[rows], (time[rows].astype(np.float32), event[rows].astype(np.float32))

        losses = [
            sum(
                _fit(*patients(train[a]), decay, data["epochs"]).score_in_batches(*patients(train[b]))["loss"]
                for a, b in inner
            )
            for decay in DECAYS
        ]
        risk = _fit(*patients(train), DECAYS[np.argmin(losses)], data["epochs"]).predict(x[test])[:, 0]
        scores.append(concordance_index(time[test], -risk, event[test]))
    return scores


def _fit(x, target, decay, epochs):
    import torch
    import torchtuples
    from pycox.models import CoxPH

    torch.manual_seed(0)
    net = torchtuples.practical.MLPVanilla(
        x.shape[1], [16, 16], 1, batch_norm=False, dropout=0.1, output_bias=False
    )
    # pycox averages its loss over the events. The grid's decay is for the omics' weights only.
    first, events = next(net.parameters()), target[1].sum()
    extra = torch.tensor([decay - LIGHT_DECAY] * 69 + [0] * 5) / events
    first.register_hook(lambda gradient: gradient + extra * first.detach())
    model = CoxPH(net, torch.optim.Adam(net.parameters(), 0.01, weight_decay=LIGHT_DECAY / events))
    model.fit(x, target, batch_size=len(x), epochs=epochs, verbose=False)
    return model


def agree(data, ours, peer):
    """The starting weights and the dropout differ, so only the means can agree."""
    return ours.mean() > np.mean(
        peer
    ) - 0.02, f"mean concordance {ours.mean():.3f} against {np.mean(peer):.3f}"
