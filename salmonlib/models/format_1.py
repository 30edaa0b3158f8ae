"""Bringing the objects of a model that was saved in format 1 up to date."""

from typing import Any

import numpy as np

from salmonlib.data.cohort import Endpoint
from salmonlib.features.rereading import Readings
from salmonlib.features.usual_range import UsualRange
from salmonlib.models import case_mix

#: Format 1 has no checksum of its structure, so a misspelling of one of these names shows damage.
_NAMES = """
activation alpha axes_ baseline_ batch_size beta biomarkers biomarkers_ block_size branches burdens calls
case_mix_ centre centre_ class_means_ clinical clinical_ coefficients columns components correlation cost
counts covariates cut_ decays design_ device direct donors dropout drugs_ dual_ endpoint_ ensemble epochs
fates_ features fill_ filtered follow_up_ gamma hidden horizon horizon_ inner_folds integration intercepts_
kernels_ kind l1_ratio layer_weights_ layers layers_ learning_rate learnt_ levels_ loadings_ logged losses_
margin max_features max_missing mean mean_filter means means_ measured_ min_size modules_ n_features name
names_ network_ networks notes ordered_ penalty penalty_ points points_ present published range_ reach
regressor_ ridge scale scale_ scales scales_ scaling sd search seed select selection selection_ size sizes
skill smote sources_ spread_ squash standardiser_ steps strengths target threshold trials trials_ triplet
unfiltered_ units usual variance_filter weights weights_
"""
_ATTRIBUTES = frozenset(_NAMES.split())


def migrated(name: str, attributes: dict[str, Any]) -> dict[str, Any]:
    """Return the attributes that the object of this stored name has in format 2."""
    for unknown in attributes.keys() - _ATTRIBUTES:
        if any(_one_letter_apart(unknown, known) for known in _ATTRIBUTES - attributes.keys()):
            raise ValueError(f"{unknown!r} is not part of a model")
    if "variance_filter" in attributes and "components" in attributes:
        attributes["clip"] = 0.0
    if name == "models.salmon.Salmon":
        attributes["prior"] = False
    elif name == "features.design.Design":
        attributes["readings"] = Readings({}, {}, recorded=False)
    elif name == "models.class_inputs.ClassDesign":
        attributes["readings"] = attributes["clinical"].design_.readings
    elif name == "features.selection.LayerSelection":
        attributes["neighbours"] = 10  # Its donors are single patients.
    elif name == "features.standardiser.Standardiser":
        attributes["range"] = _range(
            attributes["mean"], attributes["scale"], attributes.pop("usual"), attributes.pop("reach")
        )
    return attributes


def _one_letter_apart(first: str, second: str) -> bool:
    if len(first) == len(second):
        return sum(a != b for a, b in zip(first, second, strict=True)) == 1
    shorter, longer = sorted((first, second), key=len)
    return any(longer[:k] + longer[k + 1 :] == shorter for k in range(len(longer)))


def _range(mean: np.ndarray, scale: np.ndarray, usual: np.ndarray, reach: np.ndarray) -> UsualRange:
    """Format 1 knows the first three summaries, unclipped, and half the width of their central 95%."""
    unknown = np.zeros(6)
    whitening = np.diag(np.r_[1 / (1.5 * reach), unknown])
    return UsualRange(np.arange(len(mean)), mean, scale, mean, np.inf, np.r_[usual, unknown], whitening)


def try_out(model: Any) -> None:
    """Pass an average patient through a survival model, so that damage shows on loading and not on use."""
    design: Any = getattr(model, "design_", None)
    if not hasattr(design, "centre"):
        return
    for name in design.covariates.sources_:
        _ = design.covariates.levels_[name], design.covariates.fill_[name]
        _ = design.covariates.ordered_[name] and design.covariates.range_[name]
    model.risk(np.zeros((1, len(design.inputs()))))
    if hasattr(model, "clinical_"):
        _ = Endpoint(**model.endpoint_), model.case_mix_[case_mix.COLUMNS]
        try_out(model.clinical_)
