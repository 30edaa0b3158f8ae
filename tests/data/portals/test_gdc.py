import uuid

import numpy as np
import pandas as pd
import pytest

from salmonlib import InputError, load_cohort
from salmonlib.data.datasets.downloads import fetch
from salmonlib.data.portals import sample_files
from salmonlib.data.tables import limits

STAR = ".rna_seq.augmented_star_gene_counts.tsv"
MAF = "#version gdc-1.0.0\nHugo_Symbol\tChromosome\tStart_Position\tVariant_Classification\tTumor_Sample_Barcode\n"


def star(i):
    rows = [
        "N_unmapped\t\t\t999\t",
        f"ENSG00000141510.1\tTP53\tx\t{100 + i}\t1.5",
        "ENSG00000091831.2\tESR1\tx\t300\t2",
    ]
    return (
        "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\ttpm_unstranded\n"
        + "\n".join(rows)
        + "\n"
    )


def clinical_2025(twelve):
    return pd.DataFrame(
        {
            "cases.days_to_lost_to_followup": "'--",
            "cases.submitter_id": twelve.index,
            "demographic.age_at_index": twelve["age"],
            "demographic.days_to_death": twelve["days"].where(twelve["dead"], "'--"),
            "demographic.vital_status": twelve["dead"].map({True: "Dead", False: "Alive"}),
            "diagnoses.ajcc_pathologic_stage": "Stage " + twelve["stage"],
            "diagnoses.days_to_best_overall_response": 30,
            "diagnoses.days_to_last_follow_up": twelve["days"],
            "diagnoses.diagnosis_is_primary_disease": "true",
            "diagnoses.primary_diagnosis": ["Adenocarcinoma, NOS", "Infiltrating duct carcinoma, NOS"] * 6,
        }
    )


@pytest.fixture
def cart(drafted, twelve):
    """Draft a study of a download. ``files`` gives, by the end of their names, each patient's file."""

    def cart(files, change=lambda sheet: sheet):
        written, rows = {"clinical.tsv": clinical_2025(twelve)}, []
        for ending, content in {STAR: star, **files}.items():
            for i, case in enumerate(twelve.index):
                file = str(uuid.UUID(int=len(rows)))
                name = f"FAKES_p_{i}{ending}" if "seg" in ending else file + ending
                written[f"{file}/{name}"] = content(i)
                rows.append([file, name, case, f"S{i}-1", "Tumor", "Primary"])
        columns = ["File ID", "File Name", "Case ID", "Sample ID", "Tissue Type", "Tumor Descriptor"]
        return drafted(
            written | {"gdc_sample_sheet.2025-06-01.tsv": change(pd.DataFrame(rows, columns=columns))}
        )

    return cart


@pytest.mark.parametrize(("project", "patients", "deaths"), [("lihc", 376, 132), ("paad", 185, 100)])
def test_real_clinical_downloads(downloads, drafted, expression, project, patients, deaths):
    files = {path.name: path for path in (fetch("formats") / "gdc" / project).glob("*.tsv")}
    cases = pd.read_csv(files["clinical.tsv"], sep="\t", usecols=["cases.submitter_id"]).squeeze().unique()
    text, study = drafted(files | {"expression.tsv": expression(cases)})
    cohort = load_cohort(study)
    assert "DECIDE:" not in text
    assert (len(cohort), cohort.event.sum(), len(cohort.clinical.columns)) == (patients, deaths, 4)


@pytest.mark.parametrize("layout", ["plain", "more diagnoses", "visits"])
def test_the_primary_disease_with_the_longest_follow_up(drafted, twelve, expression, layout):
    clinical, files = clinical_2025(twelve), {"expression.tsv": expression(twelve.index)}
    contact = "diagnoses.days_to_last_follow_up"
    if layout == "more diagnoses":
        earlier = {
            "diagnoses.diagnosis_is_primary_disease": "false",
            "diagnoses.ajcc_pathologic_stage": "Stage IV",
        }
        clinical = pd.concat([clinical.assign(**earlier), *[clinical.assign(**{contact: 90})] * 2])
    if layout == "visits":
        visits = pd.DataFrame(
            {"cases.submitter_id": twelve.index, "follow_ups.days_to_follow_up": twelve["days"]}
        )
        files["follow_up.tsv"] = pd.concat([visits, visits.assign(**{"follow_ups.days_to_follow_up": 100})])
        clinical[contact] = "'--"
    cohort = load_cohort(drafted(files | {"clinical.tsv": clinical})[1])
    np.testing.assert_allclose(cohort.time * 30.4375, twelve["days"])
    assert cohort.event.tolist() == twelve["dead"].tolist()
    assert cohort.clinical["diagnoses.ajcc_pathologic_stage"].tolist() == ["I", "II", "III"] * 4
    assert ("data/follow_up.tsv" in cohort.origin.hashes) == (layout == "visits")


def test_a_pool_of_normal_tissue_is_normal(cart):
    def pooled(sheet):
        sheet.iloc[0, 2:] = ["TCGA-ZZ-A000, TCGA-ZZ-A000", "S0-6, S0-7", "Normal, Normal", "Not Applicable"]
        return sheet

    assert list(load_cohort(cart({}, pooled)[1]).patients) == [f"TCGA-ZZ-A{i:03}" for i in range(1, 12)]


def test_a_file_of_a_tumour_and_its_normal_is_the_tumours(cart):
    def paired(sheet):
        sheet.iloc[12, 3:5] = ["S0-0, S0-1", "Normal, Tumor"]
        normal = pd.DataFrame([["x", "x.bam", "TCGA-ZZ-A000", "S0-0", "Normal", ""]], columns=sheet.columns)
        return pd.concat([sheet, normal])

    files = {".aliquot_ensemble_masked.maf": lambda i: MAF + f"TP53\t17\t5\tSilent\taliquot{i}\n"}
    assert load_cohort(cart(files, paired)[1]).burdens["TMB"].tolist() == [1] * 12


def test_segments_under_any_file_name_and_masked_ones_first(cart):
    def segments(size):
        header = "GDC_Aliquot\tChromosome\tStart\tEnd\tNum_Probes\tSegment_Mean\n"
        return lambda i: header + f"{uuid.UUID(int=i)}\t1\t0\t{size * (i + 1)}\t50\t0.5\n"

    files = {".grch38.seg.v2.txt": segments(900_000), ".nocnv_grch38.seg.v2.txt": segments(100_000)}
    assert load_cohort(cart(files)[1]).burdens["CNB"].tolist() == [100 * (i + 1) for i in range(12)]


def test_a_maf_with_only_its_header_is_a_burden_of_zero(cart):
    def maf(i):
        return MAF + "".join(f"TP53\t17\t{k + 1}\tMissense_Mutation\tTCGA-ZZ-A{i:03}-01A\n" for k in range(i))

    text, study = cart({".wxs.aliquot_ensemble_masked.maf.gz": maf})
    study.write_text(text.replace("  layers:\n", "  layers:\n    mutation: data\n"), encoding="utf-8")
    cohort = load_cohort(study)
    assert cohort.burdens["TMB"].tolist() == list(range(12))
    assert cohort.layers["mutation"]["TP53"].tolist() == [0] + [1] * 11


def test_each_type_of_per_sample_file(cart):
    rppa = "AGID\tlab_id\tcatalog_number\tset_id\tpeptide_target\tprotein_expression\n"
    copies = "gene_id\tgene_name\tchromosome\tstart\tend\tcopy_number\tmin_copy_number\tmax_copy_number\n"
    text, study = cart(
        {
            ".mirnas.quantification.txt": lambda i: (
                "miRNA_ID\tread_count\treads_per_million_miRNA_mapped\tcross-mapped\n"
                + "".join(f"hsa-mir-{k}\t{k ** (i + 2) % 997}\t1.5\tN\n" for k in range(1, 21))
            ),
            ".isoforms.quantification.txt": lambda i: (
                "miRNA_ID\tisoform_coords\tread_count\nhsa-mir-1\tx\t5\n" * 3
            ),
            ".sesame.level3betas.txt": lambda i: "".join(
                f"cg{k:08}\t{(k + i) / 50 or 'NA'}\n" for k in range(30)
            ),
            "_RPPA_data.tsv": lambda i: (
                rppa + f"A1\t1\t9456\tOld\tAKT\t{i / 10}\nA2\t2\tsc-6\tOld\tERALPHA\tNA\n"
            ),
            ".ascat3.gene_level_copy_number.v36.tsv": lambda i: (
                copies + f"ENSG00000141736.1\tERBB2\tchr17\t1\t9\t{i}\t0\t20\n"
            ),
            ".gene_level_copy_number.v36.tsv": lambda i: (
                copies + "ENSG00000141736.1\tERBB2\tchr17\t1\t9\t2\t0\t20\n"
            ),
        }
    )
    layers = load_cohort(study).layers
    assert "Not used, since they hold isoforms" in text and "DECIDE:" not in text
    assert (layers["mirna"].shape, layers["methylation"].shape) == ((12, 20), (12, 30))
    np.testing.assert_allclose(layers["methylation"]["cg00000000"], [np.nan, *np.arange(1, 12) / 50], 1e-6)
    np.testing.assert_allclose(layers["protein"]["AKT"], np.arange(12) / 10, 1e-6)
    assert layers["cnv"].to_dict("list") == {"ERBB2": list(range(12))}


def test_methylation_arrays_of_two_sizes_share_their_probes(cart):
    def betas(i):
        return "".join(f"cg{k:08}\t0.{k + 10}\n" for k in range(0, 30, 3 if i % 2 else 1))

    cohort = load_cohort(cart({".level3betas.txt": betas})[1])
    assert list(cohort.layers["methylation"]) == [f"cg{k:08}" for k in range(0, 30, 3)]
    assert "the 10 probes on all were kept" in " ".join(cohort.origin.notes)


def test_htseq_counts_have_no_header(drafted, twelve):
    files = {
        f"{case}-01A.htseq.counts.gz": "ENSG00000141510.1\t1\nENSG00000091831.1\t3\n__no_feature\t9\n"
        for case in twelve.index
    }
    layer = load_cohort(drafted(files | {"clinical.tsv": clinical_2025(twelve)})[1]).layers["mrna"]
    assert (2 ** layer.iloc[0] - 1).round(-1).to_dict() == {"TP53": 250_000, "ESR1": 750_000}


def test_the_quick_reader_agrees_with_the_general_one_and_leaves_it_odd_files(cart, monkeypatch):
    def resaved(i):
        header, *rows = star(i).splitlines()[1:]
        return "\r\n".join([header, *reversed(rows)]).replace("\t", ";") if i == 5 else star(i)

    study, general, calls = cart({STAR: resaved})[1], sample_files._one_sample, []
    monkeypatch.setattr(sample_files, "_one_sample", lambda *given: calls.append(1) or general(*given))
    quick = load_cohort(study).layers["mrna"]
    assert len(calls) == 2
    monkeypatch.setattr(sample_files._Shortcut, "like", lambda *_: None)
    assert quick.equals(load_cohort(study).layers["mrna"])
    assert 2 ** quick["TP53"].iloc[5] - 1 == pytest.approx(1e6 * 105 / 405, 1e-5)


def test_a_later_files_thousands_marks_are_not_taken_for_decimals(cart):
    def resaved(i):
        return star(i).replace("300", "3.000").replace("1.5", "1,5") if i == 5 else star(i)

    assert 2 ** load_cohort(cart({STAR: resaved})[1]).layers["mrna"]["TP53"].iloc[5] - 1 == pytest.approx(
        1e6 * 105 / 3105, 1e-5
    )


@pytest.mark.parametrize("kept", [-9, -len("ENSG00000091831.2\tESR1\tx\t300\t2\n"), 0])
def test_a_cut_off_file_is_refused_by_name(cart, kept):
    with pytest.raises(InputError, match=f"000000000007{STAR}"):
        load_cohort(cart({STAR: lambda i: star(i)[:kept] if i == 7 else star(i)})[1])


def test_an_incomplete_download_is_noted(cart, tmp_path):
    study = cart({})[1]
    next((tmp_path / "data").glob(f"*/*{STAR}")).unlink()
    assert "The sample sheet lists 1 more mrna files than were found." in load_cohort(study).origin.notes


def test_too_many_files_are_refused(cart, monkeypatch):
    study = cart({})[1]
    monkeypatch.setitem(limits.LIMITS, "files", 11)
    with pytest.raises(InputError, match="over the limit of 11 files"):
        load_cohort(study)


def test_an_archive_is_asked_to_be_unpacked_unless_it_has_been(drafted, twelve):
    text, _ = drafted(
        {
            "clinical.tsv": clinical_2025(twelve),
            "clinical.cart.2025.tar.gz": "x",
            "gdc_download_1.tar.gz": "x",
        }
    )
    assert "DECIDE: not read: unpack gdc_download_1.tar.gz" in text and "clinical.cart" not in text
