"""An IPython extension for the build's kernels. It logs each download that fails, even if the chapter goes on."""

import os
import sys
from pathlib import Path

from salmonlib.core.errors import UnavailableError

LOG = "SALMONLIB_WATCH"


def load_ipython_extension(shell: object) -> None:
    """Keep the last failure's message in the file that the environment names."""
    if sys.platform != "win32" and os.getppid() != int(os.environ["JPY_PARENT_PID"]):
        os._exit(1)  # The build was killed before this kernel began to watch for that.
    log = Path(os.environ[LOG])
    log.touch()

    def unavailable(error: UnavailableError, *args: object) -> None:
        RuntimeError.__init__(error, *args)
        log.write_text(" ".join(str(error).split()), encoding="utf-8")

    UnavailableError.__init__ = unavailable  # type: ignore[assignment]
