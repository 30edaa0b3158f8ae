"""A published signature as a model: the covariates, and one score whose gene weights are fixed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.data.genes.signatures import as_weights
from salmonlib.data.genes.symbols import to_symbols
from salmonlib.features.design import Recipe, fit_layer
from salmonlib.features.signature import SignatureFeatures
from salmonlib.models.base import SurvivalModel, Training, chosen_names
from salmonlib.models.clinical import NEARLY_FREE
from salmonlib.models.cox import fit_cox


@dataclass(eq=False, repr=False)
class Signature(SurvivalModel):
    """A Cox model of the covariates and one score: the weighted sum of some clipped, standardised genes.

    The weights are fixed, so only the score's coefficient is learnt. Genes that the cohort lacks are left out.

    Parameters
    ----------
    weights : dict, Series, list or str
        By gene, its weight: positive if more of it means an earlier event. A list gives each gene 1. Text is a
        built-in signature's name or a file's path, as for `load_signatures`.
    layer : str, optional
        The layer to read. By default the mRNA, or else the layer that has most of the genes.
    clinical : bool or list of str
        Whether to use the covariates, or which of them.

    Examples
    --------
    >>> signature = sl.Signature({"MKI67": 1, "ESR1": -1, "no such gene": 1})
    >>> signature.measured(cohort).index.tolist()
    ['ESR1', 'MKI67']
    >>> result = sl.cross_validate(signature, cohort)
    """

    label = "Signature"

    weights: Any
    layer: str | None = None
    clinical: bool | Sequence[str] = True

    def __post_init__(self) -> None:
        weights = as_weights(self.weights)
        if not isinstance(
            self.weights, dict
        ):  # So that a saved model holds the weights, and not a file's path.
            self.weights = weights.to_dict()

    def measured(self, cohort: Cohort) -> pd.Series:
        """Find the signature's genes in a cohort.

        Parameters
        ----------
        cohort : Cohort

        Returns
        -------
        Series
            The weights of the features that are there and vary, under the layer's name. It may be empty.
        """
        check_cohort(cohort)
        weights = as_weights(self.weights)
        if self.layer is not None and self.layer not in cohort.layers:
            raise InputError(f"The cohort has no layer {self.layer!r}. {suggest(self.layer, cohort.layers)}")
        expression = [name for name, kind in cohort.kinds.items() if kind == "mrna"]
        found = []
        for name in [self.layer] if self.layer else expression or cohort.layers:
            table = cohort.layers[name]
            # A feature's own name counts before its symbol, so that probes can be weighted too.
            symbols = pd.Index(to_symbols(table.columns))
            by_symbol = weights.reindex(symbols).mask(symbols.isin(table.columns)).set_axis(table.columns)
            matched = weights.reindex(table.columns).fillna(by_symbol).dropna()
            found.append(matched[table[matched.index].std() > 0].sort_index().rename(name))
        return max(found, key=len, default=pd.Series(dtype=float))

    def scores(self, cohort: Cohort) -> pd.Series:
        """Give the score alone, with the genes standardised in this cohort. It needs no fit and no outcome.

        Parameters
        ----------
        cohort : Cohort

        Returns
        -------
        Series
            By patient; NaN for one who lacks the layer.
        """
        ((layer, features),) = self.recipe(cohort).layers.items()
        ((_, values),) = fit_layer(features, cohort, layer, [np.arange(len(cohort))])
        return pd.Series(values.sum(axis=1), cohort.patients, name="score").where(cohort.coverage()[layer])

    def recipe(self, cohort: Cohort) -> Recipe:
        """Take the measured genes, unfiltered, and the covariates."""
        weights = self.measured(cohort)
        if weights.empty:
            raise InputError(
                f"The cohort measures none of the signature's genes ({some(as_weights(self.weights).index)}). "
                "If its features are probes, give the layer a `platform`."
            )
        layer = str(weights.name)
        kind = cohort.kinds[layer].replace("eigengenes", "other")
        by_feature: Mapping[Any, float] = weights.to_dict()
        features = SignatureFeatures(kind, filtered=True, weights=dict(by_feature))
        return Recipe({layer: features}, chosen_names("covariate", self.clinical, list(cohort.clinical)))

    def learn(self, trainings: Sequence[Training]) -> list[np.ndarray]:
        """Return the coefficients of the standardised score and covariates."""
        return [fit_cox(each.x, each.time, each.event, NEARLY_FREE) for each in trainings]

    def risk(self, x: np.ndarray) -> np.ndarray:
        """Return the linear predictor, summed so that equal patients get exactly equal risks."""
        return (x * self.learnt_).sum(axis=1)
