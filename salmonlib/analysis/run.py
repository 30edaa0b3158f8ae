"""A study with its parameters, as a build and its checks see it."""

import functools
from pathlib import Path
from typing import Any

from salmonlib.core.errors import InputError, suggest
from salmonlib.data.cohort import Cohort
from salmonlib.data.study.parameters import Parameters, resolve
from salmonlib.data.study.source import read_study
from salmonlib.features.prior import Prior
from salmonlib.models.salmon.prior import NOT_WANTED, pan_cancer_prior


class Run:
    """One study under one set of parameters.

    Parameters
    ----------
    study : str or Path
        The name of a built-in cohort, or the path of a study file.
    **overrides
        Parameters that replace the study file's.
    """

    def __init__(self, study: str | Path = "tcga-brca", **overrides: Any) -> None:
        self.study = read_study(study)
        self.overrides = overrides
        self.parameters: Parameters = resolve(self.study.parameters, overrides)

    @functools.cached_property
    def cohort(self) -> Cohort:
        """The study's patients."""
        cohort = self.study.load()
        for name in ("gamma", "beta", "min_size", "correlation", "hidden"):
            by_layer = getattr(self.parameters, name)
            for layer in by_layer if isinstance(by_layer, dict) else ():
                if layer not in cohort.layers:
                    raise InputError(f"{name} names no layer in {layer!r}. {suggest(layer, cohort.layers)}")
        return cohort

    @functools.cached_property
    def fingerprint(self) -> str:
        """The hash of the cohort's contents."""
        return self.cohort.fingerprint()

    @property
    def prior(self) -> Prior:
        """The pan-cancer prior that the study's SALMON gets, or why it gets none."""
        return pan_cancer_prior(self.cohort, self.cohort.layers) if self.parameters.prior else NOT_WANTED

    def having(self, **overrides: Any) -> Run:
        """Return the same study with some parameters changed."""
        other = Run(self.study.source, **self.overrides | overrides)
        vars(other).update(cohort=self.cohort, fingerprint=self.fingerprint)
        return other

    def __repr__(self) -> str:
        return f"<Run: {self.study.title}, preset {self.parameters.preset}>"
