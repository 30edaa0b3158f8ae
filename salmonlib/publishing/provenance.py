"""The record of how a build was made."""

import json
import platform
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import salmonlib
from salmonlib.analysis.run import Run
from salmonlib.core.cache import LIBRARIES, code_version, installed_version
from salmonlib.core.export import published
from salmonlib.publishing.job import Executed
from salmonlib.publishing.output import write

_PACKAGES = sorted((*LIBRARIES, "jupyter-book", "matplotlib", "papermill"))


def write_provenance(run: Run, folder: Path, **record: Any) -> None:
    """Write ``provenance.json``: the study, parameters, input hashes and versions, then ``record``."""
    common = {
        "study": Path(run.study.source).name,
        "title": run.study.title,
        "built": datetime.now(UTC).isoformat(timespec="seconds"),
        "parameters": published(run.parameters.model_dump(mode="json")),
        "inputs": dict(run.cohort.origin.hashes),
        "cohort": run.fingerprint,
        "prior": _prior_record(run),
        "code": code_version(),
        "platform": platform.platform(),
        "versions": {"python": platform.python_version(), "salmonlib": salmonlib.__version__}
        | {name: installed_version(name) for name in _PACKAGES},
    }
    write(folder / "provenance.json", json.dumps(common | record, indent=2) + "\n")


def _prior_record(run: Run) -> dict[str, Any]:
    prior = run.prior
    if not prior:
        return {"used": False, "reason": prior.reason}
    return {"used": True, "genes": len(prior.weights), "cancers": prior.cancers, "left_out": prior.left_out}


def chapter_record(chapters: Sequence[Executed], left_out: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """Say of each chapter whether it ran, and how many seconds it took when it did."""
    record: dict[str, dict[str, Any]] = {}
    for done in chapters:
        record[done.name] = {"status": done.status, "seconds": round(done.seconds, 1)}
        if done.unavailable:
            record[done.name]["reason"] = done.unavailable
        if done.own:
            record[done.name]["notebook"] = "the study's own"
    return record | {name: {"status": "left out", "reason": reason} for name, reason in left_out.items()}
