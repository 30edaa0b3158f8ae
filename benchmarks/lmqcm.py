"""lmQCM with Spearman's correlation and its eigengenes, beside biolearns."""

import numpy as np
import pandas as pd

from benchmarks.cohorts import expression

SMALL = {"patients": 100, "genes": 600}


def make_input(patients=None, genes=None):
    if patients is None:
        from salmonlib.data.datasets.bundled import bundled_layers

        return {"x": bundled_layers()["mrna"].to_numpy()}
    return {"x": expression(patients, genes)}


def ours(data):
    from salmonlib import LmQCM

    lmqcm = LmQCM(gamma=0.7, beta=0.4, min_size=10, correlation="spearman").fit(data["x"])
    lmqcm.transform(data["x"])
    return lmqcm.modules_


def peer(data):
    from biolearns.coexpression import lmQCM

    table = pd.DataFrame(data["x"].T.astype(np.float64))
    return lmQCM(table, gamma=0.7, beta=0.4, minClusterSize=10, CCmethod="spearman").fit()[0]


def agree(data, ours, peer):
    same = sorted(map(sorted, ours)) == sorted(map(sorted, peer))
    return same, f"{len(ours)} modules against {len(peer)}, {'the same' if same else 'not the same'} genes"
