"""The outcome cannot get into the inputs, and no patient counts twice."""

import numpy as np
import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.data.assembly.copies import immortal_time, outcomes_in_layer
from salmonlib.data.assembly.twins import find_duplicates


def copies(cohort):
    time, event, rng = cohort.time, cohort.event, np.random.default_rng(0)
    progressed = rng.random(len(cohort)) < 0.45
    return {
        "years": (time / 12).round(2),
        "days": (time * 30.4).round(),
        "logged": -np.log(time + 1),
        "another endpoint's time": time * np.where(progressed, rng.random(len(cohort)), 1),
        "1 and 2": event + 1.0,
        "with slips": (event ^ (rng.random(len(cohort)) < 0.03)) * 1.0,
        "another endpoint's event": (event | (rng.random(len(cohort)) < 0.35)) * 1.0,
        "only for the dead": time.where(event),
        "zero for the living": time.where(event, 0),
    }


@pytest.mark.parametrize("form", range(9))
def test_a_copy_of_the_outcome_is_left_out_of_a_layer_whatever_its_name(cohort, patients, load_tables, form):
    genes = cohort.layers["mrna"].round(3)
    copy = list(copies(cohort).values())[form]
    loaded = load_tables(patients, {"mrna": genes.assign(x17=copy)})
    pd.testing.assert_frame_equal(loaded.layers["mrna"], genes, check_dtype=False, atol=1e-5)
    assert loaded.origin.dropped["id"].tolist() == ["x17"]
    with pytest.raises(sl.InputError, match="'x17' copies the"):
        cohort.replace(layers={"mrna": genes.assign(x17=copy)})


def test_a_copy_among_counts_does_not_enter_their_total(cohort, patients, load_tables):
    counts = (2 ** cohort.layers["mrna"]).round()
    clean = load_tables(patients, {"mrna": counts}).layers["mrna"]
    pd.testing.assert_frame_equal(
        load_tables(patients, {"mrna": counts.assign(x=cohort.time * 300)}).layers["mrna"], clean
    )


def test_a_later_outcome_beside_genes_is_left_out_by_its_name(cohort, patients, load_tables):
    noise = np.random.default_rng(0).random(len(cohort))
    table = cohort.layers["mrna"].assign(time_to_relapse=noise, EFS=noise**2)
    assert list(load_tables(patients, {"mrna": table}).layers["mrna"].columns[-2:]) == ["g59", "EFS"]


@pytest.mark.parametrize("patients", [15, 20, 40])
def test_chance_marks_none_of_many_features_in_few_patients(patients):
    rng = np.random.default_rng(patients)
    values = np.c_[rng.normal(size=(patients, 30_000)), rng.random((patients, 10_000)) < 0.3]
    assert outcomes_in_layer(values, rng.exponential(30, patients), np.arange(patients) < 6) == {}


def test_a_strong_real_signal_is_no_copy(make_cohort):
    strong = make_cohort(400, effect=3)
    assert sl.concordance_index(strong.time, strong.event, strong.layers["mrna"]["g0"]) > 0.8


@pytest.mark.parametrize(
    "later",
    [
        pytest.param(lambda time, coin: np.minimum(time // 1, 12), id="courses completed"),
        pytest.param(lambda time, coin: np.where((time > 14) & coin, "yes", "no"), id="treated"),
        pytest.param(lambda time, coin: (coin * 1.0).where(time > 14), id="measured in survivors"),
    ],
)
def test_a_covariate_that_patients_had_to_survive_for_is_asked_about(make_cohort, later):
    cohort = make_cohort(300)
    coin = pd.Series(np.random.default_rng(0).random(300) < 0.7, cohort.patients)
    clinical = cohort.clinical.assign(x=later(cohort.time, coin))
    with pytest.raises(sl.InputError, match=r"'x' .*known_at_baseline"):
        cohort.replace(clinical=clinical)
    assert "x" in cohort.replace(clinical=clinical, known_at_baseline=["x"]).clinical


@pytest.mark.parametrize("size", [60, 600, 6000])
def test_a_baseline_covariate_is_not_taken_for_a_treatment_however_strong(size):
    rng = np.random.default_rng(size)
    for effect in (0, 1, 2, 3):
        for values in (rng.normal(size=size), rng.integers(4, size=size) - 1.5):
            death, censoring = rng.exponential(60 * np.exp(-effect * values)), rng.uniform(30, 120, size)
            assert immortal_time(values, True, np.minimum(death, censoring), death < censoring) == 0


def twice(table, count=20):
    return pd.concat([table, table.iloc[:count].rename(index=lambda name: f"Z{name[::-1]}")])


@pytest.mark.parametrize("noise", [0, 0.1])
def test_one_profile_under_two_ids_is_one_patient(cohort, patients, load_tables, noise):
    genes = twice(cohort.layers["mrna"])
    genes += np.random.default_rng(0).normal(0, noise, genes.shape)
    loaded = load_tables(twice(patients), {"mrna": genes})
    assert list(loaded.patients) == list(cohort.patients)
    assert loaded.origin.dropped["reason"].tolist() == ["the same profile and outcome as another id"] * 20
    with pytest.raises(sl.InputError, match="P0000 and Z0000P have the same"):
        sl.Cohort({"mrna": genes}, time=twice(cohort.time), event=twice(cohort.event))


def test_one_profile_with_two_outcomes_is_refused(cohort, patients, load_tables):
    clinical = twice(patients, 1)
    clinical.loc["Z0000P", "months"] += 7
    with pytest.raises(sl.InputError, match="P0000 and Z0000P"):
        load_tables(clinical, {"mrna": twice(cohort.layers["mrna"], 1)})


def test_layers_that_cannot_tell_people_apart_make_no_twins():
    rng = np.random.default_rng(0)
    layers = {
        "calls": rng.random((500, 300)) < 0.003,
        "panel": rng.normal(size=(500, 3)).round(),
        "one factor": rng.normal(size=(500, 1)) * rng.normal(size=40) + rng.normal(0, 0.2, (500, 40)),
        "filled in": np.where(np.arange(500)[:, None] < 20, 0, rng.normal(8, 1, (500, 100))),
    }
    tables = {name: pd.DataFrame(values * 1.0) for name, values in layers.items()}
    for name, table in tables.items():
        assert find_duplicates({name: table}, table.index, np.ones(500), np.ones(500, bool)) == []


def test_samples_that_stand_as_patients_are_refused(make_cohort, patients, load_tables):
    clinical = pd.concat([patients.add_suffix(f"_R{k}", axis=0) for k in (1, 2)])
    genes = make_cohort(320, seed=1).layers["mrna"].set_axis(clinical.index)
    with pytest.raises(sl.InputError, match=r"P0000_R1 and P0000_R2 .* samples of one patient"):
        load_tables(clinical, {"mrna": genes})
    mended = clinical.assign(sample_id=clinical.index).rename(index=lambda name: name[:5])
    assert len(load_tables(mended, {"mrna": genes})) == 160


def test_a_treatment_that_follows_surgery_by_its_name_is_asked_about(cohort):
    coin = np.arange(160) % 2
    assert "neoadjuvant" in cohort.replace(clinical=cohort.clinical.assign(neoadjuvant=coin)).clinical
    with pytest.raises(sl.InputError, match="known only during follow-up"):
        cohort.replace(clinical=cohort.clinical.assign(adjuvant_chemo=coin))


def test_more_copies_than_one_search_tests_are_all_left_out(cohort, patients, load_tables):
    copies = pd.DataFrame({f"c{k}": cohort.time * (k + 1) / 1000 for k in range(70)})
    loaded = load_tables(patients, {"mrna": cohort.layers["mrna"].join(copies)})
    assert list(loaded.layers["mrna"]) == list(cohort.layers["mrna"])
    assert set(loaded.origin.dropped["id"]) == set(copies)


def test_a_copy_of_the_event_in_a_list_of_mutations_is_refused(patients, load_tables, write):
    genes = patients["status"].map({1: "TP53", 0: "KRAS"})
    rows = pd.DataFrame({"gene": genes, "effect": "missense"}).rename_axis("sample")
    listed = write("mutations.csv", rows.to_csv())
    with pytest.raises(sl.InputError, match="'TP53' copies the event"):
        load_tables(patients, cohort={"layers": {"mutation": str(listed)}})
