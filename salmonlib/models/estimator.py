"""The one base of every model: of survival, of risk classes and of drug response."""

import inspect
import reprlib
from annotationlib import Format
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from salmonlib.core.cache import Cache, recalled
from salmonlib.core.errors import InputError, suggest
from salmonlib.core.storable import Storable
from salmonlib.models.saving import save_model
from salmonlib.stats.splits import Split

_brief = reprlib.Repr(maxlist=30, maxtuple=30, maxdict=30, maxstring=200, maxother=200).repr


class Model(Storable):
    """Settings as scikit-learn keeps them, a fit that the cache can recall, and saving.

    A kind of model writes `_fit_all`, which `fit` runs, and `_fit_folds`, which `cross_validate` runs.
    scikit-learn's ``clone`` takes a model. Its base class is not used, since importing it would double the time
    that scoring a patient takes.
    """

    #: What figures and sentences call the model. A subclass that sets none goes by its class's name.
    label: ClassVar[str]

    @property
    def name(self) -> str:
        """What figures and sentences call the model."""
        return vars(type(self)).get("label", type(self).__name__)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the settings, which are the class's arguments, and if ``deep`` those of any estimator among them."""
        settings = {name: getattr(self, name) for name in sorted(_defaults(type(self)))}
        for name, part in list(settings.items()) if deep else ():
            if hasattr(part, "get_params") and not isinstance(part, type):
                settings |= {f"{name}__{inner}": value for inner, value in part.get_params().items()}
        return settings

    def set_params(self, **settings: Any) -> Self:
        """Change some settings, and return the model. ``part__name`` is a setting of the estimator ``part``."""
        known = self.get_params(deep=False)
        for name in settings:
            if name.partition("__")[0] not in known:
                raise InputError(f"{type(self).__name__} has no setting {name!r}. {suggest(name, known)}")
        vars(self).update({name: value for name, value in settings.items() if name in known})
        for name, value in settings.items():
            if name not in known:
                part, _, inner = name.partition("__")
                getattr(self, part).set_params(**{inner: value})
        return self

    def __repr__(self) -> str:
        defaults, settings = _defaults(type(self)), self.get_params(deep=False).items()
        changed = [
            f"{name}={_brief(value)}" for name, value in settings if repr(value) != repr(defaults[name])
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.base import BaseEstimator

        return BaseEstimator().__sklearn_tags__()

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
        if not any(name.endswith("_") for name in vars(self)):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} has not been fitted: call `fit` first.")


def _defaults(kind: type) -> dict[str, Any]:
    arguments = inspect.signature(kind, annotation_format=Format.FORWARDREF).parameters
    return {name: each.default for name, each in arguments.items() if each.kind is not each.VAR_KEYWORD}
