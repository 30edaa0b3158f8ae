"""The groups of measurements that importance and a patient's drivers speak of."""

from collections.abc import Iterable, Mapping

import numpy as np

from salmonlib.features.design import Group
from salmonlib.features.layer import LayerFeatures
from salmonlib.features.prior import PRIOR, Prior

NO_MODULE = "no module"
WHOLE_LAYER = "whole layer"


def input_groups(
    layers: Mapping[str, LayerFeatures], covariates: Iterable[str], prior: Prior | None = None
) -> list[Group]:
    """List each layer's modules, its features in no module and the layer itself, then any prior and each covariate."""
    groups = []
    for layer, features in layers.items():
        groups += [Group(layer, name, members=genes) for name, genes in features.genes().items()]
        rest = features.columns.delete(np.concatenate([np.arange(0), *features.modules_.values()]))
        if len(rest):
            groups.append(Group(layer, NO_MODULE, members=rest.tolist()))
        groups.append(Group(layer, WHOLE_LAYER))
    if prior:
        groups.append(Group(PRIOR, PRIOR, is_layer=False))
    return groups + [Group(name, name, is_layer=False) for name in dict.fromkeys(covariates)]
