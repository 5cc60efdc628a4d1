import numpy as np
import pytest
from scipy import stats

from recommender.engine.stars.random_draws import nearly_gamma, normals_for


def test_normals_are_standard_and_unrelated_between_columns_rows_and_seeds():
    normals = np.hstack([normals_for(seed, np.arange(50_000), 4) for seed in (2**40, ~(2**40))])

    assert np.cov(np.hstack([normals[1:], normals[:-1]]).T) == pytest.approx(np.eye(16), abs=0.02)
    assert stats.kstest(normals.ravel(), "norm").statistic < 0.01


def test_a_row_gets_the_same_normals_in_any_company():
    assert np.array_equal(normals_for(7, np.array([9, 2]), 16), normals_for(7, np.arange(10), 16)[[9, 2]])


@pytest.mark.parametrize("shape", [5, 500])
def test_normals_turn_into_the_same_quantiles_of_a_gamma(shape):
    quantiles = np.linspace(0.01, 0.99, 20)

    assert nearly_gamma(shape, stats.norm.ppf(quantiles)) == pytest.approx(stats.gamma.ppf(quantiles, shape), rel=0.02)
