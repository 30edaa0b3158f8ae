"""A study with its parameters, and the cache of what has been computed from them."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from salmonlib.core.cache import Cache
from salmonlib.core.errors import InputError, suggest
from salmonlib.core.parallel import workers
from salmonlib.data.cohort import Cohort
from salmonlib.data.study.parameters import Parameters, resolve
from salmonlib.data.study.source import read_study
from salmonlib.stats.curves import usable_horizon

P = ParamSpec("P")
T = TypeVar("T")

#: Parameters that change how fast a result comes, and not the result.
_EXECUTION = ("n_jobs", "scheduler")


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
        self.cache = Cache()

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
    def horizon(self) -> float:
        """The month at which absolute risks are judged."""
        return usable_horizon(*self.cohort.outcome(), self.parameters.horizon)

    def having(self, **overrides: Any) -> "Run":
        """Return the same study with some parameters changed."""
        other = Run(self.study.source, **self.overrides | overrides)
        vars(other).update(cohort=self.cohort, fingerprint=self.fingerprint)
        return other

    def __repr__(self) -> str:
        return f"<Run: {self.study.title}, preset {self.parameters.preset}>"


def stage(
    *parameters: str, cohort: bool = True
) -> Callable[[Callable[Concatenate[Run, P], T]], Callable[Concatenate[Run, P], T]]:
    """Cache ``function(run, ...)`` on disk, and compute it on the run's workers.

    The key holds the code, the function's other arguments, the named parameters and, unless ``cohort``
    is false, the run's cohort. Reading any other parameter inside the stage is an error, so a
    forgotten name cannot give a stale result. That includes the parameters of the stages that it calls.
    """

    def decorate(function: Callable[Concatenate[Run, P], T]) -> Callable[Concatenate[Run, P], T]:
        @functools.wraps(function)
        def cached(run: Run, /, *args: P.args, **kwargs: P.kwargs) -> T:
            call = inspect.signature(function).bind(run, *args, **kwargs)
            call.apply_defaults()
            values = {name: getattr(run.parameters, name) for name in (*parameters, *_EXECUTION)}
            key = [
                run.fingerprint if cohort else None,
                {name: values[name] for name in parameters},
                list(call.arguments.values())[1:],
            ]

            def compute() -> T:
                narrowed = object.__new__(Run)
                vars(narrowed).update(vars(run), parameters=_Declared(function.__name__, values))
                with workers(run.parameters.n_jobs, run.parameters.scheduler):
                    return function(narrowed, *args, **kwargs)

            return run.cache.get(
                f"{function.__module__.rpartition('.')[2]}-{function.__name__}", key, compute
            )

        return cached

    return decorate


class _Declared:
    """The parameters that a stage has declared, and no others."""

    def __init__(self, stage_name: str, values: dict[str, Any]) -> None:
        vars(self).update(values, _stage=stage_name)

    def __getattr__(self, name: str) -> Any:
        stage_name = vars(self).get("_stage")
        raise AttributeError(f"Stage {stage_name!r} reads the parameter {name!r} without declaring it.")
