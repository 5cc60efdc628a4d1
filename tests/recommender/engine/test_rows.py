import numpy as np
import pytest

from recommender.engine.kernels.simd import LANES, as_vectors
from recommender.engine.rows import sum_rows
from recommender.engine.viewings import stars_of
from tests.recommender.engine.grids import marks_of


def dense(table, width):
    grid = np.zeros((len(table), width))
    grid[np.repeat(np.arange(len(table)), table.lengths), table.columns] = table.values
    return grid


@pytest.fixture
def grid():
    rng = np.random.default_rng(0)
    grid = rng.integers(1, 11, (40, 30)) * (rng.random((40, 30)) < 0.3)
    grid[[0, 7, 39]] = grid[:, [0, 4, 29]] = 0
    return grid


def test_a_transposed_table_holds_the_same_stars(grid):
    assert np.array_equal(dense(stars_of(marks_of(grid)).transposed(30), 40), grid.T / 2)


def test_narrowing_drops_empty_rows_and_columns(grid):
    rows, columns = np.flatnonzero(grid.any(1)), np.flatnonzero(grid.any(0))

    narrowed = stars_of(marks_of(grid)).narrowed(rows, columns)

    assert np.array_equal(dense(narrowed, len(columns)), grid[np.ix_(rows, columns)] / 2)


@pytest.mark.parametrize("width", [5, 2 * LANES, 3 * LANES])
def test_summing_rows_in_blocks_is_a_matrix_product(grid, width, monkeypatch):
    monkeypatch.setattr("recommender.engine.rows.BLOCK_COST", 100)
    table = np.random.default_rng(1).standard_normal((30, width))

    sums = stars_of(marks_of(grid)).sum_rows(as_vectors(table), workers=2)

    assert sums[:, :width] == pytest.approx((grid > 0) @ table, abs=1e-5)


def test_summing_scaled_rows_is_a_product_with_the_scales(grid):
    stars, table = stars_of(marks_of(grid)), np.random.default_rng(1).standard_normal((30, LANES), np.float32)

    assert sum_rows(stars.starts, stars.columns, table, stars.values) == pytest.approx(grid / 2 @ table, abs=1e-4)
