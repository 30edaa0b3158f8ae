"""The files in ``r/`` were written by R itself; see ``r/make.R``."""

import gzip
from pathlib import Path

import numpy as np
import pytest

from salmonlib import InputError, load_cohort
from salmonlib.data.datasets.downloads import fetch
from salmonlib.data.portals.drafting import draft_study
from salmonlib.data.tables import limits
from salmonlib.data.tables.matrices import read_matrix
from salmonlib.data.tables.reader import read_table

R = Path(__file__).parent / "r"
LOGS = {"TP53": [1, 2.5, 4], "ESR1": [1.5, 3, 4.5], "ERBB2": [2, 3.5, 5]}
OUTCOME = {"id": None, "time": "os_months", "event": "dead"}


@pytest.mark.parametrize(
    "file", ["frame.rds", "tibble.rds", "both.rda", "getgeo.rds", "ranged.rds", "deseq.rds"]
)
def test_columns_read_as_r_prints_them(file):
    table = read_table(R / file, expect=["stage"])
    found = {name: table.text(name).fillna("").tolist() for name in table.cells.columns[1:]}
    assert found == {
        "os_months": ["10", "20.5", "30", "44"],
        "dead": ["1", "0", "1", ""],
        "stage": ["II", "I", "", "III"],
        "centre": ["Malmö", "Zürich", "", "Malmö"],
        "diagnosed": [f"2020-01-0{day}" for day in "1234"],
        "last_seen": [f"2021-01-0{day}" for day in "1234"],
        "followed": ["7 days", "14 days", "21 days", "28 days"],
    }


@pytest.mark.parametrize(
    ("file", "sheet"),
    [
        ("matrix.rds", None),
        ("subset.rds", None),
        ("both.rda", None),
        ("experiment.rds", None),
        ("ranged.rds", "logs"),
        ("two-matrices.rda", "logs"),
    ],
)
def test_a_layer_from_each_kind_of_object(load, file, sheet):
    assert load(R / "frame.rds", R / file, {"sheet": sheet}, **OUTCOME).layers["mrna"].to_dict("list") == LOGS


@pytest.mark.parametrize("file", ["ranged.rds", "deseq.rds"])
def test_an_assay_of_counts_becomes_counts_per_million(load, file):
    layer = load(R / file, R / file, **OUTCOME).layers["mrna"]
    np.testing.assert_allclose(2 ** layer.loc["P1"] - 1, [1e5, 3e5, 6e5], 1e-5)


def test_an_expression_set_names_its_probes_by_its_own_annotation(load):
    layer = load(R / "getgeo.rds", R / "getgeo.rds", **OUTCOME).layers["mrna"]
    assert layer.to_dict("list") == LOGS | {"TP53": [2, 3.5, 5]}


def test_a_real_expression_set(downloads, write, tmp_path):
    text = draft_study(fetch("formats") / "bioconductor", tmp_path)
    cohort = load_cohort(write("study.yml", text))
    assert "DECIDE:" not in text
    assert (len(cohort), cohort.event.sum(), cohort.endpoint.name) == (83, 43, "disease-free survival")
    assert cohort.layers["mrna"].shape[1] == 10_015


def test_a_choice_between_objects_is_the_users():
    with pytest.raises(InputError, match=r"several tables: logs, other.*`sheet:`"):
        read_matrix(R / "two-matrices.rda")
    with pytest.raises(InputError, match="Did you mean 'counts'"):
        read_matrix(R / "ranged.rds", "count")


def test_a_function_is_refused_and_not_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"function.rds holds no table"):
        read_table(R / "function.rds")
    assert not list(tmp_path.iterdir())


def test_a_cut_off_file_is_refused_by_name_wherever_it_ends(write):
    packed = (R / "getgeo.rds").read_bytes()
    plain = gzip.decompress(packed)
    for content in [packed[:-30], *(plain[:end] for end in range(20, len(plain), 211))]:
        with pytest.raises(InputError, match=r"cut.rds is (a truncated|not a whole R data file)"):
            read_matrix(write("cut.rds", content))


def test_limits(monkeypatch):
    with pytest.raises(InputError, match="over the limit of 5,000,000 rows"):
        read_table(R / "sequence.rds")  # two thousand million numbers in a hundred bytes
    for what in ("values in one table", "bytes of R data, unpacked"):
        monkeypatch.setitem(limits.LIMITS, what, 11)
        with pytest.raises(InputError, match=f"matrix.rds is over the limit of 11 {what}"):
            read_matrix(R / "matrix.rds")
