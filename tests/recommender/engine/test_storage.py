import json
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from scipy.sparse import csr_array

from recommender.engine import storage
from recommender.engine.data import Labels, Marks


@dataclass(frozen=True)
class Nested:
    marks: Marks
    nothing: np.ndarray
    mean: float


@pytest.fixture
def folder(tmp_path):
    marks = Marks.from_columns([0, 0, 1], [5, 3, 4], [1, 2, 3], [9, 8, 7], row_count=2)
    storage.save(Nested(marks, np.empty((0, 3), np.float32), np.float32(3.5)), tmp_path / "model", version=1)
    return tmp_path / "model"


def test_what_is_saved_loads_the_same(folder):
    loaded = storage.load(Nested, folder, version=1)
    assert (loaded.marks.films.tolist(), loaded.nothing.shape, loaded.mean) == ([3, 5, 4], (0, 3), 3.5)


def test_another_format_version_is_refused(folder):
    with pytest.raises(storage.UnreadableError, match="format version 1, not 2"):
        storage.load(Nested, folder, version=2)


@pytest.mark.parametrize("name", ["marks.films.npy", "manifest.json"])
@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-2], lambda data: data[:-1] + b"\x7f", lambda data: b"x" + data]
)
def test_a_damaged_file_is_refused(folder, name, damage):
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    with pytest.raises(storage.UnreadableError):
        storage.load(Nested, folder, version=1)


@pytest.mark.parametrize(
    "view", [lambda a: a, lambda a: a.T, lambda a: a[:, ::2], lambda a: a > 3, lambda a: a[1, 1, ...]]
)
def test_an_array_of_any_layout_loads_the_same(tmp_path, view):
    array = view(np.arange(12.0).reshape(3, 4))
    storage.save(Nested(Marks.from_columns([], [], [], [], row_count=0), array, 0), tmp_path / "model", version=1)
    np.testing.assert_array_equal(storage.load(Nested, tmp_path / "model", version=1).nothing, array, strict=True)


@dataclass(frozen=True)
class Registry:
    names: tuple[str, ...]
    by_name: dict[str, object]
    in_order: tuple[object, ...]
    matrix: csr_array


@pytest.fixture
def registry():
    marks, labels = Marks.from_columns([0], [5], [1], [9], row_count=1), Labels.from_pairs([0], ["a"], film_count=2)
    matrix = csr_array(np.array([[0, 2, 0], [1, 0, 0]], np.float32))
    return Registry(("b", "a"), {"marks": marks, "labels": labels, "none": None}, (labels, marks, ()), matrix)


def test_containers_of_mixed_classes_load_the_same(tmp_path, registry):
    storage.save(registry, tmp_path / "model", version=1)
    loaded = storage.load(Registry, tmp_path / "model", version=1)

    assert [(name, type(node)) for name, node in storage.walk(loaded)] == [
        (name, type(node)) for name, node in storage.walk(registry)
    ]
    np.testing.assert_equal(dict(storage.leaves(loaded)), dict(storage.leaves(registry)))


@pytest.mark.parametrize("name", ["this:Zen", f"{__name__}:Nested", "recommender.engine.storage:Path"])
def test_a_file_cannot_name_a_class_from_outside_the_engine(tmp_path, registry, name):
    storage.save(registry, tmp_path / "model", version=1)
    manifest = tmp_path / "model/manifest.json"
    manifest.write_text(manifest.read_text().replace("recommender.engine.data:Labels", name))

    with pytest.raises(storage.UnreadableError, match="not a dataclass of the engine"):
        storage.load(Registry, tmp_path / "model", version=1)
    assert "this" not in sys.modules


def test_reference_ratings_load_from_a_manifest_that_lists_no_containers(tmp_path):
    storage.save(Marks.from_columns([0], [5], [1], [9], row_count=1), tmp_path / "set", version=1)
    manifest = tmp_path / "set/manifest.json"
    saved = json.loads(manifest.read_text())
    manifest.write_text(json.dumps({key: saved[key] for key in ("version", "scalars", "checksums")}))

    leaves = [
        (name, array.tolist()) for name, array in storage.leaves(storage.load(Marks, tmp_path / "set", version=1))
    ]
    assert leaves == [("starts", [0, 1]), ("films", [5]), ("scores", [1]), ("moments", [9])]
