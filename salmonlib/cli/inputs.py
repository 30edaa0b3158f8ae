"""The commands that get data ready: ``init``, ``check`` and ``fetch``."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from salmonlib.core.errors import InputError, UnavailableError, some


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of data files.")] = Path(),
    out: Annotated[Path | None, typer.Option(help="Where to write it, instead of DIR/study.yml.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a study file that exists.")] = False,
) -> None:
    """Write a commented study file, filled in from the files in DIR."""
    from salmonlib.data.portals.drafting import MARK, draft_study

    target = out or folder / "study.yml"
    if target.exists() and not force:
        raise InputError(f"{target} exists. Edit it, or add --force to replace it.")
    text = draft_study(folder, target.parent)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(text, encoding="utf-8")
    text = _tried(text, target)
    target.write_text(text, encoding="utf-8")
    typer.echo(f"Wrote {target}.")
    for number, line in enumerate(text.splitlines(), 1):
        if f"{MARK}:" in line:
            typer.echo(f"  line {number}: {line.strip()}")
    typer.echo(f'Next: salmonlib check "{target}"')


def _tried(text: str, study: Path) -> str:
    """Read a drafted study, and add what only its values show: a question, or that it has few events."""
    from salmonlib.data.loading import load_cohort
    from salmonlib.data.portals.drafting import MARK
    from salmonlib.data.study.defaults import FOLDS
    from salmonlib.stats.splits import EVENTS_PER_FOLD

    try:
        event = load_cohort(study).event
    except InputError as error:
        question = "".join(character if character.isprintable() else " " for character in str(error))
        return f"{text}# {MARK}: reading stops here: {question}\n"
    if event is not None and 2 <= (most := event.sum() // EVENTS_PER_FOLD) < FOLDS:
        return text.replace(f"  folds: {FOLDS}\n", f"  folds: {most}  # {event.sum()} events allow no more\n")
    return text


def check(
    study: Annotated[str, typer.Argument(metavar="STUDY.yml", help="A study file, or a cohort's name.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every list in full.")] = False,
) -> None:
    """Read the data, and report what was understood and what was dropped. It fails if a build would."""
    from salmonlib.analysis.readiness import problems
    from salmonlib.analysis.run import Run
    from salmonlib.data.overview import overview

    run = Run(study)
    found = [] if run.cohort.time is None else problems(run)
    report = {"title": run.study.title, **overview(run.cohort), "problems": found}
    typer.echo(json.dumps(report, indent=2) if as_json else "\n".join(_lines(report)))
    if found:
        raise typer.Exit(1)


def _lines(report: dict[str, Any]) -> Iterator[str]:
    yield f"{report['title']}: {report['patients']:,} patients"
    if report["scope"]:
        yield f"Scope: {'; '.join('{step}, {patients:,}'.format(**step) for step in report['scope'])}"
    if endpoint := report["endpoint"]:
        cause = " (cause-specific)" if endpoint["cause_specific"] else ""
        yield f"Outcome: {endpoint['name']}{cause}, {report['events']:,} {endpoint['events']}"
        yield f"Taken for the event: {some(report['event_values'], 8) or 'no value'}"
        yield "Follow-up: {min:g} to {max:g} months, median {median:g}".format(**report["follow_up_months"])
    else:
        yield "Outcome: none, so these patients can only be scored"
    hint = ". Give `cancer:` to turn on the pan-cancer prior" if "unknown" in report["cancers"] else ""
    yield f"Cancer: {some(report['cancers'], 8)}{hint}"
    yield f"\nLayers ({report['patients_with_every_layer']:,} patients have them all)"
    for name, layer in report["layers"].items():
        first = ", ".join(layer["first_features"])
        yield f"  {name}: {layer['patients']:,} patients, {layer['features']:,} features ({first}, ...)"
        yield f"    {layer['scale']}"
        yield "    Values from {:g} to {:g}; {:.1%} missing.".format(*layer["range"], layer["missing"])
        if layer["shared_with"]:
            yield f"    Patients shared: {', '.join(f'{n:,} with {k}' for k, n in layer['shared_with'].items())}."
        if layer["lacking"]:
            yield f"    Kept without this layer: {some(layer['lacking'], 5)}."
    for section in ("covariates", "burdens", "annotations"):
        yield f"\n{section.capitalize()}{'' if report[section] else ': none'}"
        for name, column in report[section].items():
            counts = some((f"{level} ({n:,})" for level, n in column.get("counts", {}).items()), 6)
            values = "{:,g} to {:,g}".format(*column["range"]) if "range" in column else counts
            yield f"  {name}: {column['type']}; {values or 'no values'}; {column['missing']:,} missing"
    yield from _dropped(report["dropped"])
    for heading, key in (("Notes", "notes"), ("A build would be refused", "problems")):
        if report[key]:
            yield "\n  ".join([f"\n{heading}", *report[key]])


def _dropped(rows: list[dict[str, str]]) -> Iterator[str]:
    groups: dict[tuple[str, str, str], list[str]] = {}
    for row in rows:
        groups.setdefault((row["source"], row["what"], row["reason"]), []).append(row["id"])
    yield "\nDropped" if rows else "\nDropped: nothing"
    most = {"patient": 200, "sample": 8, "feature": 12}
    for (source, what, reason), ids in groups.items():
        yield f"  {source}: {len(ids):,} {what}{'s' * (len(ids) > 1)} ({reason}): {some(ids, most[what])}"
    if any(len(ids) > most[what] for (_, what, _), ids in groups.items()):
        yield "  Add --json to list them all."


def fetch(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Data sets or cohorts; all if none.")
    ] = None,
    to: Annotated[Path | None, typer.Option(metavar="DIR", help="Make a mirror for use offline.")] = None,
) -> None:
    """Download data now: a named cohort, or tcga, oncolnc, malik-2021, gene-sets or gdsc."""
    from salmonlib.data.datasets import downloads
    from salmonlib.data.registry import DOWNLOADS

    failures = []
    for name, files in [(name, downloads.files_of(name)) for name in names or DOWNLOADS]:
        typer.echo(f"{name} ({files['bytes'].sum() / 1e6:.1f} MB)")
        try:
            typer.echo(f"  In {downloads.fetch(name, to)}")
        except UnavailableError as error:
            failures.append(str(error))
            continue
        for label, column in (("Terms", "terms"), ("Cite", "citation")):
            typer.echo(f"  {label}: {' | '.join(files[column].unique())}")
    if failures:
        raise UnavailableError("\n".join(failures))
    if to:
        typer.echo(f"To use this mirror, set SALMONLIB_MIRROR to {to.resolve()}")


COMMANDS = [init, check, fetch]
