import numpy as np
import pytest

import salmonlib as sl
from salmonlib.features.standardiser import Standardiser


@pytest.fixture(scope="module")
def real():
    return sl.load_cohort("tcga-brca")


def trained(table):
    return Standardiser.of(table.to_numpy()[:400], table.columns, "mrna"), table[400:]


@pytest.mark.parametrize("size", [15, 60])
@pytest.mark.parametrize("layer", ["mrna", "mirna", "methylation"])
def test_few_training_patients_do_not_make_the_unseen_look_unusual(real, layer, size):
    table = real.layers[layer].sample(frac=1, random_state=0)
    standardiser = Standardiser.of(table.to_numpy()[:size], table.columns, layer)
    assert len(standardiser.scale_reasons(layer, table[size : size + 300])) <= 3


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda x: x * np.log(2), id="natural logarithms"),
        pytest.param(lambda x: (x - x.mean()) / x.std(), id="z-scores"),
        pytest.param(lambda x: x + 4, id="another depth"),
        pytest.param(lambda x: 2**x, id="not logged"),
        pytest.param(lambda x: (100 * x).round(), id="with a stray 999"),
    ],
)
def test_other_scales_fail_every_patient(real, change):
    standardiser, new = trained(real.layers["mrna"])
    reasons = standardiser.scale_reasons("mrna", change(new))
    assert ["another scale" in reason for reason in reasons.values()] == [True] * len(new)


def test_a_shift_that_shows_only_in_a_whole_cohort_is_refused(real):
    standardiser, new = trained(real.layers["mrna"])
    with pytest.raises(ValueError, match=r"another scale.*nearly all"):
        standardiser.scale_reasons("mrna", new + 1.2)


def test_an_unusual_training_patient_passes_and_others_on_another_scale_do_not(real):
    table = real.layers["mrna"].copy()
    table.iloc[5] += 3
    others = Standardiser.of(table.to_numpy()[6:], table.columns, "mrna")
    assert list(others.scale_reasons("mrna", table)) == [5]
    everybody = Standardiser.of(table.to_numpy(), table.columns, "mrna")
    assert everybody.scale_reasons("mrna", table) == {}
    assert len(everybody.scale_reasons("mrna", table[6:] * np.log(2))) == len(table) - 6


def test_a_tumour_that_lost_methylation_everywhere_is_on_the_same_scale(real):
    table = real.layers["methylation"]
    table = table[table[:600].std().nlargest(1000).index]
    standardiser = Standardiser.of(table.to_numpy()[:600], table.columns, "methylation")
    assert standardiser.scale_reasons("methylation", table[600:]) == {}
    with pytest.raises(ValueError, match="another scale"):
        standardiser.scale_reasons("methylation", 1 / (1 + 2 ** -table[600:]))
