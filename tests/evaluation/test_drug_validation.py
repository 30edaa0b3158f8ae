import numpy as np
import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.core.parallel import workers
from salmonlib.evaluation.drug_validation import cross_validate_drugs
from salmonlib.models.drug_base import DrugMean
from salmonlib.models.drug_moli import MOLI
from salmonlib.models.drug_network import DrugNetwork

MODELS = [sl.DrugResponse(), DrugNetwork(n_features=3, trials=2, inner_folds=2), MOLI(epochs=5)]


@pytest.mark.parametrize("model", MODELS, ids=["default", "network", "moli"])
def test_nothing_learns_from_a_test_fold_or_depends_on_the_workers(screen, model):
    with workers(1):
        before = cross_validate_drugs(model, screen, "skin", folds=2)
    line, *others = held_out = before.fold.index[before.fold == 0]
    response, mrna = screen.response.copy(), screen.layers["mrna"].copy()
    response.loc[held_out] *= -1
    mrna.loc[others] *= -1
    changed = sl.DrugScreen(screen.layers | {"mrna": mrna}, response, screen.tissue)
    with workers(2):
        after = cross_validate_drugs(model, changed, "skin", folds=2)
    assert after.predicted.loc[line].equals(before.predicted.loc[line])
    assert after.thresholds().loc[line].equals(before.thresholds().loc[line])
    assert not np.allclose(after.predicted[before.fold == 1], before.predicted[before.fold == 1])


@pytest.mark.parametrize("other_tissues", [True, False])
def test_holds_out_one_tissue_and_trains_on_the_lines_asked_for(screen, other_tissues):
    result = cross_validate_drugs(DrugMean(), screen, "LUNG", other_tissues=other_tissues)
    assert result.observed.equals(screen.response[screen.tissue == "lung"])
    held_out = result.fold.index[result.fold == 2]
    training = (screen.response if other_tissues else result.observed).drop(held_out)
    np.testing.assert_allclose(result.predicted.loc[held_out], [training.mean()] * 6)


def test_a_line_without_the_models_layer_is_still_scored(screen):
    layers = screen.layers | {"mrna": screen.layers["mrna"].drop("L-0")}
    partial = sl.DrugScreen(layers, screen.response, screen.tissue)
    ours, mean = (cross_validate_drugs(m, partial, "skin") for m in (sl.DrugResponse(["mrna"]), DrugMean()))
    pd.testing.assert_series_equal(ours.predicted.loc["L-0"], mean.predicted.loc["L-0"])


def test_too_few_lines_are_refused(screen):
    with pytest.raises(sl.InputError, match="need 10 lines, and the tissue 'bone' has 4"):
        cross_validate_drugs(DrugMean(), screen.subset(screen.lines[:12]), "bone")
