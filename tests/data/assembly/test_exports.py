"""Clinical tables as hospitals and registries export them: dates, bounds, units, legends and several rows."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salmonlib import ClinicalCox, InputError
from salmonlib.data.tables.dates import to_days

DATES = {"from": "start", "to": "end"}
FORMATS = [
    "%Y-%m-%d",
    "%Y/%m/%d 13:05:00",
    "%Y%m%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%y",
    "%d-%b-%y",
    "%B %d, %Y",
    "%d%b%Y",
]


def days(cohort):
    return (cohort.time * 30.4375).round(6).tolist()


@given(st.lists(st.dates(date(1960, 1, 1), date(2025, 12, 31)), max_size=4), st.sampled_from(FORMATS))
def test_dates_in_any_usual_form(dates, form):
    dates = [date(2012, 8, 28), *dates]
    text = pd.Series([day.strftime(form) for day in dates])
    assert to_days({"x": text}, "a.csv")["x"].tolist() == [day.toordinal() for day in dates]


def test_follow_up_from_dates_of_which_one_lost_its_format(load_columns):
    cells = {
        "start": ["2012-08-28", "41149", "2020-02-01"],
        "end": ["2012-09-07", "2012-08-29", "2020-03-01"],
    }
    assert days(load_columns(cells, time=DATES, time_unit="days")) == [10, 1, 29]


def test_the_event_and_the_last_contact_have_their_own_dates(load_columns, write):
    cells = {
        "died": ["", "2020-01-21", "", ""],
        "seen": ["2020-01-11", "2020-01-05", "2019-01-01", "2020-02-01"],
    }
    starts = write("starts.csv", "patient,start\n" + "".join(f"P{i},2020-01-01\n" for i in range(4)))
    keys = {"time": {"from": "start", "to": ["died", "seen"]}, "join": str(starts)}
    cohort = load_columns(cells, **keys)
    assert days(cohort) == [10, 20]
    assert set(cohort.origin.dropped["reason"]) == {
        "the follow-up time is negative",
        "the follow-up time is missing",
    }
    assert load_columns(cells, event="died", **keys).event.to_dict() == {"P0": False, "P1": True, "P3": False}


def test_the_first_of_several_events_counts(load_columns):
    cells = {
        "start": ["2020-01-01"] * 2,
        "relapsed": ["", "2020-01-04"],
        "died": ["", "2020-01-09"],
        "seen": ["2020-01-06"] * 2,
    }
    assert days(load_columns(cells, time={"from": "start", "to": ["relapsed", "died", "seen"]})) == [5, 3]


def test_entry_and_exit_as_numbers(load_columns):
    assert load_columns({"start": [2, 5], "end": [14, 30]}, time=DATES, time_unit="months").time.tolist() == [
        12,
        25,
    ]


@pytest.mark.parametrize(("order", "expected"), [("day first", [31, 365]), ("month first", [1, 365])])
def test_a_day_and_month_that_could_be_swapped_are_asked_about(load_columns, order, expected):
    cells = {"start": ["01/01/2021", "02/03/2021"], "end": ["01/02/2021", "02/03/2022"]}
    with pytest.raises(
        InputError, match=r"'02/03/2021' \(row 3, column 'start'\), is the day or the month first"
    ):
        load_columns(cells, time=DATES)
    assert days(load_columns(cells, time=DATES | {"order": order})) == expected


@pytest.mark.parametrize(
    ("ends", "message"),
    [
        (["28/08/2021", "08/28/2021"], "has the day first, but '08/28/2021'"),
        (["2021-01-01", "Aug 2021"], "row 3, column 'end': 'Aug 2021' is not a whole date"),
        (["2021-01-01", "2021"], "'2021' is not a whole date"),
        (["2021-01-01", "2021-02-30"], "'2021-02-30' is not a whole date"),
        (["2021-01-01", "9999-12-31"], "for patient P1, 'end' is 7,980 years after"),
    ],
)
def test_dates_that_cannot_be_read_are_refused(load_columns, ends, message):
    with pytest.raises(InputError, match=message):
        load_columns({"start": ["2020-01-01"] * 2, "end": ends}, time=DATES)


def test_dates_that_a_spreadsheet_half_converted_are_refused(load_columns):
    cells = {
        "start": [f"2019-0{k}-0{k + 1}" for k in range(1, 4)],
        "end": ["28/08/2021", "2021-03-04", "2021-05-06"],
    }
    with pytest.raises(InputError, match="swapped the day and month"):
        load_columns(cells, time=DATES)


def test_a_date_as_the_time_asks_for_the_start(load_columns):
    with pytest.raises(InputError, match=r"holds dates.*`time: \{from"):
        load_columns({"end": ["2021-01-01"] * 2}, time="end")


@pytest.mark.parametrize(
    ("column", "cells", "numbers"),
    [
        ("age", ["61", ">89", "47", "90+", "70", "≥ 90", "<18", "52"], [61, 90, 47, 90, 70, 90, 17, 52]),
        ("age", ["61 years", "6 months", "47", "90 or older"], [61, 0.5, 47, 90]),
        ("psa", ["4,5 ng/mL", "<0,1 ng/ml", "12"], [4.5, 0.1, 12]),
        ("size", ["2.5 cm", "30mm", "1 cm"], [2.5, 3, 1]),
        ("Size (mm)", ["2.5 cm", "30", "1 cm"], [25, 30, 10]),
        ("ki67", ["15%", "40 %", "NA"], [15, 40, np.nan]),
    ],
)
def test_bounds_and_units(load_columns, column, cells, numbers):
    np.testing.assert_allclose(load_columns({column: cells}, covariates=[column]).clinical[column], numbers)


def test_a_bound_is_noted(load_columns):
    assert (
        "age: bounds were read as numbers: >89 as 90."
        in load_columns({"age": [61, ">89"]}, covariates="age").origin.notes
    )


def test_bounds_alone_are_groups(load_columns):
    assert load_columns({"age": ["<50", ">=50", "<50"]}, covariates="age").clinical["age"].tolist() == [
        "<50",
        ">=50",
        "<50",
    ]


@pytest.mark.parametrize(
    ("cells", "message"),
    [(["2 cm", "30 mm", "4"], "'4' has no unit"), (["2 cm", "3 cm", "4 kg"], "'4 kg' is not a number")],
)
def test_units_that_do_not_agree_are_refused(load_columns, cells, message):
    with pytest.raises(InputError, match=message):
        load_columns({"size": cells}, covariates="size")


def test_times_with_units_and_bounds(load_columns):
    assert load_columns({"fu": [">5 years", "6 mo", "30.4375 days"]}, time="fu").time.round(9).tolist() == [
        60,
        6,
        1,
    ]
    with pytest.raises(InputError, match="row 3: the event came at '>60'"):
        load_columns({"months": [12, ">60"]})


def test_a_new_patients_bounds_and_units_are_read_as_in_training(patients, load_tables):
    sizes = np.resize([1.5, 2, 3.5], len(patients))
    training = load_tables(patients.assign(size=[f"{size} cm" for size in sizes]), covariates=["age", "size"])
    model = ClinicalCox().fit(training)

    def risk(age, size):
        new = load_tables(pd.DataFrame({"age": [age], "size": [size]}, ["new"]), covariates=["age", "size"])
        return float(np.ravel(model.predict(new))[0])

    assert risk(">89", "25 mm") == pytest.approx(risk(90, 2.5))
    assert risk(90, 3.5) != pytest.approx(risk(90, 2.5))


@pytest.mark.parametrize(
    ("name", "events"),
    [
        ("Status (0=alive, 1=dead)", [False, True]),
        ("status (0: dead; 1: alive)", [True, False]),
        ("Survival (alive=1, dead=0)", [True, False]),
        ("overall survival event (0=alive, 1=dod or doc)", [False, True]),
        ("drfs_1_event_0_censored", [False, True]),
    ],
)
def test_a_name_that_explains_its_codes(load_columns, name, events):
    assert load_columns({name: [0, 1]}, event=name).event.tolist() == events


@pytest.mark.parametrize("name", ["alive (1=yes, 0=no)", "alive_0_dead_1_final", "censor (0=a, 1=b)"])
def test_a_name_that_does_not_quite_explain_them(load_columns, name):
    with pytest.raises(InputError, match="Which value is the event"):
        load_columns({name: [0, 1]}, event=name)


def test_rows_that_fill_each_others_gaps_are_one_patient(load):
    clinical = "patient,months,status,age,stage\nA1,10,,NA,IIA\nA1,,1,50,X\nB2,20,0,61,I\nA1,10,1,,II\n"
    cohort = load(clinical, covariates=["age", "stage"])
    assert (cohort.time.tolist(), cohort.event.tolist()) == ([10, 20], [True, False])
    assert cohort.clinical.to_numpy().tolist() == [[50, "II"], [61, "I"]]


def test_recode(load_columns):
    keys = {
        "covariates": {"er": "x"},
        "recode": {"er": {"0": "negative", "1": "positive", "Positve": "positive"}},
    }
    assert load_columns({"x": ["1.0", "0", "positve"]}, **keys).clinical["er"].tolist() == [
        "positive",
        "negative",
        "positive",
    ]
    with pytest.raises(InputError, match="`recode` names 'pr', which is not used"):
        load_columns({"x": [0, 1]}, recode={"pr": {"0": "negative"}})


@pytest.mark.parametrize(
    ("column", "values"),
    [("histology", ["Adenocarcinoma", "Squamous carcinoma"]), ("cause_of_death", ["Cancer", "Non-cancer"])],
)
def test_a_diagnosis_or_a_cause_of_death_is_no_normal_tissue(load, column, values):
    assert len(load(f"patient,months,status,{column}\nA1,10,1,{values[0]}\nB2,20,1,{values[1]}\n")) == 2


def test_points_that_may_mark_thousands_are_asked_about(load_columns):
    with pytest.raises(InputError, match=r"'1.250' could hold a decimal mark or a thousands mark"):
        load_columns({"days": ["400", "1.250"]}, time="days")
    assert days(load_columns({"days": ["400", "1.250"]}, time="days", decimal="comma")) == [400, 1250]
    assert load_columns({"n": ["400", "850"], "months": ["7.125", "1.250"]}).time.tolist() == [7.125, 1.25]
