import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import salmonlib

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("name", [name for name in salmonlib.__all__ if name not in ("plot", "RIVALS")])
def test_every_public_name_loads(name):
    assert getattr(salmonlib, name).__name__ == name


def test_importing_the_command_loads_no_heavy_library():
    code = "import sys, salmonlib.cli; print(sorted({'torch', 'pandas', 'sklearn'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.book
def test_the_wheel_builds_a_book_away_from_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}, "text": True}
    where = subprocess.check_output(
        [sys.executable, "-c", "from salmonlib.core.paths import *; print(asset())"], **options
    )
    assert Path(where.strip()) == (tmp_path / "site" / "salmonlib" / "_assets").resolve()
    subprocess.run(
        [sys.executable, "-m", "salmonlib", "build", "--out", "out", "--chapters", "cohort", "--strict"],
        check=True,
        **options,
    )
    assert "767" in (tmp_path / "out" / "html" / "index.html").read_text(encoding="utf-8")
