"""Compressed rows, in the form that a model can store and a kernel can read."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import starts_of

Packed = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]]


@dataclass(frozen=True)
class Rows:
    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: NDArray[np.float32]

    @classmethod
    def from_sorted(
        cls, rows: NDArray[np.integer], columns: NDArray[np.integer], values: NDArray[np.floating], *, row_count: int
    ) -> Self:
        starts = starts_of(np.bincount(rows, minlength=row_count))
        return cls(starts, columns.astype(np.int32), values.astype(np.float32))

    @property
    def packed(self) -> Packed:
        return self.starts, self.columns, self.values

    def row(self, row: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        span = slice(self.starts[row], self.starts[row + 1])
        return self.columns[span], self.values[span]


def places_in_runs(ascending: NDArray[np.integer]) -> NDArray[np.intp]:
    """How many equal values come before each one."""
    return np.arange(len(ascending)) - np.searchsorted(ascending, ascending)
