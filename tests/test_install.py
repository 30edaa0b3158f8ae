"""What decides whether an install succeeds on another Python or system, checked without a network."""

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
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
LINES = (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines()
LOCK = [Requirement(line) for line in LINES if not line.startswith("#")]
PYTHONS = ["3.11.2", "3.12.0", "3.13.0"]
SYSTEMS = [("linux", "x86_64"), ("linux", "aarch64"), ("darwin", "arm64"), ("win32", "AMD64")]
needs_make = pytest.mark.skipif(sys.platform == "win32", reason="the Makefile is not for Windows")


def applying(requirements, python, system="linux", machine="x86_64"):
    facts = {"python_full_version": python, "python_version": python.rpartition(".")[0]}
    facts |= {"sys_platform": system, "platform_machine": machine}
    return {
        canonicalize_name(each.name): each
        for each in requirements
        if not each.marker or each.marker.evaluate(facts)
    }


@pytest.mark.parametrize("python", PYTHONS)
def test_every_locked_version_admits_each_python(python):
    pins = applying(LOCK, python)
    admitted = {
        name: python in SpecifierSet(found.metadata.get("Requires-Python", ""))
        for name, pin in pins.items()
        for found in distributions(name=name)
        if found.version in pin.specifier
    }
    assert len(admitted) > len(pins) / 2, "these are not the locked versions: run `make env`"
    assert [name for name, fits in admitted.items() if not fits] == []


def test_the_lock_has_one_version_of_every_requirement():
    names = [canonicalize_name(pin.name) for pin in LOCK]
    assert len(names) == len(set(names))
    extras = PROJECT["optional-dependencies"].values()
    wanted = {Requirement(line).name for lines in [PROJECT["dependencies"], *extras] for line in lines}
    assert set(map(canonicalize_name, wanted)) - set(names) == {"pip", "salmonlib"}


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize(("system", "machine"), SYSTEMS)
def test_scikit_survival_is_required_just_where_ecos_has_a_wheel(python, system, machine):
    lines = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"]
    required = applying(map(Requirement, lines), python, system, machine)
    has_wheel = python != "3.13.0" and machine in ("x86_64", "AMD64")
    assert ("scikit-survival" in required) == has_wheel


def test_an_environment_made_without_pip_gets_it_for_fetching_gdsc():
    assert "pip" in applying(map(Requirement, PROJECT["dependencies"]), PYTHONS[0])


@pytest.mark.rivals
def test_the_rivals_need_none_of_what_make_leaves_out():
    code = "import sys; sys.modules.update(ecos=None, osqp=None, numexpr=None); "
    code += "import sksurv.ensemble, sksurv.linear_model, sksurv.metrics, sksurv.util"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture
def make(tmp_path):
    """Run make on a copy of the files that it reads."""
    for name in ("Makefile", "pyproject.toml", "requirements.lock"):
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
    assert done.returncode and "apt install python3-venv" in done.stderr
    assert not (tmp_path / ".venv").exists()


@needs_make
def test_locking_on_a_later_python_keeps_to_what_the_oldest_can_install(make, tmp_path):
    (tmp_path / "pyproject.toml").write_text('[project]\nname = "a"\nversion = "1"\ndependencies = ["toy"]')
    (tmp_path / "requirements.lock").write_text("toy==2\n")
    for version, python in (("1", "3.11"), ("2", "3.11.5")):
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
