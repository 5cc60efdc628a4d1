"""Small helpers for row numbers and for arrays in CSR layout."""

import numpy as np
from numpy.typing import NDArray

NOBODY = -1  # in place of a member's row


def rows_of(starts: NDArray[np.int64]) -> NDArray[np.intp]:
    """The row of each entry."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def places_in_runs(ascending: NDArray[np.integer]) -> NDArray[np.intp]:
    """How many equal values come before each one."""
    return np.arange(len(ascending)) - np.searchsorted(ascending, ascending)


def check_range(kind: str, numbers: NDArray[np.integer], count: int) -> None:
    """Kernels check no bounds, so the rows and columns that a caller names must pass through here."""
    if len(numbers) and not 0 <= numbers.min() <= numbers.max() < count:
        raise IndexError(f"There are {count} {kind}s, but they were asked for from {numbers.min()} to {numbers.max()}.")
