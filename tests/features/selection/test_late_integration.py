import numpy as np
import pandas as pd
import pytest

from salmonlib.core.errors import InputError
from salmonlib.features.selection.late_integration import LateIntegration


@pytest.fixture(scope="module")
def layers():
    rng = np.random.default_rng(0)
    a, b = (pd.DataFrame(rng.normal(5, size=(150, 30))).add_prefix(name) for name in "ab")
    a[["a0", "a1"]] *= 2
    b["b4"] = a["a0"] + rng.normal(size=150)
    a.loc[:40, "a1"] = a.loc[::10, "a0"] = b.loc[140:] = np.nan
    return {"a": a.assign(a2=3.0), "b": b}


@pytest.fixture(scope="module")
def fitted(layers):
    y = (layers["a"]["a0"] > 10).where(layers["a"]["a0"].notna()).astype(float)
    return LateIntegration(n_features=3, max_features=10).fit(layers, y)


def test_each_layer_is_filtered_capped_and_selected(fitted):
    weights = fitted.weights()
    assert list(weights.query("rank == 1")["feature"]) == ["a0", "b4"]
    assert not {"a1", "a2"} & set(weights["feature"])
    assert weights["selected"].sum() == 6
    assert list(fitted.layers_["a"].counts.values()) == [30, 29, 10, 3, 150, 15]
    assert fitted.layers_["b"].counts["samples"] == 140


def test_a_row_is_transformed_by_itself_in_any_column_order(fitted, layers):
    together = fitted.transform(layers)
    alone = fitted.transform({name: table.iloc[[10], ::-1] for name, table in layers.items()})
    assert alone.to_numpy() == pytest.approx(together.iloc[[10]].to_numpy())
    assert together.notna().all(axis=None)
    assert together["b"][140:].to_numpy() == pytest.approx(0)


def test_a_layer_with_nothing_usable_gives_no_features(layers):
    tables = {"a": layers["a"], "empty": layers["b"] * np.nan, "flat": layers["b"] * 0}
    integrated = LateIntegration(2).fit(tables, np.arange(150) % 2).transform(tables)
    assert list(integrated.columns.get_level_values("layer")) == ["a", "a"]


def test_an_absent_layer_is_named(fitted, layers):
    with pytest.raises(InputError, match="needs the layers b"):
        fitted.transform({"a": layers["a"]})
