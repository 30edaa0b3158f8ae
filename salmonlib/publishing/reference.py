"""The pages of the parameters and of the data, made from the code so that they cannot drift from it."""

import json
from collections.abc import Mapping
from typing import Any

from salmonlib.analysis.prose import escape
from salmonlib.data.datasets.cohorts import COHORTS, described, files_named
from salmonlib.data.registry import registry
from salmonlib.data.study.parameters import Parameters, quick_values
from salmonlib.features.layer import lmqcm_defaults
from salmonlib.publishing import myst

_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
_BY_KIND = ("gamma", "beta", "min_size")
_TYPES = {"integer": "whole number", "number": "number", "string": "text", "boolean": "true or false"}


def parameters_page(values: Mapping[str, Any]) -> str:
    """List every parameter by topic. ``values`` are this build's, and are shown where they differ."""
    schema, quick = Parameters.model_json_schema()["properties"], quick_values()
    parts = [
        "# Parameters",
        "Set these under `parameters:` in a study file, with `-p NAME=VALUE` on the command line, or in a "
        "notebook's first code cell. The command line wins over the study file, and both over the preset.",
    ]
    for group in Parameters.__bases__:
        parts.append(f"## {group.__doc__}")
        for name, field in group.model_fields.items():  # type: ignore[attr-defined]
            notes = [f"Takes: {escape(_accepts(schema[name]))}.", f"Default: {_shown(field.default)}."]
            notes += [f"Quick: {_shown(quick[name])}."] if name in quick else []
            if values.get(name, field.default) != field.default:
                notes.append(f"**This build: {_shown(values[name])}.**")
            if name in _BY_KIND:
                usual, small = (lmqcm_defaults(kind)[name] for kind in ("mrna", "mirna"))
                notes.insert(2, f"That gives {usual}, or {small} for miRNA, protein and mutations.")
            # The link gives the name an anchor that a reader can copy.
            parts.append(
                f"(parameter-{name})=\n[`{name}`](#parameter-{name})\n: {field.description}\n: {' '.join(notes)}"
            )
    return myst.blocks(*parts)


def _shown(value: Any) -> str:
    return "unset" if value is None else escape(json.dumps(value, ensure_ascii=False).replace('"', ""))


def _accepts(schema: Mapping[str, Any]) -> str:
    """Put a JSON schema into words."""
    if "anyOf" in schema:
        return "; or ".join(_accepts(each) for each in schema["anyOf"] if each.get("type") != "null")
    if "enum" in schema:
        return " or ".join(map(str, schema["enum"]))
    if schema.get("type") == "array":
        return f"a list, each item {_accepts(schema.get('items', {}))}"
    if schema.get("type") == "object":
        named = "anyOf" in schema.get("additionalProperties", {})
        return "a name for each" if named else "one such value for each layer"
    bounds = " and ".join(f"{sign} {schema[key]:,}" for key, sign in _BOUNDS.items() if key in schema)
    return f"{_TYPES.get(schema.get('type', ''), 'a value')} {bounds}".strip()


def data_page() -> str:
    """List every bundled or downloaded file with its source, terms and citation."""
    parts = [
        "# Data and terms",
        "The built-in data are real and public. Cite the sources that you use, and keep to their terms. "
        "A download is used only if it has the SHA-256 listed here.",
        "## Named cohorts",
        "`salmonlib build NAME` makes the book of any of these. The sections below give their files' terms.",
    ]
    for name in COHORTS:
        study, files = described(name), registry().set_index("file")["data_set"].filter(files_named(name))
        sets = ", ".join(f"`{each}`" for each in files.unique()) or "`bundled`"
        parts.append(f"`{name}`\n: {escape(study.description)} Files: {sets}.")
    for name, files in registry().groupby("data_set", sort=False):
        size = f"{files['bytes'].sum() / 1e6:,.1f} MB"
        fetch = "" if name == "bundled" else f" `salmonlib fetch {name}` downloads it ({size})."
        parts += [f"## {name}", f"{escape(files['description'].iloc[0])}.{fetch}"]
        for (terms, citation), same in files.groupby(["terms", "citation"], sort=False):
            sources = ", ".join(map(_source, same.itertuples()))
            parts.append(f"- {sources}\\\n  **Terms:** {escape(terms)}\\\n  **Cite:** {escape(citation)}")
        hashes = "\n".join(f"{row.sha256}  {row.file}" for row in files.itertuples())
        parts.append(myst.directive("dropdown", "SHA-256", myst.fenced("text", hashes)))
    return myst.blocks(*parts)


def _source(row: Any) -> str:
    name = escape(row.file.partition("/")[2])
    return f"[{name}](<{row.source}>)" if row.source.startswith("https://") else escape(row.source)
