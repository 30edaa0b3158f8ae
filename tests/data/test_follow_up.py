"""The right event and time are read, or reading stops."""

import numpy as np
import pytest

import salmonlib as sl


@pytest.mark.parametrize(
    "name", ["Survival", "isAlive", "survivor", "disease_free", "Survival status", "lebt"]
)
def test_yes_under_a_name_that_allows_either_reading_is_asked_about(patients, load_tables, name):
    table = patients.assign(**{name: np.where(patients["status"], "No", "Yes")})
    with pytest.raises(sl.InputError, match="Which value is the event"):
        load_tables(table, event=name)
    loaded = load_tables(table, event=name, event_value="No")
    assert loaded.event.tolist() == patients["status"].tolist() and loaded.origin.event_values == ("No",)


@pytest.mark.parametrize(
    ("name", "codes"),
    [("Overall Survival Status", (0, 1)), ("OS", (0, 1)), ("died", ("no", "yes")), ("isDead", (False, True))],
)
def test_a_name_that_says_the_event_raises_no_question(patients, load_tables, name, codes):
    table = patients.assign(**{name: np.take(codes, patients["status"])})
    assert load_tables(table, event=name).event.tolist() == patients["status"].tolist()


def test_codes_that_put_every_event_last_are_asked_about(patients, load_tables):
    with pytest.raises(sl.InputError, match="the other way round"):
        load_tables(patients.assign(status=(patients["months"] > 45) * 1))


@pytest.mark.parametrize("order", [["entry", "exit"], ["exit", "entry"], ["start", "exit"]])
def test_entry_and_exit_are_not_a_death_and_a_last_contact(patients, load_tables, order):
    entry = np.random.default_rng(0).uniform(1, 10, len(patients)).round(1)
    table = patients.assign(start=0, entry=entry, exit=entry + patients["months"])
    with pytest.raises(sl.InputError, match="not the time of the event and the time of the last contact"):
        load_tables(table, time=order, time_unit="months")


@pytest.fixture
def pair(patients):
    days, dead = (patients["months"] * 30.4375), patients["status"] == 1
    return patients.assign(days_to_death=days.where(dead), days_to_last_follow_up=days.mask(dead, 5))


def test_a_living_patient_with_a_day_of_death_is_dropped_and_listed(pair, load_tables):
    odd = pair.index[pair["status"] == 0][:2]
    pair.loc[odd, "days_to_death"] = 400
    dropped = load_tables(pair, time="days_to_death").origin.dropped
    assert dropped["id"].tolist() == list(odd) and set(dropped["reason"]) == {
        "censored, but has a time for the event"
    }


@pytest.mark.parametrize("filler", [0, -1, "the last contact", "no other column"])
def test_a_column_of_deaths_may_be_filled_for_the_living(pair, load_tables, filler):
    everybody = isinstance(filler, str)
    pair["days_to_death"] = pair["days_to_death"].fillna(
        pair["days_to_last_follow_up"] if everybody else filler
    )
    table = pair.drop(columns="days_to_last_follow_up") if filler == "no other column" else pair
    assert load_tables(table, time="days_to_death").time.tolist() == pytest.approx(pair["months"].tolist())


def test_a_death_from_another_cause_is_censored_on_its_day(pair, load_tables):
    pair["cause"] = np.where(
        pair["status"], np.resize(["died of disease", "died of other causes"], 160), "alive"
    )
    loaded = load_tables(pair, time="days_to_death", event="cause", event_value="died of disease")
    assert loaded.time.tolist() == pytest.approx(pair["months"].tolist())


@pytest.mark.parametrize("status", [0, 1])
def test_times_that_are_missing_mostly_on_one_side_are_refused_with_both_counts(
    patients, load_tables, status
):
    side = patients.index[patients["status"] == status]
    table = patients.assign(months=patients["months"].drop(side[:30]))
    events = patients["status"].sum()
    message = (
        f"{30 * status} of the {events} patients with the event .* {30 - 30 * status} of the {160 - events}"
    )
    with pytest.raises(sl.InputError, match=message):
        load_tables(table)


def test_times_that_are_missing_on_both_sides_drop_those_patients(patients, load_tables):
    assert len(load_tables(patients.assign(months=patients["months"][50:]))) == 110
