"""The candidates that the default SALMON averages.

A candidate is the clinical Cox model plus some omics, and is named by three choices:

- its *layers*: one layer, or all of them;
- its *view* of them: their principal components, their modules, or a branch of hidden units for each;
- its *strength*: how far the omics may move the log hazard, as a standard deviation.

These choices give every weight a normal prior, and the fit follows from that alone. An input that the
candidate does not use has a standard deviation of zero, and stays at zero.

`list_candidates` names the candidates, `weight_priors` gives those priors, and `candidate_weights` says how much
each candidate counts in the average. `averaging.py` fits them.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from salmonlib.features.design import Design
from salmonlib.models.clinical import NEARLY_FREE

NO_LAYER, ALL_LAYERS = "none", "all layers"
CLINICAL, COMPONENTS, MODULES, HIDDEN_UNITS = "clinical", "components", "modules", "hidden units"
#: The strengths that are tried in each view.
STRENGTHS = {COMPONENTS: (0.4, 0.8, 1.6), MODULES: (0.4, 0.8, 1.6), HIDDEN_UNITS: (0.5, 1.0)}
#: How likely each view is before any outcome is seen.
_VIEW_SHARES = {CLINICAL: 0.1, COMPONENTS: 0.6, MODULES: 0.2, HIDDEN_UNITS: 0.1}
#: Within a view, mRNA alone is this many times as likely as the other choices of layers together.
_MRNA_ODDS = 3

# Prior standard deviations of a standardised covariate's coefficient, and of a burden's.
_COVARIATE_SD, _BURDEN_SD = NEARLY_FREE**-0.5, 0.15
# The prior of the pan-cancer score's coefficient, a log hazard ratio per standard deviation.
PAN_CANCER_MEAN, PAN_CANCER_SD = 0.25, 0.15
#: Beside hidden units, the same inputs also go straight to the head, with this share of the strength.
_SHORTCUT = 0.5
#: No candidate is the truth, and a few events sway their evidence, so its logarithm is halved.
_TEMPERATURE = 2.0


def list_candidates(design: Design, ensemble: int) -> pd.DataFrame:
    """List the candidates' ``layers``, ``view``, ``strength`` and ``prior`` probability.

    The first has no omics. Those with hidden units come last, each ``ensemble`` times for as many random starts.
    """
    single = [name for name, features in design.layers.items() if features.names_]
    choices = [*single, ALL_LAYERS] if len(single) > 1 else single
    rows = [(NO_LAYER, CLINICAL, 0.0)]
    for layers in choices:
        for view in (COMPONENTS, MODULES):
            if inputs_in_view(design, layers, view):
                rows += [(layers, view, strength) for strength in STRENGTHS[view]]
    if choices:
        rows += [(choices[-1], HIDDEN_UNITS, strength) for strength in STRENGTHS[HIDDEN_UNITS]] * ensemble
    candidates = pd.DataFrame(rows, columns=["layers", "view", "strength"])

    mrna = [name for name in single if design.layers[name].kind == "mrna"]
    others = max(len(choices) - len(mrna), 1)
    odds = candidates["layers"].map(lambda layers: _MRNA_ODDS / len(mrna) if layers in mrna else 1 / others)
    prior = candidates["view"].map(_VIEW_SHARES) * odds / odds.groupby(candidates["view"]).transform("sum")
    return candidates.assign(prior=prior / prior.sum())


def candidate_weights(prior: np.ndarray, log_evidence: np.ndarray) -> np.ndarray:
    """Weigh the candidates by their prior probability, and by how likely they make the training outcomes."""
    weights = prior * np.exp((log_evidence - log_evidence.max()) / _TEMPERATURE)
    return weights / weights.sum()


class Inputs(NamedTuple):
    """Some columns of the design, and each one's prior standard deviation as a share of the strength."""

    columns: np.ndarray
    share: np.ndarray


def inputs_in_view(design: Design, layers: str, view: str) -> dict[str, Inputs]:
    """Return, by layer, what a candidate reads. The shares' squares sum to one, with equal parts for the layers."""
    found = {}
    for name, features in design.layers.items():
        if view == CLINICAL or layers not in (name, ALL_LAYERS):
            continue
        modules, components = np.split(design.span(name), [len(features.modules_)])
        if view == COMPONENTS or (view == HIDDEN_UNITS and not len(modules)):
            columns, size = components, features.spread_  # A minor component is shrunk more.
        else:
            columns, size = modules, np.ones(len(modules))
        if len(columns):
            found[name] = columns, size / np.linalg.norm(size)
    return {name: Inputs(columns, share / np.sqrt(len(found))) for name, (columns, share) in found.items()}


def weight_priors(design: Design, layers: str, view: str, strength: float) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each column of the design, the prior mean and standard deviation of a candidate's coefficient."""
    mean, sd = np.zeros((2, len(design.centre)))
    is_burden = np.isin(design.covariates.sources_, design.burdens)
    sd[design.span(None)] = np.where(is_burden, _BURDEN_SD, _COVARIATE_SD)
    if view != CLINICAL:
        mean[design.prior_span], sd[design.prior_span] = PAN_CANCER_MEAN, PAN_CANCER_SD
    if view == HIDDEN_UNITS:
        strength *= _SHORTCUT
    for columns, share in inputs_in_view(design, layers, view).values():
        sd[columns] = strength * share
    return mean, sd
