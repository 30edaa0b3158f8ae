"""Codes, zeros and sequencing depth are not taken for measurements."""

import numpy as np
import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.data.assembly.codes import suspected_codes
from salmonlib.interpret.hazards import cox_regression


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (range(5, 60), 999),
        (range(10), -99),
        (range(10), -1),
        (range(1, 4), 9),
        (range(5, 60), 8888),
        (range(5, 60), 5000),
    ],
)
def test_a_code_among_a_covariates_values_is_asked_about(patients, load_tables, values, code):
    column = np.resize(values, len(patients))
    column[:8] = code
    table = patients.assign(size=column)
    with pytest.raises(sl.InputError, match=f"'size' holds {code}.*missing"):
        load_tables(table, covariates=["size"])
    for answer in ({"Size": [code]}, [code]):
        assert load_tables(table, covariates=["size"], missing=answer).clinical["size"].isna().sum() == 8
    assert load_tables(table, covariates=["size"], missing={"size": []}).clinical["size"].tolist() == list(
        column
    )


def test_a_code_among_the_times_is_asked_about(patients, load_tables):
    table = patients.assign(months=[999, *patients["months"][1:]])
    with pytest.raises(sl.InputError, match="'months' holds 999"):
        load_tables(table)
    assert len(load_tables(table, missing=[999])) == 159


@pytest.mark.parametrize(
    "values",
    [
        pytest.param([*range(40, 90), 99, 99], id="very old"),
        pytest.param([*range(10), 9, 9], id="nine nodes"),
        pytest.param([*range(30), 99], id="one large value"),
        pytest.param([0] * 20 + [*range(100, 120)], id="zero or much"),
        pytest.param([-1, 0, 1] * 9, id="calls"),
        pytest.param([*np.random.default_rng(0).lognormal(2, 2, 300).round()], id="skewed"),
    ],
)
def test_ordinary_values_are_no_codes(values):
    assert suspected_codes(np.array(values, float)) == []


@pytest.mark.parametrize("code", [-99, 999, -9999])
def test_a_code_in_a_layer_is_asked_about(cohort, patients, load_tables, code):
    genes = cohort.layers["mrna"].copy()
    genes.iloc[::40, 3] = code
    for scale in ("auto", "log"):
        with pytest.raises(sl.InputError, match=rf"missing: \[{code}\]"):
            load_tables(patients, {"mrna": genes}, {"mrna": {"scale": scale}})
    loaded = load_tables(patients, {"mrna": genes}, {"mrna": {"missing": [code]}}).layers["mrna"]
    pd.testing.assert_frame_equal(loaded, genes.replace(code, np.nan), check_dtype=False)


@pytest.mark.parametrize("logged", [False, True])
def test_a_proteins_zero_far_below_its_intensities_is_missing(cohort, patients, load_tables, logged):
    logs = cohort.layers["mrna"] + 17
    undetected = np.random.default_rng(0).random(logs.shape) < 0.08
    loaded = load_tables(patients, {"protein": (logs if logged else 2**logs).mask(undetected, 0)})
    pd.testing.assert_frame_equal(loaded.layers["protein"], logs.mask(undetected), check_dtype=False)


def test_a_zero_beside_small_amounts_is_a_measurement(cohort, patients, load_tables):
    amounts = (2 ** (cohort.layers["mrna"] - 8)).round(1)
    assert (amounts == 0).any(axis=None)
    assert load_tables(patients, {"protein": amounts}).layers["protein"].notna().all(axis=None)


@pytest.fixture
def counts(patients):
    """Twelve samples that differ only in depth."""
    genes = np.random.default_rng(0).integers(100, 900, 40)
    return pd.DataFrame(np.outer([1, 4] * 6, genes), patients.index[:12]).add_prefix("g")


def spread(cohort):
    return np.ptp(cohort.layers["mrna"].to_numpy(), axis=0).max()


@pytest.mark.parametrize("logarithm", [np.log2, np.log, np.log10])
def test_depth_is_removed_from_logarithms_of_counts(counts, patients, load_tables, logarithm):
    assert spread(load_tables(patients, {"mrna": logarithm(counts + 1).round(5)})) < 1e-3


def test_depth_is_removed_from_estimated_counts_in_sample_files(counts, patients, load_tables, tmp_path):
    for sample, row in counts.iterrows():
        (tmp_path / "quants" / sample).mkdir(parents=True)
        table = pd.DataFrame({"Name": row.index, "TPM": 10.5, "NumReads": row * 1.0137})
        table.to_csv(tmp_path / "quants" / sample / "quant.sf", sep="\t", index=False)
    assert spread(load_tables(patients, cohort={"layers": {"mrna": "../quants"}})) < 1e-3


def test_depth_is_removed_from_a_table_of_estimated_counts_or_asked_about(counts, patients, load_tables):
    assert spread(load_tables(patients, {"mrna": counts * np.resize([1, 1.0137, 0.9871], 40)})) < 1e-3
    with pytest.raises(sl.InputError, match="sequencing depth"):
        load_tables(patients, {"mrna": counts * 1.0137})


def test_small_amounts_are_not_taken_for_logarithms(cohort, patients, load_tables):
    amounts = (2 ** (cohort.layers["mirna"] / 2 - 1.5)).clip(upper=39)
    with pytest.raises(sl.InputError, match="long upper tail"):
        load_tables(patients, {"mrna": amounts})


def test_amounts_made_in_python_are_not_trained_on(cohort):
    with pytest.raises(sl.InputError, match="models need logarithms"):
        sl.RidgeCox().fit(cohort.replace(layers={"mrna": 2 ** cohort.layers["mrna"]}))


@pytest.mark.parametrize("stages", [["I", "IIA", "stage iib", "III"], [1, 2, 2, 3]])
def test_a_categorical_stage_has_a_ratio_for_each_level(patients, load_tables, stages):
    loaded = load_tables(patients.assign(stage=stages * 40), covariates=["stage"], categorical=["stage"])
    loaded = loaded.replace(layers={})
    ratios = cox_regression(loaded.clinical, loaded).ratios
    assert ratios["term"].tolist() == ["stage: I vs II", "stage: III vs II"]
    assert sl.ClinicalCox().fit(loaded).design_.covariates.names_ == ["stage: II", "stage: III"]
