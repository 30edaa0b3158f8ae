"""An IPython extension for the build's kernels. It logs what a chapter depends on as the chapter runs.

Each line of the log is a parameter that was read, or `UNAVAILABLE` and a message when a download failed,
even if the chapter then went on without it.
"""

import os
import sys
from pathlib import Path
from typing import Any

from salmonlib.core.errors import UnavailableError
from salmonlib.data.study.parameters import Parameters, resolve

LOG = "SALMONLIB_WATCH"
UNAVAILABLE = "! "


def load_ipython_extension(shell: object) -> None:
    """Start logging to the file that the environment names."""
    if sys.platform != "win32" and os.getppid() != int(os.environ["JPY_PARENT_PID"]):
        os._exit(1)  # The build was killed before this kernel began to watch for that.
    log = Path(os.environ[LOG])
    log.touch()
    unread = set(Parameters.model_fields)

    def note(*lines: str) -> None:
        with log.open("a", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)

    def read(parameters: Parameters, name: str) -> Any:
        # Dumping, copying, printing and pickling all go through __dict__, and so read every parameter.
        names = unread.copy() if name == "__dict__" else unread & {name}
        if names and sys._getframe(1).f_code is not resolve.__code__:
            unread.difference_update(names)
            note(*names)
        return object.__getattribute__(parameters, name)

    def unavailable(error: UnavailableError, *args: object) -> None:
        RuntimeError.__init__(error, *args)
        note(UNAVAILABLE + " ".join(str(error).split()))

    Parameters.__getattribute__ = read  # type: ignore[assignment]
    UnavailableError.__init__ = unavailable  # type: ignore[assignment]
