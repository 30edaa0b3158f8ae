"""The figures carry the numbers of the results that they are drawn from."""

import matplotlib.pyplot as plt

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
