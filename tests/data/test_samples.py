"""The tumour is used, and sort order never chooses between samples that differ in kind."""

import numpy as np
import pandas as pd
import pytest

import salmonlib as sl


@pytest.fixture
def paired(cohort, patients, load_tables, tmp_path):
    """Load two samples of each patient. The first sorts first, and is no tumour unless `shift` is 0."""
    tumour = cohort.layers["mrna"].round(3)

    def paired(column=None, words=(), endings=("_1", "_2"), shift=3, **keys):
        other = tumour + shift * (np.arange(60) < 20) + np.random.default_rng(0).normal(0, 0.2, tumour.shape)
        genes = pd.concat(
            [t.add_suffix(end, axis=0) for t, end in zip((other, tumour), endings, strict=True)]
        )
        samples = pd.DataFrame({"sample_id": genes.index, "patient_id": [*tumour.index] * 2})
        if column:
            samples[column] = np.repeat(words, len(tumour))
        samples.to_csv(tmp_path / "samples.csv", index=False)
        spec = {"samples": {"path": "../samples.csv", **keys}}
        return load_tables(patients, {"mrna": genes}, cohort=spec).layers["mrna"]

    paired.uses_tumours = lambda *given, **keys: np.allclose(paired(*given, **keys), tumour, atol=1e-4)
    return paired


@pytest.mark.parametrize("column", ["tissue", "sample_type", "grp"])
@pytest.mark.parametrize(
    "words",
    [
        ("Normal", "Tumor"),
        ("N", "T"),
        ("NT", "TP"),
        ("NAT", "Tumour"),
        ("Blood", "Tumor"),
        ("Non-tumor", "Tumor"),
        ("tumor-adjacent", "primary carcinoma"),
        ("Metastasis", "Primary"),
    ],
    ids="/".join,
)
def test_the_tumour_is_told_by_a_columns_values(paired, column, words):
    assert paired.uses_tumours(column, words)


def test_the_tumour_is_told_by_the_ids(paired):
    assert paired.uses_tumours(endings=("_N", "_T"))


@pytest.mark.parametrize(
    ("given", "answer"),
    [
        ({"column": "gewebe", "words": ("gesund", "krank")}, {"type": "gewebe", "tumour": "Krank"}),
        ({"column": "visit", "words": (2, 1), "shift": 0}, {"type": "visit", "tumour": "1"}),
        ({"endings": ("-post", "-pre"), "shift": 0}, {"tumour": "*-pre"}),
        ({}, {"tumour": "*_2"}),
    ],
    ids=["unknown words", "numbers", "ids", "only the values"],
)
def test_samples_of_unknown_kinds_are_asked_about(paired, given, answer):
    with pytest.raises(sl.InputError, match="Which is the tumour"):
        paired(**given)
    assert paired.uses_tumours(**given, **answer)


@pytest.mark.parametrize("given", [{}, {"endings": "ab"}, {"column": "plate", "words": ("x", "y")}])
def test_replicates_raise_no_question(paired, given):
    assert len(paired(shift=0, **given)) == 160


def test_a_normal_like_subtype_is_a_tumour(cohort, patients, load_tables):
    subtypes = np.resize(["Normal", "LumA", "Basal"], len(patients))
    assert (
        len(load_tables(patients.assign(pam50=subtypes, nodes=np.resize(["N", "Y"], 160)), cohort.layers))
        == 160
    )


def test_normal_tissue_with_a_row_of_its_own_is_no_patient(make_cohort, patients, load_tables):
    clinical = pd.concat([patients.add_suffix(ending, axis=0) for ending in ("N", "T")])
    loaded = load_tables(clinical, {"mrna": make_cohort(320).layers["mrna"].set_axis(clinical.index)})
    assert list(loaded.patients) == [f"{patient}T" for patient in patients.index]


def test_the_clinical_tables_own_sample_ids_join_the_layers(cohort, patients, load_tables):
    clinical = patients.assign(**{"Sample ID": [f"X{900 - k}-T1" for k in range(160)]})
    loaded = load_tables(clinical, {"mrna": cohort.layers["mrna"].set_axis(clinical["Sample ID"])})
    pd.testing.assert_frame_equal(loaded.layers["mrna"], cohort.layers["mrna"], check_dtype=False)


def test_normal_tissue_is_passed_over_beside_a_tumour_of_any_name(cohort, patients, load_tables):
    clinical = patients.assign(tissue=["normal liver"] * 10 + ["HCC"] * 150)
    assert list(load_tables(clinical, cohort.layers).patients) == list(patients.index[10:])
