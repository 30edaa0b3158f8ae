from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from salmonlib import InputError, LmQCM
from salmonlib.data.datasets.bundled import bundled_layers

REFERENCE = Path(__file__).parent / "fixtures"
MIRNA = {"gamma": 0.4, "beta": 0.6, "min_size": 4}


@pytest.fixture(scope="module")
def layers():
    return bundled_layers(source_names=True)


def reference_modules(name):
    lines = (REFERENCE / f"lmqcm-{name}.gmt").read_text(encoding="utf-8").splitlines()
    return [sorted(line.split("\t")[2:]) for line in lines]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("mrna-spearman", {}),
        ("mrna-pearson", {"gamma": 0.55, "correlation": "pearson"}),
        ("mirna-spearman", MIRNA),
        ("mirna-normalised", MIRNA | {"correlation": "pearson", "absolute": True, "normalise": True}),
    ],
)
def test_modules_equal_the_r_package(layers, name, settings):
    modules = LmQCM(**settings).fit(layers[name.split("-")[0]]).modules_
    assert [sorted(module) for module in modules] == reference_modules(name)


@pytest.mark.parametrize("room", [3e8, 0])
def test_a_layer_too_large_to_keep_its_correlations_gives_the_same_modules(layers, monkeypatch, room):
    monkeypatch.setattr("salmonlib.features.modules.quasi_cliques._KEPT_BYTES", room)
    monkeypatch.setattr("salmonlib.features.modules.correlation._MOST_KEPT", 0)
    modules = LmQCM().fit(layers["mrna"]).modules_
    assert [sorted(module) for module in modules] == reference_modules("mrna-spearman")


def test_eigengenes_equal_the_r_package_and_project_one_patient(layers):
    lmqcm, expression = LmQCM().fit(layers["mrna"]), layers["mrna"]
    eigengenes = lmqcm.transform(expression)
    expected = pd.read_csv(REFERENCE / "lmqcm-mrna-spearman-eigengenes.csv", index_col=0)
    pd.testing.assert_frame_equal(eigengenes, expected, atol=3e-4, check_names=False)
    np.testing.assert_allclose(lmqcm.transform(expression.iloc[[7], ::-1]), eigengenes.iloc[[7]])
    with pytest.raises(InputError, match="lack genes"):
        lmqcm.transform(expression.iloc[:, 1:])


def by_the_definition(x, gamma, lam, t):
    """Grow clusters from the full matrix, with every sum taken afresh."""
    w = np.corrcoef(x.T) - np.eye(x.shape[1])
    edges = [(w[i, j], i, j) for i, j in enumerate(w.argmax(axis=1)) if i < j and w[j].argmax() == i]
    clusters = []
    for weight, *members in sorted(edges, reverse=True):
        if weight >= gamma * w.max() and not set(members) & set().union(*clusters):
            while (n := len(members)) < len(w):
                mean = np.where(np.isin(np.arange(len(w)), members), -np.inf, w[members].mean(axis=0))
                if mean.max() < (1 - 1 / (2 * lam * (n + t))) * w[np.ix_(members, members)].sum() / (
                    n * (n - 1)
                ):
                    break
                members.append(mean.argmax())
            clusters.append(members)
    return clusters


@given(st.integers(0, 10**6), st.sampled_from([0.3, 0.7]), st.sampled_from([(1, 1), (1, 0), (2, 3)]))
def test_blocks_and_pruning_lose_no_gene_of_the_definition(seed, gamma, growth):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(40, 6)) @ (rng.normal(size=(6, 90)) * (rng.random((6, 90)) < 0.25)) + rng.normal(
        size=(40, 90)
    )
    found = LmQCM(gamma, 1.0, 2, "pearson", *growth).fit(x).modules_
    clusters = [set(cluster) for cluster in by_the_definition(x, gamma, *growth)]
    assert {frozenset(m) for m in found} == {
        frozenset(c) for c in clusters if not any(c < d for d in clusters)
    }


def test_constant_genes_and_no_modules():
    x = np.random.default_rng(0).normal(size=(50, 12))
    x[:, :3] = 0.1
    for correlation in ("spearman", "pearson"):
        lmqcm = LmQCM(correlation=correlation).fit(x)
        assert (lmqcm.modules_, lmqcm.transform(x).shape) == ([], (50, 0))


def test_torch_tensors_give_the_same_modules(cohort):
    expression = cohort.layers["mrna"]
    assert LmQCM(device="cpu:0").fit(expression).modules_ == LmQCM().fit(expression).modules_ != []


def test_works_in_a_pipeline(cohort):
    expression = cohort.layers["mrna"]
    pipeline = make_pipeline(LmQCM(), LinearRegression()).fit(expression, expression["g0"])
    assert pipeline.score(expression, expression["g0"]) > 0.7


@parametrize_with_checks([LmQCM(gamma=0.1, min_size=2)])
def test_scikit_learn_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)
