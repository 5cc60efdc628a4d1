"""Run the sampler, from nothing or from the last model, and keep what prediction needs."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from recommender.engine.blas import one_blas_thread
from recommender.engine.data import Floats, TrainingSet
from recommender.engine.pools import ONE_THREAD, Held, Pool
from recommender.engine.stars.embeddings import fit_embeddings
from recommender.engine.stars.features import film_attributes, film_features, film_groups
from recommender.engine.stars.members import encode_raters, prepare_members
from recommender.engine.stars.model import Samples, StarsConfig, StarsModel
from recommender.engine.stars.residuals import film_traits
from recommender.engine.stars.sampler import Chain
from recommender.engine.stars.shards import Viewings, total_films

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
    shards = [pool.start(Viewings.of, shard, film_count) for shard in pool.split(data.marks)]
    totals = pool.fetch(pool.total([pool.start(total_films, shard) for shard in shards]))
    counts, rating_count = totals.raters, int(totals.raters.sum())
    mean = float(totals.stars.sum() + MEAN_PSEUDO_RATINGS * USUAL_STARS) / (rating_count + MEAN_PSEUDO_RATINGS)
    previous = previous if previous and _is_close(previous, config, rating_count) else None

    old_embeddings = previous.embeddings if previous else None
    embeddings = fit_embeddings(shards, totals.viewers, config.embedding_size, previous=old_embeddings, pool=pool)
    features = film_features(totals, mean, embeddings, data.facts)
    # Only rated films are sampled. The others would cost time and teach the prior nothing.
    films = np.flatnonzero(counts)
    encoder, members = prepare_members(shards, embeddings, film_attributes(data.facts, counts), films, pool)
    # Each warm start has a seed of its own, or one after another would push the samples the same way.
    warm_starts = previous.warm_starts + 1 if previous else 0
    chain = Chain(members, features[films], mean, rating_count, warm_starts, config, pool)
    if previous:
        old_encoder = pool.hold(previous.member_encoder)
        old_features = [pool.start(encode_raters, shard, old_encoder) for shard in shards]
        steps = _advance_samples(chain, previous.samples, old_features, films)
    else:
        steps = _sample_from_cold(chain, (totals.stars - mean * counts)[films] / (counts[films] + FIRST_BIAS_DAMPING))
    samples, expected = _collect(steps, chain, features, films)

    film_stars = mean + expected[:, :, 0].mean(1)
    expected[:, :, 0] = 1
    compression, film_vectors = _compress(
        expected.reshape(film_count, config.samples * (1 + config.factors)), counts, config
    )
    return StarsModel(
        config=config,
        mean=mean,
        rating_count=rating_count,
        warm_starts=warm_starts,
        member_encoder=encoder,
        samples=samples,
        film_stars=film_stars,
        compression=compression,
        film_vectors=film_vectors,
        traits=film_traits(data.facts, embeddings, counts, config.trait_size),
        groups=film_groups(data.facts),
    )


def _is_close(previous: StarsModel, config: StarsConfig, rating_count: int) -> bool:
    change = abs(rating_count - previous.rating_count)
    return previous.config == config and change < config.warm_change * previous.rating_count


def _sample_from_cold(chain: Chain, biases: NDArray[np.float64]) -> Iterator[None]:
    """Yields whenever the chain holds a sample to keep."""
    config = chain.config
    chain.draws[:] = 0.1 * chain.rng.standard_normal(chain.draws.shape)
    chain.draws[:, 0] = biases
    chain.sweep(overrelaxation=0.0)
    for _ in range(config.burn_in - 1):
        chain.sweep(config.overrelaxation)
    for _ in range(config.samples):
        for _ in range(config.thinning):
            chain.sweep(config.overrelaxation)
        yield


def _advance_samples(
    chain: Chain, old: Samples, old_features: list[Held[Floats]], films: NDArray[np.intp]
) -> Iterator[None]:
    """Take each old sample one sweep further on today's data. They are already independent, so need no thinning."""
    known = films[films < old.film_biases.shape[1]]
    for sample in range(chain.config.samples):
        chain.draws[: len(known)] = old.film_factors[sample].take(known, axis=0)
        chain.draws[: len(known), 0] = old.film_biases[sample].take(known)
        chain.draws[len(known) :] = 0
        chain.member_prior.weights = old.member_weights[sample]
        chain.member_prior.precision = old.member_precisions[sample]
        chain.noise_precision = float(old.noise_precisions[sample])
        # The members' noise and the films' prior are not saved, so the first sample takes extra passes to find them.
        passes = 1 if sample else 1 + SETTLING_PASSES
        for _ in range(passes):
            chain.redraw_members(old_features, overrelaxation=0.0)
        reply = chain.sum_members()
        chain.redraw_film_prior(times=1 + passes)
        chain.redraw_films(reply, overrelaxation=0.0)
        yield


def _collect(steps: Iterator[None], chain: Chain, features: Floats, films: NDArray[np.intp]) -> tuple[Samples, Floats]:
    """The samples, and each film's expected row under each. Scoring with those leaves out the draws' own noise."""
    count, film_count, size = chain.config.samples, len(features), 1 + chain.config.factors
    samples = Samples(
        film_factors=np.empty((count, film_count, size), np.float32),
        film_biases=np.empty((count, film_count), np.float32),
        member_weights=np.empty((count, *chain.member_prior.weights.shape), np.float32),
        member_precisions=np.empty((count, size, size), np.float32),
        noise_precisions=np.empty(count, np.float32),
    )
    expected = np.empty((film_count, count, size), np.float32)
    for sample, _ in enumerate(steps):
        rows = features @ chain.film_prior.weights
        rows[films] = chain.means
        expected[:, sample] = rows
        rows[films] = chain.draws
        samples.film_factors[sample], samples.film_biases[sample] = rows, rows[:, 0]
        samples.film_factors[sample, :, 0] = 1
        samples.member_weights[sample] = chain.member_prior.weights
        samples.member_precisions[sample] = chain.member_prior.precision
        samples.noise_precisions[sample] = chain.noise_precision
    return samples, expected


def _compress(expected: Floats, counts: NDArray[np.int64], config: StarsConfig) -> tuple[Floats, Floats]:
    """The samples largely repeat one another, so a few principal components predict as well as all."""
    weighted = expected * np.sqrt(counts + 1, dtype=np.float32)[:, None]
    _, axes = np.linalg.eigh((weighted.T @ weighted).astype(np.float64))
    basis = axes[:, -config.compressed_size :].astype(np.float32, order="C")
    return basis / np.float32(config.samples), expected @ basis
