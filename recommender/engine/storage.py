"""Nested dataclasses of arrays as a folder of `.npy` files, which processes share by memory mapping.

A field holds an array, a scalar (a number, a string or None), or a container: a dataclass, a tuple, a dict with string
keys or a `csr_array`. Each has a dotted name, such as "stars.factors". Nothing is pickled, and loading imports nothing.
"""

import json
import os
import sys
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, cast, get_type_hints

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

T = TypeVar("T")

ENGINE = "recommender.engine."
# Writers mostly wait for the disk, which serves several at once.
READERS, WRITERS = 2, 6


class UnreadableError(Exception):
    """The folder is missing, damaged or of another format version."""


def save(value: Any, folder: Path, *, version: int) -> None:
    """The manifest is written last, so a folder that was cut short never loads. A failed write raises `OSError`."""
    folder.mkdir(parents=True)
    arrays = {name: leaf for name, leaf in leaves(value) if isinstance(leaf, np.ndarray)}
    scalars = {name: np.asarray(leaf).item() for name, leaf in leaves(value) if name not in arrays}
    containers = {
        name: {"type": type_name(type(node)), "keys": list(children)}
        for name, node in walk(value)
        if (children := children_of(node)) is not None
    }
    with ThreadPoolExecutor(WRITERS) as pool:
        sums = pool.map(lambda name: write_array(arrays[name], folder / f"{name}.npy"), arrays)
        checksums = dict(zip(arrays, sums, strict=True))
    with (folder / "manifest.json").open("w", encoding="utf-8") as manifest:
        json.dump({"version": version, "scalars": scalars, "containers": containers, "checksums": checksums}, manifest)
        manifest.flush()
        os.fsync(manifest.fileno())


def write_array(array: NDArray[Any], path: Path) -> int:
    """Returns its checksum. `np.save` would not report every short write."""
    header = npy.header_data_from_array_1_0(array)
    if array.dtype.hasobject:
        raise TypeError(f"{path.name} would hold Python objects")
    with path.open("wb") as file:
        npy.write_array_header_1_0(file, header)
        file.write(np.ascontiguousarray(array.T if header["fortran_order"] else array).data)
        file.flush()
        os.fsync(file.fileno())
    return checksum(array)


def load(kind: type[T], folder: Path, *, version: int) -> T:
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        if manifest["version"] != version:
            raise UnreadableError(f"{folder} has format version {manifest['version']}, not {version}")
        # Copy-on-write, because numba would compile each kernel again for read-only arrays.
        arrays = {name: np.asarray(npy.open_memmap(folder / f"{name}.npy", "c")) for name in manifest["checksums"]}
        # Kernels do not check bounds, so a damaged index would crash the process.
        with ThreadPoolExecutor(READERS) as pool:
            for name, found in zip(arrays, pool.map(checksum, arrays.values()), strict=True):
                if found != manifest["checksums"][name]:
                    raise UnreadableError(f"{folder / name}.npy is damaged")
        return assemble(kind, manifest["scalars"] | arrays, manifest.get("containers", {}))
    except UnreadableError:
        raise
    except Exception as error:  # A damaged header makes numpy raise almost anything.
        raise UnreadableError(f"{folder} cannot be read: {error!r}") from error


def children_of(value: Any) -> dict[str, Any] | None:
    """What a container holds, or None if the value is not a container."""
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if type_name(type(value)) == "csr_array":
        return {"data": value.data, "indices": value.indices, "indptr": value.indptr, "shape": value.shape}
    if isinstance(value, tuple):
        return {str(index): item for index, item in enumerate(value)}
    if isinstance(value, dict):
        if not all(isinstance(key, str) and key.isidentifier() for key in value):
            raise TypeError(f"Keys become file names, so they must be identifiers, unlike some of {list(value)}.")
        return value
    return None


def walk(value: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Everything inside a value, at any depth, with its dotted name."""
    for key, child in (children_of(value) or {}).items():
        yield prefix + key, child
        yield from walk(child, f"{prefix}{key}.")


def leaves(value: Any) -> Iterator[tuple[str, Any]]:
    """The arrays and scalars inside a value."""
    return ((name, node) for name, node in walk(value) if children_of(node) is None)


def assemble(kind: type[T], values: dict[str, Any], containers: dict[str, Any], prefix: str = "") -> T:
    """Rebuild the dataclass whose fields' names start with `prefix`."""

    def rebuild(name: str, hint: Any = None) -> Any:
        if name not in containers:
            return values[name]
        saved_type = containers[name]["type"]
        if saved_type not in ("dict", "tuple", "csr_array"):
            return assemble(find_dataclass(saved_type, hint), values, containers, f"{name}.")
        children = {key: rebuild(f"{name}.{key}") for key in containers[name]["keys"]}
        if saved_type == "csr_array":
            from scipy.sparse import csr_array  # Commands that only store marks start sooner without scipy.

            return csr_array((children["data"], children["indices"], children["indptr"]), shape=children["shape"])
        return children if saved_type == "dict" else tuple(children.values())

    hints = get_type_hints(kind)
    return kind(**{field.name: rebuild(prefix + field.name, hints[field.name]) for field in fields(cast("Any", kind))})


def type_name(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}" if is_dataclass(kind) else kind.__name__


def find_dataclass(name: str, hint: Any) -> Any:
    """A file may name only the class that the field declares, or a dataclass of an engine module already imported."""
    if isinstance(hint, type) and type_name(hint) == name:
        return hint
    module, _, attribute = name.partition(":")
    found = getattr(sys.modules.get(module), attribute, None)
    if not (isinstance(found, type) and is_dataclass(found) and found.__module__.startswith(ENGINE)):
        raise UnreadableError(f"{name} is not a dataclass of the engine")
    return found


def checksum(array: NDArray[Any]) -> int:
    return zlib.crc32(np.ascontiguousarray(array).data, zlib.crc32(f"{array.dtype.str}{array.shape}".encode()))
