import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.data.cancers import barcode_cancers, cancer_code
from salmonlib.data.datasets.downloads import fetch
from salmonlib.data.tables.reader import read_table


def test_every_barcode_of_tcga_s_clinical_data_resource_gets_its_cancer(downloads):
    table = read_table(fetch("formats/tcga-cdr/TCGA-CDR-SupplementalTableS1.xlsx"), "TCGA-CDR")
    assert len(table.cells) > 11_000
    assert (
        barcode_cancers(pd.Index(table.text("bcr_patient_barcode"))).tolist() == table.text("type").tolist()
    )


def test_a_barcode_counts_in_any_style_and_other_ids_take_the_cancer():
    ids = ["tcga.a1.a0sb.01a", "RNA_TCGA-NA-A4QV", "TCGA-00-0000", 7]
    cohort = sl.Cohort({}, pd.DataFrame({"age": [50, 60, 70, 80]}, ids))
    assert cohort.cancers().tolist() == ["BRCA", "UCS", None, None]
    assert cohort.replace(cancer="kirc").cancers().tolist() == ["BRCA", "UCS", "KIRC", "KIRC"]


@pytest.mark.parametrize(
    ("given", "code"), [(" tcga-lihc", "LIHC"), ("Other", "other"), ("COADREAD", "COAD")]
)
def test_codes_as_people_type_them(given, code):
    assert cancer_code(given) == code


def test_a_study_file_s_cancer(load_tables, patients):
    assert load_tables(patients, cohort={"cancer": "kirc"}).cancer == "KIRC"
    with pytest.raises(sl.InputError, match=r"cancer.*'kidney'.*KIRC \(clear cell kidney cancer\)"):
        load_tables(patients, cohort={"cancer": "kidney"})
