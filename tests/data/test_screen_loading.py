import numpy as np
import pandas as pd
import pytest

from salmonlib import InputError, load_drug_screen


@pytest.fixture
def small(screen):
    return screen.subset(screen.lines[:9])


@pytest.fixture
def folder(small, tmp_path):
    small.layers["mrna"].to_csv(tmp_path / "mrna.csv")
    (tmp_path / "README.txt").write_text("Notes.", encoding="utf-8")
    return tmp_path


def long(screen, *names):
    return screen.response.stack().reset_index().set_axis(names, axis=1)


WRITERS = {
    "wide": lambda s, to: s.response.to_csv(to / "response.csv"),
    "drugs in rows": lambda s, to: s.response.T.to_csv(to / "Responses.tsv", sep="\t"),
    "decimal commas": lambda s, to: s.response.to_csv(to / "response.csv", sep=";", decimal=","),
    "long": lambda s, to: long(s, "Cell line", "Drug", "ln IC50").to_csv(to / "response.csv.gz", index=False),
    "raw": lambda s, to: (
        long(s, "line", "drug", "IC50").eval("IC50 = exp(IC50)").to_csv(to / "response.csv", index=False)
    ),
    "gdsc": lambda s, to: (
        long(s, "CELL_LINE_NAME", "DRUG_NAME", "LN_IC50")
        .assign(DATASET="GDSC2", AUC=0.5)
        .to_excel(to / "GDSC2_fitted_dose_response_27Oct23.xlsx", index=False)
    ),
}


@pytest.mark.parametrize("form", WRITERS)
def test_every_form_of_responses_gives_the_same_screen(small, folder, form):
    WRITERS[form](small, folder)
    loaded = load_drug_screen(folder)
    pd.testing.assert_frame_equal(loaded.response, small.response)
    assert list(loaded.layers) == ["mrna"]
    np.testing.assert_allclose(loaded.layers["mrna"], small.layers["mrna"], rtol=1e-6)


def test_names_join_loosely_and_what_is_left_out_is_listed(small, folder):
    small.response.to_csv(folder / "ic50.csv")
    mutation = small.layers["mutation"].drop("L-4").rename(lambda line: line.lower().replace("-", " "))
    mutation[::-1].T.to_csv(folder / "calls.csv")
    small.tissue.to_csv(folder / "sites.csv")
    loaded = load_drug_screen(folder / "ic50.csv", {"mutation": folder / "calls.csv"}, folder / "sites.csv")
    assert np.array_equal(loaded.layers["mutation"], mutation)
    assert loaded.tissue.equals(small.tissue.drop("L-4"))
    assert loaded.origin.dropped[["id", "reason"]].to_numpy().tolist() == [["L-4", "in no layer"]]


def test_repeats_are_averaged_and_an_ambiguous_name_joins_nothing(tmp_path):
    rows = "line,drug,ln_ic50,TCGA_DESC\nA,x,1,BRCA\nA,x ,3,BRCA\nT-T,x,5,ESCA\nTT,x,7,THCA\nKM-H2,x,1,\nKMH-2,x,1,\n"
    (tmp_path / "response.csv").write_text(rows, encoding="utf-8")
    (tmp_path / "cnv.csv").write_text("line,g\na,1\nTT,0\nKMH2,-1\n", encoding="utf-8")
    loaded = load_drug_screen(tmp_path)
    assert loaded.response["x"].to_dict() == {"A": 2, "TT": 7}
    assert loaded.tissue.to_list() == ["BRCA", "THCA"]


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda s, to: None, "no table with `response` in its name"),
        (lambda s, to: np.exp(s.response).to_csv(to / "response.csv"), "cannot be a ln IC50"),
        (lambda s, to: s.response.add_prefix("x", axis=0).to_csv(to / "response.csv"), "Cannot tell where"),
        (lambda s, to: long(s, "line", "drug", "IC50").to_csv(to / "response.csv"), "an IC50 cannot be -"),
        (lambda s, to: long(s, "line", "drug", "AUC").to_csv(to / "response.csv"), "no column 'ln_ic50'"),
        (lambda s, to: [WRITERS[form](s, to) for form in ("wide", "gdsc")], "would both be"),
    ],
)
def test_faults_are_explained(small, folder, write, message):
    write(small, folder)
    with pytest.raises(InputError, match=message):
        load_drug_screen(folder)


def test_layers_follow_the_rules_of_a_cohorts(tmp_path):
    (tmp_path / "response.csv").write_text("line,x\nA,1\nB,2\n", encoding="utf-8")
    counts = "Hugo_Symbol,Entrez_Gene_Id,A,B\nHER2,2064,100,900\nTP53,7157,300,2700\n"
    (tmp_path / "mrna.csv").write_text(counts, encoding="utf-8")
    mrna = load_drug_screen(tmp_path).layers["mrna"]
    assert list(mrna) == ["ERBB2", "TP53"]
    np.testing.assert_allclose(mrna, np.log2([[250_001, 750_001]] * 2), rtol=1e-6)


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'gdsc2'"):
        load_drug_screen("gdsc-2")
