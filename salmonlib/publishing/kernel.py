"""Running notebooks with papermill, in kernels of this interpreter.

Loading the libraries takes longer than many a chapter. So a kernel that has run one of the book's chapters to
its end is emptied, and takes the next. An analyst's notebook may do anything, and has a kernel to itself.
"""

import logging
import os
import re
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from jupyter_core.utils import ensure_event_loop

from salmonlib.publishing import inside_kernel
from salmonlib.publishing.errors import BuildError
from salmonlib.publishing.job import Executed, Job, inject

#: A kernel's parallel work is on the library's own threads, so that n_jobs bounds it.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class Kernels:
    """Runs notebooks from any number of threads. Close it, or its kernels live on."""

    def __init__(self) -> None:
        self._started: list[_Kernel] = []
        self._idle: SimpleQueue[_Kernel] = SimpleQueue()
        self._closed = False

    def close(self) -> None:
        """Kill every kernel, and any that is only now starting."""
        self._closed = True
        for kernel in self._started:
            kernel.process.kill()
        self._end_idle()

    def run(self, job: Job, cores: int) -> Executed:
        """Execute the job's notebook. A failure other than of a download raises `BuildError`."""
        # papermill makes an event loop for this thread, and would leave it open.
        with closing(ensure_event_loop()):
            kernel, is_clean = self._kernel_for(job), False
            try:
                done = kernel.run(job, cores)
                is_clean = not (job.own or done.unavailable or self._closed)
                return done
            finally:
                if is_clean:
                    self._idle.put(kernel)
                else:
                    kernel.end()

    def _kernel_for(self, job: Job) -> _Kernel:
        if job.own:
            self._end_idle()  # It would hold memory beside the new one.
        else:
            with suppress(Empty):
                return self._idle.get_nowait()
        self._started.append(kernel := _Kernel(job))
        if self._closed:
            kernel.process.kill()
        return kernel

    def _end_idle(self) -> None:
        with suppress(Empty):
            while True:
                self._idle.get_nowait().end()


class _Manager(KernelManager):
    """It keeps its latest client, which papermill leaves open if the kernel is not its own."""

    latest: Any = None

    def client(self, **settings: Any) -> Any:
        self.latest = super().client(**settings)
        return self.latest


class _Kernel:
    """One process, with a scratch folder for its sockets and its log."""

    def __init__(self, job: Job) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="sl", ignore_cleanup_errors=True)
        self.folder = Path(self._scratch.name)
        # A socket's path may be about 100 bytes long.
        sockets = sys.platform != "win32" and len(os.fsencode(self.folder)) < 90
        self._manager = _Manager(
            # With no folders to search, a user's own `python3` kernel cannot win over this one.
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(self.folder / "kernel.json"),
            client_class="jupyter_client.asynchronous.AsyncKernelClient",
            **({"transport": "ipc", "ip": str(self.folder / "k")} if sockets else {}),
        )
        environment = os.environ | _ONE_THREAD
        environment.pop("MPLBACKEND", None)
        environment["IPYTHONDIR"] = str(self.folder)  # Keeps the user's start-up files out.
        environment["JUPYTER_RUNTIME_DIR"] = str(self.folder)  # Else Jupyter needs a home folder.
        options = [f"--ext={inside_kernel.__name__}", "--HistoryManager.enabled=False"]
        # Only the analyst's own notebooks import modules from the folder in which they run.
        options.append(f"--InteractiveShellApp.ignore_cwd={not job.own}")
        if (
            not job.own
        ):  # The book's chapters never use `_` or `Out`, which take memory and are slow to empty.
            options.append("--InteractiveShell.cache_size=0")
        with (self.folder / "stderr").open("wb") as log:
            self._manager.start_kernel(
                extra_arguments=options, env=environment, cwd=job.folder, stdout=log, stderr=log
            )
        self.process: Any = self._manager.provisioner.process  # type: ignore[union-attr]

    def end(self) -> None:
        """Kill the process and any that it started, and delete the scratch folder."""
        self._manager.shutdown_kernel(now=True)
        self._scratch.cleanup()

    def run(self, job: Job, cores: int) -> Executed:
        notebook, started = nbformat.reads(job.notebook, 4), time.monotonic()
        inject(notebook, {"study": job.study} | job.given | {"n_jobs": cores})
        with tempfile.TemporaryDirectory(dir=self.folder, ignore_cleanup_errors=True) as name:
            results, log, ran = Path(name, "results"), Path(name, "downloads"), True
            environment = {"SALMONLIB_CHAPTER": job.name, "SALMONLIB_RESULTS": str(results)}
            try:
                notebook = self._execute(notebook, job.folder, environment | {inside_kernel.LOG: str(log)})
            except papermill.PapermillExecutionError as error:
                if error.ename != "UnavailableError":
                    raise BuildError(_explain(job, error)) from None
                ran = False
            except RuntimeError as error:
                last = (self.folder / "stderr").read_text(encoding="utf-8", errors="replace")[-1000:]
                raise BuildError(
                    f"Chapter {job.label} failed: its kernel died ({error}). "
                    f"If memory ran out, try -p n_jobs=1.\n{last}".strip()
                ) from None
            unavailable = log.read_text(encoding="utf-8")
            written = filter(Path.is_file, results.rglob("*") if ran else ())
            files = {path.relative_to(results).as_posix(): path.read_bytes() for path in written}
        notebook.metadata.pop("papermill", None)
        return Executed(job.name, notebook, time.monotonic() - started, files, unavailable, ran, own=job.own)

    def _execute(self, notebook: Any, folder: str, environment: dict[str, str]) -> Any:
        module = f"__import__('sys').modules[{inside_kernel.__name__!r}]"
        begin = f"{module}.begin_chapter(get_ipython(), {folder!r}, {environment!r})"
        logging.getLogger("papermill").setLevel(logging.CRITICAL)  # It would log what is raised.
        try:
            return papermill.execute_notebook(
                notebook,
                None,
                kernel_name="python3",
                language="python",
                progress_bar=False,
                start_timeout=300,
                km=self._manager,
                # The kernel takes requests in order, so this one comes before the first cell.
                on_notebook_start=lambda **_: self._manager.latest.execute(begin, silent=True),
            )
        finally:
            if self._manager.latest:
                self._manager.latest.stop_channels()


def _explain(job: Job, error: papermill.PapermillExecutionError) -> str:
    if error.ename == "InputError":
        return f"Chapter {job.label} failed: {error.evalue}"
    trace = re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(error.traceback))
    place = re.findall(r"^File (.+:\d+), in", trace, re.MULTILINE)
    cell = "\n".join(f"    {line}" for line in error.source.splitlines()[:12])
    return f"Chapter {job.label} failed in cell {error.exec_count}: {error.ename}: {error.evalue}\n{cell}" + (
        f"\nIt was raised at {place[-1]}." if place else ""
    )
