"""What every drug model promises."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import salmonlib as sl
from salmonlib.evaluation.drug_scores import overall
from salmonlib.models.drug_base import DrugMean
from salmonlib.models.drug_kernels import DrugKernelRidge
from salmonlib.models.drug_moli import MOLI
from salmonlib.models.drug_network import DrugNetwork, DrugSVM

MODELS = {
    "default": sl.DrugResponse(),
    "ridge": DrugKernelRidge(),
    "network": DrugNetwork(n_features=5, trials=4),
    "early": DrugNetwork(n_features=5, penalty=0.3, integration="early"),
    "svm": DrugSVM(n_features=5),
    "moli": MOLI(),
}


@pytest.fixture(scope="module")
def parts(screen):
    return screen.subset(screen.lines[:60]), screen.subset(screen.lines[60:])


@pytest.fixture(scope="module", params=MODELS)
def fitted(request, parts):
    return clone(MODELS[request.param]).fit(parts[0])


def test_beats_the_mean_on_new_lines(fitted, parts):
    train, test = parts
    ours, mean = (overall(test.response, model.predict(test)) for model in (fitted, DrugMean().fit(train)))
    assert ours["mse"] < 0.8 * mean["mse"]
    assert ours["median_r"] > 0.55


def test_a_clone_gives_the_same_predictions(fitted, parts):
    pd.testing.assert_frame_equal(clone(fitted).fit(parts[0]).predict(parts[1]), fitted.predict(parts[1]))


def test_one_line_in_any_column_order_without_responses(fitted, parts):
    test = parts[1]
    alone = sl.DrugScreen({name: table.iloc[[3], ::-1] for name, table in reversed(test.layers.items())})
    pd.testing.assert_frame_equal(fitted.predict(alone), fitted.predict(test).iloc[[3]], atol=1e-5)


def test_an_absent_layer_equals_a_row_of_gaps(fitted, parts):
    layers = parts[1].layers
    absent = fitted.predict(sl.DrugScreen({"mrna": layers["mrna"]}))
    assert np.isfinite(absent).all(axis=None)
    gaps = fitted.predict(sl.DrugScreen(layers | {"mutation": layers["mutation"] * np.nan}))
    pd.testing.assert_frame_equal(absent, gaps)


def test_saves_and_loads(fitted, parts, tmp_path):
    fitted.save(tmp_path)
    loaded = sl.load_model(tmp_path)
    pd.testing.assert_frame_equal(loaded.predict(parts[1]), fitted.predict(parts[1]), atol=1e-5)
    assert loaded.get_params() == fitted.get_params()


@pytest.mark.parametrize("name", MODELS)
def test_trains_through_gaps_and_odd_drugs(name, screen):
    small = screen.subset(screen.lines[:20])
    response = small.response.assign(never=np.nan, constant=2.0, once=[3.0] + [np.nan] * 19)
    response.iloc[5] = np.nan
    mrna = small.layers["mrna"].assign(flat=1.0, empty=np.nan).drop("L-2")
    mrna.iloc[0, :3] = np.nan
    layers = {"mrna": mrna, "mutation": small.layers["mutation"][4:], "blank": mrna[["flat"]]}
    model = clone(MODELS[name]).fit(sl.DrugScreen(layers, response))
    predicted = model.predict(screen.subset(screen.lines[20:]))
    assert predicted["never"].isna().all()
    assert np.isfinite(predicted.drop(columns="never")).all(axis=None)
    np.testing.assert_allclose(predicted[["constant", "once"]], [[2, 3]] * 70, atol=0.15)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda mrna: {"mrna": mrna * 3 + 20}, "another scale"),
        (lambda mrna: {"mrna": mrna.iloc[:, :20]}, "lacks 40 of the model's 60 features"),
        (lambda mrna: {"expression": mrna}, "none of the model's layers: mrna, mutation"),
    ],
)
def test_refuses_lines_that_it_cannot_read(parts, change, message):
    with pytest.raises(sl.InputError, match=message):
        sl.DrugResponse().fit(parts[0]).predict(sl.DrugScreen(change(parts[1].layers["mrna"])))


def test_refuses_what_it_cannot_fit(screen):
    with pytest.raises(sl.InputError, match="Did you mean 'mrna'"):
        sl.DrugResponse(layers=["mrn"]).fit(screen)
    with pytest.raises(sl.InputError, match="Only 0 lines have both"):
        sl.DrugResponse().fit(sl.DrugScreen(screen.layers))
    with pytest.raises(sl.InputError, match="No feature of mrna varies"):
        sl.DrugResponse().fit(sl.DrugScreen({"mrna": screen.layers["mrna"] * 0}, screen.response))
    with pytest.raises(sl.InputError, match="Did you mean 'early'"):
        DrugNetwork(integration="erly").fit(screen)
    with pytest.raises(NotFittedError):
        sl.DrugResponse().predict(screen)
