"""Exact nearest neighbours among members. Marks that are not ratings count for nothing.

Similarities are compared as signed squares, s * |s|. That is one division of whole numbers, with no square root, so
equal similarities are equal floats and ties are real ties.
"""

from dataclasses import dataclass
from enum import IntEnum
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from recommender.engine.classic.ratings import BATCH, ROW_SHIFT, SQUARE_SHIFT, SUM_MASK, SUM_SHIFT, Ratings, check_films
from recommender.engine.data import MAX_SCORE, Marks
from recommender.engine.threads import allocating_kernel, map_blocks

BLOCK = 128
BISECTIONS = 12
EXCLUDED = -np.inf

# The sums over the films that a query (x) shares with a row (y).
COUNT, X, Y, XX, YY, XY = range(6)

# The `film_starts`, `entries` and `squares` of Ratings, since a kernel cannot take a dataclass.
Index = tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]


class Measure(IntEnum):
    PEARSON = 0  # over the shared films; 0 with none or with no variance
    COSINE = 1  # of the whole rows, with missing scores as 0


@dataclass(frozen=True)
class Neighbours:
    """Nearest first."""

    rows: NDArray[np.int32]
    similarities: NDArray[np.float64]
    shared: NDArray[np.int32]


def compare(query: Marks, ratings: Ratings, measure: Measure) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """One query's signed square with every row, and how many films they share. A row with no rating is EXCLUDED."""
    check_films(query, ratings.film_count)
    index = ratings.film_starts, ratings.entries, ratings.squares
    return _compare(query.films, query.scores, index, measure is Measure.COSINE)


def nearest(keys: NDArray[np.float64], shared: NDArray[np.int32], limit: int) -> Neighbours:
    """The rows with the highest signed squares. Ties go to more shared ratings, then to the lower row."""
    return Neighbours(*_nearest(keys, shared, limit))


def nearest_for_everyone(ratings: Ratings, measure: Measure, *, limit: int, workers: int = 1) -> list[Neighbours]:
    """Each row's neighbours among the other rows."""
    marks, index = ratings.marks, (ratings.film_starts, ratings.entries, ratings.squares)

    def search(start: int, stop: int) -> list[Neighbours]:
        found = _search(start, stop, marks.starts, marks.films, marks.scores, index, measure is Measure.COSINE, limit)
        return [Neighbours(*one) for one in found]

    return list(chain.from_iterable(map_blocks(search, len(ratings), block=BLOCK, workers=workers)))


@allocating_kernel
def _search(
    start: int,
    stop: int,
    starts: NDArray[np.int64],
    films: NDArray[np.int32],
    scores: NDArray[np.int8],
    index: Index,
    cosine: bool,
    limit: int,
) -> list[tuple[NDArray[np.int32], NDArray[np.float64], NDArray[np.int32]]]:
    found = []
    for row in range(start, stop):
        first, last = starts[row], starts[row + 1]
        keys, shared = _compare(films[first:last], scores[first:last], index, cosine)
        keys[row] = EXCLUDED
        found.append(_nearest(keys, shared, limit))
    return found


@allocating_kernel
def _compare(
    films: NDArray[np.int32], scores: NDArray[np.int8], index: Index, cosine: bool
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    _, _, squares = index
    sums, keys = _sum_pairs(films, scores, index), np.empty(len(squares))
    if cosine:
        square = np.sum(np.maximum(scores, 0).astype(np.int64) ** 2)
        for row in range(len(keys)):
            keys[row] = np.float64(sums[XY, row]) ** 2 / max(square * squares[row], 1.0)
    else:
        for row in range(len(keys)):
            count, x, y = sums[COUNT, row], sums[X, row], sums[Y, row]
            keys[row] = signed_square_of_correlation(count, x, y, sums[XX, row], sums[YY, row], sums[XY, row])
    for row in range(len(keys)):
        keys[row] = keys[row] if squares[row] > 0 else EXCLUDED
    return keys, sums[COUNT]


@allocating_kernel
def _sum_pairs(films: NDArray[np.int32], scores: NDArray[np.int8], index: Index) -> NDArray[np.int32]:
    """The six sums for each row. Taking the query one score at a time leaves one addition for each shared rating."""
    starts, entries, squares = index
    sums, packed = np.zeros((6, len(squares)), np.int32), np.zeros(len(squares), np.uint32)
    for score in range(1, MAX_SCORE + 1):
        with_score = films[scores == score]
        for first in range(0, len(with_score), BATCH):
            for film in with_score[first : first + BATCH]:
                # With unsigned indices, numba does not check for negative ones.
                for at in range(np.uint64(starts[film]), np.uint64(starts[film + 1])):
                    entry = entries[at]
                    packed[np.uint32(entry >> ROW_SHIFT)] += np.uint32(entry)
            _unpack(packed, score, sums)
    return sums


@allocating_kernel
def _unpack(packed: NDArray[np.uint32], score: int, sums: NDArray[np.int32]) -> None:
    # Two loops, because the compiler does not vectorise one that writes all six sums.
    for row in range(len(packed)):
        count = packed[row] & BATCH
        sums[COUNT, row] += count
        sums[X, row] += score * count
        sums[XX, row] += score * score * count
    for row in range(len(packed)):
        total = packed[row] >> SUM_SHIFT & SUM_MASK
        sums[Y, row] += total
        sums[XY, row] += score * total
        sums[YY, row] += packed[row] >> SQUARE_SHIFT
        packed[row] = 0


@allocating_kernel
def signed_square_of_correlation(count: int, x: int, y: int, xx: int, yy: int, xy: int) -> float:
    size, sum_x, sum_y = np.float64(count), np.float64(x), np.float64(y)
    covariance = size * xy - sum_x * sum_y
    spread = (size * xx - sum_x * sum_x) * (size * yy - sum_y * sum_y)
    return float(covariance * abs(covariance) / max(spread, 1.0))


@allocating_kernel
def _nearest(
    keys: NDArray[np.float64], shared: NDArray[np.int32], limit: int
) -> tuple[NDArray[np.int32], NDArray[np.float64], NDArray[np.int32]]:
    threshold = _threshold(keys, limit)
    rows = np.array([row for row, key in enumerate(keys) if key >= threshold])
    # Stable sorts, the least important key first.
    rows = rows[np.argsort(-shared[rows], kind="mergesort")]
    rows = rows[np.argsort(-keys[rows], kind="mergesort")][:limit]
    return rows.astype(np.int32), np.copysign(np.sqrt(np.abs(keys[rows])), keys[rows]), shared[rows]


@allocating_kernel
def _threshold(keys: NDArray[np.float64], limit: int) -> float:
    """A value that the best `limit` keys reach and few others do. Bisection only counts, which vectorises."""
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
