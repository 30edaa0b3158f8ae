"""Intervals and tests for the difference between two models."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

#: A true difference of this many half intervals gives a verdict in four studies out of five.
_POWERED = float(1 + special.ndtri(0.8) / special.ndtri(0.975))


class Difference(NamedTuple):
    """A mean difference, its 95% interval, and the two-sided p-value against zero.

    Attributes
    ----------
    mean : float
        Positive favours the model over its baseline.
    low, high : float
    p : float

    Examples
    --------
    >>> sl.Difference(0.02, -0.01, 0.05, 0.2).verdict
    'inconclusive'
    """

    mean: float
    low: float
    high: float
    p: float

    @property
    def verdict(self) -> str:
        """``better`` or ``worse`` if the interval excludes zero, else ``inconclusive``. Higher is better."""
        return "better" if self.low > 0 else "worse" if self.high < 0 else "inconclusive"

    @property
    def detectable(self) -> float:
        """About the smallest true difference that a study of this size would find four times out of five."""
        return detectable(self.low, self.high)

    def _repr_html_(self) -> str:
        table = pd.DataFrame([self], columns=["difference", "low", "high", "p"]).assign(verdict=self.verdict)
        if self.verdict == "inconclusive":
            table["detectable"] = self.detectable
        return table.to_html(index=False, border=0, float_format="{:z.3f}".format)


def detectable(low: float, high: float) -> float:
    """Return the true difference that a study with this 95% interval would find four times out of five."""
    return _POWERED * (high - low) / 2


def corrected_test(differences: ArrayLike, test_share: float) -> Difference:
    """Run the corrected resampled t-test (Nadeau and Bengio 2003) on one difference per fold.

    Folds share training patients, so the variance of their mean is ``1/k + test/train`` times their
    variance, and not ``1/k`` times. ``test_share`` is the share of the patients in a test fold; at 0 this
    is the plain paired t-test. Folds without a score are left out.
    """
    values = np.asarray(differences, dtype=float)
    values = values[~np.isnan(values)]
    mean = float(values.mean()) if len(values) else np.nan
    if len(values) < 2:
        return Difference(mean, -np.inf, np.inf, 1.0)
    error = float(np.sqrt((1 / len(values) + test_share / (1 - test_share)) * values.var(ddof=1)))
    if error == 0:
        return Difference(mean, mean, mean, float(mean == 0))
    margin = float(special.stdtrit(len(values) - 1, 0.975)) * error
    p = float(2 * special.stdtr(len(values) - 1, -abs(mean) / error))
    return Difference(mean, mean - margin, mean + margin, p)


def bootstrapped(values: np.ndarray) -> Difference:
    """Summarise a statistic, then its value in each resample, by the percentiles of those that have one."""
    draws = values[1:][~np.isnan(values[1:])]
    if not len(draws):
        return Difference(float(values[0]), -np.inf, np.inf, 1.0)
    low, high = np.quantile(draws, [0.025, 0.975])
    beyond = min((draws <= 0).sum(), (draws >= 0).sum())
    p = 2 * (beyond + 1) / (len(draws) + 1)
    if not beyond and draws.std() > 0:
        # Counting has a floor, which Holm's adjustment would lift above 0.05 however clear the difference.
        p = min(p, 2 * special.ndtr(-abs(draws.mean()) / draws.std()))
    return Difference(float(values[0]), float(low), float(high), float(min(p, 1)))


def holm_verdicts(differences: Iterable[Difference]) -> pd.DataFrame:
    """Tabulate several differences, with ``p_holm`` and a ``verdict`` that must survive that adjustment too.

    An inconclusive row has the difference that was ``detectable``, had it been the only comparison.
    """
    tests = list(differences)
    table = pd.DataFrame(tests, columns=list(Difference._fields), dtype=float)
    adjusted = holm(table["p"])
    verdicts = pd.Series([test.verdict for test in tests], dtype=object)
    verdicts = verdicts.where(adjusted < 0.05, "inconclusive")
    sizes = pd.Series([test.detectable for test in tests], dtype=float).where(verdicts == "inconclusive")
    return table.assign(p_holm=adjusted, verdict=verdicts, detectable=sizes)


def holm(p: ArrayLike) -> np.ndarray:
    """Adjust p-values for their number, by Holm's (1979) step-down method."""
    values = np.asarray(p, dtype=float)
    order = np.argsort(values)
    adjusted = np.empty_like(values)
    adjusted[order] = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return np.minimum(adjusted, 1)
