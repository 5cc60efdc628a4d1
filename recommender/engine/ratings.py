"""A shard's marks as sparse tables of stars, by member and by film, and their products with dense tables."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import WISH, Marks, starts_of
from recommender.engine.lanes import LANES, add_scaled, aligned, load, store, zeros
from recommender.engine.pools import Shard
from recommender.engine.threads import kernel, map_blocks

T = TypeVar("T")
Floats = NDArray[np.float32]
NONE = np.empty(0, np.float32)  # for a kernel's optional array, since None would compile it again

# Threads take blocks of about equal work, counted in entries. A row costs as much as this many of them.
ROW_COST = 40
BLOCK_COST = 200_000


@dataclass(frozen=True)
class Ratings:
    """Compressed rows."""

    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: Floats

    @classmethod
    def of(cls, marks: Marks) -> Self:
        """Stars, or 0 for a film that was watched without a score."""
        return cls(marks.starts, marks.films, marks.scores * np.float32(0.5))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    def rated(self) -> Self:
        keep = self.values > 0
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
        sums = aligned(len(self), table.shape[1])
        self.map_rows(lambda rows, starts: _sum_rows(starts, self.columns, NONE, table, sums[rows]), workers)
        return sums


@dataclass(frozen=True)
class Viewings:
    """What the members of one shard have watched."""

    first_row: int
    by_member: Ratings
    by_film: Ratings


def arrange_viewings(shard: Shard, film_count: int) -> Viewings:
    by_member = Ratings.of(watched(shard.marks))
    return Viewings(shard.first_row, by_member, by_member.transposed(film_count))


def watched(marks: Marks) -> Marks:
    keep = marks.scores != WISH
    return marks if keep.all() else marks.where(keep)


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
