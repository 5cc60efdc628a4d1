"""What training leaves behind. It describes films only: every member is folded in from their history."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.directions import Directions
from recommender.engine.kernels.simd import Floats
from recommender.engine.stars.facts import MemberFacts


@dataclass(frozen=True)
class StarsConfig:
    samples: int = 16  # of the film side, which a prediction averages over
    burn_in: int = 10  # sweeps before the first that counts
    spacing: int = 2  # sweeps for each sample
    rebound: float = 0.7  # how far a draw leans to the other side of its mean than the last, which speeds mixing
    noise_pseudo_ratings: float = 10  # pull a member's noise toward the site's
    summary_width: int = 32  # the samples are scored in this many dimensions, a multiple of 16
    leaning_penalty: float = 60  # on a member's leaning to genres, countries, eras and audiences
    series_damping: float = 1  # pseudo-ratings on a member's leaning to one series
    director_damping: float = 4  # and to one director
    warm_change: float = 0.2  # training starts cold once the number of ratings has changed by this share


@dataclass(frozen=True)
class Samples:
    """Gibbs samples, along the first axis. A rating is `mean + offset + features · (member's bias, factors)`."""

    features: Floats  # films by lanes: a one, then the film's factors
    offsets: Floats  # the films' biases
    member_weights: Floats  # facts by lanes: a member's prior mean from their facts
    member_precisions: Floats  # lanes by lanes
    noise_precisions: Floats  # the typical member's


@dataclass(frozen=True)
class StarsModel:
    config: StarsConfig
    mean: float  # stars
    rating_count: int
    warm_starts: int  # since the last cold one
    directions: Directions
    member_facts: MemberFacts
    samples: Samples
    film_stars: Floats  # the part of a prediction that is the same for everyone
    summary_basis: Floats  # takes a member's vectors under all samples, end to end, to the space of `summaries`
    summaries: Floats  # films by summary_width
    traits: Floats  # blocks by films by lanes: what a member can lean to beyond the factors
    groups: NDArray[np.int32]  # each film's series, then each film's director; films with none are alone in a group
