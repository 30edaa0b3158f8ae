import numpy as np
import pytest

from salmonlib import load_cohort
from salmonlib.core.paths import asset
from salmonlib.data.datasets.bundled import bundled_layers
from salmonlib.data.genes.symbols import feature_names


@pytest.fixture(scope="module")
def brca():
    return load_cohort("tcga-brca")


def test_the_bundled_cohort(brca):
    assert (len(brca), brca.event.sum()) == (767, 101)
    assert {name: layer.shape[1] for name, layer in brca.layers.items()} == {
        "mrna": 5000,
        "mirna": 503,
        "methylation": 5000,
    }
    assert brca.filtered == {"mrna", "methylation"}
    assert list(brca.clinical) == ["age", "stage", "n_stage"]
    assert sorted(brca.origin.dropped["id"]) == ["TCGA-E9-A245", "TCGA-PL-A8LV"]
    assert brca.time["TCGA-3C-AAAU"] == pytest.approx(4047 / 30.4375)
    assert "hsa-mir-21" in brca.layers["mirna"]


def test_subtypes_agree_with_their_markers(brca):
    means = (
        brca.layers["mrna"][["ESR1", "ERBB2", "MKI67"]]
        .groupby(brca.annotations["pam50"], observed=True)
        .mean()
    )
    assert (means["ESR1"].idxmin(), means["ERBB2"].idxmax()) == ("Basal-like", "HER2-enriched")
    assert means.loc["Luminal B", "MKI67"] > means.loc["Luminal A", "MKI67"]


def test_a_users_copy_of_the_bundled_genes_gets_the_same_names(brca):
    for name in ("mrna", "methylation"):
        assert feature_names(brca.layers[name].columns) == list(brca.layers[name])


def test_the_source_layers_keep_their_names_and_order():
    mrna = bundled_layers(source_names=True)["mrna"]
    assert (mrna.shape, mrna.index[0], mrna.columns[0]) == (
        (769, 5000),
        "TCGA-3C-AAAU",
        "CLEC3Aunknown_10143",
    )
    assert mrna.iloc[0, 0] == pytest.approx(2.1637, abs=0.0025)


def test_the_bundle_is_small():
    assert sum(path.stat().st_size for path in asset("data").glob("*.*")) < 15_000_000


def test_salmon_2019(downloads):
    cohort = load_cohort("salmon-2019")
    assert (len(cohort), cohort.event.sum(), (cohort.time == 0).sum()) == (583, 86, 2)
    assert list(cohort.patients[:2]) == ["TCGA-A1-A0SB", "TCGA-A1-A0SD"]
    assert cohort.kinds == {"mrna": "eigengenes", "mirna": "eigengenes"}
    for name, count in (("mrna", 57), ("mirna", 12)):
        assert (
            list(cohort.layers[name])
            == list(cohort.origin.members[name])
            == [str(i + 1) for i in range(count)]
        )
        np.testing.assert_allclose((cohort.layers[name] ** 2).sum(), 1, atol=1e-10)
    assert cohort.clinical.iloc[0].tolist() == [70, "positive", "negative"]
    assert cohort.burdens.iloc[0].to_dict() == {"CNB": 2231.821, "TMB": 19}


def test_tcga_brca_full(downloads, brca):
    cohort = load_cohort("tcga-brca-full")
    complete = cohort.coverage().all(axis=1)
    assert (len(cohort.layers), complete.sum(), cohort.event[complete].sum()) == (6, 542, 68)
    assert cohort.time.equals(brca.time)
    by_status = cohort.layers["mrna"]["ESR1"].groupby(cohort.clinical["er"], observed=True).mean()
    assert by_status["positive"] > by_status["negative"] + 4
    assert cohort.layers["protein"]["ER-alpha"].corr(cohort.layers["mrna"]["ESR1"]) > 0.8


def test_scan_b(downloads):
    cohort = load_cohort("scan-b")
    assert (len(cohort), cohort.event.sum(), cohort.layers["mrna"].shape[1]) == (400, 48, 10_000)
    by_status = cohort.layers["mrna"]["ESR1"].groupby(cohort.clinical["er"], observed=True).mean()
    assert by_status["positive"] > by_status["negative"] + 3


@pytest.mark.parametrize(
    ("name", "patients", "events", "genes"),
    [
        ("metabric", 1903, 622, 489),
        ("nki", 272, 77, 1025),
        ("gse25066", 507, 110, 1307),
        ("nci", 99, 45, 4165),
        ("gse3143", 158, 50, 8659),
    ],
)
def test_the_other_breast_cohorts_have_each_profile_with_its_patient(
    downloads, name, patients, events, genes
):
    cohort = load_cohort(name)
    assert (len(cohort), cohort.event.sum(), cohort.layers["mrna"].shape[1]) == (patients, events, genes)
    status = cohort.clinical["er_level"] if name == "gse3143" else cohort.clinical["er"].cat.codes
    marker = cohort.layers["mrna"].filter(["ESR1", "GATA3"]).mean(axis=1)
    assert marker.corr(status, "spearman") > 0.5
    assert cohort.replace().cancer == "BRCA"


@pytest.mark.parametrize(
    ("code", "patients"),
    [
        *{"blca": 373, "coadread": 340, "hnsc": 416, "kirp": 260, "lihc": 333, "lusc": 450}.items(),
        *{"paad": 166, "skcm": 228, "stad": 349, "acc": 79, "uvm": 80}.items(),
    ],
)
def test_the_other_cancers(downloads, code, patients):
    cohort = load_cohort(f"tcga-{code}")
    assert len(cohort) == patients and cohort.coverage()["mrna"].all()
    assert "".join(sorted(cohort.cancers().unique())).lower() == code and cohort.cancer.lower() in code
    assert list(cohort.clinical)[:3] == ["age", "sex", "stage"]
