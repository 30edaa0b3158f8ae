import numpy as np
import pandas as pd
import pytest

from salmonlib.core.errors import InputError
from salmonlib.data.cohort import Cohort
from salmonlib.interpret.subgroups import (
    column_of,
    group_sizes,
    make_groups,
    subgroup_contrasts,
    subgroup_gains,
    subgroup_scores,
)


def test_a_cut_is_the_upper_limit_of_its_group():
    groups = make_groups(pd.Series([50, 51, 70, 71, np.nan]), [70, 50])
    assert groups[:4].tolist() == ["up to 50", "over 50 to 70", "over 50 to 70", "over 70"]
    assert groups.isna()[4]


@pytest.mark.parametrize(
    "values, sizes",
    [
        pytest.param(
            np.arange(90), {"up to 29.7": 30, "over 29.7 to 59.3": 30, "over 59.3": 30}, id="thirds"
        ),
        pytest.param([0.0, 1.0, 1.0, np.nan], {"0": 1, "1": 2}, id="coded"),
        pytest.param([0] * 90 + [*range(1, 9)], {"up to 0": 90, "over 0": 8}, id="mostly zero"),
        pytest.param([*"abcdefg" * 2, *"hij"], dict.fromkeys("abcdefg", 2) | {"(other)": 3}, id="many"),
    ],
)
def test_groups_without_cuts(values, sizes):
    assert make_groups(pd.Series(values)).value_counts().to_dict() == sizes


def test_cuts_on_categories_are_refused():
    with pytest.raises(InputError, match="'grade' holds categories"):
        make_groups(pd.Series(["a", "b"], name="grade"), [1])


def test_a_gain_in_one_group_is_found_there_and_a_small_group_is_not_scored():
    rng = np.random.default_rng(0)
    groups = make_groups(pd.Series(["helped"] * 400 + ["not"] * 400 + ["tiny"] * 8))
    marker = rng.normal(size=808)
    cohort = Cohort(
        {}, time=pd.Series(rng.exponential(np.exp(-marker * (groups == "helped")))), event=[1] * 808
    )
    model = pd.DataFrame({"patient": cohort.patients, "split": np.arange(808) % 10, "risk": marker})
    baseline = model.assign(risk=0.0)
    assert group_sizes(cohort, groups)["scored"].tolist() == [True, True, False]
    scores = subgroup_scores(cohort, {"model": model}, groups)
    assert scores["group"].tolist() == ["helped", "not"]
    assert scores["mean"].tolist() == pytest.approx([0.73, 0.5], abs=0.04)
    assert subgroup_gains(cohort, model, baseline, groups)["verdict"].tolist() == ["better", "inconclusive"]
    (contrast,) = subgroup_contrasts(cohort, model, baseline, groups).itertuples()
    assert (contrast.group, contrast.verdict) == ("helped minus not", "better")
    assert subgroup_gains(cohort, model, baseline, groups[groups == "tiny"]).empty


def test_a_column_is_found_in_any_case_or_refused_with_a_suggestion(cohort):
    assert column_of(cohort, "AGE", "strata").name == "age"
    with pytest.raises(InputError, match=r"strata: .* Did you mean 'grade'"):
        column_of(cohort, "grad", "strata")
