import anndata
import pandas as pd
import pytest

from salmonlib import InputError, load_cohort
from salmonlib.data.datasets.downloads import fetch
from salmonlib.data.genes.symbols import to_symbols
from salmonlib.data.portals.drafting import draft_study


def test_a_cbioportal_study(drafted):
    header = "Hugo_Symbol\tEntrez_Gene_Id\ts1\ts2\n"
    text, study = drafted(
        {
            "data_clinical_patient.txt": "#Id\tAge\nPATIENT_ID\tAGE\tDFS_MONTHS\tDFS_STATUS\tOS_MONTHS\tOS_STATUS\t"
            "TUMOR_STATUS\np1\t50\t1\t0:Free\t15\t0:LIVING\ta\np2\t60\t2\t1:Recurred\t25\t1:DECEASED\tb\n",
            "data_clinical_sample.txt": "PATIENT_ID\tSAMPLE_ID\tGRADE\np1\ts1\tG1\np2\ts2\tG3\n",
            "data_mrna_seq_v2_rsem.txt": header + "TP53\t7157\t1023.5\t255.5\n",
            "data_mrna_seq_v2_rsem_zscores_ref_all_samples.txt": header
            + "TP53\t7157\t0.70710678\t-0.70710678\n",
            "data_cna.txt": header + "TP53\t7157\t-1\t0\n",
            "data_mutations.txt": "Hugo_Symbol\tTumor_Sample_Barcode\nTP53\ts2\n",
            "meta_study.txt": "type_of_cancer: kirc\n",
            "case_lists/cases_all.txt": "case_list_ids: s1\ts2\n",
        }
    )
    cohort = load_cohort(study)
    assert "DECIDE:" not in text and "Another endpoint: time: DFS_MONTHS" in text
    assert (list(cohort.clinical), list(cohort.layers), list(cohort.burdens)) == (
        ["AGE", "GRADE"],
        ["mrna", "cnv"],
        ["TMB"],
    )
    assert cohort.layers["mrna"]["TP53"].round().tolist() == [10, 8]
    assert cohort.time.tolist() == [15, 25]


def test_a_gdc_download(drafted):
    clinical = (
        "case_id\tcase_submitter_id\tage_at_index\tdays_to_death\tvital_status\tdays_to_last_follow_up\tx\n"
    )
    files = {
        "gdc_sample_sheet.tsv": "File Name\tCase ID\tSample ID\tSample Type\n",
        "MANIFEST.txt": "id\n",
    }
    for i, outcome in enumerate(["1461\tDead\t'--", "'--\tAlive\t365.25"]):
        clinical += "".join(f"u{i}\tTCGA-A1-000{i}\t5{i}\t{outcome}\t{treatment}\n" for treatment in "ab")
        name = f"0000000{i}-aaaa-bbbb-cccc-0123456789ab.star_gene_counts.tsv"
        files[f"{i}f/{name}"] = (
            f"gene_id\tgene_name\tunstranded\nN_noFeature\t\t5\nENSG00000141510.1\tTP53\t{100 + i}\n"
        )
        files["gdc_sample_sheet.tsv"] += f"{name}\tTCGA-A1-000{i}\tTCGA-A1-000{i}-01A\tPrimary\n"
    text, study = drafted(files | {"clinical.tsv": clinical})
    cohort = load_cohort(study)
    assert "DECIDE:" not in text
    assert (cohort.time.round(6).tolist(), cohort.layers["mrna"].shape) == ([48, 12], (2, 1))
    assert list(cohort.clinical) == ["age_at_index"]


def test_xena_files(drafted):
    one, two = "TCGA-A1-0001", "TCGA-A1-0002"
    text, study = drafted(
        {
            "survival.tsv": f"sample\tOS\t_PATIENT\tOS.time\n{one}-01A\t1\t{one}\t1461\n{one}-11A\t1\t{one}\t1461\n"
            f"{two}-01A\t0\t{two}\t30\n",
            "KIRC.GDC_phenotype.tsv.gz": "submitter_id.samples\tgender.demographic\ttumor_stage.diagnoses\n"
            f"{one}-01A\tmale\tstage i\n{two}-01A\tfemale\tstage iv\n",
            "KIRC.htseq_fpkm.tsv.gz": f"Ensembl_ID\t{one}-01A\t{two}-01A\nENSG00000141510.1\t1.5\t2\n",
        }
    )
    cohort = load_cohort(study)
    assert "time_unit: days\n" in text and "DECIDE:" not in text
    assert cohort.clinical.to_numpy().tolist() == [["male", "I"], ["female", "IV"]]
    assert list(cohort.layers["mrna"]) == ["TP53"]


def test_a_workbook_with_an_open_question(drafted, tmp_path):
    (tmp_path / "data").mkdir()
    with pd.ExcelWriter(tmp_path / "data" / "study #1.xlsx") as writer:
        clinical = {"ID": ["a", "b"], "Follow-up, months": [5, 16], "Status": [1, 2], "Centre": ["x", "y"]}
        pd.DataFrame(clinical).to_excel(writer, sheet_name="Patients", index=False)
        pd.DataFrame({"a": [1], "b": [2]}, ["hsa-mir-21"]).to_excel(writer, sheet_name="Sheet2")
        pd.DataFrame({"PFI": [0, 1], "PFI.time": [3, 4]}, ["a", "b"]).to_excel(writer, sheet_name="Sheet3")
    text, study = drafted({"broken.csv": ""})
    assert "DECIDE: which of 1, 2 is the event?" in text and "DECIDE: not read: broken.csv is empty" in text
    with pytest.raises(InputError, match="Which value is the event"):
        load_cohort(study)
    study.write_text(text.replace("# event_value: VALUE", "event_value: 2"), encoding="utf-8")
    cohort = load_cohort(study)
    assert (cohort.event.tolist(), list(cohort.layers), list(cohort.annotations)) == (
        [False, True],
        ["mirna"],
        ["batch"],
    )


def test_one_sheet_with_outcomes_and_genes(drafted):
    genes = to_symbols(f"RPL{i}" for i in (*range(3, 20), *range(21, 25)))
    rows = [f"p{i},{i + 11},{i % 2},{50 + i},{i},{','.join(['2.5'] * len(genes))}\n" for i in range(3)]
    cohort = load_cohort(
        drafted({"all.csv": f"patient,os_months,os_event,age,pfs,{','.join(genes)}\n" + "".join(rows)})[1]
    )
    assert list(cohort.layers["mrna"]) == genes


def test_anndata_with_the_patients_in_obs(drafted, tmp_path):
    values = pd.DataFrame({"TP53": [1.5, 2], "ESR1": [3, 4.5]}, ["007", "b"])
    patients = pd.DataFrame(
        {"os_months": [20, 30.5], "dead": [True, False], "stage": ["I", "IIB"]}, values.index
    )
    (tmp_path / "data").mkdir()
    anndata.AnnData(values, patients).write_h5ad(tmp_path / "data" / "all.h5ad")
    cohort = load_cohort(drafted({})[1])
    assert cohort.layers["mrna"].to_dict() == values.to_dict()
    assert (cohort.event.tolist(), cohort.clinical["stage"].tolist()) == ([True, False], ["I", "II"])


def test_an_empty_folder_gets_a_template(drafted, tmp_path):
    (tmp_path / "data").mkdir()
    text, study = drafted({})
    assert "DECIDE: no table of patients was found" in text
    with pytest.raises(InputError, match=r"clinical.csv does not exist"):
        load_cohort(study)


def test_a_real_cbioportal_study(downloads, write, tmp_path):
    cohort = load_cohort(write("study.yml", draft_study(fetch("formats") / "cbioportal", tmp_path)))
    assert (len(cohort), cohort.event.sum()) == (524, 63)
    assert cohort.layers["mrna"].loc["TCGA-A1-A0SD", "CREB3L1"] == pytest.approx(1.4345)
