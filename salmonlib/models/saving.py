"""Saved models: ``model.json`` for the structure and ``weights.safetensors`` for the arrays.

Loading runs no code from the files. It makes only arrays, tables and this package's `Storable` classes.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import safetensors.numpy
from safetensors import SafetensorError

from salmonlib import __version__
from salmonlib.core.errors import InputError
from salmonlib.core.storable import Storable
from salmonlib.models import format_1
from salmonlib.models.stored_names import renamed, stored_class, stored_name

FORMAT_VERSION = 2
_STRUCTURE, _ARRAYS = "model.json", "weights.safetensors"
#: What reading or trying out a damaged model can raise.
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ImportError, RuntimeError, SafetensorError)


def save_model(model: Storable, folder: str | Path) -> None:
    """Write a model into a folder, replacing only these two files."""
    arrays: dict[str, np.ndarray] = {}
    encoded = _encode(model, arrays)
    weights = safetensors.numpy.save(arrays)
    header = {
        "format_version": FORMAT_VERSION,
        "salmonlib": __version__,
        "sha256": hashlib.sha256(weights).hexdigest(),
        "model_sha256": _checksum(encoded),
    }
    Path(folder).mkdir(parents=True, exist_ok=True)
    files = {_ARRAYS: weights, _STRUCTURE: json.dumps(header | {"model": encoded}, allow_nan=False).encode()}
    for name, content in files.items():
        Path(folder, f"{name}.partial").write_bytes(content)
    for name in files:
        Path(folder, f"{name}.partial").replace(Path(folder, name))


def load_model(folder: str | Path) -> Any:
    """Read a saved model. This runs no code from the files.

    Parameters
    ----------
    folder : str or Path
        What a model's ``save`` wrote, or a build's output folder.

    Returns
    -------
    model
        Fitted, and of the class that was saved. Damaged files raise `InputError`.

    Examples
    --------
    >>> sl.ClinicalCox().fit(cohort).save("clinical-model")
    >>> risk = sl.load_model("clinical-model").predict(cohort)
    """
    folder = Path(folder)
    if (folder / "model" / _STRUCTURE).is_file():
        folder /= "model"
    if not (folder / _STRUCTURE).is_file() or not (folder / _ARRAYS).is_file():
        raise InputError(f"{folder} is not a saved model: that is a folder with {_STRUCTURE} and {_ARRAYS}.")
    try:
        saved, weights = json.loads((folder / _STRUCTURE).read_bytes()), (folder / _ARRAYS).read_bytes()
        if saved["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{folder} has format version {saved['format_version']}, and this salmonlib reads up to "
                f"{FORMAT_VERSION}. Upgrade salmonlib."
            )
        if saved["sha256"] != hashlib.sha256(weights).hexdigest():
            raise ValueError(f"{_ARRAYS} does not match {_STRUCTURE}")
        model = _decode(saved["model"], safetensors.numpy.load(weights), saved["format_version"])
        if saved["format_version"] == 1 and "model_sha256" not in saved:
            format_1.try_out(model)
        elif saved["format_version"] < 2 or saved["model_sha256"] != _checksum(saved["model"]):
            raise ValueError(f"{_STRUCTURE} has been changed")
        return model
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"The model in {folder} is damaged ({error}). Copy or save it again.") from error


def _checksum(encoded: Any) -> str:
    return hashlib.sha256(json.dumps(encoded).encode()).hexdigest()


def _encode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    def each(*items: Any) -> list[Any]:
        return [_encode(item, arrays) for item in items]

    match value:
        case np.generic():
            return _encode(value.item(), arrays)
        case float() if not np.isfinite(value):
            return {"float": str(value)}
        case None | bool() | int() | float() | str():
            return value
        case Storable():
            name = stored_name(type(value))
            return {"object": [name, {key: _encode(item, arrays) for key, item in vars(value).items()}]}
        case np.ndarray() if value.dtype.kind in "biuf":
            arrays[key := str(len(arrays))] = np.array(value, order="C")
            return {"array": key}
        case np.ndarray():
            return {"objects": each(*value.tolist())}
        case pd.Categorical():
            return {"categorical": each(value.codes, value.categories, value.ordered)}
        case pd.Index():
            return {"index": each(value.tolist(), value.name)}
        case pd.Series():
            return {"series": each(value.values, value.index, value.name)}
        case pd.DataFrame():
            return {"table": each([column.values for _, column in value.items()], value.index, value.columns)}
        case list():
            return each(*value)
        case tuple():
            return {"tuple": each(*value)}
        case Mapping():
            return {"dict": [each(key, item) for key, item in value.items()]}
    raise InputError(f"A model that holds a {type(value).__name__} cannot be saved.")


def _decode(value: Any, arrays: Mapping[str, np.ndarray], version: int) -> Any:
    if isinstance(value, list):
        return [_decode(item, arrays, version) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind == "object":
        name, stored = content
        attributes = {key: _decode(item, arrays, version) for key, item in stored.items()}
        if version == 1:
            attributes = format_1.migrated(name, attributes)
        name, attributes = renamed(name, attributes)
        restored: Storable = object.__new__(stored_class(name))
        vars(restored).update(attributes)
        return restored
    makers: dict[str, Any] = {
        "array": lambda key: arrays[key].copy(),
        "categorical": lambda parts: pd.Categorical.from_codes(*parts),
        "dict": dict,
        "float": float,
        "index": lambda parts: pd.Index(parts[0], name=parts[1]),
        "objects": lambda items: np.array(items, dtype=object),
        "series": lambda parts: pd.Series(parts[0], parts[1], name=parts[2]),
        "table": lambda parts: pd.DataFrame(dict(enumerate(parts[0])), parts[1]).set_axis(parts[2], axis=1),
        "tuple": tuple,
    }
    return makers[kind](_decode(content, arrays, version))
