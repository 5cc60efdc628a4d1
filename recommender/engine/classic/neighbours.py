"""The members whose ratings are nearest to a query's, exactly. Marks that are not ratings count for nothing."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.classic.index import BATCH, ROW_SHIFT, SQUARE_SHIFT, SUM_MASK, SUM_SHIFT, Index
from recommender.engine.data import MAX_SCORE, Marks
from recommender.engine.rows import NOBODY, check_range
from recommender.engine.selection import select_best
from recommender.engine.threads import kernel, map_blocks

BLOCK = 128

# Sums over the films that a query (x) shares with a row (y).
COUNT, X, Y, XX, YY, XY = range(6)


class Measure(IntEnum):
    PEARSON = 0  # over the shared films; 0 with none or with no variance
    COSINE = 1  # of the whole rows, with missing scores as 0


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
    queries: Marks,
    index: Index,
    measure: Measure,
    *,
    limit: int,
    own_rows: NDArray[np.integer] | None = None,
    allowed: NDArray[np.bool_] | None = None,
    workers: int = 1,
) -> Neighbours:
    """The allowed rows nearest to each query, leaving out its own row and empty ones.

    Ties go to more shared films, then to the lower row.
    """
    check_range("film", queries.films, index.film_count)
    if own_rows is not None and len(own_rows) != len(queries):
        raise ValueError("`own_rows` needs one entry for each query.")
    found = Neighbours.empty(len(queries), limit)
    skipped = np.full(len(queries), NOBODY) if own_rows is None else own_rows.astype(np.int64)
    eligible = index.squares > 0 if allowed is None else allowed & (index.squares > 0)

    def search(start: int, stop: int) -> None:
        _search(
            queries.starts[start : stop + 1],
            queries.films,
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


def compare_with_all(query: Marks, index: Index, measure: Measure) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """One row's signed squared similarity with every row, or -inf with an empty one, and their shared films."""
    check_range("film", query.films, index.film_count)
    words, sums, keys = np.zeros(len(index), np.uint32), np.empty((6, len(index)), np.int32), np.empty(len(index))
    square = _sum_pairs(query.films, query.scores, index.starts, index.entries, words, sums)
    _signed_squares(sums, square, index.squares, measure is Measure.COSINE, keys)
    return np.where(index.squares > 0, keys, -np.inf), sums[COUNT]


@kernel
def _search(
    query_starts: NDArray[np.int64],
    query_films: NDArray[np.int32],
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
        square = _sum_pairs(query_films[first:last], query_scores[first:last], starts, entries, words, sums)
        _signed_squares(sums, square, squares, cosine, keys)
        for row in range(len(keys)):
            keys[row] = keys[row] if eligible[row] and row != skipped[query] else -np.inf
        for rank in range(select_best(keys, sums[COUNT], best[query])):
            row = best[query, rank]
            similarities[query, rank] = np.copysign(np.sqrt(abs(keys[row])), keys[row])
            shared[query, rank] = sums[COUNT, row]


@kernel
def _sum_pairs(
    query_films: NDArray[np.int32],
    query_scores: NDArray[np.int8],
    starts: NDArray[np.int64],
    entries: NDArray[np.int64],
    words: NDArray[np.uint32],
    sums: NDArray[np.int32],
) -> int:
    """Fill `sums` and return the query's sum of squares.

    Taking the query one score at a time leaves a single addition for each shared film of each row.
    """
    sums.fill(0)
    square = 0
    for score in range(1, MAX_SCORE + 1):
        pending = 0
        for at in range(len(query_films)):
            if query_scores[at] != score:
                continue
            film = query_films[at]
            # Unsigned indices spare the check for negative ones.
            for place in range(np.uint64(starts[film]), np.uint64(starts[film + 1])):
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
