"""The folder that `salmonlib validate` writes: tables, figures, a summary and the recalibrated model."""

from collections.abc import Callable
from pathlib import Path

import matplotlib as mpl
import matplotlib.pyplot as plt
import pandas as pd

from salmonlib.analysis import validation
from salmonlib.analysis.prose import escape
from salmonlib.core.export import write_csv
from salmonlib.evaluation.external import Validation
from salmonlib.interpret.cohort import row_name, row_value
from salmonlib.plots import prediction as plots
from salmonlib.publishing.output import replacing, write

RECALIBRATED = "recalibrated-model"


def write_validation(result: Validation, out: Path, report: Callable[[str], None] = print) -> None:
    """Replace the last validation in ``out``. Files that it did not write stay as they are."""
    mpl.use("agg")
    mix = side_by_side(result)
    gain = dict(zip(("mean", "low", "high"), result.difference[:3], strict=True))
    difference = pd.DataFrame([{"model": "difference", "measure": "concordance"} | gain])
    tables = {
        "measures": pd.concat([result.measures, difference]),
        "case-mix": mix,
        "survival": result.curves,
        "calibration": result.calibration,
        "predictions": result.predictions,
        "left-out": result.left_out.to_frame(),
    }
    with replacing(out, "validate", report) as folder:
        for name, table in tables.items():
            if len(table):
                write_csv(table, folder / f"{name}.csv")
        for name in ("concordance", "survival", "calibration"):
            if name == "calibration" and result.calibration.empty:
                continue
            figure = plots.validation(result, name).get_figure(root=True)
            assert figure is not None
            figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
            plt.close(figure)
        if result.recalibrated is not None:
            result.recalibrated.save(folder / RECALIBRATED)
        write(folder / "summary.md", _summary(result, mix))


def side_by_side(result: Validation) -> pd.DataFrame:
    """Write both cohorts' case mix as text, for the characteristics that the training cohort has."""
    mixes = result.case_mix
    order = mixes.query("cohort == 'training'")["characteristic"].unique()
    endpoints = {"training": result.trained_endpoint, "validation": result.endpoint}
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for characteristic in order:
        for row in mixes[mixes["characteristic"] == characteristic].itertuples():
            name = row_name(row, endpoints[row.cohort])
            cells = rows.setdefault((characteristic, name), {"Characteristic": name})
            cells[row.cohort.capitalize()] = row_value(row)
    return pd.DataFrame(rows.values()).fillna("–")


def _summary(result: Validation, mix: pd.DataFrame) -> str:
    rows = [
        list(mix),
        ["---"] * mix.shape[1],
        *mix.assign(Characteristic=mix["Characteristic"].map(escape)).to_numpy(),
    ]
    parts = [
        "# External validation",
        validation.patient_finding(result),
        "## Ranking",
        validation.ranking_finding(result),
        "![The concordance of both models, with 95% bootstrap intervals](concordance.svg)",
        "## Calibration",
        validation.calibration_finding(result),
        "![Observed against predicted risk](calibration.svg)" if len(result.calibration) else "",
        f"`{RECALIBRATED}` has the same scores, with its baseline hazard and its cut taken from this cohort. Use it "
        "for later patients who are measured as these were. Nothing above tests its absolute risks."
        if result.recalibrated is not None
        else "",
        "## Risk groups",
        validation.group_finding(result),
        "![Kaplan-Meier curves of the groups at the frozen cut](survival.svg)",
        "## Case mix",
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"
