"""What decides whether an install succeeds, checked without a network."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
LINES = (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines()
LOCK = [Requirement(line) for line in LINES if not line.startswith("#")]
PYTHON = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
needs_make = pytest.mark.skipif(sys.platform == "win32", reason="the Makefile is not for Windows")


def test_the_tests_run_on_the_locked_versions():
    installed = {canonicalize_name(each.name): each.version for each in distributions()}
    pins = [pin for pin in LOCK if not pin.marker or pin.marker.evaluate()]
    others = [str(pin) for pin in pins if pin.name in installed and installed[pin.name] not in pin.specifier]
    assert others == [], "run `make env`"


def test_every_route_installs_the_same_python():
    assert PROJECT["requires-python"] == f"=={PYTHON}.*"
    assert f"- python={PYTHON}\n" in (ROOT / "environment.yml").read_text(encoding="utf-8")
    assert (ROOT / "binder" / "runtime.txt").read_text(encoding="utf-8") == f"python-{PYTHON}\n"


def test_the_lock_has_one_version_of_every_requirement():
    names = [canonicalize_name(pin.name) for pin in LOCK]
    assert len(names) == len(set(names))
    extras = PROJECT["optional-dependencies"].values()
    wanted = {Requirement(line).name for lines in [PROJECT["dependencies"], *extras] for line in lines}
    assert set(map(canonicalize_name, wanted)) - set(names) == {"pip", "salmonlib"}


def test_no_route_needs_a_compiler_for_ecos():
    lines = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"]
    assert "scikit-survival" not in {Requirement(line).name for line in lines}


def test_an_environment_made_without_pip_gets_it_for_fetching_gdsc():
    assert "pip" in PROJECT["dependencies"]


@pytest.mark.rivals
def test_the_rivals_need_none_of_what_make_leaves_out():
    code = "import sys; sys.modules.update(ecos=None, osqp=None, numexpr=None); "
    code += "import sksurv.ensemble, sksurv.linear_model, sksurv.metrics, sksurv.util"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture
def make(tmp_path):
    """Run make on a copy of the files that it reads."""
    for name in ("Makefile", ".python-version", "pyproject.toml", "requirements.lock"):
        shutil.copy(ROOT / name, tmp_path)

    def run(*arguments, **variables):
        environment = os.environ | {"MAKEFLAGS": ""} | variables
        return subprocess.run(
            ["make", *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


@needs_make
def test_a_python_without_ensurepip_is_told_what_to_install(make, tmp_path):
    (tmp_path / "ensurepip.py").write_text("raise ImportError")
    done = make("env", f"PYTHON={sys.executable}", PYTHONPATH=str(tmp_path))
    assert done.returncode and f"apt install python{PYTHON}-venv" in done.stderr
    assert not (tmp_path / ".venv").exists()


@needs_make
def test_another_python_is_refused_and_the_environment_stays(make, tmp_path):
    (tmp_path / ".python-version").write_text("3.1\n")
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv" / "kept").touch()
    done = make("env", f"PYTHON={sys.executable}")
    assert done.returncode and "needs Python 3.1." in done.stderr
    assert (tmp_path / ".venv" / "kept").exists()


@needs_make
def test_locking_drops_a_pin_that_this_python_cannot_install(make, tmp_path):
    (tmp_path / "pyproject.toml").write_text('[project]\nname = "a"\nversion = "1"\ndependencies = ["toy"]')
    (tmp_path / "requirements.lock").write_text("toy==2\n")
    for version, python in (("1", PYTHON), ("2", "3.99")):
        with zipfile.ZipFile(tmp_path / f"toy-{version}-py3-none-any.whl", "w") as wheel:
            metadata = f"Metadata-Version: 2.1\nName: toy\nVersion: {version}\nRequires-Python: >={python}\n"
            wheel.writestr(f"toy-{version}.dist-info/METADATA", metadata)
    offline = "ARGS=--offline --no-index --no-cache --find-links ."
    done = make("lock", f"BIN={Path(sys.executable).parent}", offline, UV_PYTHON=sys.executable)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "requirements.lock").read_text().splitlines()[1:] == ["toy==1"]


@pytest.mark.parametrize(("ci", "status", "said"), [("", 0, "1 skipped"), ("true", 4, "CI may skip nothing")])
def test_without_scikit_survival_its_tests_are_skipped_but_not_in_ci(ci, status, said):
    code = "import sys, pytest; sys.modules['sksurv'] = None; sys.exit(pytest.main())"
    command = [sys.executable, "-c", code, __file__, "-m", "rivals", "-p", "no:cacheprovider"]
    done = subprocess.run(command, env=os.environ | {"CI": ci}, capture_output=True, text=True)
    assert done.returncode == status
    assert said in done.stdout + done.stderr and "needs scikit-survival" in done.stdout + done.stderr
