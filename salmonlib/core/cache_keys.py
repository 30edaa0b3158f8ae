"""What identifies a result in the cache: its data, its settings and the code that computes it.

The library's own computing code is hashed as files, by `cache.code_version`. Any other function or class, such as
a model that a user wrote in a notebook, is described here by its bytecode and by everything that it refers to.
"""

import dis
import functools
import inspect
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib

#: The layers that compute results. The others only word, draw and publish them.
COMPUTING = ("core", "data", "stats", "features", "models", "evaluation", "interpret")
_INSTALLED = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())


def cache_key(value: object) -> str:
    """Hash a value. It raises as `pickle` does for a part that cannot be described, such as an open file."""
    return joblib.hash(_describe(value, []), hash_name="sha1")


def _describe(value: Any, visited: list[object]) -> Any:
    """Copy containers too, because a pickle's bytes, and so its hash, depend on which of them are shared."""

    def each(*items: object) -> list[Any]:
        return [_describe(item, visited) for item in items]

    match value:
        case type() | FunctionType() | ModuleType():
            return _describe_code(value, visited)
        case CodeType():
            return each(value.co_code, value.co_names, value.co_consts)
        case staticmethod() | classmethod():
            return each(value.__func__)
        case MethodType():
            return each(value.__func__, value.__self__)
        case property():
            return each(value.fget)
        case functools.cached_property():
            return each(value.func)
        case functools.partial():
            return each(value.func, value.args, value.keywords)
        case Mapping():
            return each(*value.items())
        case list() | tuple():
            return each(*value)
        case set() | frozenset():
            return each(*sorted(value, key=repr))
    if hasattr(type(value), "fingerprint"):
        return value.fingerprint()
    if hasattr(type(value), "get_params"):
        fitted = {name: item for name, item in vars(value).items() if name.endswith("_")}
        return each(type(value), value.get_params(deep=False), fitted)
    if callable(value) and hasattr(value, "__wrapped__"):
        return each(value.__wrapped__)
    if hasattr(value, "__dict__") and _version(type(value).__module__) is None:
        return each(type(value), vars(value))
    return value


def _describe_code(code: Any, visited: list[object]) -> Any:
    module = code.__name__ if isinstance(code, ModuleType) else code.__module__
    name = [module, getattr(code, "__qualname__", "")]
    if (version := _version(module)) is not None:
        # A library's decorator or factory may hold a user's function.
        return [name, version, _describe(getattr(code, "__wrapped__", None), visited)]
    if any(code is other for other in visited):
        return name
    visited.append(code)
    if isinstance(code, FunctionType):
        constants = [None if each == code.__doc__ else each for each in code.__code__.co_consts]
        enclosed = [cell.cell_contents for cell in code.__closure__ or ()]
        parts: list[object] = [code.__code__.co_code, code.__code__.co_names, constants, enclosed]
        parts += [code.__defaults__, code.__kwdefaults__, list(_references(code.__code__, code.__globals__))]
    else:
        members = {
            key: member
            for key, member in vars(code).items()
            if inspect.isfunction(member) or not key.startswith(("__", "_abc_"))
        }
        members.pop("__annotate_func__", None)  # It only gives the annotations, and holds the whole class.
        parts = [getattr(code, "__bases__", ()), members]
    return [name, _describe(parts, visited)]


def _references(code: CodeType, names: Mapping[str, object]) -> Iterator[object]:
    """Yield the global values that a function reads, and the modules that it imports."""
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in names:
            yield names[step.argval]
        elif step.opname == "IMPORT_NAME":
            package = str(names.get("__package__") or "")
            for name in (step.argval, f"{package}.{step.argval}".strip(".")):  # The import may be relative.
                with suppress(ImportError, ValueError):
                    yield import_module(name)
        elif isinstance(step.argval, CodeType):
            yield from _references(step.argval, names)


def _version(module: str | None) -> float | None:
    """Return what changes when an installed module does, or None for code that a user may have edited."""
    package, _, rest = (module or "").partition(".")
    if package in sys.stdlib_module_names:
        return 0
    if package == "salmonlib":
        return 0 if rest.partition(".")[0] in ("", *COMPUTING) else None
    file = getattr(sys.modules.get(module or ""), "__file__", None)
    if package != "__main__" and file and any(map(Path(file).is_relative_to, _INSTALLED)):
        return Path(file).stat().st_mtime
    return None
