import functools
import hashlib
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest

from salmonlib.core.errors import InputError, UnavailableError
from salmonlib.data import downloads
from salmonlib.data.registry import DATA_SETS, registry

CONTENT = b"some data\n" * 1000
WHEEL = "gdsc/toy-1-py3-none-any.whl"


@pytest.fixture
def server(tmp_path, write, monkeypatch):
    """Serve a registry of two files on loopback, and give the test an empty cache and no mirror."""

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            served.requests.append(self.path)

        def log_message(self, *_):
            pass

    write("served/scan-b/a.txt", CONTENT)
    served = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path / "served"))
    served.requests, served.url = [], f"http://127.0.0.1:{served.server_port}"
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
    code = "import sys, pandas; from salmonlib.data import downloads as d; "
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
    assert {path.suffix for path in (tmp_path / "cache/downloads/scan-b").iterdir()} <= {".lock"}


def test_a_package_comes_from_pip_and_then_from_the_mirror_made_of_it(server, tmp_path, monkeypatch):
    commands = []

    def pip(command, **_):
        commands.append(command)
        if len(commands) == 1:
            Path(command[command.index("--dest") + 1], Path(WHEEL).name).write_bytes(CONTENT)
        return subprocess.CompletedProcess(command, len(commands) - 1)

    monkeypatch.setattr(downloads.subprocess, "run", pip)
    monkeypatch.setenv("SALMONLIB_MIRROR", str(tmp_path / "mirror"))
    downloads.fetch("gdsc", to=tmp_path / "mirror")
    assert {"--no-deps", "--only-binary", "toy==1"} <= set(commands[0])
    monkeypatch.setenv("SALMONLIB_CACHE", str(tmp_path / "second"))
    assert (downloads.fetch(WHEEL).read_bytes(), len(commands)) == (CONTENT, 1)
    monkeypatch.setenv("SALMONLIB_CACHE", str(tmp_path / "third"))
    monkeypatch.delenv("SALMONLIB_MIRROR")
    with pytest.raises(UnavailableError, match="`pip download toy==1` failed"):
        downloads.fetch(WHEEL)


def test_an_unknown_name():
    with pytest.raises(InputError, match="Did you mean 'scan-b'"):
        downloads.fetch("scanb")


def test_the_registry_is_complete():
    files = registry()
    assert set(files["data_set"]) == set(DATA_SETS)
    assert files.notna().all(axis=None) and files["file"].is_unique
    assert files["sha256"].str.fullmatch("[0-9a-f]{64}").all()
