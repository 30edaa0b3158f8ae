import pytest

import salmonlib as sl
from salmonlib.interpret.stability import overlap


def stability_of(cohort, **settings):
    model = sl.RiskClassifier(60, n_features=4, penalty=9, inner_folds=2, **settings)
    return sl.selection_stability(sl.cross_validate(model, cohort, 3, repeats=2))


def test_the_planted_module_is_found_more_stably_than_under_shuffled_labels(make_cohort):
    stability = stability_of(make_cohort(240, effect=1.5), layers=["mrna"])
    assert set(stability.frequencies["feature"][:2]) <= {f"g{i}" for i in range(15)}
    true, shuffled, random = stability.overlap.loc["mrna"]
    assert true > shuffled
    assert 0 < random <= 4 / 60


def test_overlap_compares_folds_only_within_a_repeat():
    assert overlap(["ab", "ab", "cd", "cd"], [0, 0, 1, 1]) == 1
    assert overlap(["abc", "cd"], [0, 0]) == 2 / 5
    assert overlap(["", ""], [0, 0]) == 0


def test_neither_a_layer_kept_whole_nor_a_weight_of_zero_counts_as_a_choice(make_cohort):
    cohort = make_cohort(80)
    cohort = cohort.replace(
        layers={"mrna": cohort.layers["mrna"], "panel": cohort.layers["mirna"].iloc[:, :4]}
    )
    stability = stability_of(cohort, alpha=0.005)
    assert list(stability.overlap.index) == ["mrna"]
    assert set(stability.frequencies["layer"]) == {"mrna"}
    silenced = stability_of(cohort, alpha=100)
    assert silenced.frequencies.empty and silenced.overlap.empty


def test_a_model_without_a_selection_is_refused(cohort):
    with pytest.raises(sl.InputError, match="for a RiskClassifier"):
        sl.selection_stability(sl.cross_validate(sl.ClinicalCox(), cohort, 2))
