"""Managing memory in the processes that are our own: the command's, and a build's kernels."""

import ctypes
import gc
import platform
import sys


def release_memory() -> None:
    """Keep glibc and pyarrow from holding on to the most that they have ever used."""
    if pyarrow := sys.modules.get("pyarrow"):
        pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def collect_rarely() -> None:
    """Look for cycles of garbage less often. The libraries' objects are many, and walking them slows every import."""
    gc.set_threshold(100_000)
