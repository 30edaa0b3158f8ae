"""The default SALMON beside the clinical model and its rivals on real outcomes, over many folds.

Run ``python -m benchmarks.confirmation``. This confirms a design; it must never be used to choose one.
"""

import argparse

import salmonlib as sl
from benchmarks.simulations import MODELS
from salmonlib.core.cache import Cache
from salmonlib.evaluation.comparison import compare


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohorts", nargs="*", default=["tcga-brca", "salmon-2019"])
    parser.add_argument("--repeats", type=int, default=8)
    parser.add_argument("--seed", type=int, default=20270102)
    parser.add_argument("--models", nargs="+", default=list(MODELS), choices=list(MODELS))
    options = parser.parse_args()
    for name in options.cohorts:
        cohort, folds = (
            sl.load_cohort(name),
            {"repeats": options.repeats, "seed": options.seed, "cache": Cache()},
        )
        models = {key: MODELS[key]() for key in {"clinical": None} | dict.fromkeys(options.models)}
        if name == "salmon-2019":
            models["paper's network, nested"] = sl.Salmon.as_published()
        results = {key: sl.cross_validate(model, cohort, 5, **folds) for key, model in models.items()}
        print(
            name,
            compare(results, results["clinical"]).round(4).to_string(index=False),
            sep="\n",
            flush=True,
        )


if __name__ == "__main__":
    main()
