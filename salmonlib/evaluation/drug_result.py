"""The result of cross-validating a model of drug response."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd
from markupsafe import escape

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.data.screen import DrugScreen
from salmonlib.data.study import defaults
from salmonlib.evaluation import drug_scores
from salmonlib.stats.difference import Difference
from salmonlib.stats.splits import Split
from salmonlib.stats.thresholds import METHODS, thresholds

#: A network that is flattened to the mean differs from it by less than this, by where its optimiser stopped.
_NEGLIGIBLE = 5e-4


@dataclass(repr=False, eq=False)
class DrugResult:
    """What `cross_validate` found for a screen. `compare` and the plots take it as it is.

    To score predictions from elsewhere, make one from the first two tables.

    Parameters
    ----------
    observed, predicted : DataFrame
        Measured and predicted ln IC50, lines by drugs, matched by their names. A gap in either never counts.
    fold : Series, optional
        The fold, from 0, that held out each line.
    splits : list of (train, test) positions
        Give them as ``cv`` to score another model on the same folds of the same screen.
    screen : DrugScreen, optional
        The lines, those that only served for training included.
    model : model, optional
        The model that was scored, unfitted.
    name : str
        What figures and sentences call it.

    Examples
    --------
    >>> mrna = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 5)))
    >>> screen = sl.DrugScreen({"mrna": mrna}, pd.DataFrame({"a": mrna[0], "b": mrna[1] + 3}))
    >>> ridge = sl.cross_validate(sl.DrugKernelRidge(), screen, cv=3)
    >>> mean = sl.cross_validate(sl.DrugMean(), screen, cv=ridge.splits)
    >>> sl.compare(ridge, mean, "mse").verdict
    'better'
    """

    observed: pd.DataFrame
    predicted: pd.DataFrame
    fold: pd.Series | None = None
    splits: list[Split] = field(default_factory=list)
    screen: Any = None
    model: Any = None
    name: str = "model"

    def __post_init__(self) -> None:
        self.observed = self.observed.rename_axis(index="line", columns="drug")
        for wanted, given in zip(self.observed.axes, self.predicted.axes, strict=True):
            if len(absent := wanted.difference(given)):
                raise InputError(
                    f"The predictions lack the {wanted.name}s {some(absent)}. Give both tables as lines by "
                    "drugs, under the same names."
                )
        self.predicted = self.predicted.reindex_like(self.observed)

    @classmethod
    def from_folds(
        cls, model: Any, screen: DrugScreen, splits: list[Split], predictions: Sequence[pd.DataFrame]
    ) -> Self:
        """Put the folds' predictions together, as `cross_validate` does.

        Parameters
        ----------
        model, screen, splits
            As for the class.
        predictions : list of DataFrame
            For each split, its test lines by drugs.

        Returns
        -------
        DrugResult
            The lines that were held out, in the screen's order.
        """
        fold = pd.concat([pd.Series(k, part.index, name="fold") for k, part in enumerate(predictions)])
        lines = screen.lines[screen.lines.isin(fold.index)]
        observed = screen.response.loc[lines]
        return cls(observed, pd.concat(predictions), fold.loc[lines], splits, screen, model, model.name)

    @property
    def scores(self) -> pd.DataFrame:
        """One row per ``drug``: its measured ``lines``, ``mse``, and Pearson's ``r``, which takes five lines."""
        return drug_scores.by_drug(self.observed, self.predicted)

    def summary(self) -> pd.Series:
        """Score all the drugs together.

        Returns
        -------
        Series
            ``mse`` over every measured pair of line and drug, the ``median_r`` within a drug, and the
            ``pooled_r`` over all pairs, which mostly measures how much the drugs differ.
        """
        scores = drug_scores.overall(self.observed, self.predicted)
        return pd.Series(scores, name=self.name).rename_axis("measure")

    def named(self, name: str) -> Self:
        """Give the result another name.

        Parameters
        ----------
        name : str
            What figures and tables call it.

        Returns
        -------
        DrugResult
        """
        return replace(self, name=name)

    def of(self, drugs: Iterable[str]) -> Self:
        """Score some of the drugs, without fitting again.

        Parameters
        ----------
        drugs : list of str

        Returns
        -------
        DrugResult
        """
        names = pd.Index([drugs] if isinstance(drugs, str) else list(drugs))
        if len(absent := names.difference(self.observed.columns)):
            raise InputError(f"The result has no drugs {some(absent)}. {suggest(absent[0], self.observed)}")
        return replace(self, observed=self.observed[names])

    def thresholds(self, method: str = defaults.DRUG_THRESHOLD) -> pd.DataFrame:
        """Find the ln IC50 at or below which a line is sensitive, without the lines of its own fold.

        Parameters
        ----------
        method : {"kmeans", "waterfall"}
            As in `drug_thresholds`.

        Returns
        -------
        DataFrame of shape (lines, drugs)
            If the result has no folds, each drug's threshold is that of all the lines.
        """
        if method not in METHODS:
            raise InputError(f"There is no threshold {method!r}. {suggest(method, METHODS)}")
        lines = self.observed.index
        if self.fold is None:
            return pd.DataFrame([thresholds(self.observed, method)] * len(lines), lines)
        cuts = {k: thresholds(self.observed[self.fold != k], method) for k in self.fold.unique()}
        return pd.DataFrame([cuts[k] for k in self.fold[lines]], lines)

    def calls(self, by: str = "drug", threshold: str = defaults.DRUG_THRESHOLD) -> pd.DataFrame:
        """Count how often the prediction falls on the right side of the drug's threshold.

        Parameters
        ----------
        by : {"drug", "line"}
            What each row describes.
        threshold : {"kmeans", "waterfall"}
            The method of `thresholds`.

        Returns
        -------
        DataFrame
            The ``drug`` or ``line``, its measured ``pairs``, those that are ``sensitive`` and those ``called``
            so, and the ``accuracy``, ``sensitivity`` and ``specificity`` of the calls.
        """
        if by not in ("drug", "line"):
            raise InputError(f"`by` cannot be {by!r}. {suggest(by, ['drug', 'line'])}")
        return drug_scores.calls(self.observed, self.predicted, self.thresholds(threshold), by)

    def score_and_gain(
        self, baseline: DrugResult, measure: str, bootstraps: int, seed: int
    ) -> tuple[float, Difference]:
        """Score this result against a baseline, as `compare` does.

        Parameters
        ----------
        baseline, measure, bootstraps, seed
            As for `compare`.

        Returns
        -------
        float, Difference
            The measure, and the gain in it. A gain whose whole interval is within 0.0005 of zero is zero.
        """
        if measure not in drug_scores.MEASURES:
            raise InputError(
                f"Drug models have no measure {measure!r}. {suggest(measure, drug_scores.MEASURES)}"
            )
        same_folds = self.fold is None or baseline.fold is None or self.fold.equals(baseline.fold)
        if not (same_folds and self.observed.equals(baseline.observed)):
            raise InputError("Models can be compared only on the same drugs, lines and folds.")
        gain = drug_scores.gain(self.observed, self.predicted, baseline.predicted, measure, bootstraps, seed)
        if max(-gain.low, gain.high) < _NEGLIGIBLE:
            gain = Difference(0, 0, 0, 1)
        return self.summary()[measure], gain

    def _heading(self) -> str:
        lines, drugs = self.observed.shape
        return f"{self.name}, scored on {lines:,} lines and {drugs:,} drugs"

    def __repr__(self) -> str:
        return f"{self._heading()}\n{self.summary().round(3).to_string(header=False)}"

    def _repr_html_(self) -> str:
        table = pd.DataFrame([dict(self.summary())]).to_html(
            index=False, border=0, float_format="{:z.3f}".format
        )
        return f'<p class="tex2jax_ignore mathjax_ignore">{escape(self._heading())}</p>{table}'
