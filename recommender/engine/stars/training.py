"""Run the sampler, from nothing or from the last model, and keep what prediction needs."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from recommender.engine.data import Marks, TrainingSet
from recommender.engine.directions import find_directions
from recommender.engine.lanes import LANES
from recommender.engine.stars.facts import MemberFacts, describe_films, film_groups
from recommender.engine.stars.kernels import Floats
from recommender.engine.stars.leanings import film_traits
from recommender.engine.stars.model import Samples, StarsConfig, StarsModel
from recommender.engine.stars.sampler import Chain, Ratings, as_features

USUAL_STARS = 3.5
MEAN_PSEUDO_RATINGS = 5
DEFAULTS = StarsConfig()


def train_stars(
    data: TrainingSet, *, previous: StarsModel | None = None, workers: int = 1, config: StarsConfig = DEFAULTS
) -> StarsModel:
    """`previous` saves most of the sweeps if the data is much the same. Its films must be the first of today's."""
    with threadpool_limits(1, "blas"):
        rated, film_count = data.marks.rated(), len(data.facts)
        counts = np.bincount(rated.films, minlength=film_count)
        total_stars = int(rated.scores.sum(dtype=np.int64)) / 2 + MEAN_PSEUDO_RATINGS * USUAL_STARS
        mean = total_stars / (len(rated.scores) + MEAN_PSEUDO_RATINGS)
        values = rated.scores * np.float32(0.5) - np.float32(mean)

        directions = find_directions(data.marks, film_count, workers=workers)
        member_facts = MemberFacts.fit(data.marks, directions, data.facts, counts)
        film_facts = describe_films(rated, values, directions, data.facts)

        # Only rated films are sampled. The others would cost time and teach the prior nothing.
        films, members = np.flatnonzero(counts), np.flatnonzero(rated.lengths)
        starts = np.append(rated.starts[members], len(values))
        ratings = Ratings(starts, (np.cumsum(counts > 0, dtype=np.int32) - 1)[rated.films], values)
        described = member_facts.describe(data.marks, directions)[members]
        chain = Chain(ratings, described, film_facts[films], config, workers)
        if previous is not None and _is_close(previous, config, len(values)):
            old_facts = _describe_as_before(previous, data.marks)[members]
            steps = _advance_samples(chain, previous.samples, old_facts, films)
        else:
            steps = _sample_from_cold(chain)
        samples, expected = _collect(steps, chain, film_facts, films)

        film_stars = mean + expected[:, :, 0].mean(1)
        expected[:, :, 0] = 1
        basis, summaries = _summarise(expected.reshape(film_count, config.samples * LANES), counts, config)
        return StarsModel(
            config=config,
            mean=mean,
            rating_count=len(values),
            directions=directions,
            member_facts=member_facts,
            samples=samples,
            film_stars=film_stars,
            summary_basis=basis,
            summaries=summaries,
            traits=film_traits(data.facts, directions, counts),
            groups=film_groups(data.facts),
        )


def _is_close(previous: StarsModel, config: StarsConfig, rating_count: int) -> bool:
    change = abs(rating_count - previous.rating_count)
    return previous.config == config and change < config.warm_change * previous.rating_count


def _describe_as_before(previous: StarsModel, marks: Marks) -> Floats:
    known = marks.films < len(previous.film_stars)
    return previous.member_facts.describe(marks if known.all() else marks.where(known), previous.directions)


def _sample_from_cold(chain: Chain) -> Iterator[None]:
    """Pauses whenever the chain holds a sample worth keeping."""
    config = chain.config
    chain.start_cold()
    for _ in range(config.burn_in - 1):
        chain.sweep(config.rebound)
    for _ in range(config.samples):
        for _ in range(config.spacing):
            chain.sweep(config.rebound)
        yield


def _advance_samples(chain: Chain, old: Samples, old_facts: Floats, films: NDArray[np.intp]) -> Iterator[None]:
    """Take each old sample one sweep further on today's data. They are far apart already, so none is wasted."""
    known = films[films < old.offsets.shape[1]]
    for sample in range(chain.config.samples):
        # The members' noise needs two passes to settle, and then carries over.
        for _ in range(1 if sample else 3):
            chain.films.draws[: len(known)] = old.features[sample, known]
            chain.films.draws[: len(known), 0] = old.offsets[sample, known]
            chain.films.draws[len(known) :] = 0
            chain.members.prior.weights = old.member_weights[sample]
            chain.members.prior.precision = old.member_precisions[sample]
            chain.noise_precision = float(old.noise_precisions[sample])
            chain.redraw_members(old_facts, rebound=0.0)
            chain.films.prior.resample(chain.films.draws, chain.rng)
        chain.films.prior.resample(chain.films.draws, chain.rng)
        chain.redraw_films(rebound=0.0)
        yield


def _collect(
    steps: Iterator[None], chain: Chain, film_facts: Floats, films: NDArray[np.intp]
) -> tuple[Samples, Floats]:
    """The samples, and each film's expected row under each. Scoring with those leaves out the draws' own noise."""
    count, film_count = chain.config.samples, len(film_facts)
    samples = Samples(
        features=np.empty((count, film_count, LANES), np.float32),
        offsets=np.empty((count, film_count), np.float32),
        member_weights=np.empty((count, *chain.members.prior.weights.shape), np.float32),
        member_precisions=np.empty((count, LANES, LANES), np.float32),
        noise_precisions=np.empty(count, np.float32),
    )
    expected = np.empty((film_count, count, LANES), np.float32)
    for sample, _ in enumerate(steps):
        rows = film_facts @ chain.films.prior.weights
        rows[films] = chain.films.means
        expected[:, sample] = rows
        rows[films] = chain.films.draws
        samples.features[sample], samples.offsets[sample] = as_features(rows)
        samples.member_weights[sample] = chain.members.prior.weights
        samples.member_precisions[sample] = chain.members.prior.precision
        samples.noise_precisions[sample] = chain.noise_precision
    return samples, expected


def _summarise(expected: Floats, counts: NDArray[np.int64], config: StarsConfig) -> tuple[Floats, Floats]:
    """The samples largely repeat one another, so their principal directions score as well as all of them."""
    weighted = expected * np.sqrt(counts + 1, dtype=np.float32)[:, None]
    _, axes = np.linalg.eigh((weighted.T @ weighted).astype(np.float64))
    basis = axes[:, -config.summary_width :].astype(np.float32, order="C")
    return basis / np.float32(config.samples), expected @ basis
