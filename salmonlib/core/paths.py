"""Where the bundled files and the user's cache are."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parents[1]


def asset(*parts: str) -> Path:
    """Locate ``book``, ``data``, ``docs`` or ``notebooks``, in a wheel or in a checkout."""
    packed = PACKAGE / "_assets"
    return (packed if packed.is_dir() else PACKAGE.parent).joinpath(*parts)


def cache_folder() -> Path:
    """Return the folder for downloads and computed stages. ``SALMONLIB_CACHE`` moves it."""
    moved = os.environ.get("SALMONLIB_CACHE")
    return Path(moved).expanduser().resolve() if moved else user_cache_path("salmonlib")
