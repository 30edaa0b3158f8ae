import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVR

from salmonlib.features.selection.late_integration import LateIntegration
from salmonlib.models.drug_network import DrugNetwork, DrugSVM
from salmonlib.models.solvers.regressor import NetworkRegressor


def test_learns_a_function_that_no_line_fits():
    x = np.random.default_rng(0).uniform(-2, 2, (300, 2))
    y = np.c_[x[:, 0] * x[:, 1], np.abs(x[:, 0])]
    model = NetworkRegressor(penalty=0.01, steps=80).fit(x[:200], y[:200])
    assert (np.mean((model.predict(x[200:]) - y[200:]) ** 2, axis=0) < 0.05 * y.var(axis=0)).all()


def test_without_hidden_layers_it_is_ridge_on_the_measured_rows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 4))
    y = x @ rng.normal(size=(4, 3)) + 5
    y[x[:, 0] > 0.5, 1] = np.nan
    ours = NetworkRegressor(hidden=(), penalty=2.0).fit(x, y).predict(x)
    z = StandardScaler().fit_transform(x) / 2
    for drug, kept in enumerate(~np.isnan(y).T):
        np.testing.assert_allclose(
            ours[:, drug], Ridge(2.0).fit(z[kept], y[kept, drug]).predict(z), atol=0.02
        )


def test_the_search_penalises_noise_more_than_signal():
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(2, 60, 6))
    signal, nothing = (NetworkRegressor(trials=6).fit(x, y) for y in (np.tanh(x), noise))
    assert len(signal.trials_) == 6
    assert signal.penalty_ < nothing.penalty_


def test_the_search_selects_features_again_without_each_inner_test_fold(screen, monkeypatch):
    seen, fit = [], LateIntegration.fit
    monkeypatch.setattr(
        LateIntegration, "fit", lambda self, layers, y: seen.append(len(y)) or fit(self, layers, y)
    )
    DrugNetwork(n_features=4, trials=2).fit(screen)
    assert seen == [90, 60, 60, 60]


@pytest.mark.parametrize(("integration", "counts"), [("late", [5, 5]), ("early", [10])])
def test_both_integrations_keep_as_many_features(screen, integration, counts):
    model = DrugNetwork(n_features=5, integration=integration, penalty=1).fit(screen)
    assert [len(layer.features) for layer in model.selection_.layers_.values()] == counts
    assert model.regressor_.network_.sizes == [10, 11, 11, 8]


def test_the_svm_equals_scikit_learns_with_the_papers_settings(screen):
    model = DrugSVM(layers=["mrna"], n_features=6).fit(screen)
    x = MinMaxScaler().fit_transform(screen.layers["mrna"][model.selection_.layers_["mrna"].features])
    y = screen.response["d3"]
    theirs = SVR(C=10, gamma=0.5).fit(x[y.notna()], y.dropna()).predict(x)
    np.testing.assert_allclose(model.predict(screen)["d3"], theirs, atol=0.01)
