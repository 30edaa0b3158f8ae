"""The random survival forest, the one rival that does not assume proportional hazards."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Self

import numpy as np

from salmonlib.core.errors import InputError
from salmonlib.core.parallel import parallel_map
from salmonlib.data.cohort import Cohort
from salmonlib.data.study import defaults
from salmonlib.models.base import OmicsModel, Training
from salmonlib.stats.concordance import concordance_index

if TYPE_CHECKING:
    from salmonlib.models.solvers.forest import Tree


@dataclass
class Forest:
    """Trees, and the months at which their intervals end. It is not `Storable`: a split tells two patients' values."""

    trees: list[Tree]
    ends: np.ndarray

    def risk(self, x: np.ndarray) -> np.ndarray:
        """Return the logarithm of the expected number of deaths."""
        return np.log(sum(tree.deaths(x) for tree in self.trees) / len(self.trees) + 1e-9)

    def survival(self, x: np.ndarray, months: np.ndarray) -> np.ndarray:
        """Return the trees' mean curves (rows, months), read between the ends of the intervals."""
        curves = np.sum([tree.survival(x) for tree in self.trees], axis=0) / len(self.trees)
        return np.array([np.interp(months, np.r_[0, self.ends], np.r_[1, curve]) for curve in curves])


@dataclass(kw_only=True, eq=False, repr=False)
class SurvivalForest(OmicsModel):
    """A random survival forest (Ishwaran et al. 2008), split by the log-rank test. It cannot be saved.

    Each split draws the square root of the number of inputs. It takes the parameters of `OmicsModel`, and these.

    Parameters
    ----------
    trees : int
        Trees in the forest.
    settings : list of (int, float)
        Each is a leaf size, and the least share of a split's random draws that go to the covariates, which
        it would seldom meet among many eigengenes. One is chosen by out-of-bag concordance, in forests of
        a quarter of the trees.
    intervals : int
        Times are grouped into at most this many, which makes a split much cheaper.
    most_patients : int
        A tree draws no more, which bounds its time.

    Examples
    --------
    >>> risk = sl.SurvivalForest(layers=["mirna"], trees=20, settings=[(15, 0.5)]).fit(cohort).predict(cohort)
    """

    label = "Random survival forest"

    trees: int = defaults.TREES
    settings: Sequence[tuple[int, float]] = ((5, 0.0), (15, 0.0), (5, 0.5), (15, 0.5))
    intervals: int = 16
    most_patients: int = 1500

    def learn(self, trainings: Sequence[Training]) -> list[Forest]:
        """Grow a forest for each training set."""
        sizes = [self.trees, self.intervals, self.most_patients, *(leaf for leaf, _ in self.settings)]
        if not all(isinstance(size, Integral) and size > 0 for size in sizes):
            raise InputError(
                "trees, intervals, most_patients and each leaf size must be whole numbers, 1 or more."
            )
        return parallel_map(self._learn_one, trainings)

    def _learn_one(self, training: Training) -> Forest:
        from salmonlib.models.solvers.forest import Patients, Tree, out_of_bag

        design, x, time, event = training
        # A death moves up to the end of its interval, and a censoring down to the last end that it outlived.
        ends = np.unique(np.quantile(time[event], np.linspace(0, 1, self.intervals + 1)[1:], method="higher"))
        slot = np.where(event, ends.searchsorted(time) + 1, ends.searchsorted(time, "right"))
        patients, clinical = Patients.of(x, slot, event), design.is_clinical()

        def grow(numbers: range, leaf: int, share: float) -> list[Tree]:
            # The covariates are drawn more often by being there more than once.
            copies = max(1, round(share / (1 - share) * (~clinical).sum() / max(1, clinical.sum())))
            columns, trees = np.arange(len(clinical)).repeat(np.where(clinical, copies, 1)), []
            for number in numbers:
                rng = np.random.default_rng([self.seed, number])
                draws = np.bincount(rng.integers(len(x), size=min(len(x), self.most_patients)), None, len(x))
                trees.append(Tree.grown(patients, draws, columns, math.isqrt(len(columns)), leaf, rng))
            return trees

        first = max(1, self.trees // 4)
        tried = [grow(range(first), *setting) for setting in self.settings]
        best = int(np.argmax([concordance_index(time, event, out_of_bag(trees, x)) for trees in tried]))
        return Forest(tried[best] + grow(range(first, self.trees), *self.settings[best]), ends)

    def set_baseline(self, risk: np.ndarray, time: np.ndarray, event: np.ndarray) -> None:
        """Fix the cut between risk groups. A newly fitted forest gives its own curves."""
        super().set_baseline(risk, time, event)
        self.own_curves_ = True

    def recalibrated_on(self, cohort: Cohort) -> Self:
        model = super().recalibrated_on(cohort)
        model.own_curves_ = False  # The trees' curves are those of the training patients.
        return model

    def survival(self, x: np.ndarray, months: np.ndarray) -> np.ndarray:
        """Return the forest's own curves, unless it was adapted."""
        if self.standardised_ or not self.own_curves_:
            return super().survival(x, months)
        return self.learnt_.survival(x, months)
