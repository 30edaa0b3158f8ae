"""What two cohorts have in common: layers, features and patients."""

import copy
from collections.abc import Iterable

import pandas as pd

from salmonlib.data.assembly.layers import GENE_LEVEL
from salmonlib.data.assembly.patients import patient_id
from salmonlib.data.cancers import barcode_cancers
from salmonlib.data.cohort import Cohort
from salmonlib.data.frames import has_layer
from salmonlib.data.genes.symbols import feature_names
from salmonlib.data.study import defaults
from salmonlib.features.filters import moments

#: A layer with fewer features in common is not shared.
FEWEST_FEATURES = 5


def shared_layers(cohort: Cohort, other: Cohort, layers: Iterable[str]) -> dict[str, pd.DataFrame]:
    """Return the other cohort's values of these layers, under this cohort's names for layers and features.

    A layer is matched with the one of its kind that has its name, or else most of its features. Genes are
    matched by symbol. A feature that is constant or often missing there is left out.
    """
    shared = {}
    for name in layers:
        kind = cohort.kinds[name]
        alike = [each for each in other.layers if other.kinds[each] == kind]
        tables = [
            _in_common(cohort.layers[name].columns, other.layers[each], kind)
            for each in ([name] if name in alike else alike)
        ]
        if tables and (best := max(tables, key=lambda table: table.shape[1])).shape[1] >= FEWEST_FEATURES:
            shared[name] = best
    return shared


def _in_common(features: pd.Index, table: pd.DataFrame, kind: str) -> pd.DataFrame:
    count, _, deviation = moments(table.to_numpy())
    table = table.loc[:, (deviation > 0) & (count >= (1 - defaults.MAX_MISSING) * has_layer(table).sum())]
    ours, theirs = (
        pd.Index(feature_names(each) if kind in GENE_LEVEL else each) for each in (features, table.columns)
    )
    first = ~theirs.duplicated()
    positions = theirs[first].get_indexer(ours)
    found = (positions >= 0) & ~ours.duplicated()
    return table.loc[:, first].iloc[:, positions[found]].set_axis(features[found], axis=1)


def with_parts(cohort: Cohort, **parts: object) -> Cohort:
    """Do `Cohort.replace` for parts that come from a checked cohort, without searching them for duplicates again."""
    changed = copy.copy(cohort)
    vars(changed).update(parts)
    return changed


def named_in_both(cohort: Cohort, other: Cohort) -> pd.Index:
    """Return the other cohort's patients whom their id shows to be in this one, whatever was measured.

    A TCGA barcode does that by itself. Two studies may both number their patients, so other ids count only if
    most of the shared ones have the same follow-up too.
    """
    ours, theirs = (each.patients.astype(str).map(patient_id) for each in (cohort, other))
    here = pd.Series(range(len(ours)), ours).groupby(level=0).first().reindex(theirs).to_numpy()
    is_shared = ~pd.isna(here)
    rows = here[is_shared].astype(int)
    (time, event), (other_time, other_event) = cohort.outcome(), other.outcome()
    agree = (abs(time[rows] - other_time[is_shared]) < 0.1) & (event[rows] == other_event[is_shared])
    if 2 * agree.sum() > len(agree):
        return other.patients[is_shared]
    return other.patients[is_shared & barcode_cancers(other.patients).notna()]
