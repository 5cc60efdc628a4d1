"""The learned prior of the members' or the films' rows, where a row is a bias followed by factors.

Its mean is a ridge regression on side features, and it has a full covariance.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Floats
from recommender.engine.stars.random_draws import wishart

# The variances, in squared stars, that a site assumes until it has data. They count as PSEUDO_ROWS observed rows.
BIAS_VARIANCE = 0.15
FIRST_FACTOR_VARIANCE = 0.22  # larger, so that even seven members in two camps are told apart
FACTOR_VARIANCE = 0.065
PSEUDO_ROWS = 100
# A feature's weights have the rows' covariance over a penalty, which is gamma distributed.
TYPICAL_PENALTY = 300.0
PENALTY_SHAPE = 3.0
INTERCEPT_PENALTY = 10.0
# Features say far more about a bias than about a factor, so each has its own penalties.
BIAS, FACTORS = slice(0, 1), slice(1, None)


class RowSums(NamedTuple):
    """The sufficient statistics of some rows. They add up over shards."""

    rows: int
    crossed: NDArray[np.float64]  # features.T @ rows
    products: NDArray[np.float64]  # rows.T @ rows

    @classmethod
    def of(cls, features: Floats, rows: Floats) -> Self:
        return cls(len(rows), (features.T @ rows).astype(np.float64), (rows.T @ rows).astype(np.float64))


def gram_of(features: Floats) -> NDArray[np.float64]:
    return (features.T @ features).astype(np.float64)


class Prior:
    def __init__(self, gram: NDArray[np.float64], factors: int) -> None:
        self.gram = gram
        self.variances = np.array([BIAS_VARIANCE, FIRST_FACTOR_VARIANCE] + [FACTOR_VARIANCE] * (factors - 1))
        self.penalties = np.full((2, len(gram)), TYPICAL_PENALTY)
        self.weights = np.zeros((len(gram), 1 + factors), np.float32)
        self.precision = np.diag(1 / self.variances).astype(np.float32)

    def resample(self, sums: RowSums, rng: np.random.Generator) -> None:
        """Draw the weights, their penalties and the precision in turn, given the rows."""
        crossed = sums.crossed
        root = np.linalg.cholesky(np.linalg.inv(self.precision.astype(np.float64)))
        whitened = np.linalg.solve(root, crossed.T).T
        white_weights = [
            self._resample_weights(whitened[:, part], penalties, rng)
            for part, penalties in zip((BIAS, FACTORS), self.penalties, strict=True)
        ]
        weights = np.hstack(white_weights) @ root.T
        self.weights = weights.astype(np.float32)
        explained = weights.T @ crossed
        scatter = sums.products - explained - explained.T + weights.T @ self.gram @ weights
        scatter += np.diag(self.variances * PSEUDO_ROWS)
        self.precision = wishart(np.linalg.inv(scatter), sums.rows + PSEUDO_ROWS, rng).astype(np.float32)

    def _resample_weights(
        self, crossed: NDArray[np.float64], penalties: NDArray[np.float64], rng: np.random.Generator
    ) -> NDArray[np.float64]:
        """Redraws `penalties` in place."""
        penalties[0] = INTERCEPT_PENALTY
        precision = self.gram + np.diag(penalties)
        jitter = np.linalg.cholesky(precision) @ rng.standard_normal(crossed.shape)
        weights: NDArray[np.float64] = np.linalg.solve(precision, crossed + jitter).astype(np.float64)
        rates = PENALTY_SHAPE / TYPICAL_PENALTY + (weights**2).sum(1) / 2
        penalties[:] = rng.gamma(PENALTY_SHAPE + crossed.shape[1] / 2, 1 / rates)
        return weights
