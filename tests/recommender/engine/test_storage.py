from dataclasses import dataclass

import numpy as np
import pytest

from recommender.engine import storage
from recommender.engine.data import Marks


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
