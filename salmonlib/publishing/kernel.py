"""Running one notebook with papermill, in a fresh kernel of this interpreter."""

import logging
import os
import re
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import IO, Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop

from salmonlib.publishing import watch
from salmonlib.publishing.errors import BuildError
from salmonlib.publishing.job import Executed, Job, inject

#: A kernel's parallel work is on the library's own threads, so that n_jobs bounds it.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class Kernels:
    """Runs notebooks from any number of threads, and can end all their kernels at once."""

    def __init__(self) -> None:
        self._processes: list[Any] = []
        self._stopped = False

    def stop(self) -> None:
        """Kill every kernel, and any that is only now starting."""
        self._stopped = True
        for process in self._processes:
            process.kill()

    def run(self, job: Job, cores: int) -> Executed:
        """Execute the job's notebook. A failure other than of a download raises `BuildError`."""
        notebook = nbformat.reads(job.notebook, 4)
        inject(notebook, {"study": job.study} | job.given | {"n_jobs": cores})
        logging.getLogger("papermill").setLevel(logging.CRITICAL)  # It would log what is raised below.
        started, ran = time.monotonic(), True
        with tempfile.TemporaryDirectory(prefix="sl", ignore_cleanup_errors=True) as name:
            scratch = Path(name)
            # papermill makes an event loop for this thread, and would leave it open.
            with (scratch / "stderr").open("wb") as stderr, closing(ensure_event_loop()):
                try:
                    notebook = papermill.execute_notebook(
                        notebook,
                        None,
                        kernel_name="python3",
                        language="python",
                        progress_bar=False,
                        start_timeout=300,
                        kernel_manager_class=self._manager(job, scratch, stderr),
                        shutdown_kernel="immediate",
                    )
                except papermill.PapermillExecutionError as error:
                    if error.ename != "UnavailableError":
                        raise BuildError(_explain(job, error)) from None
                    ran = False
                except RuntimeError as error:
                    last = (scratch / "stderr").read_text(encoding="utf-8", errors="replace")[-1000:]
                    raise BuildError(
                        f"Chapter {job.label} failed: its kernel died ({error}). "
                        f"If memory ran out, try -p n_jobs=1.\n{last}".strip()
                    ) from None
            unavailable = (scratch / "watch").read_text(encoding="utf-8")
            written = filter(Path.is_file, (scratch / "results").rglob("*") if ran else ())
            files = {path.relative_to(scratch / "results").as_posix(): path.read_bytes() for path in written}
        notebook.metadata.pop("papermill", None)
        return Executed(job.name, notebook, time.monotonic() - started, files, unavailable, ran, own=job.own)

    def _manager(self, job: Job, scratch: Path, stderr: IO[bytes]) -> type[AsyncKernelManager]:
        kernels = self
        environment = os.environ | _ONE_THREAD
        environment.pop("MPLBACKEND", None)
        environment |= {
            "SALMONLIB_CHAPTER": job.name,
            "SALMONLIB_RESULTS": str(scratch / "results"),
            watch.LOG: str(scratch / "watch"),
            "IPYTHONDIR": str(scratch),  # Keeps the user's start-up files out.
            "JUPYTER_RUNTIME_DIR": str(scratch),  # Else Jupyter needs a home folder.
        }
        # Only the analyst's own notebooks import modules from the folder in which they run.
        options = [f"--ext={watch.__name__}", f"--InteractiveShellApp.ignore_cwd={not job.own}"]
        # A socket's path may be about 100 bytes long.
        sockets = sys.platform != "win32" and len(os.fsencode(scratch)) < 90

        class Manager(AsyncKernelManager):
            def __init__(self, **settings: Any) -> None:
                super().__init__(
                    # With no folders to search, a user's own `python3` kernel cannot win over this one.
                    kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
                    connection_file=str(scratch / "kernel.json"),
                    **({"transport": "ipc", "ip": str(scratch / "k")} if sockets else {}),
                    **settings,
                )

            async def start_kernel(self, *, extra_arguments: list[str], **_: Any) -> None:  # type: ignore[override]
                await super().start_kernel(
                    extra_arguments=[*extra_arguments, *options],
                    env=environment,
                    cwd=job.folder,
                    stdout=stderr,
                    stderr=stderr,
                )
                kernels._processes.append(self.provisioner.process)  # type: ignore[union-attr]
                if kernels._stopped:
                    kernels.stop()

        return Manager


def _explain(job: Job, error: papermill.PapermillExecutionError) -> str:
    if error.ename == "InputError":
        return f"Chapter {job.label} failed: {error.evalue}"
    trace = re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(error.traceback))
    place = re.findall(r"^File (.+:\d+), in", trace, re.MULTILINE)
    cell = "\n".join(f"    {line}" for line in error.source.splitlines()[:12])
    return f"Chapter {job.label} failed in cell {error.exec_count}: {error.ename}: {error.evalue}\n{cell}" + (
        f"\nIt was raised at {place[-1]}." if place else ""
    )
