import numpy as np
import pytest
from scipy import stats

from recommender.engine.data import starts_of
from recommender.engine.kernels.simd import LANES
from recommender.engine.rows import NONE
from recommender.engine.stars.kernels import SUMS_WIDTH, dot_pairs, multiply, normals_for, solve_rows, sum_products
from recommender.engine.stars.members import nearly_gamma


@pytest.mark.parametrize("rebound", [0.0, 0.7])
@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("count", [1, LANES, 37])
def test_each_row_gets_the_textbook_posterior(count, plain, rebound):
    rng = np.random.default_rng(count)
    starts = starts_of(np.resize([200, 0, 1, 3, LANES], count))
    columns = rng.integers(50, size=starts[-1], dtype=np.int32)
    values, offsets = rng.standard_normal(starts[-1], np.float32), rng.standard_normal(50, np.float32)
    features, root = rng.standard_normal((50, LANES), np.float32), rng.standard_normal((LANES, 40), np.float32)
    weights, row_weights = rng.random(50, np.float32) + 0.5, rng.random(count, np.float32) + 0.5
    shifts, normals, old = rng.standard_normal((3, count, LANES), np.float32)
    precision, sums = root @ root.T, np.empty((count, SUMS_WIDTH), np.float32)

    sum_products(starts, columns, values, features, *((NONE, NONE) if plain else (offsets, weights)), sums)
    means, draws, errors = solve_rows(sums, row_weights, precision, shifts, normals, old, -rebound)

    offsets, weights = (np.zeros(50), np.ones(50)) if plain else (offsets, weights)
    for row in range(count):
        span = slice(starts[row], starts[row + 1])
        x, y, w = features[columns[span]].astype(float), values[span] - offsets[columns[span]], weights[columns[span]]
        posterior = precision + row_weights[row] * (x.T * w) @ x
        mean = np.linalg.solve(posterior, shifts[row] + row_weights[row] * (x.T * w) @ y)
        jitter = np.linalg.solve(np.linalg.cholesky(posterior).T, normals[row])
        draw = mean - rebound * (old[row] - mean) + np.sqrt(1 - rebound**2) * jitter
        assert means[row] == pytest.approx(mean, abs=1e-5)
        assert draws[row] == pytest.approx(draw, abs=1e-5)
        assert errors[row] == pytest.approx(w @ (y - x @ draw) ** 2, rel=1e-3, abs=1e-4)


def test_normals_are_standard_and_unrelated_between_lanes_rows_and_seeds():
    normals = np.hstack([normals_for(seed, np.arange(50_000), 4) for seed in (2**40, ~(2**40))])

    assert np.cov(np.hstack([normals[1:], normals[:-1]]).T) == pytest.approx(np.eye(16), abs=0.02)
    assert stats.kstest(normals.ravel(), "norm").statistic < 0.01


def test_a_row_gets_the_same_normals_in_any_company():
    assert np.array_equal(normals_for(7, np.array([9, 2]), LANES), normals_for(7, np.arange(10), LANES)[[9, 2]])


@pytest.mark.parametrize("shape", [5, 500])
def test_normals_turn_into_the_same_quantiles_of_a_gamma(shape):
    quantiles = np.linspace(0.01, 0.99, 20)

    assert nearly_gamma(shape, stats.norm.ppf(quantiles)) == pytest.approx(stats.gamma.ppf(quantiles, shape), rel=0.02)


@pytest.mark.parametrize(("films", "members"), [(0, 1), (1, 0), (7, 3), (12, LANES)])
def test_a_narrow_product_is_the_matrix_product_padded_with_zeros(films, members):
    table, rows = np.split(np.random.default_rng(0).standard_normal((films + members, 5), np.float32), [films])
    products = np.full((films, LANES), np.nan, np.float32)

    multiply(table, rows, products)

    assert products == pytest.approx(np.pad(table @ rows.T, ((0, 0), (0, LANES - members))), abs=1e-5)


def test_pairs_are_entries_of_the_matrix_product():
    rng = np.random.default_rng(0)
    left, right = rng.standard_normal((2, 9, 2 * LANES), np.float32)
    rows, columns = rng.integers(9, size=(2, 40), dtype=np.int32)

    assert dot_pairs(left, right, rows, columns) == pytest.approx((left @ right.T)[rows, columns], abs=1e-5)
