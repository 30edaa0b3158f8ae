"""Time the command as a user meets it: ``python -m benchmarks.book``. Set SALMONLIB_MIRROR if offline.

The cache starts empty, apart from the downloads. Memory is the peak of all the build's processes together,
with shared pages counted once.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import salmonlib as sl

FIRST_SEVEN = "cohort,preprocessing,modules,training,comparisons,importance,enrichment"


def timed(label, folder, *arguments, cache="cache"):
    environment = os.environ | {"SALMONLIB_CACHE": str(folder / cache)}
    command = [sys.executable, "-m", "salmonlib", *map(str, arguments)]
    start, peak, pause = time.perf_counter(), 0, 0.25
    process = psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(
                peak, sum(p.memory_full_info().pss for p in [process, *process.children(recursive=True)])
            )
        with contextlib.suppress(psutil.TimeoutExpired):
            process.wait(pause := min(1, 2 * pause))
    print(f"{label:48} {time.perf_counter() - start:7.2f} s {peak / 1e9:5.2f} GB", flush=True)
    if process.wait():
        sys.exit(f"{label} failed")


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["seven", "whole"])
    parts = parser.parse_args().parts
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        timed("salmonlib --help", folder, "--help")
        if "seven" in parts:
            timed(
                "The first seven chapters, cold",
                folder,
                "build",
                "--out",
                "seven",
                "--chapters",
                FIRST_SEVEN,
                cache="own",
            )
            by_chapter(folder / "seven")
            cohort = sl.load_cohort("tcga-brca")
            one = write_study(cohort.subset(cohort.patients[1:2]), folder / "one", outcomes=False)
            timed("predict, one patient", folder, "predict", "seven/model", one, "--out", "risk.csv")
        if "whole" in parts:
            timed("fetch", folder, "fetch")
            timed("The whole book, cold", folder, "build", "--out", "whole", "--strict")
            by_chapter(folder / "whole")
            timed("Again, with another fdr", folder, "build", "--out", "whole", "--strict", "-p", "fdr=0.01")


if __name__ == "__main__":
    main()
