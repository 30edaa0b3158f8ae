import pandas as pd
import pytest

import salmonlib as sl


def test_named_genes_and_own_signatures(run_chapter, cohort):
    signatures = {
        "True": [f"g{k}" for k in range(15)],
        "Noise": ["g50", "g51", "x", "y", "z"],
        "Absent": ["x"],
    }
    done = run_chapter("markers", cohort, markers=["g0", "g55"], signatures=signatures)
    assert "g0 (mrna): more of it goes with earlier death" in done.text
    assert "No direction is clear for g55 (mrna)" in done.text
    assert "15 of 15 for True, 2 of 5 for Noise and 0 of 1 for Absent" in done.text
    assert "clearly adds to Noise." in done.text and "not shown to add to True" in done.text
    assert "random rivals: True." in done.text and "commercial" not in done.text
    assert len(pd.read_csv(done.results / "gene-ratios.csv")) == 80
    assert len([*done.results.glob("module-curves/*.png")]) == len(done.variables["modules"].table) > 3


@pytest.mark.parametrize("signatures", [[], ["ggi"]])
def test_without_covariates_modules_or_signatures(run_chapter, cohort, monkeypatch, signatures):
    def unreachable(_):
        raise sl.UnavailableError("No network.")

    monkeypatch.setitem(vars(sl), "load_signatures", unreachable)
    bare = cohort.replace(layers={"mrna": cohort.layers["mrna"].iloc[:, :6]}, clinical=None)
    text = run_chapter("markers", bare, signatures=signatures).text
    assert (
        "There is no module to test." in text and "6 of 6 single features go with overall survival." in text
    )
    assert ("No signature could be loaded" if signatures else "lists none under") in text


def test_a_layer_of_eigengenes(run_chapter, cohort):
    given = cohort.layers["mrna"][["g0", "g20", "g50"]].set_axis(["1", "2", "3"], axis=1)
    text = run_chapter("markers", cohort.replace(layers={"mrna": given}, kinds={"mrna": "eigengenes"})).text
    assert "The module with the smallest adjusted p-value is mrna 1:" in text
