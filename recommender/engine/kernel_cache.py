"""Keeps compiled kernels on disk, in one folder for each version of a module and of what it imports.

Numba's own cache watches only a kernel's file. It would recompile after an edit to a comment, and yet run stale code
after an edit to an imported constant or kernel. This module uses numba's internals, so pyproject.toml caps its version.
"""

import json
import os
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

from numba.core import caching

from recommender.engine.fingerprint import ENGINE, fingerprint, module_fingerprints

ROOT = Path(os.environ.get("NUMBA_CACHE_DIR") or ENGINE / "__pycache__")
# Another version may be running from the same folder, so an entry goes only when no process has used it for this long.
UNUSED_SECONDS = 7 * 86_400


@cache
def module_folders() -> dict[str, Path]:
    """Each module's folder. The first call also prunes the cache."""
    # Parsing the engine would slow every command's start, so the result is saved until the next edit.
    index = ROOT / f"kernels-{fingerprint()}.index"
    try:
        versions = json.loads((index / "modules.json").read_bytes())
    except (OSError, ValueError):
        versions = module_fingerprints()
        with suppress(OSError):
            index.mkdir(parents=True, exist_ok=True)
            (index / "modules.json").write_text(json.dumps(versions))
    checked = "-boundscheck" if os.environ.get("NUMBA_BOUNDSCHECK") == "1" else ""
    folders = {module: ROOT / f"kernels-{version}{checked}" for module, version in versions.items()}
    prune(in_use={index, *folders.values()})
    return folders


def awaits(module: str) -> bool:
    """Whether none of a module's kernels is in the cache yet, though they could be saved there."""
    return not any(module_folders()[module].glob("*.nbi")) and os.access(ROOT, os.W_OK)


def prune(in_use: set[Path]) -> None:
    """A process that loses a folder it still wanted only compiles those kernels again."""
    from_older_releases = {found.parent for found in ROOT.glob("[0-9a-f]" * 8 + "/engine_*")}
    for folder in {*ROOT.glob("kernels-*"), *from_older_releases}:
        with suppress(OSError):  # Another process may be pruning too.
            if folder in in_use:
                os.utime(folder)
            elif time.time() - folder.stat().st_mtime > UNUSED_SECONDS:
                shutil.rmtree(folder)


class ModuleLocator(caching._CacheLocator):
    """The folder's name identifies the code, so a file's time and a kernel's line number play no part."""

    def __init__(self, folder: Path, source_file: str) -> None:
        self.folder = folder
        self._py_file = source_file  # for numba's warnings

    @classmethod
    def from_function(cls, function: Any, source_file: str) -> Self:
        return cls(module_folders()[function.__module__], source_file)

    def get_cache_path(self) -> str:
        return str(self.folder)

    def get_source_stamp(self) -> str:
        return self.folder.name

    def get_disambiguator(self) -> str:
        return "0"


class ModuleCacheFormat(caching.CompileResultCacheImpl):
    _locator_classes = [ModuleLocator]


class KernelCache(caching.FunctionCache):
    _impl_class = ModuleCacheFormat

    def __init__(self, function: Any, *, allocates: bool) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        self.allocates = allocates

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first set up its whole compiler and its allocator, which takes a quarter of a second."""
        if self.allocates:
            return super().load_overload(signature, context)  # type: ignore[no-untyped-call]
        return self._load_overload(signature, context)  # type: ignore[no-untyped-call]

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, Any]:
        """Numba would add a hash of the bytecode, which changes when a docstring is added."""
        return signature, codegen.magic_tuple()

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # The kernel runs all the same if its folder is read-only, full or just pruned.
            super().save_overload(signature, compiled)  # type: ignore[no-untyped-call]
