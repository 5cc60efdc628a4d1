"""Sparse tables as compressed rows: row r holds the entries from `starts[r]` up to `starts[r + 1]`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import starts_of
from recommender.engine.kernels.simd import LANES, Floats, add_scaled, aligned, load, store, zeros
from recommender.engine.threads import kernel, map_blocks

T = TypeVar("T")
Packed = tuple[NDArray[np.int64], NDArray[np.int32], Floats]  # kernels cannot take a dataclass
NOBODY = -1  # in place of a member's row
NONE = np.empty(0, np.float32)  # for a kernel's optional array, since None would compile it again

# Threads take blocks of about equal work, counted in entries. A row costs as much as this many of them.
ROW_COST = 40
BLOCK_COST = 200_000


@dataclass(frozen=True)
class Rows:
    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: Floats  # a number for each entry, or a row of them for the ranking's links

    @classmethod
    def from_sorted(
        cls, rows: NDArray[np.integer], columns: NDArray[np.integer], values: NDArray[np.floating], *, row_count: int
    ) -> Self:
        starts = starts_of(np.bincount(rows, minlength=row_count))
        return cls(starts, columns.astype(np.int32), values.astype(np.float32))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    @property
    def packed(self) -> Packed:
        return self.starts, self.columns, self.values

    def row(self, row: int) -> tuple[NDArray[np.int32], Floats]:
        span = slice(self.starts[row], self.starts[row + 1])
        return self.columns[span], self.values[span]

    def positive(self) -> Self:
        return self.where(self.values > 0)

    def where(self, keep: NDArray[np.bool_]) -> Self:
        return self if keep.all() else type(self)(starts_of(keep)[self.starts], self.columns[keep], self.values[keep])

    def transposed(self, column_count: int) -> Self:
        return type(self)(*_transpose(self.starts, self.columns, self.values, column_count))

    def narrowed(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Self:
        """Only these rows and columns, which rise and hold every entry."""
        places = np.zeros(columns.max(initial=-1) + 1, np.int32)
        places[columns] = np.arange(len(columns))
        renumbered = self.columns if len(places) == len(columns) else places[self.columns]
        return type(self)(np.append(self.starts[rows], len(self.values)), renumbered, self.values)

    def map_rows(self, work: Callable[[slice, NDArray[np.int64]], T], workers: int) -> list[T]:
        """Call `work` with each block's rows and their starts. The blocks, at least one, do not depend on `workers`."""
        cost = self.starts + ROW_COST * np.arange(len(self.starts))
        count = 2 * -(-cost[-1] // (2 * BLOCK_COST)) if cost[-1] > BLOCK_COST else 1
        cuts = np.searchsorted(cost, np.arange(count + 1) * cost[-1] // count).tolist()

        def run(block: int, _: int) -> T:
            start, stop = cuts[block : block + 2]
            return work(slice(start, stop), self.starts[start : stop + 1])

        return map_blocks(run, count, block=1, workers=workers)

    def sum_rows(self, table: Floats, workers: int) -> Floats:
        """The function of this name on threads. The values play no part."""
        sums = aligned(len(self), table.shape[1])
        self.map_rows(lambda rows, starts: _sum_rows(starts, self.columns, NONE, table, sums[rows]), workers)
        return sums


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


def sum_rows(starts: NDArray[np.int64], columns: NDArray[np.int32], table: Floats, scales: Floats = NONE) -> Floats:
    """For each compressed row, the sum of the rows of `table` that it names, which must be whole vectors."""
    sums = np.empty((len(starts) - 1, table.shape[1]), np.float32)
    _sum_rows(starts, columns, scales, table, sums)
    return sums


@kernel
def _sum_rows(
    starts: NDArray[np.int64], columns: NDArray[np.int32], scales: Floats, table: Floats, sums: Floats
) -> None:
    width = table.shape[1] // LANES
    for row in range(len(starts) - 1):
        for part in range(0, width, 2):
            # Two sums at once hide the time that an addition takes. An odd last vector is summed twice.
            other_part, total, other_total = min(part + 1, width - 1), zeros(), zeros()
            for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                first, scale = width * columns[entry], scales[entry] if len(scales) else np.float32(1)
                total = add_scaled(total, scale, load(table, first + part))
                other_total = add_scaled(other_total, scale, load(table, first + other_part))
            store(sums, width * row + part, total)
            store(sums, width * row + other_part, other_total)


@kernel
def _transpose(
    starts: NDArray[np.int64], columns: NDArray[np.int32], values: Floats, column_count: int
) -> tuple[NDArray[np.int64], NDArray[np.int32], Floats]:
    # Counted two places up, the ends become the new starts once each has been advanced through its column.
    ends = np.zeros(column_count + 2, np.int64)
    for column in columns:
        ends[column + 2] += 1
    for column in range(column_count):
        ends[column + 2] += ends[column + 1]
    rows, moved = np.empty(len(columns), np.int32), np.empty(len(columns), np.float32)
    for row in range(len(starts) - 1):
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            column = np.uint32(columns[entry] + 1)
            place = np.uint64(ends[column])
            rows[place], moved[place] = row, values[entry]
            ends[column] += 1
    return ends[:-1], rows, moved
