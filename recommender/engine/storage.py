"""Nested dataclasses of arrays as a folder of `.npy` files, which processes share by memory mapping."""

import json
import os
import zlib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


class UnreadableError(Exception):
    """The folder is missing, damaged or of another format version."""


def save(value: Any, folder: Path, *, version: int) -> None:
    """The manifest is written last, so a folder that was cut short never loads."""
    folder.mkdir(parents=True)
    checksums, scalars = {}, {}
    for name, leaf in leaves(value):
        if isinstance(leaf, np.ndarray):
            with (folder / f"{name}.npy").open("wb") as file:
                np.save(file, leaf, allow_pickle=False)
                file.flush()
                os.fsync(file.fileno())
            checksums[name] = checksum(leaf)
        else:
            scalars[name] = np.asarray(leaf).item()
    with (folder / "manifest.json").open("w", encoding="utf-8") as manifest:
        json.dump({"version": version, "scalars": scalars, "checksums": checksums}, manifest)
        manifest.flush()
        os.fsync(manifest.fileno())


def load(kind: type[T], folder: Path, *, version: int) -> T:
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        if manifest["version"] != version:
            raise UnreadableError(f"{folder} has format version {manifest['version']}, not {version}")
        values = dict(manifest["scalars"])
        for name, expected in manifest["checksums"].items():
            # Copy-on-write, because numba would compile each kernel again for read-only arrays.
            values[name] = np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c", allow_pickle=False))
            # Kernels do not check bounds, so a damaged index would crash the process.
            if checksum(values[name]) != expected:
                raise UnreadableError(f"{folder / name}.npy is damaged")
        return assemble(kind, values)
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
