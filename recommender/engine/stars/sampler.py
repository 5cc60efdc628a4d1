"""Gibbs sampling: members given films, then films given members, with each side's prior in between.

The films and both priors stay in this process, and the members in the pool's shards. A sweep is one round trip.
"""

from collections.abc import Sequence

import numpy as np

from recommender.engine.data import Floats
from recommender.engine.kernels.regression import solve
from recommender.engine.pools import Held, Pool
from recommender.engine.stars.members import Draws, Members, Reply, Request, feature_gram, redraw_members, sum_by_film
from recommender.engine.stars.model import StarsConfig
from recommender.engine.stars.priors import Prior, RowSums, gram_of
from recommender.engine.stars.random_draws import normals_for
from recommender.engine.threads import map_blocks

FILMS_PER_BLOCK = 4096
FIRST_NOISE_PRECISION = 1.5
MOST_NOISE_PRECISION = 12.0  # half stars are coarse, even where everyone agrees
SITE_PSEUDO_RATINGS = 10


class Chain:
    def __init__(
        self,
        shards: Sequence[Held[Members]],
        film_features: Floats,
        site_mean: float,
        rating_count: int,
        seed: int,
        config: StarsConfig,
        pool: Pool,
    ) -> None:
        self.shards, self.film_features, self.config, self.pool = shards, film_features, config, pool
        self.site_mean, self.rating_count = site_mean, rating_count
        member_gram = pool.fetch(pool.total([pool.start(feature_gram, shard) for shard in shards]))
        self.member_prior = Prior(member_gram, config.factors)
        self.film_prior = Prior(gram_of(film_features), config.factors)
        self.member_draws: Sequence[Held[Draws] | None] = [None] * len(shards)
        # Of the films: each row is a bias and its factors.
        self.draws, self.means = np.zeros((2, len(film_features), 1 + config.factors), np.float32)
        self.rng = np.random.default_rng([rating_count, seed])
        self.noise_precision = FIRST_NOISE_PRECISION

    def sweep(self, overrelaxation: float) -> None:
        self.redraw_members([None] * len(self.shards), overrelaxation)
        self.redraw_films(self.sum_members(), overrelaxation)
        self.redraw_film_prior(times=1)

    def redraw_members(self, features: Sequence[Held[Floats] | None], overrelaxation: float) -> None:
        """`features` replace each shard's own, when the prior's weights were fitted to an earlier model's."""
        prior, pool = self.member_prior, self.pool
        request = Request(
            film_rows=self.draws,
            site_mean=self.site_mean,
            shift_weights=prior.weights @ prior.precision,
            precision=prior.precision,
            noise_precision=self.noise_precision,
            noise_pseudo_ratings=self.config.noise_pseudo_ratings,
            overrelaxation=overrelaxation,
            seed=self._seed(),
        )
        held, parts = pool.hold(request), zip(self.shards, features, self.member_draws, strict=True)
        self.member_draws = [pool.start(redraw_members, *part, held, pool.workers) for part in parts]

    def sum_members(self) -> Held[Reply]:
        pool, parts = self.pool, zip(self.shards, self.member_draws, strict=True)
        return pool.total([pool.start(sum_by_film, *part, pool.workers) for part in parts])

    def redraw_films(self, reply: Held[Reply], overrelaxation: float) -> None:
        """Redraws the site's noise and the members' prior first."""
        sums, member_sums, squared_error = self.pool.fetch(reply)
        # From the total error. A mean of members' precisions would be inflated by those who give everything one score.
        errors = squared_error + SITE_PSEUDO_RATINGS / FIRST_NOISE_PRECISION
        self.noise_precision = min((self.rating_count + SITE_PSEUDO_RATINGS) / errors, MOST_NOISE_PRECISION)
        self.member_prior.resample(member_sums, self.rng)
        precision, seed = self.film_prior.precision, self._seed()
        shift_weights = self.film_prior.weights @ precision

        def redraw(start: int, stop: int) -> None:
            films, ones = slice(start, stop), np.ones(stop - start, np.float32)
            shifts = self.film_features[films] @ shift_weights
            normals = normals_for(seed, np.arange(start, stop), len(precision))
            posterior = solve(sums[films], ones, precision, shifts, normals, self.draws[films], overrelaxation)
            self.means[films], self.draws[films] = posterior.means, posterior.draws

        map_blocks(redraw, len(sums), block=FILMS_PER_BLOCK, workers=self.pool.workers)

    def redraw_film_prior(self, times: int) -> None:
        sums = RowSums.of(self.film_features, self.draws)
        for _ in range(times):
            self.film_prior.resample(sums, self.rng)

    def _seed(self) -> int:
        return int(self.rng.integers(2**62))
