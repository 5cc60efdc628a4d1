"""Serial kernels on a thread pool. Numba's own `parallel=True` is unsafe in threaded or forked servers."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from recommender.engine.kernel_cache import KernelCache, module_folders

P = ParamSpec("P")
T = TypeVar("T")

OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
REORDERED = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Callable[P, T], *, fastmath: set[str] | bool = False, allocates: bool = False) -> Callable[P, T]:
    """Compile on first use, cache on disk and release the GIL. Arithmetic stays exactly as written.

    The caller passes in every array, for results and for scratch too. Kernels that make arrays are slow to compile.
    """
    options: Any = OPTIONS | {"fastmath": fastmath, "_nrt": allocates}  # NRT is numba's allocator.
    compiled: Any = numba.njit(nogil=True, **options)(function)
    if function.__module__ in module_folders():  # Edits outside the engine are not tracked.
        compiled._cache = KernelCache(function, allocates=allocates)
    return cast("Callable[P, T]", compiled)


def fast_kernel(function: Callable[P, T]) -> Callable[P, T]:
    """A kernel whose sums may be reordered, so that they vectorise. NaN and infinity keep their meaning."""
    return kernel(function, fastmath=REORDERED)


def allocating_kernel(function: Callable[P, T]) -> Callable[P, T]:
    """A kernel that may make arrays and lists. A new site's first precompute should not have to wait for one."""
    return kernel(function, allocates=True)


def subroutine(function: Callable[P, T]) -> Callable[P, T]:
    """Compiled only as a part of the fast kernels that call it. Called from Python, it is plain Python."""
    return register_jitable(fastmath=REORDERED, _nrt=False, **OPTIONS)(function)


def map_blocks(work: Callable[[int, int], T], count: int, *, block: int, workers: int) -> list[T]:
    """Call `work(start, stop)` on each block of `range(count)`. The blocks do not depend on `workers`."""
    starts = range(0, count, block)
    stops = [min(start + block, count) for start in starts]
    if workers == 1 or len(starts) <= 1:
        return list(map(work, starts, stops))
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(work, starts, stops))


def join_blocks(blocks: Sequence[T], rows: NDArray[np.intp] | slice = slice(None)) -> T:
    """Concatenate dataclasses of arrays field by field, and then select `rows`."""
    first = blocks[0]
    return type(first)(**{name: np.concatenate([vars(block)[name] for block in blocks])[rows] for name in vars(first)})
