"""The prior of one side's rows, itself learned: a regression on facts for the mean, and a full covariance."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.kernels.simd import LANES, Floats

# What a site too small to say otherwise assumes, in squared stars, and how many rows that belief is worth.
# One factor is wide, so that seven members in two camps are told apart.
VARIANCES = np.array([0.15, 0.22] + [0.065] * (LANES - 2))
PSEUDO_ROWS = 100
# A fact's weights have the rows' covariance over a penalty, which is gamma distributed.
TYPICAL_PENALTY = 300.0
PENALTY_SHAPE = 3.0
INTERCEPT_PENALTY = 10.0
# Facts say far more about a bias than about a factor, so each has its own penalties.
BIAS, FACTORS = slice(0, 1), slice(1, LANES)


class RowSums(NamedTuple):
    """What a prior needs to know of its rows. Those of shards add up."""

    rows: int
    crossed: NDArray[np.float64]  # facts by lanes
    products: NDArray[np.float64]  # lanes by lanes

    @classmethod
    def of(cls, facts: Floats, rows: Floats) -> Self:
        return cls(len(rows), (facts.T @ rows).astype(np.float64), (rows.T @ rows).astype(np.float64))


def gram_of(facts: Floats) -> NDArray[np.float64]:
    return (facts.T @ facts).astype(np.float64)


class Prior:
    def __init__(self, gram: NDArray[np.float64]) -> None:
        self.gram = gram
        self.penalties = np.full((2, len(gram)), TYPICAL_PENALTY)
        self.weights = np.zeros((len(gram), LANES), np.float32)
        self.precision = np.diag(1 / VARIANCES).astype(np.float32)

    def resample(self, sums: RowSums, rng: np.random.Generator) -> None:
        """Draw the weights, their penalties and the precision in turn, given the rows."""
        crossed = sums.crossed
        root = np.linalg.cholesky(np.linalg.inv(self.precision.astype(np.float64)))
        whitened = np.linalg.solve(root, crossed.T).T
        white_weights = [
            self._resample_weights(whitened[:, lanes], penalties, rng)
            for lanes, penalties in zip((BIAS, FACTORS), self.penalties, strict=True)
        ]
        weights = np.hstack(white_weights) @ root.T
        self.weights = weights.astype(np.float32)
        explained = weights.T @ crossed
        scatter = sums.products - explained - explained.T + weights.T @ self.gram @ weights
        scatter += np.diag(VARIANCES * PSEUDO_ROWS)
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


def wishart(scale: NDArray[np.floating], degrees: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """By Bartlett's decomposition: importing scipy.stats would cost more than training a small site."""
    size = len(scale)
    triangle = np.tril(rng.standard_normal((size, size)), -1)
    triangle += np.diag(np.sqrt(rng.chisquare(degrees - np.arange(size))))
    root = np.linalg.cholesky(scale) @ triangle
    return np.asarray(root @ root.T, np.float64)
