"""Nested dataclasses of arrays as a folder of `.npy` files, which processes share by memory mapping."""

import json
import os
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

T = TypeVar("T")

# Writers mostly wait for the disk, which serves several at once.
READERS, WRITERS = 2, 6


class UnreadableError(Exception):
    """The folder is missing, damaged or of another format version."""


def save(value: Any, folder: Path, *, version: int) -> None:
    """The manifest is written last, so a folder that was cut short never loads. A failed write raises `OSError`."""
    folder.mkdir(parents=True)
    arrays = {name: leaf for name, leaf in leaves(value) if isinstance(leaf, np.ndarray)}
    scalars = {name: np.asarray(leaf).item() for name, leaf in leaves(value) if name not in arrays}
    with ThreadPoolExecutor(WRITERS) as pool:
        sums = pool.map(lambda name: write_array(arrays[name], folder / f"{name}.npy"), arrays)
        checksums = dict(zip(arrays, sums, strict=True))
    with (folder / "manifest.json").open("w", encoding="utf-8") as manifest:
        json.dump({"version": version, "scalars": scalars, "checksums": checksums}, manifest)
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
        return assemble(kind, manifest["scalars"] | arrays)
    except UnreadableError:
        raise
    except Exception as error:  # A damaged header makes numpy raise almost anything.
        raise UnreadableError(f"{folder} cannot be read: {error!r}") from error


def leaves(value: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for field in fields(value):
        child = getattr(value, field.name)
        if is_dataclass(child):
            yield from leaves(child, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, child


def assemble(kind: type[T], values: dict[str, Any], prefix: str = "") -> T:
    return kind(
        **{
            name: assemble(hint, values, f"{prefix}{name}.")
            if isinstance(hint, type) and is_dataclass(hint)
            else values[prefix + name]
            for name, hint in get_type_hints(kind).items()
        }
    )


def checksum(array: NDArray[Any]) -> int:
    return zlib.crc32(np.ascontiguousarray(array).data, zlib.crc32(f"{array.dtype.str}{array.shape}".encode()))
