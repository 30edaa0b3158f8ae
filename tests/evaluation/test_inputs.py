import numpy as np
import pandas as pd

import salmonlib as sl


def test_the_sets_are_distinct_and_end_with_all(cohort):
    burdens = pd.DataFrame({"TMB": np.arange(100.0)}, cohort.patients[:100]).reindex(cohort.patients)
    sets = sl.input_sets(sl.Salmon(epochs=7), cohort.replace(burdens=burdens))
    assert list(sets) == [
        *("mrna", "mirna", "all layers", "all layers + burdens", "mrna + clinical", "mirna + clinical"),
        *("burdens + clinical", "all layers + clinical", "all inputs"),
    ]
    chosen = sets["burdens + clinical"]
    assert repr(chosen.model) == repr(
        sl.Salmon(layers=[], burdens=["TMB"], clinical=["age", "grade"], epochs=7)
    )
    assert (len(chosen.patients), len(sets["all inputs"].patients)) == (100, 160)
    assert "P00" not in repr(sets)


def test_only_the_models_own_inputs_are_divided(cohort):
    sets = sl.input_sets(sl.RidgeCox(layers=["mirna"], clinical=["age"]), cohort)
    assert list(sets) == ["mirna", "all inputs"]
    for model in (sl.ClinicalCox(), sl.Salmon(layers=[]), sl.Salmon(layers=["mrna"], clinical=False)):
        assert list(sl.input_sets(model, cohort)) == ["all inputs"]
