"""``device=cuda`` beside the cores, and whether a second run on the GPU repeats: ``python -m benchmarks.gpu``."""

import time
from functools import partial

import numpy as np

import salmonlib as sl
from benchmarks import lmqcm


def modules(x, device):
    return sorted(map(sorted, sl.LmQCM(device=device).fit(x).modules_))


def risks(cohort, device):
    result = sl.cross_validate(sl.Salmon(prior=False, device=device), cohort, repeats=3)
    return result.predictions["risk"].tolist()


def timed(work, device):
    start = time.perf_counter()
    return work(device), time.perf_counter() - start


def main():
    cohort = sl.load_cohort("tcga-brca")
    cases = {
        "lmQCM, 13,132 x 583": partial(modules, lmqcm.make_input(583, 13_132)["x"]),
        "lmQCM, 60,000 x 1,100": partial(modules, lmqcm.make_input(1100, 60_000)["x"]),
        "Salmon, 15 folds": partial(risks, cohort),
    }
    sl.Salmon(prior=False, device="cuda").fit(cohort)  # So that imports and compiling are not timed.
    for name, work in cases.items():
        (cpu, slow), (first, _), (again, fast) = (timed(work, device) for device in ("cpu", "cuda", "cuda"))
        agreement = f"the same modules: {cpu == first}"
        if work.func is risks:
            agreement = f"risks differ by {np.abs(np.subtract(cpu, first)).max():.1e} at most"
        print(
            f"{name:24} cpu {slow:6.2f} s | cuda {fast:6.2f} s | {agreement} | repeats: {first == again}",
            flush=True,
        )


if __name__ == "__main__":
    main()
