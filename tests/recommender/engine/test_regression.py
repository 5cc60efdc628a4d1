import numpy as np
import pytest
from scipy.sparse import csr_array

from recommender.engine.data import starts_of
from recommender.engine.kernels.regression import solve, sum_products
from recommender.engine.stars.residuals import dot_pairs


@pytest.mark.parametrize("overrelaxation", [0.0, 0.7])
@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize(("count", "size"), [(1, 16), (70, 16), (37, 1), (37, 5), (64, 33)])
def test_each_row_gets_the_textbook_posterior(count, size, plain, overrelaxation):
    rng = np.random.default_rng(count)
    starts = starts_of(np.resize([200, 0, 1, 3, size], count))
    columns = rng.integers(50, size=starts[-1], dtype=np.int32)
    values, offsets = rng.standard_normal(starts[-1], np.float32), rng.standard_normal(50, np.float32)
    features, root = rng.standard_normal((50, size), np.float32), rng.standard_normal((size, 40), np.float32)
    weights, row_weights = rng.random(50, np.float32) + 0.5, rng.random(count, np.float32) + 0.5
    shifts, normals, old = rng.standard_normal((3, count, size), np.float32)
    precision, ratings = root @ root.T, csr_array((values, columns, starts.astype(np.int32)), shape=(count, 50))

    sums = sum_products(ratings, features, **({} if plain else {"offsets": offsets, "weights": weights}))
    means, draws, errors = solve(sums, row_weights, precision, shifts, normals, old, overrelaxation)

    offsets, weights = (np.zeros(50), np.ones(50)) if plain else (offsets, weights)
    for row in range(count):
        span = slice(starts[row], starts[row + 1])
        x, y, w = features[columns[span]].astype(float), values[span] - offsets[columns[span]], weights[columns[span]]
        posterior = precision + row_weights[row] * (x.T * w) @ x
        mean = np.linalg.solve(posterior, shifts[row] + row_weights[row] * (x.T * w) @ y)
        jitter = np.linalg.solve(np.linalg.cholesky(posterior).T, normals[row])
        draw = mean - overrelaxation * (old[row] - mean) + np.sqrt(1 - overrelaxation**2) * jitter
        assert means[row] == pytest.approx(mean, abs=1e-5)
        assert draws[row] == pytest.approx(draw, abs=1e-5)
        assert errors[row] == pytest.approx(w @ (y - x @ draw) ** 2, rel=1e-3, abs=1e-4)


def test_pairs_are_entries_of_the_matrix_product():
    rng = np.random.default_rng(0)
    left, right = rng.standard_normal((2, 9, 21), np.float32)
    rows, columns = rng.integers(9, size=(2, 40), dtype=np.int32)

    assert dot_pairs(left, right, rows, columns) == pytest.approx((left @ right.T)[rows, columns], abs=1e-5)
