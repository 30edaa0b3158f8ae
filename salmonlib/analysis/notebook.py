"""A chapter's set-up: its parameters, the cache, the workers and the display."""

from collections.abc import Sequence
from typing import Any

import sklearn
from IPython.core.getipython import get_ipython

from salmonlib.analysis.contents import QUICK_NOTICE, assigned_names
from salmonlib.analysis.display import use_display
from salmonlib.analysis.page import Page, show
from salmonlib.core.cache import use_cache
from salmonlib.core.errors import InputError
from salmonlib.core.export import published
from salmonlib.core.parallel import use_workers
from salmonlib.data.study.parameters import resolve
from salmonlib.data.study.source import read_study

#: How papermill begins the cell that it puts after the ``parameters`` cell.
_INJECTED = "# Parameters\n"


def open_chapter() -> Page:
    """Give each parameter of the notebook its value, turn the cache on, and return the chapter's `Page`.

    A parameter that the ``parameters`` cell leaves as None takes the study file's value, or its default.
    """
    shell = get_ipython()
    if shell is None:
        raise InputError("`open_chapter` sets up a notebook: run it in JupyterLab or with papermill.")
    namespace = shell.user_ns
    cells = _parameter_cells(namespace["In"])
    given = _values(cells, namespace)
    study = given.pop("study")
    inherited = read_study(study).parameters
    given = {name: inherited.get(name) if value is None else value for name, value in given.items()}
    parameters = resolve(inherited, given)
    values = {name: getattr(parameters, name) for name in assigned_names(cells[0]) if name != "study"}
    namespace.update(values, study=study)

    page = Page()
    use_cache()
    use_workers(parameters.n_jobs, parameters.scheduler)
    use_display(shell, lambda figure: setattr(page, "figure", figure))
    sklearn.set_config(display="text")
    lines = [f"{name} = {value!r}" for name, value in published({"study": str(study)} | values).items()]
    show("The values in this run: " + ", ".join(f"`` {line} ``" for line in lines), parameters=lines)
    if parameters.preset == "quick":
        show(QUICK_NOTICE)
    return page


def _parameter_cells(history: Sequence[str]) -> list[str]:
    """Find the ``parameters`` cell, which sets ``study``, and papermill's cell if that ran right after it.

    The notebook's variables would not do: they hold a student's own ``seed``, and hide a misspelt ``gama``.
    """
    places = [place for place, cell in enumerate(history) if "study" in assigned_names(cell)]
    if not places:
        raise InputError("Run the `parameters` cell first. It must set `study` to a cohort or a study file.")
    place = places[-1]
    if history[place].startswith(_INJECTED) and place - 1 in places:
        place -= 1
    return [history[place], *(cell for cell in history[place + 1 : place + 2] if cell.startswith(_INJECTED))]


def _values(cells: Sequence[str], namespace: dict[str, Any]) -> dict[str, Any]:
    """Run the cells again on a copy of the variables, since later cells may have changed those."""
    scratch, source = dict(namespace), "\n".join(cells)
    exec(source, scratch)
    return {name: scratch[name] for name in assigned_names(source)}
