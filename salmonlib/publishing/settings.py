"""Parameters as they are typed on the command line, and the run that they define."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from salmonlib.core.errors import InputError
from salmonlib.data.study.parameters import resolve

if TYPE_CHECKING:
    from salmonlib.analysis.run import Run

#: Parameters that change how fast a result comes, and not the result.
EXECUTION = ("n_jobs", "scheduler")


def parse_settings(pairs: Iterable[str]) -> dict[str, Any]:
    """Read ``NAME=VALUE`` pairs. Text stays text, for the parameter's own type to convert."""
    settings = {
        name: _flow(name, text) if text.startswith(("[", "{")) else text for name, text in _split(pairs)
    }
    resolve(_nested(settings))
    return settings


def parse_grid(pairs: Iterable[str]) -> dict[str, list[Any]]:
    """Read ``NAME=VALUE,VALUE`` pairs. A value that is itself a list goes in square brackets."""
    grid = {name: _flow(name, f"[{text}]") or [""] for name, text in _split(pairs)}
    for name, values in grid.items():
        for value in values:
            resolve(_nested({key: each[0] for key, each in grid.items()} | {name: value}))
    return grid


def _split(pairs: Iterable[str]) -> Iterable[tuple[str, str]]:
    found: dict[str, str] = {}
    for pair in pairs:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not equals or not name:
            raise InputError(f"Give a parameter as NAME=VALUE, such as -p folds=3, and not as {pair!r}.")
        if name in found:
            raise InputError(f"Parameter {name} is given twice. Keep one.")
        found[name] = text
    return found.items()


def _flow(name: str, text: str) -> Any:
    try:
        return yaml.load(text, yaml.BaseLoader)  # It makes only text, lists and mappings.
    except yaml.YAMLError, RecursionError:
        raise InputError(
            f"The value of {name} cannot be read. Write a list as [a, b] and a mapping as {{mrna: 0.5}}."
        ) from None


def _nested(settings: Mapping[str, Any], rest: Any = lambda name: {}) -> dict[str, Any]:
    """Turn ``gamma.mrna`` into a mapping by layer, in which ``rest(name)`` gives the other layers."""
    nested = {name: value for name, value in settings.items() if "." not in name}
    for dotted, value in settings.items():
        if "." in dotted:
            name, _, layer = dotted.partition(".")
            if name in settings:
                raise InputError(f"Give either {name} or {dotted}, and not both.")
            nested[name] = (nested.get(name) or rest(name)) | {layer: value}
    return nested


def open_run(
    study: str | Path, settings: Mapping[str, Any], chapters: Collection[str] = (), like: Run | None = None
) -> Run:
    """Read the study under these settings, or refuse it for its `problems`, so that no chapter starts in vain.

    The parameters of single chapters are checked for those in ``chapters``.
    ``like`` is a run of the same study, whose cohort is then not read again.
    """
    from salmonlib.analysis.readiness import problems
    from salmonlib.analysis.run import Run
    from salmonlib.data.study.source import resolve_paths

    plain = like or Run(study, **_nested(settings))

    def rest(name: str) -> dict[str, Any]:
        value = plain.study.parameters.get(name)
        if isinstance(value, dict):
            return value
        if value is None or name == "signatures":
            return {}
        return dict.fromkeys(plain.cohort.layers, value)

    given = {name: value for name, value in _nested(settings, rest).items() if value is not None}
    given = resolve_paths(given, Path.cwd())
    run = plain.having(**resolve(plain.study.parameters, given).model_dump(include=set(given)))
    if found := problems(run, chapters):
        raise InputError("\n".join(found))
    return run
