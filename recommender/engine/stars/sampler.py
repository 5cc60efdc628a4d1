"""Gibbs sampling: members given films, then films given members, with each side's prior in between."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recommender.engine.lanes import LANES
from recommender.engine.stars.kernels import Floats, regress_rows
from recommender.engine.stars.model import StarsConfig
from recommender.engine.stars.priors import Prior
from recommender.engine.threads import map_blocks

# Blocks hold about equal work, counted in ratings. Solving one row costs as much as this many of them.
ROW_COST = 100
BLOCK_COST = 200_000
MOST_BLOCKS = 64
FIRST_NOISE_PRECISION = 1.5
MOST_NOISE_PRECISION = 12.0  # half stars are coarse, even where everyone agrees
SITE_PSEUDO_RATINGS = 10


@dataclass(frozen=True)
class Ratings:
    """Stars less the site's mean, as compressed rows."""

    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: Floats

    def transposed(self, column_count: int) -> "Ratings":
        shape = (len(self.starts) - 1, column_count)
        # With 64-bit starts scipy would widen the columns too.
        matrix = csr_array((self.values, self.columns, self.starts.astype(np.int32)), shape=shape).tocsc()
        columns, values = np.asarray(matrix.indices, np.int32), np.asarray(matrix.data, np.float32)
        return Ratings(matrix.indptr.astype(np.int64), columns, values)


def as_features(rows: Floats) -> tuple[Floats, Floats]:
    """How rows of a bias and factors look from the other side: features and offsets."""
    features = rows.copy()
    features[:, 0] = 1
    return features, rows[:, 0].copy()


class Side:
    """The members or the films. Each row is a bias and its factors."""

    def __init__(self, ratings: Ratings, facts: Floats) -> None:
        self.ratings = ratings
        self.prior = Prior(facts)
        self.draws = np.zeros((len(facts), LANES), np.float32)
        self.means = np.zeros_like(self.draws)
        self.errors = np.zeros(len(facts), np.float32)
        self.weights = np.ones(len(facts), np.float32)
        cost = ratings.starts + ROW_COST * np.arange(len(ratings.starts))
        blocks = min(2 * -(-cost[-1] // (2 * BLOCK_COST)), MOST_BLOCKS) if cost[-1] > BLOCK_COST else 1
        self.cuts = np.searchsorted(cost, np.linspace(0, cost[-1], blocks + 1))

    def redraw(self, other: "Side", facts: Floats, rebound: float, rng: np.random.Generator, workers: int) -> None:
        """`facts` are those that the prior's weights were fitted to."""
        features, offsets = as_features(other.draws)
        precision, seed = self.prior.precision, int(rng.integers(2**62))
        shift_weights = self.prior.weights @ precision

        def redraw_block(block: int, _: int) -> None:
            start, stop = self.cuts[block : block + 2]
            normals = np.random.default_rng([seed, block]).standard_normal((stop - start, LANES), np.float32)
            regress_rows(
                self.ratings.starts[start : stop + 1],
                self.ratings.columns,
                self.ratings.values,
                features,
                offsets,
                other.weights,
                precision,
                facts[start:stop] @ shift_weights,
                self.weights[start:stop],
                normals,
                rebound,
                self.means[start:stop],
                self.draws[start:stop],
                self.errors[start:stop],
            )

        map_blocks(redraw_block, len(self.cuts) - 1, block=1, workers=workers)


class Chain:
    def __init__(self, ratings: Ratings, member_facts: Floats, film_facts: Floats, config: StarsConfig, workers: int):
        self.members = Side(ratings, member_facts)
        self.films = Side(ratings.transposed(len(film_facts)), film_facts)
        self.config, self.workers = config, workers
        # Seeded by the data, so that one warm start after another does not push the samples the same way.
        self.rng = np.random.default_rng(len(ratings.values))
        self.noise_precision = FIRST_NOISE_PRECISION
        self.members.weights[:] = self.noise_precision

    def start_cold(self) -> None:
        films, by_film = self.films, self.films.ratings
        films.draws[:] = 0.1 * self.rng.standard_normal(films.draws.shape)
        films.draws[:, 0] = np.add.reduceat(by_film.values, by_film.starts[:-1]) / (np.diff(by_film.starts) + 5)
        self.sweep(rebound=0.0)

    def sweep(self, rebound: float) -> None:
        self.redraw_members(self.members.prior.facts, rebound)
        self.redraw_films(rebound)
        self.films.prior.resample(self.films.draws, self.rng)

    def redraw_members(self, facts: Floats, rebound: float) -> None:
        members, pseudo_ratings = self.members, self.config.noise_pseudo_ratings
        members.redraw(self.films, facts, rebound, self.rng, self.workers)
        shapes = (np.diff(members.ratings.starts) + pseudo_ratings) / 2
        members.weights[:] = self.rng.gamma(shapes, 2 / (members.errors + pseudo_ratings / self.noise_precision))
        # Pooled: members who give everything one score would drive a mean of precisions up, and overfit the rest.
        errors = float(members.errors.sum(dtype=np.float64)) + SITE_PSEUDO_RATINGS / FIRST_NOISE_PRECISION
        self.noise_precision = min((len(members.ratings.values) + SITE_PSEUDO_RATINGS) / errors, MOST_NOISE_PRECISION)
        members.prior.resample(members.draws, self.rng)

    def redraw_films(self, rebound: float) -> None:
        self.films.redraw(self.members, self.films.prior.facts, rebound, self.rng, self.workers)
