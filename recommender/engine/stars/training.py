"""Run the sampler, from nothing or from the last model, and keep what prediction needs."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from recommender.engine.blas import one_blas_thread
from recommender.engine.data import TrainingSet
from recommender.engine.directions import find_directions
from recommender.engine.kernels.simd import LANES, Floats, aligned, as_vectors
from recommender.engine.pools import ONE_THREAD, Held, Pool
from recommender.engine.stars.facts import Habits, describe_films, film_groups, total_films
from recommender.engine.stars.leanings import film_traits
from recommender.engine.stars.members import describe_as_before, enrol_members
from recommender.engine.stars.model import Samples, StarsConfig, StarsModel
from recommender.engine.stars.sampler import Chain
from recommender.engine.viewings import arrange_viewings

USUAL_STARS = 3.5
MEAN_PSEUDO_RATINGS = 5
FIRST_BIAS_DAMPING = 5
SETTLING_PASSES = 2
DEFAULTS = StarsConfig()


@one_blas_thread
def train_stars(
    data: TrainingSet, *, previous: StarsModel | None = None, pool: Pool = ONE_THREAD, config: StarsConfig = DEFAULTS
) -> StarsModel:
    """`previous` saves most of the sweeps if the data is much the same. Its films must be the first of today's."""
    film_count = len(data.facts)
    shards = [pool.start(arrange_viewings, shard, film_count) for shard in pool.split(data.marks)]
    totals = pool.fetch(pool.total([pool.start(total_films, shard) for shard in shards]))
    counts, rating_count = totals.raters, int(totals.raters.sum())
    mean = float(totals.stars.sum() + MEAN_PSEUDO_RATINGS * USUAL_STARS) / (rating_count + MEAN_PSEUDO_RATINGS)
    previous = previous if previous and _is_close(previous, config, rating_count) else None

    directions = find_directions(shards, totals.viewers, previous=previous.directions if previous else None, pool=pool)
    film_facts = describe_films(totals, mean, directions, data.facts)
    # Only rated films are sampled. The others would cost time and teach the prior nothing.
    films = np.flatnonzero(counts)
    member_facts, members = enrol_members(shards, Habits.of(data.facts, counts), directions, films, pool)
    # Each warm start has a seed of its own, or one after another would push the samples the same way.
    warm_starts = previous.warm_starts + 1 if previous else 0
    chain = Chain(members, film_facts[films], mean, rating_count, warm_starts, config, pool)
    if previous:
        steps = _advance_samples(chain, previous.samples, describe_as_before(shards, previous, pool), films)
    else:
        steps = _sample_from_cold(chain, (totals.stars - mean * counts)[films] / (counts[films] + FIRST_BIAS_DAMPING))
    samples, expected = _collect(steps, chain, film_facts, films)

    film_stars = mean + expected[:, :, 0].mean(1)
    expected[:, :, 0] = 1
    basis, summaries = _summarise(expected.reshape(film_count, config.samples * LANES), counts, config)
    return StarsModel(
        config=config,
        mean=mean,
        rating_count=rating_count,
        warm_starts=warm_starts,
        directions=directions,
        member_facts=member_facts,
        samples=samples,
        film_stars=film_stars,
        summary_basis=basis,
        summaries=as_vectors(summaries),
        traits=as_vectors(film_traits(data.facts, directions, counts)),
        groups=film_groups(data.facts),
    )


def _is_close(previous: StarsModel, config: StarsConfig, rating_count: int) -> bool:
    change = abs(rating_count - previous.rating_count)
    return previous.config == config and change < config.warm_change * previous.rating_count


def _sample_from_cold(chain: Chain, biases: NDArray[np.float64]) -> Iterator[None]:
    """Pauses whenever the chain holds a sample worth keeping."""
    config = chain.config
    chain.draws[:] = 0.1 * chain.rng.standard_normal(chain.draws.shape)
    chain.draws[:, 0] = biases
    chain.sweep(rebound=0.0)
    for _ in range(config.burn_in - 1):
        chain.sweep(config.rebound)
    for _ in range(config.samples):
        for _ in range(config.spacing):
            chain.sweep(config.rebound)
        yield


def _advance_samples(
    chain: Chain, old: Samples, old_facts: list[Held[Floats]], films: NDArray[np.intp]
) -> Iterator[None]:
    """Take each old sample one sweep further on today's data. They are far apart already, so none is wasted."""
    known = films[films < old.offsets.shape[1]]
    for sample in range(chain.config.samples):
        chain.draws[: len(known)] = old.features[sample].take(known, axis=0)
        chain.draws[: len(known), 0] = old.offsets[sample].take(known)
        chain.draws[len(known) :] = 0
        chain.member_prior.weights = old.member_weights[sample]
        chain.member_prior.precision = old.member_precisions[sample]
        chain.noise_precision = float(old.noise_precisions[sample])
        # The members' noise takes a while to settle, and then carries over. The films' prior must first be found.
        passes = 1 if sample else 1 + SETTLING_PASSES
        for _ in range(passes):
            chain.redraw_members(old_facts, rebound=0.0)
        reply = chain.sum_members()
        chain.redraw_film_prior(times=1 + passes)
        chain.redraw_films(reply, rebound=0.0)
        yield


def _collect(
    steps: Iterator[None], chain: Chain, film_facts: Floats, films: NDArray[np.intp]
) -> tuple[Samples, Floats]:
    """The samples, and each film's expected row under each. Scoring with those leaves out the draws' own noise."""
    count, film_count = chain.config.samples, len(film_facts)
    samples = Samples(
        features=aligned(count, film_count, LANES),
        offsets=np.empty((count, film_count), np.float32),
        member_weights=np.empty((count, *chain.member_prior.weights.shape), np.float32),
        member_precisions=np.empty((count, LANES, LANES), np.float32),
        noise_precisions=np.empty(count, np.float32),
    )
    expected = np.empty((film_count, count, LANES), np.float32)
    for sample, _ in enumerate(steps):
        rows = film_facts @ chain.film_prior.weights
        rows[films] = chain.means
        expected[:, sample] = rows
        rows[films] = chain.draws
        samples.features[sample], samples.offsets[sample] = rows, rows[:, 0]
        samples.features[sample, :, 0] = 1
        samples.member_weights[sample] = chain.member_prior.weights
        samples.member_precisions[sample] = chain.member_prior.precision
        samples.noise_precisions[sample] = chain.noise_precision
    return samples, expected


def _summarise(expected: Floats, counts: NDArray[np.int64], config: StarsConfig) -> tuple[Floats, Floats]:
    """The samples largely repeat one another, so their principal directions score as well as all of them."""
    weighted = expected * np.sqrt(counts + 1, dtype=np.float32)[:, None]
    _, axes = np.linalg.eigh((weighted.T @ weighted).astype(np.float64))
    basis = axes[:, -config.summary_width :].astype(np.float32, order="C")
    return basis / np.float32(config.samples), expected @ basis
