import pandas as pd
import pytest
import yaml

from salmonlib import InputError, load_cohort, patient_flow
from salmonlib.data.datasets.downloads import fetch

LIVER = "tcga/tcga_lihc_all_clean.csv.zip"
OUTCOMES = "formats/tcga-cdr/TCGA-CDR-SupplementalTableS1.xlsx"
WIDE = """patient,age,A_rna,B_rna,C_rna,A_mut,B_mut,C_mut
A1,50,1,2,3,0,R175H,WT
B2,61,4,5,6,1,0,NS
C3,72,7,8,9,0,0,0
"""


def test_init_on_the_liver_zip_and_the_workbook_of_all_cancers(downloads, drafted):
    text, study = drafted({path.name: path for path in map(fetch, (LIVER, OUTCOMES))})
    assert "# where: {type: [LIHC]}  # DECIDE" in text
    with pytest.raises(InputError, match=r"11,160 patients of 33 cancers.*only LIHC.*`where:"):
        load_cohort(study)
    study.write_text(
        text.replace("# where: {type: [LIHC]}", "where: {type: LIHC, stage: [I, II, III]}"), encoding="utf-8"
    )
    cohort = load_cohort(study)
    assert {name: layer.shape[1] for name, layer in cohort.layers.items()} == {
        "mrna": 1550,
        "cnv": 955,
        "mutation": 69,
    }
    assert patient_flow(cohort)["patients"].tolist()[:3] == [11_160, 377, 348]
    assert (cohort.origin.dropped["what"] == "patient").sum() == 348 - len(cohort)

    wide = pd.read_csv(fetch(LIVER)).groupby("case_id").first().loc[cohort.patients]
    assert (cohort.layers["mrna"]["AAK1"] - wide["AAK1_rnaseq"]).abs().max() < 1e-5
    assert (cohort.layers["mutation"]["TP53"] == wide["TP53_mut"]).all()


def test_the_liver_zip_as_one_layer_asks_which_columns(downloads, load):
    with pytest.raises(InputError, match=r'955 named \*_cnv.*Which columns.*`features: "\*_rnaseq"`'):
        load("patient,months,status\nTCGA-2Y-A9GS,24,1\n", fetch(LIVER))


def test_metabric_in_one_table(downloads, drafted):
    text, study = drafted({"metabric.zip": fetch("metabric/breast_cancer_dataset.zip")})
    assert "DECIDE: which of 0, 1 is the event?" in text
    study.write_text(text.replace("# event_value: VALUE", "event_value: 0"), encoding="utf-8")
    cohort = load_cohort(study)
    assert (len(cohort), cohort.event.sum(), cohort.layers["mrna"].shape[1]) == (1904, 1103, 489)
    assert cohort.layers["mutation"]["PIK3CA"].mean() == pytest.approx(0.42, abs=0.01)


@pytest.mark.parametrize(
    ("features", "names"),
    [
        ("*_RNA", ["A", "B", "C"]),
        (["B_rna", "c_*a"], ["B_rna", "rn"]),
        ({"from": "a_rna", "to": "B_rna"}, ["A_rna", "B_rna"]),
    ],
)
def test_features_by_pattern_name_or_run(load, features, names):
    assert list(load(mrna=WIDE, layer={"features": features, "kind": "other"}).layers["mrna"]) == names


@pytest.mark.parametrize(("features", "names"), [("*", ["PGR_rna"]), ("*_rna", ["PGR"])])
def test_a_covariate_is_no_feature_and_a_gene_of_its_name_is(load, write, features, names):
    both = write("all.csv", "patient,months,status,pgr,PGR_rna\nA1,10,1,0,2.5\nB2,20,0,1,3.5\n")
    assert list(load(both, both, {"features": features}, covariates="pgr").layers["mrna"]) == names


def test_features_in_rows(load):
    cohort = load(mrna="id,A1,B2,C3\nAKT_p,1,2,3\nTP53_g,4,5,6\nESR1_g,7,8,9\n", layer={"features": "*_g"})
    assert cohort.layers["mrna"].to_dict("list") == {"TP53": [4, 5, 6], "ESR1": [7, 8, 9]}


def test_mutations_that_are_spelt_out(load):
    layer = load(mrna=WIDE, layer={"features": "*_mut", "kind": "mutation"}).layers["mrna"]
    assert layer.fillna(-1).to_numpy().tolist() == [[0, 1, 0], [1, 0, -1], [0, 0, 0]]


def test_a_pattern_that_fits_nothing_is_refused(load):
    with pytest.raises(InputError, match=r"no feature that fits '\*_rnaseq'"):
        load(
            mrna=WIDE.replace("R175H", "1").replace("WT", "0").replace("NS", "0"),
            layer={"features": "*_rnaseq"},
        )


def test_init_joins_a_table_of_further_covariates(drafted, twelve, expression):
    outcome = twelve[["days", "dead"]].rename_axis("patient")
    files = {"survival.tsv": outcome, "pathology.tsv": twelve[["stage"]][::-1].rename_axis("case")}
    text, study = drafted(files | {"genes.tsv": expression(twelve.index)})
    assert yaml.safe_load(text)["cohort"]["clinical"]["join"] == [
        {"path": "data/pathology.tsv", "id": "case"}
    ]
    assert load_cohort(study).clinical["stage"].tolist() == ["I", "II", "III"] * 4


def test_between_two_tables_of_one_kind_the_user_decides_and_not_their_size(drafted, twelve, expression):
    genes = expression(twelve.index)
    files = {"clinical.tsv": twelve.rename_axis("patient"), "a_expr.tsv": genes[:21], "b_expr.tsv": genes}
    assert "# mrna: {path: data/b_expr.tsv}  # DECIDE: this, or the one above?" in drafted(files)[0]


def test_init_proposes_dates(drafted, expression):
    rows = ["a,2012-03-01,2013-03-01,", "b,2012-03-01,,2014-03-01", "c,2012-03-01,2012-03-01,"]
    clinical = "\n".join(["patient,Date of diagnosis,Date of death,Last seen", *rows])
    cohort = load_cohort(drafted({"clinical.csv": clinical, "genes.tsv": expression("abc")})[1])
    assert ((cohort.time * 30.4375).round().tolist(), cohort.event.tolist()) == (
        [365, 730, 0],
        [True, False, True],
    )


def test_a_table_called_metadata_is_not_taken_for_gdcs(drafted, twelve, expression):
    files = {"metadata.tsv": twelve.rename_axis("patient"), "genes.tsv": expression(twelve.index)}
    assert len(load_cohort(drafted(files)[1])) == 12
