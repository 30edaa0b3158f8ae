import numpy as np
import pandas as pd
import pytest

from salmonlib import Cohort, InputError

LAYER = pd.DataFrame({"g": [1.0, 2.0, 3.0]}, ["a", "b", "c"])


def test_tables_are_aligned_by_id():
    time = pd.Series([3.0, 1.0, 2.0], ["c", "a", "b"])
    cohort = Cohort({"mrna": LAYER, "extra": LAYER[:2]}, time=time, event=[1, 0, 0])
    assert cohort.layers["mrna"]["g"].tolist() == cohort.time.tolist()
    assert cohort.coverage()["extra"].tolist() == [False, True, True]
    assert cohort.kinds == {"mrna": "mrna", "extra": "other"}
    assert cohort.subset(["b", "c"]).event.to_dict() == {"b": False, "c": True}


def test_covariates_follow_the_rules_for_files():
    clinical = pd.DataFrame(
        {
            "stage": ["Stage IV", "iia", "X"],
            "sex": pd.Categorical(["Male", "male ", "[Unknown]"]),
            "size": ["1.5", "NA", "2"],
            "own": pd.Categorical(["Low", "High", "Low"], ["Low", "High"], ordered=True),
        },
        LAYER.index,
    )
    cohort = Cohort({"mrna": LAYER}, clinical)
    assert cohort.clinical["stage"].cat.codes.tolist() == [4, 2, -1]
    assert cohort.clinical["sex"].value_counts().to_dict() == {"male": 2}
    np.testing.assert_array_equal(cohort.clinical["size"], [1.5, np.nan, 2])
    assert cohort.clinical["own"].dtype == clinical["own"].dtype
    assert cohort.replace().fingerprint() == cohort.fingerprint()


def test_a_copy_of_the_outcome_is_refused_unless_declared(cohort):
    leaky = cohort.clinical.assign(x=cohort.time * 30)
    with pytest.raises(InputError, match="'x' is a copy of the follow-up time"):
        cohort.replace(clinical=leaky)
    assert "x" in cohort.replace(clinical=leaky, known_at_baseline=["x"]).replace(filtered=[]).clinical


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"layers": {"mrna": LAYER.T}, "clinical": LAYER}, "needs patients in rows"),
        ({"layers": {"mrna": LAYER.astype(str)}}, "columns that are not numbers: g"),
        ({"layers": {"mrna": LAYER * np.inf}}, "infinite"),
        ({"layers": {"mrna": pd.concat([LAYER, LAYER])}}, "repeats these patients"),
        ({"layers": {"mrna": LAYER}, "time": [1, 2, 3]}, "both `time` and `event`"),
        ({"layers": {"mrna": LAYER}, "time": [1, 2, 3], "event": [1, 2, 1]}, "must be 1 or True"),
        ({"layers": {"mrna": LAYER}, "kinds": {"mrna": "eigengene"}}, "Did you mean 'eigengenes'"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(InputError, match=message):
        Cohort(**arguments)


def test_the_display_is_escaped_and_names_no_patient(cohort):
    shown = cohort.replace(
        clinical=cohort.clinical.rename(columns={"age": "<script>x</script>"})
    )._repr_html_()
    assert "&lt;script&gt;" in shown and "<script>" not in shown
    assert "160 patients" in shown and "60 features" in shown and "P0001" not in shown
