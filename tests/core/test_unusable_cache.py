import os
import subprocess
import sys

import pytest

from salmonlib.core import cache
from salmonlib.core.cache import Cache, code_version
from salmonlib.core.errors import InputError

USES = {
    "get": lambda: Cache().get("x", 1, list),
    "load": lambda: Cache().load("x", 1),
    "store": lambda: Cache().store("x", 1, 2),
}
posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows does not find its cache through HOME")


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("blocked", ["above", "above/cache", "above/cache/stages"])
def test_a_file_in_the_way_is_named_with_the_variable(tmp_path, monkeypatch, blocked, use):
    (tmp_path / blocked).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / blocked).touch()
    monkeypatch.setenv("SALMONLIB_CACHE", str(tmp_path / "above" / "cache"))
    with pytest.raises(InputError, match=r"above.*SALMONLIB_CACHE"):
        USES[use]()


@pytest.mark.parametrize("suffix", ["", ".partial"], ids=["read", "written"])
def test_an_entry_that_cannot_be_used_names_the_variable(tmp_path, suffix):
    stored = Cache(tmp_path)
    stored.get("x", 1, list)
    (entry,) = (path for path in stored.folder.iterdir() if not path.suffix)
    entry.unlink()
    entry.with_suffix(suffix).mkdir()
    with pytest.raises(InputError, match="SALMONLIB_CACHE"):
        stored.get("x", 1, list)


def test_a_failure_of_the_computation_is_not_blamed_on_the_cache(tmp_path):
    with pytest.raises(FileNotFoundError):
        Cache(tmp_path).get("x", 1, (tmp_path / "absent.csv").read_text)


@posix
def test_a_home_that_is_a_file_names_the_variable(tmp_path, monkeypatch):
    (tmp_path / "home").touch()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("SALMONLIB_CACHE")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    with pytest.raises(InputError, match="SALMONLIB_CACHE"):
        USES["get"]()


@posix
@pytest.mark.parametrize("moved", ["", "~/cache"])
def test_a_user_without_a_home_gets_no_folder_named_tilde(tmp_path, monkeypatch, moved):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    monkeypatch.setenv("SALMONLIB_CACHE", moved)
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(InputError, match="SALMONLIB_CACHE"):
        USES["get"]()
    assert not list(tmp_path.iterdir())


def test_the_code_version_notes_a_library_that_is_absent(monkeypatch):
    before = code_version()
    monkeypatch.setattr(cache, "LIBRARIES", (*cache.LIBRARIES[:-1], "not-installed"))
    assert code_version.__wrapped__() != before


@pytest.mark.parametrize("writable", [True, False])
def test_a_function_compiles_whether_or_not_numba_can_keep_it(tmp_path, monkeypatch, writable):
    folder = tmp_path / "numba"
    folder.mkdir() if writable else folder.touch()
    monkeypatch.setattr("numba.config.CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    monkeypatch.setattr("numba.config.CACHE_DIR", str(folder))
    double = cache.compiled(nogil=True)(lambda x: 2 * x)
    assert double(21) == 42 and double.targetoptions["nogil"]
    assert any(tmp_path.rglob("*.nbc")) == writable


def test_every_compiled_module_loads_where_numba_can_write_nowhere():
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    modules = ("features.modules.correlation", "features.selection.nca_kernels", "stats.concordance")
    code = "; ".join(f"import salmonlib.{module}" for module in modules)
    subprocess.run([sys.executable, "-c", code], env=os.environ | nowhere, check=True)
