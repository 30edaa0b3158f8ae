import errno
import functools
import hashlib
import os
import subprocess
import sys
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
import requests

from salmonlib.core.errors import InputError, UnavailableError
from salmonlib.data.datasets import downloads
from salmonlib.data.registry import DATA_SETS, registry

CONTENT = b"some data\n" * 1000
WHEEL = "gdsc/toy-1-py3-none-any.whl"


@pytest.fixture
def server(tmp_path, write, monkeypatch):
    """Serve a registry of two files on loopback, and give the test an empty cache and no mirror."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            served.requests.append(self.path)
            faults = served.faults.get(self.path)
            fault = faults.pop() if faults else None
            if fault is None:
                super().do_GET()
            elif fault == "busy":
                self.send_error(503)
            elif fault == "cut short":
                with self.send_head() as file:
                    self.wfile.write(file.read(100))
            else:
                assert fault == "dropped"

        def log_message(self, *_):
            pass

    write("served/scan-b/a.txt", CONTENT)
    served = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path / "served"))
    served.requests, served.faults, served.url = [], {}, f"http://127.0.0.1:{served.server_port}"
    files = {"data_set": ["scan-b", "gdsc"], "file": ["scan-b/a.txt", WHEEL], "bytes": len(CONTENT)}
    files |= {
        "sha256": hashlib.sha256(CONTENT).hexdigest(),
        "source": [f"{served.url}/scan-b/a.txt", "PyPI: toy==1"],
    }
    served.files = pd.DataFrame(files)
    monkeypatch.setattr(downloads, "registry", lambda: served.files)
    monkeypatch.setenv("SALMONLIB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("SALMONLIB_MIRROR", raising=False)
    monkeypatch.setattr("time.sleep", lambda seconds, sleep=time.sleep: sleep(min(seconds, 0.01)))
    threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
    yield served
    served.shutdown()
    served.server_close()


def test_a_file_is_downloaded_once_and_again_if_damaged(server):
    with ThreadPoolExecutor(4) as pool:
        (path,) = set(pool.map(downloads.fetch, ["scan-b/a.txt"] * 4))
    assert (path.read_bytes(), len(server.requests)) == (CONTENT, 1)
    path.write_bytes(CONTENT.upper())
    assert (downloads.fetch("scan-b") / "a.txt").read_bytes() == CONTENT


def test_two_processes_share_one_download(server, tmp_path):
    server.files.to_csv(tmp_path / "files.csv")
    code = "import sys, pandas; from salmonlib.data.datasets import downloads as d; "
    code += "d.registry = lambda: pandas.read_csv(sys.argv[1]); d.fetch('scan-b')"
    processes = [subprocess.Popen([sys.executable, "-c", code, tmp_path / "files.csv"]) for _ in range(2)]
    assert [process.wait(120) for process in processes] == [0, 0]
    assert len(server.requests) == 1


@pytest.mark.parametrize("kind", ["folder", "file address", "server"])
def test_a_mirror_replaces_the_source(server, tmp_path, monkeypatch, kind):
    server.files.loc[0, "source"] = f"{server.url}/gone"
    folder = tmp_path / "served"
    mirror = {"folder": str(folder), "file address": folder.as_uri(), "server": f"{server.url}/"}[kind]
    monkeypatch.setenv("SALMONLIB_MIRROR", mirror)
    assert downloads.fetch("scan-b/a.txt").read_bytes() == CONTENT
    assert "/gone" not in server.requests


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("changed", "recorded SHA-256"),
        ("absent", "status 404"),
        ("down", "cannot be reached"),
        ("mirror", "not hold it"),
    ],
)
def test_a_failure_gives_the_remedy_and_leaves_nothing(server, tmp_path, monkeypatch, fault, cause):
    if fault == "changed":
        (tmp_path / "served/scan-b/a.txt").write_bytes(CONTENT[:-1])
    elif fault == "absent":
        (tmp_path / "served/scan-b/a.txt").unlink()
    elif fault == "down":
        server.shutdown()
        server.server_close()
    else:
        monkeypatch.setenv("SALMONLIB_MIRROR", str(tmp_path))
    with pytest.raises(UnavailableError, match=f"{cause}.*`salmonlib fetch scan-b`") as caught:
        downloads.fetch("scan-b")
    assert str(tmp_path) not in str(caught.value)
    assert len(server.requests) <= 1
    assert {path.suffix for path in (tmp_path / "cache/downloads/scan-b").iterdir()} <= {".lock"}


@pytest.mark.parametrize("fault", ["busy", "dropped", "cut short"])
@pytest.mark.parametrize("mirror", [False, True])
def test_a_passing_fault_is_retried(server, monkeypatch, fault, mirror):
    if mirror:
        monkeypatch.setenv("SALMONLIB_MIRROR", server.url)
    server.faults["/scan-b/a.txt"] = [fault]
    assert downloads.fetch("scan-b/a.txt").read_bytes() == CONTENT
    assert len(server.requests) == 2


@pytest.mark.parametrize(("fault", "cause"), [("busy", "status 503"), ("dropped", "dropping the connection")])
def test_a_lasting_fault_is_given_up_on(server, fault, cause):
    server.faults["/scan-b/a.txt"] = [fault] * 10
    with pytest.raises(UnavailableError, match=cause):
        downloads.fetch("scan-b")
    assert len(server.requests) == 4


def test_a_server_that_cannot_be_reached_is_not_waited_for(server, monkeypatch):
    server.shutdown()
    server.server_close()
    monkeypatch.setattr("time.sleep", lambda _: pytest.fail("it waited"))
    with pytest.raises(UnavailableError, match="cannot be reached"):
        downloads.fetch("scan-b")


@pytest.fixture
def index(server, tmp_path, write, monkeypatch):
    """Make the server a package index that holds one wheel, and the only index that pip knows."""
    wheel = tmp_path / "served" / WHEEL
    wheel.parent.mkdir()
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("toy-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1\n")
        archive.writestr("toy-1.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    write("served/simple/toy/index.html", f'<!DOCTYPE html><a href="/{WHEEL}">toy</a>'.encode())
    server.files.loc[1, "bytes"] = wheel.stat().st_size
    server.files.loc[1, "sha256"] = hashlib.sha256(wheel.read_bytes()).hexdigest()
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
    monkeypatch.setenv("PIP_INDEX_URL", f"{server.url}/simple")
    return wheel


def test_a_package_comes_from_the_index_and_then_from_the_mirror_made_of_it(
    server, index, tmp_path, monkeypatch
):
    server.faults = {"/simple/toy/": ["busy"], f"/{WHEEL}": ["cut short"]}
    monkeypatch.setenv("SALMONLIB_MIRROR", str(tmp_path / "mirror"))
    downloads.fetch("gdsc", to=tmp_path / "mirror")
    assert not any(server.faults.values())
    server.requests.clear()
    monkeypatch.setenv("SALMONLIB_CACHE", str(tmp_path / "second"))
    assert (downloads.fetch(WHEEL).read_bytes(), server.requests) == (index.read_bytes(), [])


def test_a_package_that_the_index_lacks_is_asked_for_once(server, index):
    server.files.loc[1, "source"] = "PyPI: toy==2"
    with pytest.raises(UnavailableError, match=r"`pip download toy==2` failed.*PIP_INDEX_URL"):
        downloads.fetch(WHEEL)
    assert server.requests == ["/simple/toy/"]


def test_a_package_with_another_hash_is_refused(server, index):
    server.files.loc[1, "sha256"] = "0" * 64
    with pytest.raises(UnavailableError, match="recorded SHA-256"):
        downloads.fetch(WHEEL)


@pytest.mark.parametrize("blocked", ["cache", "cache/downloads", "cache/downloads/scan-b"])
def test_a_file_in_the_way_of_a_download_names_the_variable(server, write, blocked):
    write(blocked, b"")
    with pytest.raises(InputError, match="SALMONLIB_CACHE"):
        downloads.fetch("scan-b")


def test_a_full_disk_is_not_blamed_on_the_network(server, tmp_path, monkeypatch):
    def copy(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setenv("SALMONLIB_MIRROR", str(tmp_path / "served"))
    monkeypatch.setattr(downloads.shutil, "copyfile", copy)
    with pytest.raises(InputError, match=r"No space left.*SALMONLIB_CACHE"):
        downloads.fetch("scan-b")


def test_an_unknown_name():
    with pytest.raises(InputError, match="Did you mean 'scan-b'"):
        downloads.fetch("scanb")


def test_the_registry_is_complete():
    files = registry()
    assert set(files["data_set"]) == set(DATA_SETS)
    assert files.notna().all(axis=None) and files["file"].is_unique
    assert files["sha256"].str.fullmatch("[0-9a-f]{64}").all()


def test_a_host_that_timed_out_is_not_waited_for_again(server, monkeypatch):
    calls = []

    def silent(url, **_):
        calls.append(url)
        raise requests.ConnectTimeout

    monkeypatch.setattr(requests, "get", silent)
    monkeypatch.setattr(downloads, "_paused_until", {})
    for _ in range(3):
        with pytest.raises(UnavailableError, match="cannot be reached"):
            downloads.fetch("scan-b")
    assert len(calls) == 1
