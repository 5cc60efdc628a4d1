"""The settings and the trained model. It describes films only: every member is folded in from their history."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Floats
from recommender.engine.stars.embeddings import Embeddings
from recommender.engine.stars.features import MemberEncoder


@dataclass(frozen=True)
class StarsConfig:
    # Any size works, but the regressions have a much faster kernel for 15 factors (with the bias, 16) and 16 traits.
    factors: int = 15
    trait_size: int = 16  # principal components in each table of the residual model's film traits
    embedding_size: int = 32
    compressed_size: int = 32  # principal components that stand for all the samples when films are scored
    samples: int = 16  # Gibbs samples that a prediction averages over
    burn_in: int = 10  # sweeps before sampling starts
    thinning: int = 2  # sweeps for each sample
    overrelaxation: float = 0.7  # from 0 (plain Gibbs sampling) to below 1; it makes the chain mix faster
    noise_pseudo_ratings: float = 10  # pull a member's noise toward the site's
    trait_penalty: float = 60  # the residual model's ridge penalty on a large site
    series_damping: float = 1  # pseudo-ratings that pull a member's effect for one series toward zero
    director_damping: float = 4  # the same for one director
    warm_change: float = 0.2  # training starts cold once the number of ratings has changed by this share

    def __post_init__(self) -> None:
        for name in ("factors", "trait_size", "embedding_size", "compressed_size", "samples", "thinning"):
            if getattr(self, name) < 1:
                raise ValueError(f"`{name}` must be at least 1, not {getattr(self, name)}.")


@dataclass(frozen=True)
class Samples:
    """Gibbs samples, along the first axis. A rating is `mean + film_bias + film_factors · (member's bias, factors)`."""

    film_factors: Floats  # for each film a 1, which picks up the member's bias, and then its factors
    film_biases: Floats
    member_weights: Floats  # take a member's features to their prior mean
    member_precisions: Floats  # of that prior
    noise_precisions: Floats  # the typical member's


@dataclass(frozen=True)
class StarsModel:
    config: StarsConfig
    mean: float  # stars
    rating_count: int
    warm_starts: int  # since the last cold one
    member_encoder: MemberEncoder
    samples: Samples
    film_stars: Floats  # the baseline: the part of a prediction that is the same for everyone
    compression: Floats  # takes a member's rows under all samples, concatenated, to the space of `film_vectors`
    film_vectors: Floats  # films by compressed_size
    traits: Floats  # two tables of films by trait_size, for the residual model
    groups: NDArray[np.int32]  # two rows: each film's series, and its director

    @property
    def embeddings(self) -> Embeddings:
        return self.member_encoder.embeddings

    @property
    def group_count(self) -> int:
        return int(self.groups.max(initial=0)) + 1
