from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.core.errors import InputError
from salmonlib.data.cohort import Cohort
from salmonlib.interpret.subgroups import column_of, make_groups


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


def test_age_is_preferred_and_cut_as_the_paper_cuts_it(cohort):
    age, grade = cohort.clinical["age"], cohort.clinical[["grade"]]
    annotated = cohort.replace(clinical=grade, annotations=age.to_frame("Age (years)"))
    groups = sl.make_subgroups(annotated)
    assert groups.name == "Age (years)"
    assert (groups == "over 50 to 70").tolist() == ((age > 50) & (age <= 70)).tolist()
    assert sl.make_subgroups(cohort.replace(clinical=grade.assign(stage=age))).name == "grade"
    assert sl.make_subgroups(cohort.replace(clinical=age.to_frame() / 10)).nunique() == 3
    assert sl.make_subgroups(cohort.replace(clinical=None)).isna().all()


@pytest.fixture(scope="module")
def planted():
    """A marker predicts the outcome in the first group only. The baseline knows nothing."""
    rng = np.random.default_rng(0)
    groups = pd.Series(["helped"] * 400 + ["not"] * 400 + ["tiny"] * 8)
    marker = rng.normal(size=808)
    time = pd.Series(rng.exponential(np.exp(-marker * (groups == "helped"))))
    baseline = sl.cross_validate(sl.ClinicalCox(), Cohort({}, time=time, event=[1] * 808), cv=10)
    groups.index = baseline.cohort.patients
    risk = pd.Series(marker, groups.index)[baseline.predictions["patient"]].to_numpy()
    return replace(baseline, predictions=baseline.predictions.assign(risk=risk)), baseline, groups


def test_a_gain_in_one_group_is_found_there_and_a_small_group_is_not_scored(planted):
    result, baseline, groups = planted
    sizes, scores, gains, contrasts = sl.compare_subgroups(result.named("marker"), baseline, groups)
    assert sizes.to_numpy().tolist() == [
        ["helped", 400, 400, True],
        ["not", 400, 400, True],
        ["tiny", 8, 8, False],
    ]
    own = scores.query("model == 'marker'")
    assert own["group"].tolist() == ["helped", "not", "Whole cohort"]
    assert own["mean"][:2].tolist() == pytest.approx([0.73, 0.5], abs=0.04)
    assert gains["verdict"].tolist() == ["better", "inconclusive"]
    assert contrasts[["group", "verdict"]].to_numpy().tolist() == [["helped minus not", "better"]]
    assert sl.compare_subgroups(result, baseline, groups[groups == "tiny"]).gains.empty


def test_groups_of_any_type_are_matched_by_patient_and_namesakes_are_kept_apart(planted):
    result, baseline, groups = planted
    expected = sl.compare_subgroups(result, baseline, groups).gains.set_index("group")["mean"]
    found = sl.compare_subgroups(result, baseline, (groups == "helped")[::-1])
    assert found.gains.set_index("group")["mean"]["True"] == expected["helped"]
    assert found.scores["model"].nunique() == 2


def test_groups_without_patients_and_other_folds_are_refused(planted):
    result, baseline, groups = planted
    for wrong in (groups.to_numpy(), groups.add_prefix("other"), "age"):
        with pytest.raises(InputError, match="indexed by patient"):
            sl.compare_subgroups(result, baseline, wrong)
    with pytest.raises(InputError, match="same folds"):
        sl.compare_subgroups(result, sl.cross_validate(sl.ClinicalCox(), result.cohort, cv=2), groups)
    with pytest.raises(InputError, match="two results"):
        sl.compare_subgroups([result], baseline, groups)


def test_a_column_is_found_in_any_case_or_refused_with_a_suggestion(cohort):
    assert column_of(cohort, "AGE", "strata").name == "age"
    with pytest.raises(InputError, match=r"strata: .* Did you mean 'grade'"):
        column_of(cohort, "grad", "strata")
