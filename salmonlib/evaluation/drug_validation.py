"""Cross-validation over cell lines."""

from dataclasses import dataclass
from functools import partial

import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import KFold

from salmonlib.core.errors import InputError
from salmonlib.core.parallel import parallel_map
from salmonlib.data.screen import DrugScreen
from salmonlib.evaluation.drug_scores import by_drug
from salmonlib.models.drug_base import DrugMean, DrugModel
from salmonlib.stats.thresholds import thresholds

#: With fewer lines than this, a correlation within a drug says nothing.
MIN_HELD_OUT = 10


@dataclass(frozen=True)
class DrugResult:
    """Measured and out-of-fold ln IC50 (lines, drugs), and the fold, from 0, that held out each line."""

    observed: pd.DataFrame
    predicted: pd.DataFrame
    fold: pd.Series

    @property
    def scores(self) -> pd.DataFrame:
        """One row per ``drug``: its measured ``lines``, ``mse`` and ``r``."""
        return by_drug(self.observed, self.predicted)

    def of(self, drugs: pd.Index) -> "DrugResult":
        """Return the result for some of the drugs."""
        return DrugResult(self.observed[drugs], self.predicted[drugs], self.fold)

    def thresholds(self, method: str = "kmeans") -> pd.DataFrame:
        """Return each line's threshold for each drug, found on the lines of the other folds."""
        cuts = {k: thresholds(self.observed[self.fold != k], method) for k in self.fold.unique()}
        return pd.DataFrame(cuts).T.loc[self.fold].set_axis(self.fold.index)

    def __repr__(self) -> str:
        lines, drugs = self.observed.shape
        return f"<DrugResult: {lines:,} lines, {drugs:,} drugs; median r {self.scores['r'].median():.3f}>"


def scorable_lines(screen: DrugScreen, tissue: str) -> pd.Index:
    """Return the tissue's lines that have a measured response and a layer."""
    usable = screen.lines[screen.profiled(screen.layers) & screen.response.notna().any(axis=1).to_numpy()]
    return screen.lines_of(tissue).intersection(usable, sort=False)


def cross_validate_drugs(
    model: DrugModel,
    screen: DrugScreen,
    tissue: str = "all",
    folds: int = 5,
    seed: int = 0,
    other_tissues: bool = True,
) -> DrugResult:
    """Hold out the lines of ``tissue`` fold by fold, each with all of its responses.

    The training lines are the rest of that tissue and, unless ``other_tissues`` is false, all others.
    A line that lacks every layer that the model reads is given the training lines' means.
    """
    lines = scorable_lines(screen, tissue)
    if len(lines) < (needed := max(MIN_HELD_OUT, folds)):
        raise InputError(
            f"{folds} folds need {needed} lines, and the tissue {tissue!r} has {len(lines)} with a response "
            "and a layer. Choose a larger tissue, or tissue=all."
        )
    fold = pd.Series(0, lines, name="fold")
    for number, (_, test) in enumerate(KFold(folds, shuffle=True, random_state=seed).split(lines)):
        fold.iloc[test] = number
    screen = screen if other_tissues else screen.subset(lines)
    parts = parallel_map(partial(_held_out, model, screen), [lines[fold == k] for k in range(folds)])
    return DrugResult(screen.response.loc[lines], pd.concat(parts).loc[lines], fold)


def _held_out(model: DrugModel, screen: DrugScreen, lines: pd.Index) -> pd.DataFrame:
    training, test = screen.lines.difference(lines, sort=False), screen.subset(lines)
    predicted = DrugMean().fit(screen.subset(training)).predict(test)
    fitted = clone(model).fit(screen.subset(training))
    if len(known := lines[fitted.can_predict(test)]):
        predicted.loc[known] = fitted.predict(test.subset(known))
    return predicted
