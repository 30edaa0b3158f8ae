"""Where the bundled files and the user's cache are."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from salmonlib.core.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]
_REMEDY = "Set the environment variable SALMONLIB_CACHE to a folder that you can write in."


def asset(*parts: str) -> Path:
    """Locate ``book``, ``data``, ``docs`` or ``notebooks``, in a wheel or in a checkout."""
    packed = PACKAGE / "_assets"
    return (packed if packed.is_dir() else PACKAGE.parent).joinpath(*parts)


def cache_folder() -> Path:
    """Return the folder for downloads and computed stages. ``SALMONLIB_CACHE`` moves it."""
    try:
        return Path(os.environ.get("SALMONLIB_CACHE") or user_cache_path("salmonlib")).expanduser().resolve()
    except RuntimeError as error:  # There is no home folder, or links go round in a circle.
        raise InputError(f"The cache folder cannot be found ({error}). {_REMEDY}") from None


@contextmanager
def using_cache() -> Iterator[None]:
    """Wrap reading and writing in the cache, so that a failure tells the user how to move it."""
    try:
        yield
    except OSError as error:
        cause = f"{error.strerror}: {error.filename}" if error.filename else error.strerror or error
        raise InputError(f"The cache cannot be used ({cause}). {_REMEDY}") from None
