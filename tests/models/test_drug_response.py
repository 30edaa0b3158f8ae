import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer

import salmonlib as sl
from salmonlib.evaluation.drug_scores import overall
from salmonlib.evaluation.drug_validation import cross_validate_drugs
from salmonlib.models.drug_base import DrugMean
from salmonlib.models.drug_kernels import DrugKernelRidge
from salmonlib.models.drug_response import _EFFECT_VARIANCE, _integrate_out, _single_effects


def test_kernel_ridge_equals_scikit_learn_on_each_drugs_measured_lines(screen):
    train, test = screen.subset(screen.lines[:60]), screen.subset(screen.lines[60:])
    mrna = train.layers["mrna"]
    x, new = ((part.layers["mrna"] - mrna.mean()) / mrna.std() for part in (train, test))
    centre = KernelCenterer().fit(rbf_kernel(x, gamma=1 / 120))
    kernel, against = (centre.transform(rbf_kernel(rows, x, gamma=1 / 120)) for rows in (x, new))
    size = np.diag(kernel).mean()
    ours = DrugKernelRidge(penalty=0.7).fit(train).predict(test)
    for drug, y in train.response.items():
        kept = y.notna().to_numpy()
        ridge = KernelRidge(0.7 * size, kernel="precomputed").fit(kernel[kept][:, kept], y[kept] - y.mean())
        np.testing.assert_allclose(ours[drug], ridge.predict(against[:, kept]) + y.mean(), atol=1e-4)


def test_missing_responses_move_to_their_conditional_means():
    rng = np.random.default_rng(0)
    vectors, components = (np.linalg.qr(rng.normal(size=(n, n)))[0] for n in (12, 5))
    precision, z, missing = rng.uniform(0.3, 3, (12, 5)), rng.normal(size=(12, 5)), rng.random((12, 5)) < 0.3
    basis, gap = np.kron(vectors, components), missing.ravel()
    covariance = basis / precision.ravel() @ basis.T
    exact = covariance[gap][:, ~gap] @ np.linalg.solve(covariance[~gap][:, ~gap], z[~missing])
    found = _integrate_out(z, missing, vectors, components, precision)
    np.testing.assert_allclose(found[missing], exact, atol=0.05)
    assert np.array_equal(found[~missing], z[~missing])


def test_a_bayes_factor_is_the_ratio_of_two_normal_densities():
    x, y = np.random.default_rng(0).normal(size=(2, 25, 1))
    noise = np.mean(y**2) * np.eye(25)
    with_it, without = (
        multivariate_normal(cov=noise + v * x @ x.T).logpdf(y.T) for v in (_EFFECT_VARIANCE, 0)
    )
    assert _single_effects(x, y)[0].item() == pytest.approx(with_it - without)


def test_finds_a_planted_biomarker_and_gains_from_it(make_screen):
    screen = make_screen(lines=300)
    model = sl.DrugResponse().fit(screen)
    sure = model.biomarkers_.query("probability > 0.9")
    assert sure.iloc[0][["drug", "layer", "feature"]].to_list() == ["d0", "mrna", "g59"]
    assert sure["effect"][0] > 0
    assert (sure["layer"] == "mrna").all() and sure["feature"][1:].isin(
        screen.layers["mrna"].columns[:15]
    ).all()
    errors = [
        cross_validate_drugs(sl.DrugResponse(biomarkers=b), screen, "skin").scores["mse"][0] for b in (1, 0)
    ]
    assert errors[0] < 0.9 * errors[1]


def test_weighs_the_layer_that_matters_whatever_its_name(screen):
    swapped = dict(zip(["mutation", "mrna"], screen.layers.values(), strict=True))
    assert sl.DrugResponse().fit(sl.DrugScreen(swapped, screen.response)).layer_weights_["mutation"] > 0.95


def test_noise_costs_little_and_shows_no_skill(make_screen):
    screen = make_screen(lines=150, drugs=20, effect=0)
    results = (cross_validate_drugs(model, screen) for model in (sl.DrugResponse(), DrugMean()))
    ours, mean = (overall(result.observed, result.predicted) for result in results)
    assert ours["mse"] < 1.03 * mean["mse"]
    assert ours["median_r"] < 0.05


def test_beats_both_baselines_on_gdsc1s_breast_lines(downloads):
    screen = sl.load_drug_screen("gdsc1")
    results = (
        cross_validate_drugs(model, screen, "BRCA", other_tissues=others)
        for model, others in ((sl.DrugResponse(), True), (DrugKernelRidge(), True), (DrugMean(), False))
    )
    ours, ridge, mean = (overall(result.observed, result.predicted) for result in results)
    assert ours["median_r"] >= ridge["median_r"] > 0.25
    assert ours["mse"] < ridge["mse"] < mean["mse"]
