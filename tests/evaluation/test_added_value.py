import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

import salmonlib as sl
from salmonlib.models.cox import expected_events


def simulated(seed, patients=100, genes=30, mirror=0.0, effect=0.0):
    """The genes follow two covariates by `mirror`. Ten also follow a factor, which has an `effect` on the hazard."""
    rng = np.random.default_rng(seed)
    clinical, factor = rng.normal(size=(patients, 3)), rng.normal(size=patients)
    values = rng.normal(size=(patients, genes)) + mirror * clinical[:, :2] @ rng.normal(size=(2, genes))
    values[:, :10] += bool(effect) * factor[:, None]
    death = rng.exponential(50 * np.exp(-clinical @ [0.9, 0.5, 0] - effect * factor))
    end = rng.uniform(0, 100, patients)
    outcome = pd.Series(np.minimum(death, end)), pd.Series(death < end)
    return sl.Cohort({"mrna": pd.DataFrame(values)}, pd.DataFrame(clinical, columns=list("abc")), *outcome)


def martingale_residuals(cohort):
    frame = cohort.clinical.assign(time=cohort.time, event=cohort.event)
    fitter = CoxPHFitter().fit(frame, "time", "event")
    return fitter, fitter.compute_residuals(frame, "martingale")["martingale"].sort_index().to_numpy()


def test_the_residuals_are_those_of_lifelines():
    cohort = simulated(0)
    fitter, theirs = martingale_residuals(cohort)
    expected = expected_events(cohort.clinical.to_numpy() @ fitter.params_.to_numpy(), *cohort.outcome())
    np.testing.assert_allclose(cohort.event - expected, theirs, atol=1e-6)


def test_it_agrees_with_a_plain_permutation_of_the_profiles():
    ours, theirs, rng = [], [], np.random.default_rng(0)
    for seed in range(12):
        cohort = simulated(seed, 300, effect=0.15)
        residuals, genes = martingale_residuals(cohort)[1], cohort.layers["mrna"].to_numpy()
        genes = genes.clip(*np.quantile(genes, [0.05, 0.95], axis=0))
        genes = (genes - genes.mean(axis=0)) / genes.std(axis=0)
        draws = rng.permuted(np.tile(residuals, (2000, 1)), axis=1)
        theirs.append(np.mean(np.square(draws @ genes).sum(axis=1) >= np.square(residuals @ genes).sum()))
        ours.append(sl.added_value(cohort, flips=2000).p)
    assert np.ptp(theirs) > 0.3
    assert np.abs(np.subtract(ours, theirs)).mean() < 0.03


@pytest.mark.parametrize(("genes", "mirror"), [(30, 2.0), (600, 0.0), (600, 1.0)])
def test_its_level_holds_with_genes_that_only_mirror_covariates(genes, mirror):
    p = np.array([sl.added_value(simulated(seed, 80, genes, mirror), flips=99).p for seed in range(150)])
    assert (p <= 0.05).mean() <= 0.09
    assert p.mean() == pytest.approx(0.5, abs=0.07)


def test_it_tells_the_layer_with_the_signal_and_copes_with_gaps(cohort):
    layers = {"mrna": cohort.layers["mrna"].iloc[30:], "mirna": cohort.layers["mirna"]}
    found = sl.added_value(cohort.replace(layers=layers | {"flat": 0 * layers["mirna"]}), flips=999)
    assert found.p == found.layers.at["mrna", "p"] == 0.001
    assert found.layers.at["mrna", "p_holm"] == 0.002 and found.layers.at["mirna", "p"] > 0.05
    assert found.layers["patients"].tolist() == [130, 160, 160] and np.isnan(found.layers.at["flat", "p"])


def test_without_covariates_it_tests_the_omics_alone():
    assert sl.added_value(simulated(0, mirror=2).replace(clinical=None)).p < 0.001


def test_a_mistyped_layer_is_refused(cohort):
    with pytest.raises(sl.InputError, match="Did you mean 'mrna'"):
        sl.added_value(cohort, ["mrnaa"])
