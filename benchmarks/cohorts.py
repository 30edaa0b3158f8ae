"""Simulated inputs of any size, with the correlation structure of tumour expression."""

import numpy as np


def expression(patients, genes, seed=0):
    """A quarter of the genes fall into 60 programmes of unequal size; all share ten weak factors."""
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((patients, genes), np.float32)
    share = 1 / np.arange(2, 62)
    programme = rng.choice(60, genes // 4, p=share / share.sum())
    strength = rng.uniform(1.5, 3, 60)[programme] * rng.uniform(0.2, 1, genes // 4)
    values[:, : genes // 4] += (rng.normal(size=(patients, 60))[:, programme] * strength).astype(np.float32)
    values += rng.standard_normal((patients, 10), np.float32) @ (
        0.2 * rng.standard_normal((10, genes), np.float32)
    )
    values += rng.uniform(2, 12, genes).astype(np.float32)
    return values


def outcome(hazard, share=0.15, seed=0):
    """Follow-up in months with ties, in which about ``share`` of the patients die."""
    rng = np.random.default_rng(seed)
    death, censoring = rng.exponential(np.exp(-hazard)), rng.uniform(0.02, 1, len(hazard))
    censoring *= np.quantile(death / censoring, share)
    return (120 * np.minimum(death, censoring) / censoring.max()).round(2), death <= censoring


def cohort(patients, genes, seed=0):
    """Two layers and two covariates; the hazard follows age and the first gene."""
    import pandas as pd

    import salmonlib as sl

    rng, index = np.random.default_rng(seed), pd.Index([f"P{k}" for k in range(patients)])
    mrna, mirna = expression(patients, genes, seed), expression(patients, 400, seed + 1)
    clinical = pd.DataFrame(
        {"age": rng.normal(60, 12, patients).round(), "stage": rng.integers(1, 5, patients)}, index
    )
    time, event = outcome(clinical["age"].to_numpy() / 25 + 0.3 * mrna[:, 0], 0.25, seed)
    layers = {
        "mrna": pd.DataFrame(mrna, index).add_prefix("g"),
        "mirna": pd.DataFrame(mirna, index).add_prefix("m"),
    }
    return sl.Cohort(layers, clinical, time, event)


def screen(lines, genes, drugs=30, seed=7):
    """One layer. Each drug follows some of the first genes, and a tenth of the responses is missing."""
    import pandas as pd

    import salmonlib as sl

    rng, mrna = np.random.default_rng(seed), expression(lines, genes, seed)
    response = mrna[:, :10] @ rng.normal(0, 0.2, (10, drugs)) + rng.normal(size=(lines, drugs))
    response[rng.random(response.shape) < 0.1] = np.nan
    return sl.DrugScreen({"mrna": pd.DataFrame(mrna).add_prefix("g")}, pd.DataFrame(response).add_prefix("d"))
