import numpy as np
import pytest

import salmonlib as sl
from salmonlib.features.standardiser import Standardiser


@pytest.fixture(scope="module")
def real():
    return sl.load_cohort("tcga-brca")


def trained(table):
    return Standardiser.of(table.to_numpy()[:400], table.columns), table.to_numpy()[400:]


@pytest.mark.parametrize("layer", ["mrna", "mirna", "methylation"])
def test_unseen_patients_pass_alone_together_and_by_subtype(real, layer):
    standardiser, new = trained(real.layers[layer])
    subtype = real.annotations["pam50"].to_numpy()[400:]
    groups = [new, *new[:, None], *(new[subtype == name] for name in set(subtype))]
    assert [standardiser.check_scale(layer, values) for values in groups] == [None] * len(groups)


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda x: x * np.log(2), id="natural logarithms"),
        pytest.param(lambda x: (x - x.mean(axis=0)) / x.std(axis=0), id="z-scores"),
        pytest.param(lambda x: x + 3, id="another depth"),
        pytest.param(lambda x: np.vstack([x[1:], 2 ** x[:1]]), id="one patient not logged"),
    ],
)
def test_other_scales_are_refused(real, change):
    standardiser, new = trained(real.layers["mrna"])
    with pytest.raises(ValueError, match="another scale"):
        standardiser.check_scale("mrna", change(new))
