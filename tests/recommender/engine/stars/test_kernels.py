import numpy as np
import pytest

from recommender.engine.data import starts_of
from recommender.engine.lanes import LANES
from recommender.engine.stars.kernels import dot_pairs, regress_rows


@pytest.mark.parametrize("rebound", [0.0, 0.7])
@pytest.mark.parametrize("seed", range(5))
def test_each_row_gets_the_textbook_posterior(seed, rebound):
    rng = np.random.default_rng(seed)
    starts = starts_of(np.array([0, 1, 3, LANES, 200]))
    columns = rng.integers(50, size=starts[-1], dtype=np.int32)
    values, offsets = rng.standard_normal(starts[-1], np.float32), rng.standard_normal(50, np.float32)
    features, root = rng.standard_normal((50, LANES), np.float32), rng.standard_normal((LANES, 40), np.float32)
    weights, row_weights = rng.random(50, np.float32) + 0.5, rng.random(5, np.float32) + 0.5
    shifts, normals, old = rng.standard_normal((3, 5, LANES), np.float32)
    precision, means, draws, errors = root @ root.T, np.empty_like(old), old.copy(), np.empty(5, np.float32)

    regress_rows(
        starts, columns, values, features, offsets, weights,
        precision, shifts, row_weights, normals, rebound, means, draws, errors,
    )  # fmt: skip

    for row in range(5):
        span = slice(starts[row], starts[row + 1])
        x, y, w = features[columns[span]].astype(float), values[span] - offsets[columns[span]], weights[columns[span]]
        posterior = precision + row_weights[row] * (x.T * w) @ x
        mean = np.linalg.solve(posterior, shifts[row] + row_weights[row] * (x.T * w) @ y)
        jitter = np.linalg.solve(np.linalg.cholesky(posterior).T, normals[row])
        draw = mean - rebound * (old[row] - mean) + np.sqrt(1 - rebound**2) * jitter
        assert means[row] == pytest.approx(mean, abs=1e-5)
        assert draws[row] == pytest.approx(draw, abs=1e-5)
        assert errors[row] == pytest.approx(w @ (y - x @ draw) ** 2, rel=1e-3, abs=1e-4)


def test_pairs_are_entries_of_the_matrix_product():
    rng = np.random.default_rng(0)
    left, right = rng.standard_normal((2, 9, 21), np.float32)
    rows, columns = rng.integers(9, size=(2, 40), dtype=np.int32)

    assert dot_pairs(left, right, rows, columns) == pytest.approx((left @ right.T)[rows, columns], abs=1e-5)
