import math
from fractions import Fraction

import numpy as np
import pytest

from recommender.engine.classic.neighbours import BLOCK, Measure, compare, nearest, nearest_for_everyone
from recommender.engine.classic.ratings import BATCH, Ratings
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


def search(grid, measure, **options):
    return nearest_for_everyone(Ratings.of(marks_of(grid), grid.shape[1]), measure, **options)


def lines_of(found):
    return list(zip(found.rows, found.similarities, found.shared, strict=True))


@pytest.mark.parametrize("measure", Measure)
@pytest.mark.parametrize("seed", range(25))
def test_the_search_agrees_with_exact_fractions(measure, seed):
    rng = np.random.default_rng(seed)
    grid = random_grid(rng, rng.integers(1, 30), rng.integers(1, 15))
    limit = int(rng.integers(0, 20))

    for row, found in enumerate(search(grid, measure, limit=limit)):
        others = [other for other in range(len(grid)) if other != row]
        assert lines_of(found) == slow_nearest(grid[row], grid, measure, others)[:limit]


@pytest.mark.parametrize("measure", Measure)
@pytest.mark.parametrize("length", [BATCH, BATCH + 1, BATCH + 2, 70_000])
def test_long_runs_of_top_scores_do_not_overflow(measure, length):
    grid = np.full((3, length), 10)
    grid[0, 0], grid[1, 0], grid[2, 1::2] = 1, 2, 9

    found = nearest(*compare(marks_of(grid[:1]), Ratings.of(marks_of(grid), length), measure), 3)

    assert np.array(lines_of(found)) == pytest.approx(np.array(slow_nearest(grid[0], grid, measure, range(3))))


def test_an_index_holds_each_films_ratings_and_each_rows_squares():
    grid = random_grid(np.random.default_rng(0), 9, 7)

    index = Ratings.of(marks_of(grid), 7).widened(8)

    for film, column in enumerate(np.pad(grid, ((0, 0), (0, 1))).T):
        np.testing.assert_equal(index.of_film(film), (np.flatnonzero(column), column[column > 0]))
    assert index.squares.tolist() == (grid**2).sum(axis=1).tolist()


def test_threads_do_not_change_the_answer():
    grid = random_grid(np.random.default_rng(1), 3 * BLOCK + 1, 20)

    alone, threaded = (search(grid, Measure.PEARSON, limit=5, workers=workers) for workers in (1, 3))

    assert list(map(lines_of, alone)) == list(map(lines_of, threaded))
    assert lines_of(threaded[-1]) == slow_nearest(grid[-1], grid, Measure.PEARSON, range(len(grid) - 1))[:5]
