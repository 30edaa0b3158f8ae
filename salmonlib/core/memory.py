"""Handing freed memory back to the system, in a process that lives on after its heavy work."""

import ctypes
import platform
import sys


def release_memory() -> None:
    """Keep glibc and pyarrow from holding on to the most that they have ever used."""
    if pyarrow := sys.modules.get("pyarrow"):
        pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
