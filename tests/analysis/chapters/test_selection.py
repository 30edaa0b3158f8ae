import pytest

SMALL = {"folds": 3, "nca_features": 4, "inner_folds": 2}


@pytest.fixture
def awkward(make_cohort):
    """One layer is small enough to be kept whole, and some patients lack it."""
    cohort = make_cohort(120, effect=1.5)
    return cohort.replace(layers={"mrna": cohort.layers["mrna"], "<b>": cohort.layers["mirna"].iloc[30:, :4]})


def test_the_findings_follow_a_subset_and_name_what_is_not_counted(run_chapter, awkward):
    then = {"sl.load_cohort": "cohort = cohort.subset(cohort.patients[:100])"}
    done = run_chapter("selection", awkward, then, **SMALL)
    assert "of the 100 patients with no label" in done.text
    assert "NCA keeps 8 of 64 features" in done.text
    assert "Some patients lack <b>" in done.text
    assert "Every candidate of <b> is kept" in done.text
    assert not any("<b>" in output.data.get("text/markdown", "") for output in done.outputs)
    assert " nan" not in done.text


def test_without_a_choice_no_agreement_is_claimed(run_chapter, awkward):
    done = run_chapter("selection", awkward, nca_alpha=100, **SMALL)
    assert "no training fold makes a real choice" in done.text
    assert "In mrna, no fold gives a weight to any feature." in done.text
    assert "folds agree on" not in done.text
    assert not (done.results / "nca-overlap.csv").exists()
