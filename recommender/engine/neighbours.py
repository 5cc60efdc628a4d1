"""Exact nearest rows of a sparse table of scores."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import MAX_SCORE, Marks, starts_of
from recommender.engine.threads import kernel, map_blocks

NOBODY = -1
BLOCK = 128
BISECTIONS = 12

# Scores are small integers, so one 32-bit word holds a count, a sum and a sum of squares of up to 127 of them.
BATCH = 127
SUM_SHIFT, SQUARE_SHIFT = 7, 18
SUM_MASK = (1 << (SQUARE_SHIFT - SUM_SHIFT)) - 1
WORDS = np.array([1 | score << SUM_SHIFT | score**2 << SQUARE_SHIFT for score in range(MAX_SCORE + 1)], np.int64)
ROW_SHIFT = 32

# Sums over the columns that a query (x) shares with a row (y).
COUNT, X, Y, XX, YY, XY = range(6)


class Measure(IntEnum):
    PEARSON = 0  # over the shared columns; 0 with none or with no variance
    COSINE = 1  # of the whole rows, with missing scores as 0


@dataclass(frozen=True)
class Table:
    """Scores of 1 to 10 as compressed rows."""

    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    scores: NDArray[np.int8]

    @classmethod
    def of(cls, marks: Marks) -> Self:
        rated = marks.rated()
        return cls(rated.starts, rated.films, rated.scores)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def check_width(self, column_count: int) -> None:
        """The kernels would reach beyond their arrays."""
        if self.columns.max(initial=-1) >= column_count:
            raise IndexError(f"There are {column_count} columns, but a score is in column {self.columns.max()}.")


@dataclass(frozen=True)
class Index:
    """A table arranged for searching its rows."""

    starts: NDArray[np.int64]  # of each column
    entries: NDArray[np.int64]  # a row above the word of its score, so that one load fetches both
    squares: NDArray[np.float64]  # each row's sum of squared scores

    @classmethod
    def of(cls, table: Table, column_count: int) -> Self:
        table.check_width(column_count)
        return cls(*_transpose(table.starts, table.columns, table.scores, column_count))

    def __len__(self) -> int:
        return len(self.squares)

    def widened(self, column_count: int) -> Self:
        added = column_count + 1 - len(self.starts)
        return replace(self, starts=np.pad(self.starts, (0, added), "edge")) if added else self

    def take_columns(self, columns: NDArray[np.integer]) -> Table:
        """These columns as the rows of a table."""
        firsts, ends = self.starts[columns], self.starts[columns + 1]
        entries = np.concatenate([self.entries[:0], *(self.entries[a:b] for a, b in zip(firsts, ends, strict=True))])
        rows, scores = entries >> ROW_SHIFT, entries >> SUM_SHIFT & SUM_MASK
        return Table(starts_of(ends - firsts), rows.astype(np.int32), scores.astype(np.int8))


@dataclass(frozen=True)
class Neighbours:
    """One line per query, nearest first. A short line is padded with NOBODY, 0 and 0."""

    rows: NDArray[np.int32]
    similarities: NDArray[np.float64]
    shared: NDArray[np.int32]

    @classmethod
    def empty(cls, count: int, limit: int) -> Self:
        shape = count, limit
        return cls(np.full(shape, NOBODY, np.int32), np.zeros(shape), np.zeros(shape, np.int32))


def nearest(
    queries: Table,
    index: Index,
    measure: Measure,
    *,
    limit: int,
    own_rows: NDArray[np.integer] | None = None,
    allowed: NDArray[np.bool_] | None = None,
    workers: int = 1,
) -> Neighbours:
    """The allowed rows nearest to each query, leaving out its own row and empty ones.

    Ties go to more shared columns, then to the lower row.
    """
    queries.check_width(len(index.starts) - 1)
    found = Neighbours.empty(len(queries), limit)
    skipped = np.full(len(queries), NOBODY) if own_rows is None else own_rows.astype(np.int64)
    eligible = index.squares > 0 if allowed is None else allowed & (index.squares > 0)

    def search(start: int, stop: int) -> None:
        _search(
            queries.starts[start : stop + 1],
            queries.columns,
            queries.scores,
            index.starts,
            index.entries,
            index.squares,
            measure is Measure.COSINE,
            eligible,
            skipped[start:stop],
            found.rows[start:stop],
            found.similarities[start:stop],
            found.shared[start:stop],
        )

    map_blocks(search, len(queries), block=BLOCK, workers=workers)
    return found


def compare_with_all(query: Table, index: Index, measure: Measure) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """One row's signed squared similarity with every row, or -inf with an empty one, and their shared columns."""
    query.check_width(len(index.starts) - 1)
    words, sums, keys = np.zeros(len(index), np.uint32), np.empty((6, len(index)), np.int32), np.empty(len(index))
    square = _sum_pairs(query.columns, query.scores, index.starts, index.entries, words, sums)
    _signed_squares(sums, square, index.squares, measure is Measure.COSINE, keys)
    return np.where(index.squares > 0, keys, -np.inf), sums[COUNT]


@kernel
def _transpose(
    starts: NDArray[np.int64], columns: NDArray[np.int32], scores: NDArray[np.int8], column_count: int
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
    # Counted two places up, the offsets end as the new starts once each has been advanced through its column.
    offsets = np.zeros(column_count + 2, np.int64)
    for column in columns:
        offsets[column + 2] += 1
    for column in range(column_count):
        offsets[column + 2] += offsets[column + 1]
    entries, squares = np.empty(len(columns), np.int64), np.empty(len(starts) - 1)
    for row in range(len(squares)):
        square = 0
        for at in range(starts[row], starts[row + 1]):
            place = offsets[columns[at] + 1]
            offsets[columns[at] + 1] = place + 1
            entries[place] = row << ROW_SHIFT | WORDS[scores[at]]
            square += scores[at] * scores[at]
        squares[row] = square
    return offsets[:-1], entries, squares


@kernel
def _search(
    query_starts: NDArray[np.int64],
    query_columns: NDArray[np.int32],
    query_scores: NDArray[np.int8],
    starts: NDArray[np.int64],
    entries: NDArray[np.int64],
    squares: NDArray[np.float64],
    cosine: bool,
    eligible: NDArray[np.bool_],
    skipped: NDArray[np.int64],
    best: NDArray[np.int32],
    similarities: NDArray[np.float64],
    shared: NDArray[np.int32],
) -> None:
    words = np.zeros(len(squares), np.uint32)
    sums = np.empty((6, len(squares)), np.int32)
    keys = np.empty(len(squares))
    for query in range(len(best)):
        first, last = query_starts[query], query_starts[query + 1]
        square = _sum_pairs(query_columns[first:last], query_scores[first:last], starts, entries, words, sums)
        _signed_squares(sums, square, squares, cosine, keys)
        for row in range(len(keys)):
            keys[row] = keys[row] if eligible[row] and row != skipped[query] else -np.inf
        for rank in range(select_best(keys, sums[COUNT], best[query])):
            row = best[query, rank]
            similarities[query, rank] = np.copysign(np.sqrt(abs(keys[row])), keys[row])
            shared[query, rank] = sums[COUNT, row]


@kernel
def _sum_pairs(
    query_columns: NDArray[np.int32],
    query_scores: NDArray[np.int8],
    starts: NDArray[np.int64],
    entries: NDArray[np.int64],
    words: NDArray[np.uint32],
    sums: NDArray[np.int32],
) -> int:
    """Fill `sums` and return the query's sum of squares.

    Taking the query one score at a time leaves a single addition for each shared column of each row.
    """
    sums.fill(0)
    square = 0
    for score in range(1, MAX_SCORE + 1):
        pending = 0
        for at in range(len(query_columns)):
            if query_scores[at] != score:
                continue
            column = query_columns[at]
            # Unsigned indices spare the check for negative ones.
            for place in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
                entry = entries[place]
                words[np.uint32(entry >> ROW_SHIFT)] += np.uint32(entry)
            square += score * score
            pending += 1
            if pending == BATCH:
                _unpack(words, score, sums)
                pending = 0
        if pending:
            _unpack(words, score, sums)
    return square


@kernel
def _unpack(words: NDArray[np.uint32], score: int, sums: NDArray[np.int32]) -> None:
    # With all six sums in one loop the compiler gives up on vectorising it.
    for row in range(len(words)):
        count = words[row] & BATCH
        sums[COUNT, row] += count
        sums[X, row] += score * count
        sums[XX, row] += score * score * count
    for row in range(len(words)):
        total = words[row] >> SUM_SHIFT & SUM_MASK
        sums[Y, row] += total
        sums[XY, row] += score * total
        sums[YY, row] += words[row] >> SQUARE_SHIFT
        words[row] = 0


@kernel
def _signed_squares(
    sums: NDArray[np.int32], square: int, squares: NDArray[np.float64], cosine: bool, keys: NDArray[np.float64]
) -> None:
    """Each similarity times its own size: one division of whole numbers, so equal similarities round alike."""
    if cosine:
        for row in range(len(keys)):
            product = np.float64(sums[XY, row])
            keys[row] = product * product / max(square * squares[row], 1.0)
        return
    for row in range(len(keys)):
        count, x, y = sums[COUNT, row], sums[X, row], sums[Y, row]
        keys[row] = signed_square_of_correlation(count, x, y, sums[XX, row], sums[YY, row], sums[XY, row])


@kernel
def signed_square_of_correlation(count: int, x: int, y: int, xx: int, yy: int, xy: int) -> float:
    size, sum_x, sum_y = np.float64(count), np.float64(x), np.float64(y)
    covariance = size * xy - sum_x * sum_y
    spread = (size * xx - sum_x * sum_x) * (size * yy - sum_y * sum_y)
    return float(covariance * abs(covariance) / max(spread, 1.0))


@kernel
def _lower_bound(keys: NDArray[np.float64], limit: int) -> float:
    """A value that the best `limit` keys reach and few others do. Counting vectorises, which a heap does not."""
    low, high = -1.0, 1.0
    for _ in range(BISECTIONS):
        middle, reaching = (low + high) / 2, 0
        for row in range(len(keys)):
            reaching += keys[row] >= middle
        if reaching < limit:
            high = middle
        elif reaching > limit + limit // 4:
            low = middle
        else:
            return middle
    return low


@kernel
def select_best(keys: NDArray[np.float64], evidence: NDArray[np.int32], best: NDArray[np.int32]) -> int:
    """Write the places of the highest keys to `best`, in order, and return how many there are.

    Keys run from -1 to 1, and one below that is left out. Ties go to more evidence, then to the lower place.
    """

    def worse(one: int, other: int) -> bool:
        if keys[one] != keys[other]:
            return bool(keys[one] < keys[other])
        return bool(evidence[one] < evidence[other] or (evidence[one] == evidence[other] and one > other))

    def sink(row: int, place: int, size: int) -> None:
        while 2 * place + 1 < size:
            child = 2 * place + 1
            if child + 1 < size and worse(best[child + 1], best[child]):
                child += 1
            if not worse(best[child], row):
                break
            best[place] = best[child]
            place = child
        best[place] = row

    floor = _lower_bound(keys, len(best))
    size = unread = 0
    while size < len(best) and unread < len(keys):
        if keys[np.uint64(unread)] >= floor:
            best[size] = unread
            size += 1
        unread += 1
    if size == 0:
        return 0
    # A heap with the worst of the best on top.
    for place in range(size // 2 - 1, -1, -1):
        sink(best[place], place, size)
    for row in range(unread, len(keys)):
        if keys[np.uint64(row)] >= floor and worse(best[0], row):
            sink(row, 0, size)
    for last in range(size - 1, 0, -1):
        row, best[last] = best[last], best[0]
        sink(row, 0, last)
    return size
