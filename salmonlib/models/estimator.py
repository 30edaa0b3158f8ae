"""The one base of every model: of survival, of risk classes and of drug response."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from salmonlib.core.cache import Cache, recalled
from salmonlib.core.storable import Storable
from salmonlib.models.saving import save_model
from salmonlib.stats.splits import Split


class Model(BaseEstimator, Storable):
    """Settings as scikit-learn keeps them, a fit that the cache can recall, and saving.

    A kind of model writes `_fit_all`, which `fit` runs, and `_fit_folds`, which `cross_validate` runs.
    """

    #: What figures and sentences call the model. A subclass that sets none goes by its class's name.
    label: ClassVar[str]

    @property
    def name(self) -> str:
        """What figures and sentences call the model."""
        return vars(type(self)).get("label", type(self).__name__)

    def unfitted(self) -> Self:
        """Return a new model with the same settings.

        Returns
        -------
        model
            It has not been fitted.
        """
        return type(self)(**self.get_params(deep=False))

    def save(self, folder: str | Path) -> None:
        """Write the fitted model as safetensors and JSON, which `load_model` reads.

        Parameters
        ----------
        folder : str or Path
            It is made if need be. Only ``model.json`` and ``weights.safetensors`` in it are replaced.
        """
        self._require_fit()
        save_model(self, folder)

    def _fit_or_recall(self, data: Any, cache: Cache | None) -> Self:
        fresh = self.unfitted()
        fitted = recalled(
            "fit", [fresh, data, fresh._downloaded(data)], lambda: fresh._fit_all(data, cache), cache
        )
        self.__dict__.update(vars(fitted))
        return self

    def _downloaded(self, data: Any) -> object:
        """Say what a fit takes from a download, so that one made without it is not recalled later."""
        return None

    def _fit_all(self, data: Any, cache: Cache | None) -> Self:
        """Return a model with these settings that is fitted on all the data."""
        raise NotImplementedError

    def _fit_folds(self, data: Any, splits: Sequence[Split], cache: Cache | None) -> list[Any]:
        """Fit a copy on each split's training rows, and return for each what scoring its test rows takes."""
        raise NotImplementedError

    def _require_fit(self) -> None:
        check_is_fitted(self, msg="This %(name)s has not been fitted: call `fit` first.")
