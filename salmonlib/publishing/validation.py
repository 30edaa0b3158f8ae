"""The folder that `salmonlib validate` writes: tables, figures, a summary and the recalibrated model."""

from collections.abc import Callable
from pathlib import Path

import matplotlib as mpl
import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes

from salmonlib.analysis import validation
from salmonlib.analysis.prose import escape
from salmonlib.core.export import write_csv
from salmonlib.evaluation.external import Validation
from salmonlib.plots import scores, survival
from salmonlib.publishing.output import replacing, write

RECALIBRATED = "recalibrated-model"


def write_validation(result: Validation, out: Path, report: Callable[[str], None] = print) -> None:
    """Replace the last validation in ``out``. Files that it did not write stay as they are."""
    mpl.use("agg")
    mix = validation.side_by_side(result)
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
        for name, axes in _figures(result).items():
            figure = axes.get_figure(root=True)
            assert figure is not None
            figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
            plt.close(figure)
        if result.recalibrated is not None:
            result.recalibrated.save(folder / RECALIBRATED)
        write(folder / "summary.md", _summary(result, mix))


def _figures(result: Validation) -> dict[str, Axes]:
    figures = {
        "concordance": scores.intervals(validation.concordances(result), "model", "Concordance", 0.5),
        "survival": survival.kaplan_meier(result.curves, result.endpoint),
    }
    if len(result.calibration):
        figures["calibration"] = survival.calibration(
            result.calibration, outcome=f"risk by {result.horizon:g} months"
        )
    return figures


def _summary(result: Validation, mix: pd.DataFrame) -> str:
    rows = [
        list(mix),
        ["---"] * mix.shape[1],
        *mix.assign(Characteristic=mix["Characteristic"].map(escape)).to_numpy(),
    ]
    parts = [
        "# External validation",
        validation.read_patients(result),
        "## Ranking",
        validation.read_ranking(result),
        "![The concordance of both models, with 95% bootstrap intervals](concordance.svg)",
        "## Calibration",
        validation.read_calibration(result),
        "![Observed against predicted risk](calibration.svg)" if len(result.calibration) else "",
        f"`{RECALIBRATED}` has the same scores, with its baseline hazard and its cut taken from this cohort. Use it "
        "for later patients who are measured as these were. Nothing above tests its absolute risks."
        if result.recalibrated is not None
        else "",
        "## Risk groups",
        validation.read_groups(result),
        "![Kaplan-Meier curves of the groups at the frozen cut](survival.svg)",
        "## Case mix",
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"
