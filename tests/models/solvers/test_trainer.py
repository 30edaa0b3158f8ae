import numpy as np
import pytest
import torch
from torch import nn

from salmonlib import InputError, Salmon
from salmonlib.models.solvers.network import Network, torch_start
from salmonlib.models.solvers.trainer import Job, Schedule, train


def job(patients, width, seed, rates=(0.01,), units=(4,)):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(patients, width + 2))
    time, event = np.ceil(rng.exponential(9 * np.exp(-x[:, 0]))), rng.random(patients) < 0.6
    weights = {
        name: value.repeat(len(rates), axis=0)
        for name, value in torch_start(2, ((width, *units),), 5).items()
    }
    step = {name: np.reshape(rates, (-1,) + (1,) * (value.ndim - 1)) for name, value in weights.items()}
    network = Network(width + np.arange(2), [np.arange(width)], weights, "sigmoid", squash=True)
    return Job(network, x, time, event, step, dict.fromkeys(weights, 1e-3), dict.fromkeys(weights, 1e-5))


def plain_loop(job, rate, epochs, batch):
    """The same network from torch's own parts, with the risk sets as a matrix."""
    torch.manual_seed(5)
    branch, head = nn.Linear(len(job.network.branches[0]), 4), nn.Linear(6, 1)
    weights = [*branch.parameters(), *head.parameters()]
    optimiser = torch.optim.Adam(weights, rate, weight_decay=1e-3)
    x, time, event = (torch.tensor(a, dtype=torch.float32) for a in (job.x, job.time, job.event))

    def risk(rows):
        return torch.sigmoid(head(torch.cat([torch.sigmoid(branch(rows[:, :-2])), rows[:, -2:]], 1)))[:, 0]

    for _ in range(epochs):
        for rows, t, e in zip(x.split(batch), time.split(batch), event.split(batch), strict=True):
            r = risk(rows)
            loss = -((r - torch.log((r.exp() * (t >= t[:, None])).sum(1))) * e).mean()
            optimiser.zero_grad()
            (loss + 1e-5 * sum(w.abs().sum() for w in weights)).backward()
            optimiser.step()
    return risk(x).detach().numpy()


def test_jobs_of_unequal_folds_equal_plain_torch_on_each():
    jobs = [job(70, 5, 0, (0.01, 0.03)), job(75, 7, 1, (0.02, 0.005)), job(41, 12, 2)]
    for each, trained in zip(jobs, train(jobs, Schedule(30, 32, "breslow", anneal=False)), strict=True):
        expected = [plain_loop(each, rate, 30, 32) for rate in each.step["bias"].ravel()]
        np.testing.assert_allclose(trained.risk(each.x), expected, atol=1e-4)
        assert np.abs(trained.risk(each.x) - each.network.risk(each.x)).max() > 0.05


def test_a_job_among_others_equals_the_same_one_trained_alone():
    jobs, schedule = [job(70 + k, 5 + k % 3, k, units=(4, 3)) for k in range(6)], Schedule(25, dropout=0.2)
    for each, stacked in zip(jobs, train(jobs, schedule), strict=True):
        np.testing.assert_allclose(stacked.risk(each.x), train([each], schedule)[0].risk(each.x), atol=1e-6)


@pytest.mark.parametrize("columns", [[0, 2], [6], [1, 5]])
def test_recomputing_only_the_changed_parts_equals_the_whole_network(columns):
    each = job(20, 5, 0, (0.1, 0.2), (4, 3))
    changes = np.random.default_rng(0).normal(size=(3, 20, len(columns)))
    expected = [each.network.risk(each.x + change @ np.eye(7)[columns]) for change in changes]
    np.testing.assert_allclose(
        each.network.risk_after(each.x, np.array(columns), changes), np.stack(expected, 1)
    )


def test_an_absent_gpu_is_refused(cohort):
    with pytest.raises(InputError, match="device=cpu"):
        Salmon(device="cuda:99").fit(cohort)


@pytest.mark.parametrize("activation", ["relu", "sigmoid", "silu", "tanh"])
def test_deep_networks_equal_plain_torch_with_every_activation(activation):
    each = job(60, 11, 3, units=(5, 3))
    each.network.activation, each.network.squash, each.ridge, each.lasso = activation, False, {}, {}
    # The loss ignores a shift of every risk, so Adam would move these by their gradients' rounding.
    each.step["bias"] = each.step["0.1.bias"] = 0
    torch.manual_seed(5)
    first, second, head = layers = nn.ModuleList([nn.Linear(11, 5), nn.Linear(5, 3), nn.Linear(5, 1)])
    second.bias.requires_grad = False
    unit, optimiser = getattr(nn.functional, activation), torch.optim.Adam(layers.parameters(), 0.01)
    x, time, event = (torch.tensor(a, dtype=torch.float32) for a in (each.x, each.time, each.event))
    for _ in range(11):
        risk = head(torch.cat([unit(second(unit(first(x[:, :-2])))), x[:, -2:]], 1))[:, 0]
        optimiser.zero_grad()
        (-((risk - torch.log((risk.exp() * (time >= time[:, None])).sum(1))) * event).mean()).backward()
        optimiser.step()
    ours = train([each], Schedule(10, ties="breslow", anneal=False))[0].risk(each.x)[0]
    np.testing.assert_allclose(ours - ours.mean(), (risk - risk.mean()).detach(), atol=1e-4)
