"""The parameters of NCA and the risk classifier."""

from typing import Annotated

from pydantic import Field

from salmonlib.data.study import defaults
from salmonlib.data.study.parameters.base import Group, Listed, setting


class ClassParameters(Group):
    """NCA and risk classes"""

    nca_features: int = setting(
        defaults.NCA_FEATURES, "Features that NCA keeps in each layer.", ge=1, le=1000
    )
    nca_candidates: int = setting(
        defaults.NCA_CANDIDATES, "Most variable features of a layer that enter NCA.", quick=400, ge=1
    )
    nca_alpha: float | None = setting(None, "NCA's penalty; unset, it is tuned inside each fold.", ge=0)
    class_hidden: Annotated[list[Annotated[int, Field(ge=1, le=256)]], Listed] = setting(
        list(defaults.CLASS_HIDDEN),
        "Units in each hidden layer of the risk classifier.",
        min_length=1,
        max_length=5,
    )
    class_trials: int = setting(
        defaults.CLASS_TRIALS, "Trials in the classifier's Bayesian search.", quick=6, ge=2, le=500
    )
    label_shuffles: int = setting(
        5, "Shuffles of the labels in Malik et al.'s matrix.", quick=1, ge=1, le=100
    )
    noise_sets: int = setting(12, "Data sets of pure noise in the leakage chapter.", quick=5, ge=3, le=1000)
