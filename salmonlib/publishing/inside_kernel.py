"""What runs inside a build's kernels, as an IPython extension: the start of each chapter, and a log of downloads."""

import gc
import os
import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from salmonlib.core.errors import UnavailableError
from salmonlib.core.memory import collect_rarely, release_memory

#: The variable that names the file which holds the message of a chapter's last failed download.
LOG = "SALMONLIB_WATCH"


def load_ipython_extension(shell: object) -> None:
    """Log each download that fails, even if the chapter goes on."""
    if sys.platform != "win32" and os.getppid() != int(os.environ["JPY_PARENT_PID"]):
        os._exit(1)  # The build was killed before this kernel began to watch for that.
    collect_rarely()

    def unavailable(error: UnavailableError, *args: object) -> None:
        RuntimeError.__init__(error, *args)
        Path(os.environ[LOG]).write_text(" ".join(str(error).split()), encoding="utf-8")

    UnavailableError.__init__ = unavailable  # type: ignore[assignment]


def begin_chapter(shell: Any, folder: str, environment: Mapping[str, str]) -> None:
    """Forget the last chapter's variables, history, figures and warnings. What it imported stays loaded."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    shell.reset(new_session=True)
    with warnings.catch_warnings():  # Touching the filters lets a warning that was shown once be shown again.
        gc.collect()
    gc.freeze()  # What is left is the libraries, which no collection need walk through again.
    release_memory()
    os.chdir(folder)
    os.environ.update(environment)
    Path(os.environ[LOG]).touch()
