"""The commands that use a saved model: predict and validate."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from salmonlib.core.errors import InputError

if TYPE_CHECKING:
    from salmonlib.data.cohort import Cohort

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A saved model, or a build's output folder.")]
Patients = Annotated[
    str, typer.Argument(metavar="STUDY.yml", help="The new patients' study file, or a built-in cohort.")
]
Horizon = Annotated[
    float | None, typer.Option(metavar="MONTHS", help="When risk is counted; 60 if follow-up allows.")
]
Standardise = Annotated[
    bool,
    typer.Option("--standardise", help="Standardise a cohort that is on another scale. Gives ranks only."),
]


def predict(
    model: Model,
    study: Patients,
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="The table to write.")] = Path("risk.csv"),
    horizon: Horizon = None,
    standardise: Standardise = False,
    save_model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the standardised model, for single patients.")
    ] = None,
) -> None:
    """Score new patients with a saved model."""
    from salmonlib.analysis.prose import count
    from salmonlib.core.export import write_csv
    from salmonlib.data.tables.files import sha256
    from salmonlib.evaluation.scoring import score_patients, survival_model
    from salmonlib.features.eligibility import commonest
    from salmonlib.models.saving import load_model

    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out the name of a file, such as {out / 'risk.csv'}.")
    if out.is_file() and not _is_own_output(out):
        raise InputError(
            f"{out} exists, and `salmonlib predict` did not write it, or it has been edited since. "
            "Give --out another name, or delete the file."
        )
    if save_model and not standardise:
        raise InputError("--save-model keeps the scaling that --standardise finds: give both, or neither.")
    if save_model and save_model.exists() and any(save_model.iterdir()):
        raise InputError(
            f"{save_model} is not empty. Give --save-model a new folder, so that no model is lost."
        )
    with _notes():
        fitted, cohort = load_model(model), _load(study, outcomes=False)
        if standardise:
            fitted = survival_model(fitted, "--standardise").standardised_on(cohort)
        table = score_patients(fitted, cohort, horizon)
    write_csv(table, out)
    _receipt(out).write_text(sha256(out), encoding="utf-8")
    scored = table[table["reason"] == ""]
    if failed := len(table) - len(scored):
        _note(
            f"No score for {failed:,} of the patients: see the column `reason`. {commonest(table['reason'])}"
        )
    if "lacks" in table and (lacking := (scored["lacks"] != "").sum()):
        _note(
            f"{lacking} of the patients lack a layer, and are scored as average in it: see the column `lacks`."
        )
    if not fitted.design_.readings.recorded:
        _note(
            "This model does not record how its training files were read. Train it again, so that no score "
            "depends on the other patients in the file."
        )
    if "probability" not in table:
        _note("Standardised scores only rank patients. `salmonlib validate` recalibrates them on outcomes.")
    if save_model:
        fitted.save(save_model)
    typer.echo(f"Scored {count(len(scored), 'patient')}. See {out}")


def validate(
    model: Model,
    study: Patients,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write in.")] = Path("validation"),
    horizon: Horizon = None,
    standardise: Standardise = False,
    bootstraps: Annotated[
        int, typer.Option(min=50, max=100_000, help="Resamples behind an interval.")
    ] = 1000,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the resamples.")] = 0,
) -> None:
    """Judge a frozen model on another cohort with outcomes, beside its clinical-only model."""
    from salmonlib.analysis.validation import plain_summary
    from salmonlib.evaluation import external
    from salmonlib.models.saving import load_model
    from salmonlib.publishing.validation import write_validation

    with _notes():
        result = external.validate(load_model(model), _load(study), horizon, standardise, bootstraps, seed)
    write_validation(result, out, typer.echo)
    typer.echo(f"{plain_summary(result)}\n\nDone. See {out / 'summary.md'}")


def _receipt(path: Path) -> Path:
    """Return the hidden file that holds the hash of a table of scores as it was written."""
    return path.with_name(f".{path.name}.sha256")


def _is_own_output(path: Path) -> bool:
    """Tell an unedited table of scores, or an empty file, from one that must not be lost."""
    from salmonlib.data.tables.files import sha256

    receipt = _receipt(path)
    return not path.stat().st_size or (receipt.is_file() and receipt.read_bytes() == sha256(path).encode())


def _load(study: str, outcomes: bool = True) -> Cohort:
    from salmonlib.data.study.source import read_study

    described = read_study(study)
    cohort = (described if outcomes else described.without_outcomes()).load()
    dropped = cohort.origin.dropped
    for reason, number in dropped["reason"][dropped["what"] == "patient"].value_counts().items():
        _note(f"{number} of the patients left out ({reason}). `salmonlib check` lists them.")
    return cohort


def _note(message: object) -> None:
    typer.echo(f"Note: {message}", err=True)


@contextmanager
def _notes() -> Iterator[None]:
    """Print each distinct warning once, as a plain sentence."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        _note(message)


COMMANDS = [predict, validate]
