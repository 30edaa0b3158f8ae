import pandas as pd
import pytest

from salmonlib import InputError, patient_flow, plot
from salmonlib.analysis.chapters import cohort as chapter

CLINICAL = """patient,months,status,type,ajcc_pathologic_stage,age_at_diagnosis,diagnosed
A1,10,1,KIRC,Stage IA,17,2009-12-31
B2,20,0,kirc,Stage IIB,18,2010-01-01
C3,30,1,KIRC,Stage IIIC,>89,2015-06-01
D4,,0,KIRC,Stage IV,60,2016-01-01
E5,50,1,LIHC,[Not Available],NA,
F6,60,0,LIHC,Stage IIA,45,2011-01-01
"""
MRNA = "gene,A1,B2,C3,D4,E5,F6\nTP53,1,2,3,4,5,6\n"


@pytest.mark.parametrize(
    ("where", "patients"),
    [
        ({"type": "KIRC"}, "ABC"),
        ({"Type": ["lihc", "KIRC"]}, "ABCEF"),
        ({"stage": ["I", "II", "III"]}, "ABCF"),
        ({"stage": "I, 3"}, "AC"),
        ({"stage": ["Stage IIB", "0"]}, "B"),
        ({"stage": {"min": "II", "max": "III"}}, "BCF"),
        ({"age": {"min": 18}}, "BCF"),
        ({"age": {"max": 89}, "type": "KIRC"}, "AB"),
        ({"age": 45.0}, "F"),
        ({"diagnosed": {"min": "2010-01-01"}}, "BCF"),
        ({}, "ABCEF"),
    ],
)
def test_where(load, where, patients):
    assert "".join(load(CLINICAL, MRNA, where=where).patients.str[0]) == patients


def test_where_knows_the_covariates_names_and_codes(load):
    clinical = CLINICAL.replace(",45,", ",999,").replace("age_at_diagnosis", "x")
    cohort = load(clinical, MRNA, covariates={"age": "x"}, missing=[999], where={"age": {"min": 18}})
    assert cohort.clinical["age"].to_dict() == {"B2": 18, "C3": 90}


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"type": ["KIRC", "LICH"]}, "never holds 'LICH'.*Did you mean 'LIHC'"),
        ({"typ": "KIRC"}, "no column 'typ'.*Did you mean 'type'"),
        ({"age": ">= 18"}, r"For a range, write `\{min"),
        ({"age": {"min": "adult"}}, "the limit 'adult'"),
        ({"age": {"minimum": 18}}, "no key 'minimum'"),
        ({"stage": {"max": "IIIA"}}, "substage 'IIIA'"),
        ({"type": "LIHC", "stage": "IV"}, "No patient is left once stage is IV"),
    ],
)
def test_a_condition_that_cannot_be_meant_is_refused(load, where, message):
    with pytest.raises(InputError, match=message):
        load(CLINICAL, MRNA, where=where)


def test_patients_out_of_scope_are_in_the_flow_chart_and_not_dropped(load):
    cohort = load(CLINICAL, MRNA, where={"type": "KIRC", "age": {"min": 18}})
    assert cohort.origin.dropped["id"].tolist() == ["D4"]
    flow = patient_flow(cohort)
    assert flow.to_numpy().tolist() == [
        ["In the files", 6, False],
        ["type is KIRC", 4, False],
        ["age is at least 18", 3, False],
        ["the follow-up time is missing", 1, True],
        ["Cross-validated", 2, False],
    ]
    assert [bar.get_x() for bar in plot.patient_flow(flow).patches] == [0, 0, 0, 2, 0]
    assert "3 of the 6 in the files" in chapter.answer(cohort)[1]
    assert "33.3% of those in its scope" in chapter.dropped_finding(cohort)


def test_a_file_far_larger_than_the_scope_does_not_squash_the_chart():
    flow = pd.DataFrame({"step": ["In the files", "type is A"], "patients": [11_160, 100], "lost": False})
    axes = plot.patient_flow(flow)
    assert axes.get_xlim()[1] < 200
    assert axes.texts[0].get_text() == "11,160\n(cut short)"


def test_patients_whose_value_is_unknown_are_counted(load):
    cohort = load(CLINICAL.replace("Stage IIB", "Stge IIB"), MRNA, where={"stage": ["I", "II"]})
    assert cohort.origin.notes == (
        "stage is missing or unclear for 2 of the patients, who are outside the scope.",
    )


def test_listed_ids_are_not_published(load):
    assert load(CLINICAL, MRNA, where={"patient": ["A1", "B2"]}).origin.scope[1] == (
        "patient is one of 2 listed",
        2,
    )


def test_where_chooses_among_a_patients_samples(load, write):
    samples = write(
        "samples.csv", "sample,patient,cancer_type\ns1,A1,Breast\ns2,A1,Lung\ns3,B2,Lung\ns4,C3,Breast\n"
    )
    cohort = load(
        mrna="gene,s1,s2,s3,s4\nTP53,1,2,3,4\n",
        cohort={"samples": str(samples)},
        where={"cancer_type": "Lung"},
    )
    assert cohort.layers["mrna"]["TP53"].to_dict() == {"A1": 2, "B2": 3}
    assert cohort.origin.dropped.empty


def test_where_chooses_among_a_patients_rows(load):
    clinical = "patient,months,status,visit,size\nA1,10,1,,\nA1,,,first,2\nA1,,,second,5\nB2,20,0,second,1\n"
    assert load(clinical, covariates=["size"], where={"visit": "first"}).clinical["size"].to_dict() == {
        "A1": 2
    }


def test_join_matches_by_id_and_brings_any_column(load, write):
    extra = write("extra.csv", "barcode,grade,died\nb2,G3,0\nZ9,G1,1\nA1,G2,\nA1,G2,1\n")
    cohort = load(join=[{"path": str(extra), "id": "barcode"}], event="died", covariates=["age", "grade"])
    assert (cohort.event.to_dict(), cohort.clinical["grade"].tolist()) == (
        {"A1": True, "B2": False},
        ["G2", "G3"],
    )
    assert "extra.csv has no row for 1 of the patients." in cohort.origin.notes
    assert "extra.csv" in cohort.origin.hashes


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A1,G1\nA1,G2\n", "extra.csv has patient A1 more than once, in rows 2, 3"),
        ("X,G1\nY,G2\n", "none of the patients"),
    ],
)
def test_a_join_that_does_not_fit_is_refused(load, write, rows, message):
    with pytest.raises(InputError, match=message):
        load(join=str(write("extra.csv", "patient,grade\n" + rows)), covariates=["grade"])


def test_require(load, write):
    layers = {
        "mrna": str(write("a.csv", "gene,A1,B2\nTP53,1,2\n")),
        "protein": str(write("b.csv", "id,B2,C3\nAKT,1,2\n")),
    }
    assert list(load(cohort={"layers": layers}).patients) == ["A1", "B2", "C3"]
    cohort = load(cohort={"layers": layers, "require": "mrna"})
    assert cohort.origin.dropped[["id", "reason"]].to_numpy().tolist() == [
        ["C3", "lacks the required layer mrna"]
    ]
    with pytest.raises(InputError, match="`require` names 'rna', which is no layer"):
        load(cohort={"require": ["rna"]})
