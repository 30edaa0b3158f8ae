import pandas as pd
import pytest

from salmonlib import InputError, load_cohort

PATIENTS = [f"P{i:02}" for i in range(12)]
SAMPLES = [f"{patient}-T1" for patient in PATIENTS]
MUTATIONS = "Hugo_Symbol\tStart_Position\tVariant_Classification\tTumor_Sample_Barcode\n"
MUTATIONS += "TP53\t100\tMissense_Mutation\tP00-T1\nESR1\t200\tSilent\tP00-T1\n"


def meta(file, alteration, datatype, **more):
    fields = {"genetic_alteration_type": alteration, "datatype": datatype, "data_filename": file, **more}
    return "".join(f"{key}: {value}\n" for key, value in fields.items())


@pytest.fixture
def study(drafted, twelve, expression):
    def study(files=(), **sample_columns):
        status = twelve["dead"].map({True: "1:DECEASED", False: "0:LIVING"})
        patients = pd.DataFrame(
            {"PATIENT_ID": PATIENTS, "OS_MONTHS": twelve["days"] / 30, "OS_STATUS": status}
        )
        samples = pd.DataFrame({"PATIENT_ID": PATIENTS, "SAMPLE_ID": SAMPLES, **sample_columns})
        usual = {"data_clinical_patient.txt": patients, "data_clinical_sample.txt": samples}
        return drafted(usual | {"data_mrna_a.txt": expression(SAMPLES)} | dict(files))

    return study


def test_the_meta_files_decide_and_not_names_or_sizes(study, expression):
    values = expression(SAMPLES)
    text, path = study(
        {
            "meta_mrna_a.txt": meta("data_mrna_a.txt", "MRNA_EXPRESSION", "CONTINUOUS"),
            "data_mrna_0.txt": (values - 8) / 3,
            "meta_mrna_0.txt": meta(
                "data_mrna_0.txt", "MRNA_EXPRESSION", "Z-SCORE", stable_id="mrna_zbynorm"
            ),
            "normals/data_a.txt": values + 1,
            "normals/meta_a.txt": meta(
                "data_a.txt", "MRNA_EXPRESSION", "CONTINUOUS", stable_id="rna_seq_mrna"
            ),
            "data_mutation_kinds.txt": values / 20,
            "meta_mutation_kinds.txt": meta("data_mutation_kinds.txt", "GENERIC_ASSAY", "LIMIT-VALUE"),
            "data_b.txt": (values / 20).assign(NAME="", DESCRIPTION="Body")[
                ["NAME", "DESCRIPTION", *SAMPLES]
            ],
            "meta_b.txt": meta(
                "data_b.txt", "GENERIC_ASSAY", "LIMIT-VALUE", generic_assay_type="METHYLATION"
            ),
            "meta_cna.txt": meta("data_cna.txt", "COPY_NUMBER_ALTERATION", "DISCRETE"),
        }
    )
    layers = load_cohort(path).layers
    assert list(layers) == ["mrna", "methylation"]
    assert layers["mrna"].iloc[0, 0] == pytest.approx(values.iloc[0, 0])
    assert "meta_cna.txt names data_cna.txt, which is not in the folder" in text


def test_signatures_are_no_mutation_layer_without_their_meta_file_either(study, expression):
    assert list(
        load_cohort(study({"data_mutational_signature.txt": expression(SAMPLES) / 20})[1]).layers
    ) == ["mrna"]


@pytest.mark.parametrize(
    "files",
    [
        {"case_lists/cases_a.txt": "stable_id: x_sequenced\ncase_list_ids: " + "\t".join(SAMPLES[:10])},
        {"data_mutations.txt": f"#sequenced_samples: {' '.join(SAMPLES[:10])}\n{MUTATIONS}"},
        {"data_mutations.txt": MUTATIONS + "".join(f"\t\t\t{sample}\n" for sample in SAMPLES[1:10])},
        {"data_mutations.txt": MUTATIONS + "".join(f"\t-1\t\t{sample}\n" for sample in SAMPLES[1:10])},
        {"data_mutations.txt": MUTATIONS + "".join(f"None\tNA\tWT\t{sample}\n" for sample in SAMPLES[1:10])},
    ],
)
def test_a_sequenced_sample_without_a_variant_has_a_burden_of_zero(study, files):
    everybody = "stable_id: x_all\ncase_list_ids: " + "\t".join(SAMPLES)
    cohort = load_cohort(
        study({"data_mutations.txt": MUTATIONS, "case_lists/cases_all.txt": everybody} | files)[1]
    )
    assert cohort.burdens["TMB"].fillna(-1).tolist() == [2] + [0] * 9 + [-1] * 2


@pytest.mark.parametrize(("answer", "patients"), [("[primary, metastatic]", 12), ("[primary]", 3)])
def test_a_study_of_mostly_metastases_is_asked_about(study, answer, patients):
    text, path = study(SAMPLE_TYPE=["Primary"] * 3 + ["Metastasis"] * 9)
    assert "# sample_types: [primary, metastatic]  # DECIDE" in text
    with pytest.raises(InputError, match=r"most patients, 9, have only a metastatic sample.*sample_types"):
        load_cohort(path)
    path.write_text(
        text.replace("# sample_types: [primary, metastatic]", f"sample_types: {answer}"), encoding="utf-8"
    )
    assert len(load_cohort(path)) == patients


def test_where_is_offered_for_a_sample_table_of_many_cancers(study):
    text, path = study(CANCER_TYPE=["Glioma"] * 6 + ["Melanoma", "Sarcoma"] * 3)
    assert len(load_cohort(path)) == 12
    path.write_text(text.replace("# where:", "where:"), encoding="utf-8")
    assert list(load_cohort(path).patients) == PATIENTS[:6]


@pytest.mark.parametrize(
    ("content", "found"),
    [("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"), ("<!DOCTYPE html>", "web page")],
)
def test_a_failed_download_is_refused_by_name(study, content, found):
    files = {
        "data_mrna_a.txt": content,
        "meta_a.txt": meta("data_mrna_a.txt", "MRNA_EXPRESSION", "CONTINUOUS"),
    }
    with pytest.raises(InputError, match=f"data_mrna_a.txt is a {found}"):
        load_cohort(study(files)[1])
