"""Simulated outcomes over the real measurements: the evidence on which SALMON's defaults are settled.

Run ``python -m benchmarks.simulations``. No real outcome is read. Each draw invents a hazard, simulates
the training patients' follow-up from it, and scores the test patients on many fresh simulations, so that
the figures show the models and not the luck of one test set.
"""

import argparse
import itertools

import numpy as np
import pandas as pd

import salmonlib as sl
from benchmarks.cohorts import outcome
from salmonlib.core.cache import Cache
from salmonlib.features.covariates import CovariateEncoder
from salmonlib.stats.splits import make_splits

SIGNALS = ("none", "linear", "non-linear", "diffuse")
#: The share of patients who die, and the standard deviation of the omics' log hazard.
SETTINGS = {
    "few deaths, weak": (0.13, 0.5),
    "few deaths, strong": (0.13, 1.0),
    "many deaths, strong": (0.4, 1.0),
}
CLINICAL_EFFECT = 0.65
MODELS = {
    "salmon": sl.Salmon,
    "clinical": sl.ClinicalCox,
    "ridge": sl.RidgeCox,
    "elastic-net": sl.ElasticNetCox,
    "cox-nnet": sl.CoxNnet,
    "deepsurv": sl.DeepSurv,
    "forest": sl.SurvivalForest,
}


def standard(values):
    values = np.asarray(values, dtype=float)
    return (values - values.mean(axis=0)) / values.std(axis=0)


def programmes(cohort):
    """By layer, expression programmes that owe nothing to lmQCM: a gene's mean with its nearest genes."""
    found = {}
    for name, table in cohort.layers.items():
        z = standard(table)
        if cohort.kinds[name] != "eigengenes":
            r = z[:, :: max(1, z.shape[1] // 300)].T @ z
            nearest = np.argsort(-r)[:, : 20 if z.shape[1] > 1000 else 5]
            tight = np.argsort(-np.take_along_axis(r, nearest, axis=1).mean(axis=1))[:60]
            z = standard(z[:, nearest[tight]].mean(axis=2))
        found[name] = z
    return found


def log_hazard(cohort, sources, signal, strength, rng):
    covariates = standard(CovariateEncoder().fit(cohort.clinical).transform(cohort.clinical))
    hazard = CLINICAL_EFFECT * standard(covariates @ rng.uniform(0.3, 1, covariates.shape[1]))
    layers = rng.choice(list(cohort.layers), rng.integers(1, 3), replace=False)
    picked = [
        sources[layer][:, rng.integers(sources[layer].shape[1])]
        for layer in np.resize(np.repeat(layers, 2), 4)
    ]
    a, b, c, d = np.clip(picked, -3, 3)
    if signal == "linear":
        omics = rng.choice([-1, 1], 4) @ np.array([a, b, c, d])
    elif signal == "non-linear":
        omics = standard(a * b) + standard(np.abs(c)) + standard(d > 0.5)
    elif signal == "diffuse":
        omics = sum(
            standard(standard(cohort.layers[n]) @ rng.normal(size=cohort.layers[n].shape[1])) for n in layers
        )
    else:
        return hazard
    return hazard + strength * standard(omics)


def draws(cohort, count, seed):
    """Yield a description, a simulated cohort, a split, and a function that scores the test patients' risks."""
    sources, splits = programmes(cohort), make_splits(np.arange(len(cohort)) % 2, 5)
    for number, (signal, setting, draw) in enumerate(itertools.product(SIGNALS, SETTINGS, range(count))):
        rng, (share, strength), split = (
            np.random.default_rng([seed, number]),
            SETTINGS[setting],
            splits[draw % 5],
        )
        hazard = log_hazard(cohort, sources, signal, strength, rng)
        (time, event), *fresh = (outcome(hazard, share, rng) for _ in range(41))

        def score(risk, fresh=fresh, test=split[1]):
            return np.mean([sl.concordance_index(t[test], e[test], risk) for t, e in fresh], axis=0)

        yield {"signal": signal, "setting": setting}, cohort.replace(time=time, event=event), split, score


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohort", default="tcga-brca")
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--models", nargs="+", default=list(MODELS), choices=list(MODELS))
    options, rows = parser.parse_args(), []
    for names, cohort, split, score in draws(sl.load_cohort(options.cohort), options.draws, options.seed):
        results = {
            name: sl.cross_validate(MODELS[name](), cohort, [split], cache=Cache()) for name in options.models
        }
        rows.append(names | {name: score(result.predictions["risk"]) for name, result in results.items()})
    table = pd.DataFrame(rows)
    for by in (["signal", "setting"], "signal"):
        print(table.groupby(by, sort=False)[options.models].mean().round(3).to_string(), end="\n\n")


if __name__ == "__main__":
    main()
