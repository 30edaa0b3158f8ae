"""The result of cross-validating a model of drug response."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from salmonlib.core.errors import InputError, suggest
from salmonlib.data.screen import DrugScreen
from salmonlib.evaluation.drug_scores import by_drug, gains, overall
from salmonlib.stats.difference import Difference
from salmonlib.stats.splits import Split
from salmonlib.stats.thresholds import thresholds


@dataclass(frozen=True)
class DrugResult:
    """Measured and out-of-fold ln IC50 (lines, drugs), and the fold, from 0, that held out each line."""

    observed: pd.DataFrame
    predicted: pd.DataFrame
    fold: pd.Series
    splits: list[Split] = field(default_factory=list)
    screen: Any = None
    model: Any = None
    name: str = "model"

    @classmethod
    def from_folds(
        cls, model: Any, screen: DrugScreen, splits: list[Split], predictions: Sequence[pd.DataFrame]
    ) -> Self:
        """Put each split's predictions together, in the order of the screen's lines."""
        fold = pd.concat([pd.Series(k, part.index, name="fold") for k, part in enumerate(predictions)])
        lines = screen.lines[screen.lines.isin(fold.index)]
        predicted = pd.concat(predictions).loc[lines]
        return cls(screen.response.loc[lines], predicted, fold.loc[lines], splits, screen, model, model.name)

    @property
    def scores(self) -> pd.DataFrame:
        """One row per ``drug``: its measured ``lines``, ``mse`` and ``r``."""
        return by_drug(self.observed, self.predicted)

    def of(self, drugs: pd.Index) -> "DrugResult":
        """Return the result for some of the drugs."""
        return replace(self, observed=self.observed[drugs], predicted=self.predicted[drugs])

    def thresholds(self, method: str = "kmeans") -> pd.DataFrame:
        """Return each line's threshold for each drug, found on the lines of the other folds."""
        cuts = {k: thresholds(self.observed[self.fold != k], method) for k in self.fold.unique()}
        return pd.DataFrame(cuts).T.loc[self.fold].set_axis(self.fold.index)

    def score_and_gain(
        self, baseline: "DrugResult", measure: str, bootstraps: int, seed: int
    ) -> tuple[float, Difference]:
        """Serve `compare`: return this result's measure, and its gain over a baseline."""
        if measure not in (measures := ("median_r", "mse")):
            raise InputError(f"Drug models have no measure {measure!r}. {suggest(measure, measures)}")
        if not (self.observed.equals(baseline.observed) and self.fold.equals(baseline.fold)):
            raise InputError("Models can be compared only on the same drugs, lines and folds.")
        gain = gains(self.observed, self.predicted, baseline.predicted, bootstraps, seed)
        return overall(self.observed, self.predicted)[measure], gain[measure]

    def __repr__(self) -> str:
        lines, drugs = self.observed.shape
        return f"<DrugResult: {lines:,} lines, {drugs:,} drugs; median r {self.scores['r'].median():.3f}>"
