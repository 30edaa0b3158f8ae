"""Reading YAML that people type, within limits and without running anything."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from salmonlib.core.errors import InputError
from salmonlib.data.tables.files import read_text, require_file
from salmonlib.data.tables.limits import check_limit, over_limit_error

#: What word processors and web pages put in place of plain characters.
_TYPOGRAPHY = str.maketrans({"\u00a0": " ", "\u200b": None, "\ufeff": None, "\t": "  "})
_CURLY_QUOTES = "“”„\u2018\u2019"


def read_yaml(path: Path) -> Any:
    """Return a file's contents. Outside ``parameters`` every scalar is text, so ``007`` and ``no`` survive."""
    require_file(path)
    check_limit(path.name, "bytes of YAML", path.stat().st_size)
    text = read_text(path).translate(_TYPOGRAPHY)
    check_limit(path.name, "bytes of YAML", len(text))
    items = itertools.count(1)
    try:
        nodes = yaml.compose_all(text, yaml.SafeLoader)
        documents = [_plain(node, path.name, items) for node in nodes]
    except RecursionError:
        raise over_limit_error(path.name, "levels of nesting") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path.name}, line {mark.line + 1}" if mark else path.name
        raise InputError(
            f"{place} is not valid YAML: {getattr(error, 'problem', error)}. Line up the keys of a section, "
            "and put 'single quotes' round any text with a colon, a backslash or a leading symbol."
        ) from None
    documents = [document for document in documents if document is not None]
    if len(documents) != 1:
        raise InputError(
            f"{path.name} describes {len(documents)} studies. `salmonlib init` writes one to start from."
        )
    return documents[0]


def _plain(node: Any, source: str, items: Iterator[int], parents: tuple = (), typed: bool = False) -> Any:
    """Convert a node. ``items`` counts each use of one, so that aliases cannot expand without end."""
    place = f"{source}, line {node.start_mark.line + 1}"
    if node in parents:
        raise InputError(f"{place}: an alias is inside its own anchor. Remove it.")
    check_limit(source, "levels of nesting", len(parents))
    check_limit(source, "items, with aliases expanded", next(items))
    if not node.tag.startswith("tag:yaml.org,2002:") or "python" in node.tag:
        raise InputError(f"{place}: tags are not read. Remove the one here.")
    if isinstance(node, yaml.ScalarNode):
        return _scalar(node, typed)
    inside = (*parents, node)
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, source, items, inside, typed) for item in node.value]
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key_node, value_node in node.value:
        key = str(_plain(key_node, source, items, inside))
        is_parameters = not parents and key.casefold() == "parameters"
        value = _plain(value_node, source, items, inside, typed or is_parameters)
        if key == "<<" and isinstance(value, dict):
            merged |= value
        elif own.setdefault(key, value) != value:
            line = key_node.start_mark.line + 1
            raise InputError(f"{source}, line {line}: {key!r} is given a second time. Keep one of them.")
    return merged | own


def _scalar(node: yaml.ScalarNode, typed: bool) -> Any:
    kind, text = node.tag.rpartition(":")[2], node.value.strip()
    if kind == "null":
        return None
    # YAML 1.1 reads 010 as eight and 1:30 as ninety. Left as text, they get the parameters' own checks.
    if typed and kind in ("bool", "int", "float") and not re.search(r"^0\d|:", text):
        try:
            return yaml.safe_load(text)
        except ValueError:
            return text
    quoted = len(text) > 1 and text[0] in _CURLY_QUOTES and text[-1] in _CURLY_QUOTES
    return text[1:-1] if quoted else text
