import numpy as np
import pytest

from recommender.engine.stars.priors import Prior, RowSums, gram_of
from recommender.engine.stars.random_draws import wishart

SIZE = 9


def test_wishart_draws_average_to_degrees_times_scale():
    rng, scale = np.random.default_rng(0), np.array([[2.0, 0.8], [0.8, 1.0]])

    assert np.mean([wishart(scale, 6, rng) for _ in range(3000)], axis=0) == pytest.approx(6 * scale, rel=0.05)


def test_the_prior_learns_which_features_matter_and_what_they_leave():
    rng = np.random.default_rng(0)
    features, weights = rng.standard_normal((5000, 4), np.float32), np.zeros((4, SIZE), np.float32)
    weights[1, 0], weights[2, 5] = 0.4, -0.3
    rows = features @ weights + 0.3 * rng.standard_normal((5000, SIZE), np.float32)
    prior = Prior(gram_of(features), factors=SIZE - 1)

    for _ in range(5):
        prior.resample(RowSums.of(features, rows), rng)

    assert prior.weights == pytest.approx(weights, abs=0.03)
    assert np.linalg.inv(prior.precision) == pytest.approx(0.09 * np.eye(SIZE), abs=0.01)
