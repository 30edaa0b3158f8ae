"""Permutation importance of every input over five folds of the bundled cohort, beside predict and lifelines."""

import numpy as np

SMALL = {"permutations": 1, "folds": 2, "most": 2}
#: The loop calls our own ``predict``, so it runs in the project's environment.
PEER_NEEDS_PROJECT = True


def make_input(permutations=20, folds=5, most=None):
    import salmonlib as sl
    from salmonlib.features.groups import input_groups

    cohort = sl.load_cohort("tcga-brca")
    groups = input_groups(sl.RidgeCox().fit(cohort).design_.layers, cohort.clinical)[:most]
    return {
        "cohort": cohort,
        "result": sl.cross_validate(sl.Salmon(), cohort, folds),
        "groups": groups,
        "permutations": permutations,
    }


def ours(data):
    import salmonlib as sl

    return sl.importance(data["result"], data["cohort"], data["groups"], permutations=data["permutations"])[
        "drop"
    ].to_numpy()


def peer(data):
    from lifelines.utils import concordance_index

    cohort, result, drops = data["cohort"], data["result"], []
    for number, (model, (_, rows)) in enumerate(zip(result.models, result.splits, strict=True)):
        test, rng = cohort.subset(cohort.patients[rows]), np.random.default_rng([0, number])
        orders = [rng.permutation(len(rows)) for _ in range(data["permutations"])]
        intact = concordance_index(test.time, -_risk(model, test), test.event)
        for group in data["groups"]:
            risks = (_risk(model, _shuffled(test, group, order)) for order in orders)
            drops.append(
                intact - np.mean([concordance_index(test.time, -risk, test.event) for risk in risks])
            )
    return drops


def _risk(model, patients):
    """`predict` without its checks, which would slow the loop and withhold a few scores."""
    return model.risk(model.design_.matrix(patients))


def _shuffled(test, group, order):
    changed = test.subset(test.patients)
    if group.is_layer:
        table = test.layers[group.source]
        values, columns = table.to_numpy().copy(), table.columns.get_indexer(group.members or table.columns)
        values[:, columns] = values[:, columns][order]
        changed.layers[group.source] = type(table)(values, table.index, table.columns)
    else:
        changed.clinical = test.clinical.assign(**{group.source: test.clinical[group.source].array[order]})
    return changed


def agree(data, ours, peer):
    gap = np.abs(ours - np.array(peer)).max()
    return gap < 1e-6, f"largest gap {gap:.0e} over {len(ours)} inputs and folds"
