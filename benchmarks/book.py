"""Time the commands as a user meets them: ``python -m benchmarks.book``. Set SALMONLIB_MIRROR if offline.

The cache starts empty, apart from the downloads. Memory is the peak of all the build's processes together,
with shared pages counted once. With ``--release FOLDER``, a checkout of an earlier commit does the same work
in the same environment, and each line ends with the ratio.
"""

import argparse
import contextlib
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

import salmonlib as sl
from benchmarks import cohorts

CROSS_VALIDATE = """
import time, salmonlib as sl
cohort = sl.load_cohort("tcga-brca")
sl.Salmon(epochs=2).fit(cohort)  # Imports, compiling and the prior's download.
start = time.perf_counter()
sl.cross_validate(sl.Salmon(), cohort, repeats=3)
print(time.perf_counter() - start)
"""


class Side(NamedTuple):
    """A folder to work in, and the checkout whose code runs; None is the installed one."""

    folder: Path
    code: Path | None = None

    def start(self, *arguments, cache="cache", **options):
        environment = os.environ | {"SALMONLIB_CACHE": str(self.folder / cache)}
        environment |= {"PYTHONPATH": str(self.code)} if self.code else {}
        return psutil.Popen(
            [sys.executable, *map(str, arguments)], cwd=self.folder, env=environment, **options
        )

    def command(self, *arguments, cache="cache"):
        """Return the seconds and gigabytes of a ``salmonlib`` command."""
        start, peak, pause = time.perf_counter(), 0, 0.25
        process = self.start("-m", "salmonlib", *arguments, cache=cache, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(pause := min(2, 2 * pause))
        if process.wait():
            sys.exit(f"salmonlib {arguments[0]} failed")
        return time.perf_counter() - start, peak / 1e9

    def cold(self, *arguments, cache="cache"):
        self.command("fetch", cache=cache)
        return self.command("build", *arguments, cache=cache)

    def cross_validate(self):
        return float(self.start("-c", CROSS_VALIDATE, stdout=subprocess.PIPE).communicate()[0]), math.nan

    def predict(self, study):
        """Return the median of five runs."""
        self.start("-c", "import salmonlib as sl; sl.Salmon().fit(sl.load_cohort()).save('model')").wait()
        return sorted(self.command("predict", "model", study) for _ in range(5))[2]


def show(label, ours, release=None):
    line = f"{label:40} {ours[0]:7.2f} s {ours[1]:5.2f} GB"
    if release:
        line += f" | release {release[0]:7.2f} s {release[1]:5.2f} GB | {release[0] / ours[0]:.1f}x"
    print(line, flush=True)


def by_chapter(out):
    chapters = json.loads((out / "provenance.json").read_text(encoding="utf-8"))["chapters"]
    print("   ", ", ".join(f"{name} {facts['seconds']:.0f}" for name, facts in chapters.items()), flush=True)


def write_study(cohort, folder, outcomes=True):
    """Write a cohort as a user's files, and return the study file."""
    folder.mkdir()
    clinical = {"path": "clinical.csv", "id": "patient", "covariates": list(cohort.clinical)}
    table = cohort.clinical
    if outcomes:
        clinical |= {"time": "months", "time_unit": "months", "event": "died"}
        table = table.assign(months=cohort.time, died=cohort.event.astype(int))
    table.to_csv(folder / "clinical.csv")
    for name, layer in cohort.layers.items():
        layer.T.rename_axis("gene").to_csv(folder / f"{name}.csv", float_format="%.4f")
    layers = {name: {"path": f"{name}.csv"} for name in cohort.layers}
    (folder / "study.yml").write_text(
        json.dumps({"cohort": {"clinical": clinical, "layers": layers}}), encoding="utf-8"
    )
    return folder / "study.yml"


def books(ours, release):
    show("The whole book, cold", ours.cold("--out", "book", "--strict"))
    by_chapter(ours.folder / "book")
    if release:
        names = ",".join(path.stem for path in release.code.glob("notebooks/*.ipynb"))
        shared = ours.cold("--out", "shared", "--chapters", names, cache="other")
        show("The release's chapters, cold", shared, release.cold("--out", "book"))
    again = "build", "--out", "book", "-p", "gamma=0.6"
    show("The book again, with another gamma", ours.command(*again), release and release.command(*again))


def quick(ours, _):
    show(
        "The whole book, quick preset", ours.cold("--out", "quick", "-p", "preset=quick", cache="quick-cache")
    )


def cross_validate(ours, release):
    """The sides take three turns each, and their medians count: a shared machine's speed drifts within a minute."""
    turns = [[side.cross_validate() for side in (ours, release) if side] for _ in range(3)]
    show("cross_validate(Salmon()), 15 folds", *(sorted(side)[1] for side in zip(*turns, strict=True)))


def predict(ours, release):
    cohort = sl.load_cohort("tcga-brca")
    one = write_study(cohort.subset(cohort.patients[1:2]), ours.folder / "one", outcomes=False)
    show("predict, one patient", ours.predict(one), release and release.predict(one))


def selection(ours, release):
    study = write_study(cohorts.cohort(7000, 5000, seed=7), ours.folder / "large")
    build = "build", study, "--out", "selection", "--chapters", "selection", "--no-html", "-p", "preset=quick"
    show("selection, 7,000 patients", ours.command(*build), release and release.command(*build))


PARTS = {part.__name__: part for part in (predict, cross_validate, books, quick, selection)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--release", type=Path, help="a checkout of the commit to compare with")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        release = options.release and Side(Path(second), options.release.resolve())
        for name in options.parts:
            PARTS[name](Side(Path(first)), release)


if __name__ == "__main__":
    main()
