import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from salmonlib.core.cache import Cache, digest


def entries(cache):
    return [path for path in cache.folder.iterdir() if not path.suffix]


def test_a_value_is_computed_once_however_many_ask(tmp_path):
    calls = []

    def compute():
        calls.append(time.sleep(0.05))
        return {"answer": 42}

    with ThreadPoolExecutor(4) as pool:
        values = list(pool.map(lambda _: Cache(tmp_path).get("x", [1], compute), range(4)))
    assert values == [{"answer": 42}] * 4
    assert len(calls) == 1


def test_names_and_keys_are_kept_apart_and_none_is_a_value(tmp_path):
    cache = Cache(tmp_path)
    assert [cache.get("x", 1, lambda: None), cache.get("x", 2, int), cache.get("y", 1, str)] == [None, 0, ""]
    assert cache.get("x", 1, pytest.fail) is None


def test_a_key_does_not_depend_on_shared_containers(tmp_path):
    shared = [1, 2]
    Cache(tmp_path).get("x", [shared, shared], lambda: "first")
    assert Cache(tmp_path).get("x", [[1, 2], [1, 2]], lambda: "second") == "first"


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[:4], lambda b: b[:-9], lambda b: b.replace(b"good", b"evil")],
    ids=["empty", "only the checksum", "cut short", "one word changed"],
)
def test_a_damaged_entry_is_made_again(tmp_path, damage):
    cache = Cache(tmp_path)
    cache.get("x", 1, lambda: "a good value")
    (entry,) = entries(cache)
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.load("x", 1) is None
    assert cache.get("x", 1, lambda: "again") == "again"
    assert cache.load("x", 1) == "again"


def test_a_failed_computation_leaves_no_entry(tmp_path):
    cache = Cache(tmp_path)
    with pytest.raises(ZeroDivisionError):
        cache.get("x", 1, lambda: 1 / 0)
    assert entries(cache) == []


def test_a_stored_value_replaces_the_last(tmp_path):
    for value in "ab":
        Cache(tmp_path).store("x", 1, value)
    assert Cache(tmp_path).load("x", 1) == "b"


def test_pruning_keeps_recent_versions_and_other_folders(tmp_path):
    cache = Cache(tmp_path)
    cache.get("x", 1, int)
    days = {"a" * 16: 0.1, "b" * 16: 0.2, "c" * 16: 0.3, "d" * 16: 5, "e" * 16: 9, "notes": 99}
    for name, age in (days | {cache.folder.name: 50}).items():
        (tmp_path / name).mkdir(exist_ok=True)
        os.utime(tmp_path / name, (time.time() - age * 86400,) * 2)
    cache.prune(keep=4)
    assert {*days} - {p.name for p in tmp_path.iterdir()} == {"e" * 16}
    cache.prune(keep=1)
    assert {p.name for p in tmp_path.iterdir()} == {"a" * 16, "b" * 16, "c" * 16, "notes", cache.folder.name}


def test_a_digest_follows_contents_and_not_the_folder(tmp_path):
    paths = [tmp_path / folder / "sets.gmt" for folder in "abc"]
    for path, text in zip(paths, "xxy", strict=True):
        path.parent.mkdir()
        path.write_text(text)
    assert digest(paths[:1]) == digest(paths[1:2]) != digest(paths[2:])
