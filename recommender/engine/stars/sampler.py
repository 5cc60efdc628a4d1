"""Gibbs sampling: members given films, then films given members, with each side's prior in between.

The films and both priors live here, and the members on the pool. A sweep is one round trip.
"""

from collections.abc import Sequence

import numpy as np

from recommender.engine.kernels.simd import LANES, Floats, as_vectors
from recommender.engine.pools import Held, Pool
from recommender.engine.stars.kernels import normals_for, solve_rows
from recommender.engine.stars.members import Call, Draws, Members, Reply, redraw_members, sum_by_film, sum_facts
from recommender.engine.stars.model import StarsConfig
from recommender.engine.stars.priors import Prior, RowSums, gram_of
from recommender.engine.threads import map_blocks

FILMS_PER_BLOCK = 4096
FIRST_NOISE_PRECISION = 1.5
MOST_NOISE_PRECISION = 12.0  # half stars are coarse, even where everyone agrees
SITE_PSEUDO_RATINGS = 10


class Chain:
    def __init__(
        self,
        shards: Sequence[Held[Members]],
        film_facts: Floats,
        site_mean: float,
        rating_count: int,
        seed: int,
        config: StarsConfig,
        pool: Pool,
    ) -> None:
        self.shards, self.film_facts, self.config, self.pool = shards, film_facts, config, pool
        self.site_mean, self.rating_count = site_mean, rating_count
        self.member_prior = Prior(pool.fetch(pool.total([pool.start(sum_facts, shard) for shard in shards])))
        self.film_prior = Prior(gram_of(film_facts))
        self.member_draws: Sequence[Held[Draws] | None] = [None] * len(shards)
        # Of the films: each row is a bias and its factors.
        self.draws, self.means = np.zeros((2, len(film_facts), LANES), np.float32)
        self.rng = np.random.default_rng([rating_count, seed])
        self.noise_precision = FIRST_NOISE_PRECISION

    def sweep(self, rebound: float) -> None:
        self.redraw_members([None] * len(self.shards), rebound)
        self.redraw_films(self.sum_members(), rebound)
        self.redraw_film_prior(times=1)

    def redraw_members(self, facts: Sequence[Held[Floats] | None], rebound: float) -> None:
        """`facts` are those that the prior's weights were fitted to, if not the members' own."""
        prior, pool, features = self.member_prior, self.pool, as_vectors(self.draws)
        features[:, 0] = 1
        call = Call(
            features=features,
            offsets=self.draws[:, 0] + self.site_mean,
            site_mean=self.site_mean,
            shift_weights=prior.weights @ prior.precision,
            precision=prior.precision,
            noise_precision=self.noise_precision,
            noise_pseudo_ratings=self.config.noise_pseudo_ratings,
            rebound=rebound,
            seed=self._seed(),
        )
        held, parts = pool.hold(call), zip(self.shards, facts, self.member_draws, strict=True)
        self.member_draws = [pool.start(redraw_members, *part, held, pool.workers) for part in parts]

    def sum_members(self) -> Held[Reply]:
        pool, parts = self.pool, zip(self.shards, self.member_draws, strict=True)
        return pool.total([pool.start(sum_by_film, *part, pool.workers) for part in parts])

    def redraw_films(self, reply: Held[Reply], rebound: float) -> None:
        """Before them, the site's noise and the members' prior."""
        sums, members = self.pool.fetch(reply)
        # Pooled: members who give everything one score would drive a mean of precisions up, and overfit the rest.
        errors = members.errors + SITE_PSEUDO_RATINGS / FIRST_NOISE_PRECISION
        self.noise_precision = min((self.rating_count + SITE_PSEUDO_RATINGS) / errors, MOST_NOISE_PRECISION)
        self.member_prior.resample(members.prior, self.rng)
        precision, seed = self.film_prior.precision, self._seed()
        shift_weights = self.film_prior.weights @ precision

        def redraw(start: int, stop: int) -> None:
            films, ones = slice(start, stop), np.ones(stop - start, np.float32)
            shifts, normals = self.film_facts[films] @ shift_weights, normals_for(seed, np.arange(start, stop), LANES)
            self.means[films], self.draws[films], _ = solve_rows(
                sums[films], ones, precision, shifts, normals, self.draws[films], -rebound
            )

        map_blocks(redraw, len(sums), block=FILMS_PER_BLOCK, workers=self.pool.workers)

    def redraw_film_prior(self, times: int) -> None:
        sums = RowSums.of(self.film_facts, self.draws)
        for _ in range(times):
            self.film_prior.resample(sums, self.rng)

    def _seed(self) -> int:
        return int(self.rng.integers(2**62))
