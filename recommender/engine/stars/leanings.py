"""What the factors leave unexplained in one member's ratings, put down to genres, eras, audiences, series, directors.

Factors need a crowd. Leanings need only the member, so they carry a small site and a film that nobody has rated.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import FilmFacts, Marks
from recommender.engine.directions import Directions
from recommender.engine.kernels.simd import LANES, Floats
from recommender.engine.rows import NONE
from recommender.engine.stars.facts import MOST_COUNTRIES, MOST_GENRES, centred, columns, fame, indicators, log_ages
from recommender.engine.stars.groups import GroupLeanings
from recommender.engine.stars.kernels import SUMS_WIDTH, dot_pairs, solve_rows, sum_products
from recommender.engine.stars.model import StarsModel

FAME_SCALE = 0.5
AUDIENCE_SCALE = 1.5
SMALLEST_PENALTY = 10
HALF_GROWN_RATINGS = 3000


@dataclass(frozen=True)
class Leanings:
    traits: list[Floats]  # members by lanes, for each block of the model's traits
    groups: GroupLeanings

    def take(self, rows: NDArray[np.intp]) -> Self:
        return type(self)([weights[rows] for weights in self.traits], self.groups.take(rows))


def film_traits(facts: FilmFacts, directions: Directions, counts: NDArray[np.int64]) -> Floats:
    """Two blocks: the principal axes of the films' facts, and of their audiences."""
    known = columns(
        indicators(facts.genres, counts, MOST_GENRES),
        indicators(facts.countries, counts, MOST_COUNTRIES),
        log_ages(facts),
        FAME_SCALE * fame(counts),
    )
    audiences = AUDIENCE_SCALE * directions.place_films()
    return np.array([_principal_parts(table, counts + 1) for table in (known, audiences)])


def _principal_parts(table: Floats, weights: NDArray[np.int64]) -> Floats:
    table = np.pad(centred(table, weights), ((0, 0), (0, max(LANES - table.shape[1], 0))))
    _, axes = np.linalg.eigh((table.T * weights) @ table)
    return columns(table @ axes[:, -LANES:])


def _trait_penalty(model: StarsModel) -> float:
    """The larger the site, the more of a taste for genres its factors have already taken."""
    grown = model.rating_count / (model.rating_count + HALF_GROWN_RATINGS)
    return SMALLEST_PENALTY + grown * (model.config.leaning_penalty - SMALLEST_PENALTY)


def fit_leanings(model: StarsModel, rated: Marks, residuals: Floats) -> Leanings:
    """Each kind in turn explains what the last has left, the broadest first."""
    config, rows, count = model.config, rated.rows, len(rated)
    nothing, ones = np.zeros((count, LANES), np.float32), np.ones(count, np.float32)
    sums, penalty = np.empty((count, SUMS_WIDTH), np.float32), np.eye(LANES, dtype=np.float32) * _trait_penalty(model)
    by_trait = []
    for traits in model.traits:
        sum_products(rated.starts, rated.films, residuals, traits, NONE, NONE, sums)
        weights, _, _ = solve_rows(sums, ones, penalty, nothing, nothing, nothing, 0.0)
        residuals = residuals - dot_pairs(weights, traits, rows, rated.films)
        by_trait.append(weights)
    dampings = np.array([config.series_damping, config.director_damping], np.float32)
    return Leanings(by_trait, GroupLeanings.fit(rated, residuals, model.groups, dampings))


def leanings_for_pairs(
    model: StarsModel, leanings: Leanings, rows: NDArray[np.int32], films: NDArray[np.int32]
) -> Floats:
    stars = leanings.groups.for_pairs(model.groups, rows, films)
    for weights, traits in zip(leanings.traits, model.traits, strict=True):
        stars += dot_pairs(weights, traits, rows, films)
    return stars
