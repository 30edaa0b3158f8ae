"""Every figure of the book. Each function takes the library's own results, and returns matplotlib's Axes."""

import pkgutil
from importlib import import_module

from salmonlib import plots

__all__: list[str] = []
for _found in pkgutil.iter_modules(plots.__path__, "salmonlib.plots."):
    _module = import_module(_found.name)
    for _name in getattr(_module, "__all__", ()):
        assert _name not in __all__, f"Two figures are called {_name}."
        globals()[_name] = getattr(_module, _name)
        __all__.append(_name)
