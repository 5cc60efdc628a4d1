import math
from fractions import Fraction

import numpy as np
import pytest

from recommender.engine.classic.index import BATCH, Index
from recommender.engine.classic.neighbours import BLOCK, Measure, nearest
from recommender.engine.rows import NOBODY
from tests.recommender.engine.grids import marks_of, random_grid


def signed_square(one, other, measure):
    """The similarity times its size, as an exact fraction."""
    pairs = list(zip(one.tolist(), other.tolist(), strict=True))
    if measure is Measure.PEARSON:
        pairs = [(x, y) for x, y in pairs if x and y]
        total_x, total_y = sum(x for x, _ in pairs), sum(y for _, y in pairs)
        pairs = [(len(pairs) * x - total_x, len(pairs) * y - total_y) for x, y in pairs]
    product = sum(x * y for x, y in pairs)
    spread = sum(x * x for x, _ in pairs) * sum(y * y for _, y in pairs)
    return Fraction(product * abs(product), spread or 1)


def slow_nearest(query, grid, measure, candidates):
    """(row, similarity, shared) of each candidate that has a score, nearest first."""
    lines = [
        (row, signed_square(query, grid[row], measure), np.count_nonzero(query * grid[row]))
        for row in candidates
        if grid[row].any()
    ]
    lines.sort(key=lambda line: (-line[1], -line[2], line[0]))
    return [(row, math.copysign(math.sqrt(abs(key)), key), shared) for row, key, shared in lines]


def search(queries, grid, measure, **options):
    index = Index.of(marks_of(grid), grid.shape[1])
    return nearest(marks_of(queries), index, measure, **options)


def lines_of(found, query):
    return list(zip(found.rows[query], found.similarities[query], found.shared[query], strict=True))


@pytest.mark.parametrize("measure", Measure)
@pytest.mark.parametrize("seed", range(25))
def test_the_search_agrees_with_exact_fractions(measure, seed):
    rng = np.random.default_rng(seed)
    grid = random_grid(rng, rng.integers(1, 30), rng.integers(1, 15))
    allowed, limit = rng.random(len(grid)) < 0.8, int(rng.integers(0, 20))

    found = search(grid, grid, measure, limit=limit, own_rows=np.arange(len(grid)), allowed=allowed)

    for row, query in enumerate(grid):
        expected = slow_nearest(query, grid, measure, [other for other in np.flatnonzero(allowed) if other != row])
        assert lines_of(found, row) == (expected + [(NOBODY, 0, 0)] * limit)[:limit]


@pytest.mark.parametrize("measure", Measure)
@pytest.mark.parametrize("length", [BATCH, BATCH + 1, BATCH + 2, 70_000])
def test_long_runs_of_top_scores_do_not_overflow(measure, length):
    grid = np.full((3, length), 10)
    grid[0, 0], grid[1, 0], grid[2, 1::2] = 1, 2, 9

    found = search(grid[:1], grid, measure, limit=3)

    assert np.array(lines_of(found, 0)) == pytest.approx(np.array(slow_nearest(grid[0], grid, measure, range(3))))


def test_an_index_holds_each_films_ratings_and_each_rows_squares():
    grid = random_grid(np.random.default_rng(0), 9, 7)
    expected = [(row, film, grid[row, film]) for film in (5, 0, 6) for row in np.flatnonzero(grid[:, film])]

    index = Index.of(marks_of(grid), 7)
    ratings = index.widened(8).ratings_of(np.array([5, 0, 7, 6]))

    assert list(zip(*ratings, strict=True)) == expected
    assert index.squares.tolist() == (grid**2).sum(axis=1).tolist()


def test_threads_do_not_change_the_answer():
    grid = random_grid(np.random.default_rng(1), 3 * BLOCK + 1, 20)

    alone, threaded = (search(grid, grid, Measure.PEARSON, limit=5, workers=workers) for workers in (1, 3))

    assert np.array_equal(alone.rows, threaded.rows)
    assert lines_of(threaded, -1) == slow_nearest(grid[-1], grid, Measure.PEARSON, range(len(grid)))[:5]


def test_each_query_needs_its_own_row():
    with pytest.raises(ValueError, match="one entry for each query"):
        search([[1], [2]], np.array([[1], [2]]), Measure.COSINE, limit=1, own_rows=np.array([0]))
