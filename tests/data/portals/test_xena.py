import numpy as np
import pandas as pd
import pytest
import yaml

from salmonlib import load_cohort
from salmonlib.data.datasets.downloads import fetch

PHENOTYPE, SURVIVAL = "TCGA-BRCA.GDC_phenotype.tsv.gz", "TCGA-BRCA.survival.tsv.gz"


@pytest.fixture
def real(downloads, expression):
    files = {name: fetch(f"formats/xena/{name}") for name in (PHENOTYPE, SURVIVAL)}
    samples = pd.read_csv(files[PHENOTYPE], sep="\t", usecols=[0]).squeeze()
    return files | {"TCGA-BRCA.htseq_fpkm.tsv": expression(samples)}


def test_the_real_survival_table_with_covariates_from_the_phenotypes(drafted, real):
    text, study = drafted(real)
    cohort = load_cohort(study)
    assert "DECIDE:" not in text
    assert (len(cohort), cohort.event.sum()) == (1082, 152)
    assert cohort.clinical["tumor_stage.diagnoses"].count() > 1000


def test_the_real_phenotype_table_alone(drafted, real, write):
    del real[SURVIVAL]
    cohort = load_cohort(drafted(real)[1])
    assert (len(cohort), cohort.event.sum()) == (1093, 151)
    clinical = {
        "path": f"data/{PHENOTYPE}",
        "time": "days_to_last_follow_up.diagnoses",
        "event": "vital_status.diagnoses",
    }
    typed = {"cohort": {"clinical": clinical, "layers": {"mrna": "data/TCGA-BRCA.htseq_fpkm.tsv"}}}
    assert load_cohort(write("typed.yml", yaml.safe_dump(typed))).time.equals(cohort.time)


@pytest.mark.parametrize("year", [2019, 2025])
def test_both_layouts_of_the_phenotype_table(drafted, twelve, expression, year):
    samples = twelve.index + "-01A"
    phenotype = {"submitter_id.samples" if year == 2019 else "sample": samples, "submitter_id": twelve.index}
    phenotype |= {"age_at_index.demographic": twelve["age"], "sample_type.samples": "Primary Tumor"}
    if year == 2019:
        phenotype |= {"patient_id": twelve.index.str[-4:], "bcr_followup_barcode": twelve.index + "-F1"}
    survival = {
        "sample": samples,
        "OS.time": twelve["days"],
        "OS": twelve["dead"] * 1,
        "_PATIENT": twelve.index,
    }
    files = {"TCGA-ZZ.clinical.tsv": pd.DataFrame(phenotype), "TCGA-ZZ.survival.tsv": pd.DataFrame(survival)}
    cohort = load_cohort(drafted(files | {"TCGA-ZZ.star_tpm.tsv": expression(samples)})[1])
    np.testing.assert_allclose(cohort.time * 30.4375, twelve["days"])
    assert (cohort.event.sum(), cohort.layers["mrna"].shape) == (6, (12, 25))
    assert cohort.clinical["age_at_index.demographic"].tolist() == list(range(50, 62))


@pytest.mark.parametrize("transform", [lambda counts: np.log2(counts + 1), lambda counts: counts])
def test_counts_lose_their_depth_whether_or_not_they_are_still_logarithms(
    drafted, twelve, expression, transform
):
    counts = expression(twelve.index)
    counts[:] = np.outer(np.arange(1, 26) * 1000, np.arange(1, 13))
    survival = {
        "sample": twelve.index,
        "OS.time": twelve["days"],
        "OS": twelve["dead"] * 1,
        "_PATIENT": twelve.index,
    }
    files = {"TCGA-ZZ.survival.tsv": pd.DataFrame(survival), "TCGA-ZZ.star_counts.tsv": transform(counts)}
    layer = load_cohort(drafted(files | {"TCGA-ZZ.star_fpkm.tsv": expression(twelve.index)})[1]).layers[
        "mrna"
    ]
    np.testing.assert_allclose(2**layer - 1, np.tile(np.arange(1, 26) * 1e6 / 325, (12, 1)), 1e-4)


def test_the_tcga_hub(drafted, twelve, expression):
    samples = twelve.index + "-01"
    survival = {
        "sample": samples,
        "_PATIENT": twelve.index,
        "OS": twelve["dead"] * 1,
        "OS.time": twelve["days"],
    }
    phenotype = {"sampleID": samples, "_PATIENT": twelve.index, "patient_id": twelve.index.str[-4:]}
    text, study = drafted(
        {
            "survival%2FZZ_survival.txt": pd.DataFrame(survival),
            "TCGA.ZZ.sampleMap%2FZZ_clinicalMatrix": pd.DataFrame(
                phenotype | {"pathologic_stage": twelve["stage"]}
            ),
            "TCGA.ZZ.sampleMap%2FHiSeqV2.gz": expression(samples),
            "TCGA.ZZ.sampleMap%2FHiSeqV2_percentile.gz": expression(samples) * 9,
        }
    )
    cohort = load_cohort(study)
    assert "DECIDE:" not in text
    assert (cohort.event.sum(), cohort.clinical["pathologic_stage"].count()) == (6, 12)
    assert cohort.layers["mrna"].iloc[0, 0] == pytest.approx(expression(samples).iloc[0, 0])
