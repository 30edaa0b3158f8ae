import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import KaplanMeierFitter
from lifelines.utils import qth_survival_time

from salmonlib.models.case_mix import case_mix, median_follow_up


@given(st.integers(0, 10_000), st.floats(0, 1))
def test_follow_up_is_the_median_of_the_reverse_kaplan_meier_curve(seed, share):
    rng = np.random.default_rng(seed)
    time, event = rng.exponential(40, 41), rng.random(41) < share
    expected = qth_survival_time(0.5 + 1e-12, KaplanMeierFitter().fit(time, ~event).survival_function_)
    assert median_follow_up(time, event) == pytest.approx(
        expected if np.isfinite(expected) else np.nan, nan_ok=True
    )


def test_numbers_have_a_range_and_categories_have_counts(cohort):
    table = case_mix(cohort).set_index(["characteristic", "level"]).sort_index()
    age = cohort.clinical["age"]
    assert table.loc[("age", ""), ["median", "low", "high"]].tolist() == [age.median(), age.min(), age.max()]
    assert table.loc["grade", "count"].to_dict() == cohort.clinical["grade"].value_counts().to_dict()
    assert table.loc[("Events", ""), "count"] == cohort.event.sum()


def test_many_categories_are_pooled_and_an_empty_column_is_kept(cohort):
    clinical = pd.DataFrame(
        {"site": [f"s{i % 40}" for i in range(len(cohort))], "blank": np.nan}, cohort.patients
    )
    table = case_mix(cohort.replace(clinical=clinical, time=None, event=None)).set_index("characteristic")
    assert len(table.loc["site"]) == 15 and table.loc["site", "count"].sum() == len(cohort)
    assert table.loc["blank", "known"] == 0 and "Events" not in table.index
