"""lmQCM with Spearman's correlation and its eigengenes, beside biolearns."""

import math

import numpy as np
import pandas as pd

from benchmarks.cohorts import expression

SMALL = {"patients": 100, "genes": 600}


def make_input(patients=None, genes=None):
    """The bundled genes. For more, they are repeated, with the patients shuffled in each copy.

    More patients than the bundled ones are simulated.
    """
    from salmonlib.data.datasets.bundled import bundled_layers

    real, rng = bundled_layers()["mrna"].to_numpy(), np.random.default_rng(0)
    patients, genes = patients or len(real), genes or real.shape[1]
    if patients > len(real):
        return {"x": expression(patients, genes)}
    copies = [rng.permutation(real[:patients]) for _ in range(math.ceil(genes / real.shape[1]))]
    return {"x": np.hstack(copies)[:, :genes]}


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
