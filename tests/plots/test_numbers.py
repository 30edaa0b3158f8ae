"""The figures carry the numbers of the results that they are drawn from."""

import matplotlib.pyplot as plt
import pytest

import salmonlib as sl


def test_the_numbers_at_risk_add_up_to_the_cohort(cohort):
    axes = sl.plot.kaplan_meier(sl.cross_validate(sl.ClinicalCox(), cohort))
    at_start = [text.get_text() for text in axes.figure.axes[1].texts if text.get_position()[0] == 0]
    assert len(at_start) == 2 and sum(map(int, at_start)) == len(cohort)
    plt.close("all")


def test_the_diagram_names_each_branch_and_its_units(cohort):
    model = sl.Salmon(epochs=2, inner_folds=2, components=2, ensemble=1).fit(cohort)
    labels = {text.get_text() for text in sl.plot.network(model).texts}
    assert {"mrna", "8 units", "mirna", "4 units", "clinic"} <= labels
    plt.close("all")


def test_importance_is_drawn_from_either_table_with_the_largest_loss_first(cohort):
    result = sl.cross_validate(sl.RidgeCox(components=4, inner_folds=2), cohort)
    ranking = sl.rank_inputs(result, permutations=2)
    for table in (ranking, sl.importance(result, permutations=2)):
        axes = sl.plot.importance(table, top=3)
        assert {text.get_text() for text in axes.get_yticklabels()} == {"mrna", "mrna 1", "age"}
        assert axes.get_yticklabels()[0].get_text().startswith(ranking["source"][0])
    plt.close("all")


def test_one_difference_is_drawn_at_its_interval():
    axes = sl.plot.intervals(sl.Difference(0.02, -0.01, 0.05, 0.2))
    assert axes.collections[0].get_segments()[0][:, 0].tolist() == [-0.01, 0.05]
    plt.close("all")


@pytest.mark.parametrize(
    "name", ["kaplan_meier", "decision_curve", "patient_flow", "enrichment", "importance", "intervals"]
)
def test_a_figure_says_what_it_takes(name, cohort):
    with pytest.raises(sl.InputError, match=r"takes .*`sl\..*not a ClinicalCox"):
        getattr(sl.plot, name)(sl.ClinicalCox())
    with pytest.raises(sl.InputError, match="has no column"):
        getattr(sl.plot, name)(cohort.clinical)
