import numpy as np
import pandas as pd
import pytest

from salmonlib.analysis.readiness import problems
from salmonlib.analysis.run import Run


def found(cohort, **parameters):
    run = Run(**parameters)
    run.cohort = cohort
    return problems(run)


def test_an_ordinary_study_has_no_problem(cohort):
    assert found(cohort) == []


def test_every_problem_is_listed(cohort, tmp_path):
    (tmp_path / "empty.gmt").touch()
    few = cohort.replace(layers={}, event=np.arange(160) < 5)
    layers, sets, folds = found(few, gene_sets=[str(tmp_path / "empty.gmt")])
    assert "no molecular layer" in layers and "empty.gmt" in sets and "folds=2" in folds


@pytest.mark.parametrize("parameters", [{"strata": "grad"}, {"subgroup_by": "grad"}, {"gene_sets": []}])
def test_a_chapter_s_parameter_is_checked_only_if_that_chapter_is_wanted(cohort, parameters):
    run = Run(**parameters)
    run.cohort = cohort
    assert [problem for problem in problems(run) if next(iter(parameters)) in problem]
    assert problems(run, ["training"]) == []


def test_a_misspelt_rival_is_refused_before_any_chapter_runs(cohort):
    assert found(cohort, rivals=["ridge"]) == []
    assert found(cohort, rivals=["ridg"]) == [
        "There is no model 'ridg' among the rivals. Did you mean 'ridge'?"
    ]


def test_patients_without_outcomes_are_refused(cohort):
    assert "no outcomes" in found(cohort.replace(time=None, event=None))[0]


@pytest.mark.parametrize("horizon", [None, 12, 24])
def test_tied_times_are_refused_with_no_advice_to_try_another_horizon(cohort, horizon):
    (problem,) = found(cohort.replace(time=np.full(160, 24.0)), horizon=horizon)
    assert "each patient's own time" in problem and "horizon" not in problem


def test_one_batch_with_events_is_not_advised_to_use_fewer_folds(cohort):
    batched = cohort.replace(annotations=pd.DataFrame({"batch": cohort.event.astype(str)}))
    assert found(batched, split="batch", folds=2)[0].endswith("Use split=stratified.")
