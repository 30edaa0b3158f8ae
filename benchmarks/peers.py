"""Time each heavy step beside its peer, and check that the answers agree: ``make bench``.

A case is a module with ``make_input``, ``ours``, ``peer``, ``agree`` and ``SMALL``, and perhaps ``MOST``.
Each side runs in its own process,
first on the small input, so that neither pays for imports or compiling. It then runs for five seconds or at least
once, and the median counts. Memory is the process's peak, imports and input included.
"""

import argparse
import contextlib
import importlib
import io
import pickle
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

#: By name: the module, its input's size, and the ratio that must be reached (None if there is no peer).
CASES = {
    "lmqcm-bundled": ("lmqcm", {}, 15),
    "lmqcm-13132x583": ("lmqcm", {"patients": 583, "genes": 13_132}, 60),
    "lmqcm-60000x1100": ("lmqcm", {"patients": 1100, "genes": 60_000}, None),
    "training-250": ("training", {}, 25),
    "deepsurv": ("deepsurv", {}, 5),
    "concordance-5000x150": ("concordance", {"patients": 150, "vectors": 5000}, 100),
    "concordance-100000": ("concordance", {"patients": 100_000, "vectors": 1}, 10),
    "importance": ("importance", {}, 30),
    "nca": ("nca", {}, 60),
    "nca-600x20000": ("nca", {"features": 20_000}, None),
    "reading": ("reading", {}, 1),
    "gdc-1100-files": ("gdc_folder", {}, 1),
    "geo-55000x600": ("series_matrix", {}, None),
}


def run_side(module, side, path):
    """In a child process: time one side on the pickled inputs, and leave its results in their place."""
    function = getattr(importlib.import_module(f"benchmarks.{module}"), side)
    with Path(path).open("rb") as file:
        small, data = pickle.load(file)
    seconds = []
    with contextlib.redirect_stdout(io.StringIO()):
        function(small)
        while sum(seconds) < 5:
            start = time.perf_counter()
            answer = function(data)
            seconds.append(time.perf_counter() - start)
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text(encoding="ascii"))[1])
    Path(path).write_bytes(pickle.dumps((answer, statistics.median(seconds), peak * 1024 / 1e9)))


def measure(python, module, side, inputs):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data")
        path.write_bytes(pickle.dumps(inputs, protocol=5))
        code = f"from benchmarks.peers import run_side; run_side({module!r}, {side!r}, {str(path)!r})"
        done = subprocess.run([python, "-c", code], capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(done.stderr)
        return pickle.loads(path.read_bytes())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--peers", help="the Python that has the peers; without it, only our side runs")
    options, failed = parser.parse_args(), False
    for name in options.cases:
        module, size, must = CASES[name]
        case = importlib.import_module(f"benchmarks.{module}")
        inputs = case.make_input(**case.SMALL), case.make_input(**size)
        ours, seconds, memory = measure(sys.executable, module, "ours", inputs)
        line = f"{name:22} {seconds:8.3g} s {memory:5.2f} GB"
        if most := getattr(case, "MOST", None):
            within = seconds <= most["seconds"] and memory <= most["GB"]
            line += f" (at most {most['seconds']} s, {most['GB']} GB) {'ok' if within else 'OVER'}"
            failed |= not within
        if must and options.peers:
            python = sys.executable if hasattr(case, "PEER_NEEDS_PROJECT") else options.peers
            theirs, slower, more = measure(python, module, "peer", inputs)
            agreed, how = case.agree(inputs[1], ours, theirs)
            verdict = "DISAGREES" if not agreed else "ok" if slower / seconds >= must else "TOO SLOW"
            line += f" | peer {slower:6.3g} s {more:5.2f} GB | {slower / seconds:6.1f}x (must {must}) {verdict}: {how}"
            failed |= verdict != "ok"
        print(line, flush=True)
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
