import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from salmonlib.features.covariates import CovariateEncoder
from salmonlib.features.layer import LayerFeatures
from salmonlib.features.modules import eigengenes


def transcriptome():
    rng = np.random.default_rng(0)
    values = rng.uniform(1, 12, 250) + rng.normal(size=(60, 250)) * rng.uniform(0.2, 2, 250)
    return pd.DataFrame(values).add_prefix("g")


def fitted(table, kind="mrna", **settings):
    return LayerFeatures(kind, **settings).fit(table.to_numpy(), table.columns)


def test_the_two_filters_drop_low_means_then_low_variances():
    table = transcriptome()
    expected = table[table.mean().nlargest(200).index].var().nlargest(160).index
    features = fitted(table)
    assert set(features.columns) == set(expected)
    assert features.filter_counts_ == {"kept": 160, "low mean": 50, "low variance": 40}


@pytest.mark.parametrize(
    ("change", "settings", "reason"),
    [
        pytest.param(lambda t: (t - t.mean()) / t.std(), {}, "centred", id="z-scores"),
        pytest.param(lambda t: t, {"filtered": True}, "at the source", id="marked"),
        pytest.param(lambda t: t.iloc[:, :50], {}, "panel", id="panel"),
    ],
)
def test_filters_are_skipped_with_a_reason(change, settings, reason):
    table = change(transcriptome())
    features = fitted(table, **settings)
    assert len(features.columns) == table.shape[1]
    assert reason in features.unfiltered_


def test_gaps_are_filled_with_training_means_and_absent_patients_ignored():
    table = transcriptome().iloc[:, :30]
    table.iloc[:20, 0], table.iloc[5, 1], table.iloc[:, 2], table.iloc[-1] = np.nan, np.nan, 0.1, np.nan
    features = fitted(table)
    assert features.filter_counts_ == {"often missing": 1, "kept": 28, "constant": 1}
    means = table.clip(table.quantile(0.05), table.quantile(0.95), axis=1).mean()
    np.testing.assert_allclose(features.transform(table), features.transform(table.fillna(means)), atol=1e-9)
    assert (features.transform(table).iloc[-1] == 0).all()


@pytest.mark.parametrize(("shape", "exact_up_to"), [((40, 90), 1500), ((90, 40), 1500), ((90, 40), 10)])
def test_components_equal_scikit_learn(monkeypatch, shape, exact_up_to):
    monkeypatch.setattr(eigengenes, "_EXACT", exact_up_to)
    z = np.random.default_rng(1).normal(size=shape) * 0.8 ** np.arange(shape[1])
    z -= z.mean(axis=0)
    (axes, singular), theirs = eigengenes.principal_axes(z, 5), PCA(5, svd_solver="full").fit(z)
    np.testing.assert_allclose(singular, theirs.singular_values_, rtol=1e-6)
    np.testing.assert_allclose(np.abs(axes.T @ theirs.components_.T), np.eye(5), atol=1e-5)


def test_covariates_are_coded_by_the_training_rows():
    frame = pd.DataFrame(
        {
            "age": [50, 60, 80, np.nan, 99],
            "stage": pd.Categorical(["I", "III", "III", None, "II"], ["I", "II", "III"], ordered=True),
            "site": ["a", "b", "b", "b", "c"],
        }
    )
    encoder = CovariateEncoder().fit(frame, np.arange(4))
    assert encoder.names_ == ["age", "stage", "site: b"]
    assert encoder.transform(frame)[[0, 3, 4]].tolist() == [[50, 0, 0], [60, 2, 1], [99, 1, 0.75]]
    with pytest.warns(UserWarning, match="did not see site = c"):
        assert encoder.reasons(frame) == {}
