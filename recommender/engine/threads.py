"""Serial kernels on a thread pool. Numba's own `parallel=True` is unsafe in threaded or forked servers."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
T = TypeVar("T")


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    """Compile on first use, cache on disk and release the GIL. Arithmetic stays exactly as written."""
    return cast("Callable[P, T]", numba.njit(nogil=True, cache=True, error_model="numpy")(function))


def fast_kernel(function: Callable[P, T]) -> Callable[P, T]:
    """A kernel whose sums may be reordered, so that they vectorise. NaN and infinity keep their meaning."""
    reorder = {"reassoc", "contract", "arcp", "nsz"}
    return cast("Callable[P, T]", numba.njit(nogil=True, cache=True, error_model="numpy", fastmath=reorder)(function))


def map_blocks(work: Callable[[int, int], T], count: int, *, block: int, workers: int) -> list[T]:
    """Call `work(start, stop)` on each block of `range(count)`. The blocks do not depend on `workers`."""
    starts = range(0, count, block)
    stops = [min(start + block, count) for start in starts]
    if workers == 1 or len(starts) <= 1:
        return list(map(work, starts, stops))
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(work, starts, stops))
