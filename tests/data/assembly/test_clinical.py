import numpy as np
import pandas as pd
import pytest

from salmonlib import InputError
from salmonlib.data.datasets.downloads import fetch


@pytest.mark.parametrize(
    "pair",
    [
        ("0", "1"),
        ("0.0", "1.0"),
        ("FALSE", "true"),
        ("no", "Yes"),
        ("Alive", "Dead"),
        ("LIVING", "DECEASED"),
        ("0:LIVING", "1:DECEASED"),
        ("censored", " death. "),
    ],
)
def test_event_codings(load_columns, pair):
    assert load_columns({"status": [*pair, pair[0]]}).event.tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("name", "cells", "value", "expected"),
    [
        ("status", [1, 2, 2], 2, [False, True, True]),
        ("censored", [0, 1, 1], 0, [True, False, False]),
        ("Censorship", ["1.0", "0.0", "0.0"], 0, [False, True, True]),
        ("alive", ["yes", "no", "yes"], False, [False, True, False]),
        ("status", ["DOD", "NED", "DOC"], ["dod", "doc"], [True, False, True]),
    ],
)
def test_an_ambiguous_event_is_asked_about(load_columns, name, cells, value, expected):
    with pytest.raises(InputError, match=f"column '{name}' holds .*Which value is the event.*event_value"):
        load_columns({name: cells}, event=name)
    assert load_columns({name: cells}, event=name, event_value=value).event.tolist() == expected


def test_an_event_value_that_never_occurs(load_columns):
    with pytest.raises(InputError, match=r"never holds the `event_value` 'ded'. Did you mean 'dead'"):
        load_columns({"status": ["Dead", "Alive"]}, event_value="Ded")


@pytest.mark.parametrize(
    ("name", "unit", "cells"),
    [
        ("t", "days", [365.25, 1461]),
        ("t", "Year", [1, 4]),
        ("t", "months", [12, 48]),
        ("OS (days)", None, [365.25, 1461]),
    ],
)
def test_time_becomes_months(load_columns, name, unit, cells):
    np.testing.assert_allclose(load_columns({name: cells}, time=name, time_unit=unit).time, [12, 48])


@pytest.mark.parametrize(
    "time", ["days_to_death", "days_to_last_follow_up", ["days_to_last_follow_up", "days_to_death"]]
)
def test_the_pair_of_gdc_columns(load_columns, time):
    cells = {"days_to_death": ["'--", 1461, 365.25, "'--"], "days_to_last_follow_up": [365.25, 30, "'--", 50]}
    cohort = load_columns(cells | {"status": ["Alive", "Dead", "Dead", "Dead"]}, time=time)
    np.testing.assert_allclose(cohort.time, [12, 48, 12])
    assert cohort.origin.dropped["id"].tolist() == ["P3"]


@pytest.mark.parametrize(
    ("cells", "spec", "message"),
    [
        (
            {"os_days": [1, 2]},
            {"time": "os_days", "time_unit": "months"},
            "in days by its name, but `time_unit`",
        ),
        ({"t": [10, 4000]}, {"time": "t", "time_unit": "months"}, "row 3: read as months.*333 years"),
        ({"t": [1, 2]}, {"time": "t"}, "Add `time_unit:`"),
        ({"months": ["", 5] * 5}, {}, "no time for the patients who are censored"),
        ({"os_months": [1, 2], "dfs": [0, 1]}, {"time": "os_months", "event": "dfs"}, "from one endpoint"),
        ({"months": [-1, ""]}, {}, "No patient is left"),
        ({"patient": ["A", "A"]}, {}, "patient A more than once, in rows 2, 3, and they differ in 'status'"),
        ({"age": [50, "sixty", 70]}, {"covariates": ["age"]}, "row 3, column 'age': 'sixty' is not a number"),
        (
            {"stage": ["I", "II", "Stag 3"]},
            {"covariates": ["stage"]},
            "row 4, column 'stage': 'stag 3' is not one",
        ),
        ({"age": [50, -99, 70]}, {"covariates": ["age"]}, "patient P1 has -99 for 'age', which is no age"),
        ({"age": ["", ""]}, {"covariates": ["age"]}, "'age' is missing for every patient"),
        (
            {"age": [1, 2]},
            {"covariates": ["Months"], "known_at_baseline": ["months"]},
            "is the outcome itself",
        ),
    ],
)
def test_refusals(load_columns, cells, spec, message):
    with pytest.raises(InputError, match=message):
        load_columns(cells, **spec)


def test_unusable_outcomes_are_listed_and_zero_is_kept(load_columns):
    cohort = load_columns(
        {"patient": [*"ABCD", ""], "months": [0, -3, "NA", 5, 6], "status": [1, 1, 0, "", 1]}
    )
    assert cohort.time.to_dict() == {"A": 0}
    assert dict(cohort.origin.dropped[["id", "reason"]].to_numpy()) == {
        "B": "the follow-up time is negative",
        "C": "the follow-up time is missing",
        "D": "the event is missing",
        "row 6": "has no id",
    }


def test_rows_that_agree_are_one_patient(load_columns):
    cells = {
        "patient": ["TCGA-A1-0001-01", "tcga.a1.0001.11"],
        "months": [5, "5.0"],
        "status": ["Dead", "dead"],
    }
    cohort = load_columns(cells | {"treatment": ["drug", "radiation"]}, batch="site")
    assert cohort.time.to_dict() == {"TCGA-A1-0001": 5}
    assert cohort.annotations["batch"].tolist() == ["A1"]


def test_patients_in_columns(load):
    cohort = load("Hybridization REF,A1,B2\nmonths,3,4\nstatus,1,0\nage,50,60\n", id=None, covariates=["age"])
    assert cohort.clinical["age"].to_dict() == {"A1": 50, "B2": 60}


@pytest.mark.parametrize(
    ("name", "cells", "codes"),
    [
        (
            "stage",
            ["Stage IIA", "stage iia", "IIa", "2", "X", "Stage X", "IV", "Stage IB1"],
            [2, 2, 2, 2, -1, -1, 4, 1],
        ),
        ("TUMOR_STAGE", [3, 1, 0], [3, 1, 0]),
        ("figo", ["Stage IIIC2", "Stage I", "I/II NOS"], [3, 1, -1]),
        ("pathology_N_stage", ["n0 (i-)", "N1mi", "NX", "pN3a"], [0, 1, -1, 3]),
        ("ajcc_pathologic_t", ["T4d", "Tis", "t1c"], [4, 0, 1]),
        ("m_stage", ["cM0 (i+)", "M1", "MX"], [0, 1, -1]),
        ("grade", ["G3", "Grade 1", "II", "GX"], [3, 1, 2, -1]),
    ],
)
def test_stages_have_one_order(load_columns, name, cells, codes):
    column = load_columns({name: cells}, covariates=[name]).clinical[name]
    assert column.cat.ordered
    assert column.cat.codes.tolist() == codes


def test_categories(load_columns):
    cells = {
        "type": ["Lum A", " lum  a", "LUMA", "None"],
        "clinic": [1, 2, 2, "4b"],
        "site": ["01", "1", "1", "x"],
    }
    cohort = load_columns(cells, covariates=["type", "clinic"], categorical=["clinic"], batch="site")
    assert cohort.clinical.to_dict("list") == {
        "type": ["lum a"] * 3 + ["none"],
        "clinic": ["1", "2", "2", "4b"],
    }
    assert not cohort.clinical["type"].cat.ordered
    assert cohort.annotations["batch"].tolist() == ["01", "1", "1", "x"]


def test_a_minus_is_a_result_beside_a_plus(load_columns):
    cohort = load_columns(
        {"node": ["+", "-", ""], "ER": ["-", "-", "-"], "size": [1, "-", 2]}, covariates="node,ER,size"
    )
    assert cohort.clinical.iloc[1, :2].tolist() == ["negative", "negative"]
    assert cohort.clinical.count().tolist() == [2, 3, 2]


def test_a_covariate_can_be_renamed_but_not_disguised(load_columns):
    cells = {"AGE_DX": [50, 60], "sex": ["f", "m"], "DFS_MONTHS": [3, 1]}
    assert list(load_columns(cells, covariates=[{"age": "AGE_DX"}, "sex"]).clinical) == ["age", "sex"]
    with pytest.raises(InputError, match="'DFS_MONTHS' is, by its name, known only"):
        load_columns(cells, covariates={"size": "DFS_MONTHS"})


def test_age_in_days(load_columns):
    cohort = load_columns({"age_at_diagnosis": [14610, 21915]}, covariates=["age_at_diagnosis"])
    assert cohort.clinical["age_at_diagnosis"].tolist() == [40, 60]
    assert "age_at_diagnosis was read as days, and converted to years." in cohort.origin.notes


@pytest.mark.parametrize(
    "name",
    [
        "DFS_MONTHS",
        "PFS",
        "DSS.time",
        "tumor_status",
        "New tumour event",
        "BestResponse",
        "vitalStatus",
        "days_to_death",
    ],
)
def test_what_is_known_later_needs_declaring(load_columns, name):
    with pytest.raises(InputError, match=r"known only during follow-up.*known_at_baseline"):
        load_columns({name: [5, 3, 3]}, covariates=[name])
    assert list(load_columns({name: [5, 3, 3]}, covariates=[name], known_at_baseline=[name]).clinical) == [
        name
    ]


@pytest.mark.parametrize(
    ("copy", "of"),
    [
        (lambda months, dead: np.round(months * 30.4), "follow-up time"),
        (lambda months, dead: -np.log1p(months), "follow-up time"),
        (lambda months, dead: np.where(dead, "b", "a"), "event"),
        (lambda months, dead: np.where(dead, np.where(months > 9, "cancer", "other"), "NA"), "event"),
    ],
)
def test_a_copy_of_the_outcome_is_refused(load_columns, copy, of):
    months, dead = np.random.default_rng(0).permutation(30), np.arange(30) % 2
    with pytest.raises(InputError, match=f"'x' is a copy of the {of}"):
        load_columns({"months": months, "x": copy(months, dead)}, covariates=["x"])


def test_a_strong_baseline_covariate_is_accepted(load_columns):
    months = np.arange(60)
    size = months + np.random.default_rng(0).normal(0, 8, 60)
    cohort = load_columns({"months": months, "dose_cost": size}, covariates=["dose_cost"])
    assert pd.Series(months).corr(cohort.clinical["dose_cost"].reset_index(drop=True)) > 0.85


@pytest.mark.parametrize(
    ("cells", "spec", "name", "cause_specific"),
    [
        ({"status": [0, 1]}, {}, "overall survival", False),
        (
            {"PFS_STATUS": ["0:CENSORED", "1:PROGRESSION"]},
            {"event": "pfs_status"},
            "progression-free survival",
            False,
        ),
        ({"DSS": [0, 1]}, {"event": "DSS"}, "disease-specific survival", True),
        ({"PFI": [0, 1]}, {"event": "PFI"}, "progression-free interval", True),
        ({"status": [0, 1, 2]}, {"event_value": 1}, "cause-specific survival", True),
        ({"status": [0, 1]}, {"endpoint": "Disease-free"}, "disease-free survival", False),
        (
            {"status": [0, 1]},
            {"endpoint": {"name": "graft survival", "cause_specific": True}},
            "graft survival",
            True,
        ),
    ],
)
def test_endpoints(load_columns, cells, spec, name, cause_specific):
    endpoint = load_columns(cells, **spec).endpoint
    assert (endpoint.name, endpoint.cause_specific) == (name, cause_specific)


def test_metabric_deaths_from_the_disease(downloads, load):
    path = fetch("formats/metabric/data_clinical_patient.txt")
    cohort = load(
        path, None, id="patient_id", time="os_months", event="vital_status", event_value="Died of Disease"
    )
    source = pd.read_csv(path, sep="\t", skiprows=4)
    assert cohort.event.sum() == (source["VITAL_STATUS"] == "Died of Disease").sum() > 600
    assert cohort.endpoint.cause_specific
