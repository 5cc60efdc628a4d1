"""What the factors leave unexplained in one member's ratings, put down to genres, eras, audiences, series, directors.

Factors need a crowd. Leanings need only the member, so they carry a small site and a film that nobody has rated.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import FilmFacts, Marks
from recommender.engine.directions import Directions
from recommender.engine.lanes import LANES
from recommender.engine.stars.facts import MOST_COUNTRIES, MOST_GENRES, centred, columns, fame, indicators, log_ages
from recommender.engine.stars.kernels import Floats, dot_pairs, regress_rows
from recommender.engine.stars.model import StarsModel

FAME_SCALE = 0.5
AUDIENCE_SCALE = 1.5
SMALLEST_PENALTY = 10
HALF_GROWN_RATINGS = 3000


@dataclass(frozen=True)
class GroupLeanings:
    """Stars to add for the groups that members have rated in."""

    keys: NDArray[np.int64]  # sorted, from `group_keys`, and ending in one larger than any other
    stars: Floats

    def look_up(self, keys: NDArray[np.int64]) -> Floats:
        places = np.searchsorted(self.keys, keys)
        return np.where(self.keys[places] == keys, self.stars[places], np.float32(0))

    def take(self, rows: NDArray[np.intp]) -> Self:
        firsts = np.searchsorted(self.keys, rows << 32)
        sizes = np.searchsorted(self.keys, (rows + 1) << 32) - firsts
        places = np.append(_runs(firsts, sizes), len(self.keys) - 1)
        keys = self.keys[places]
        keys[:-1] += np.repeat(np.arange(len(rows)) - rows, sizes) << 32
        return type(self)(keys, self.stars[places])


@dataclass(frozen=True)
class Leanings:
    traits: list[Floats]  # members by lanes, for each block of the model's traits
    groups: list[GroupLeanings]

    def take(self, rows: NDArray[np.intp]) -> Self:
        return type(self)([weights[rows] for weights in self.traits], [group.take(rows) for group in self.groups])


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


def group_keys(rows: NDArray[np.integer], groups: NDArray[np.int32]) -> NDArray[np.int64]:
    return (rows.astype(np.int64) << 32) + groups


def _trait_penalty(model: StarsModel) -> float:
    """The larger the site, the more of a taste for genres its factors have already taken."""
    grown = model.rating_count / (model.rating_count + HALF_GROWN_RATINGS)
    return SMALLEST_PENALTY + grown * (model.config.leaning_penalty - SMALLEST_PENALTY)


def fit_leanings(model: StarsModel, rated: Marks, residuals: Floats) -> Leanings:
    """Each kind in turn explains what the last has left, the broadest first."""
    config, rows, film_count = model.config, rated.rows, len(model.film_stars)
    nothing, ones = np.zeros((len(rated), LANES), np.float32), np.ones(max(film_count, len(rated)), np.float32)
    no_offsets, penalty = np.zeros(film_count, np.float32), np.eye(LANES, dtype=np.float32) * _trait_penalty(model)
    by_trait = []
    for traits in model.traits:
        weights, draws, errors = np.empty_like(nothing), nothing.copy(), np.empty(len(rated), np.float32)
        regress_rows(
            rated.starts, rated.films, residuals, traits, no_offsets, ones,
            penalty, nothing, ones, nothing, 0.0, weights, draws, errors,
        )  # fmt: skip
        residuals = residuals - dot_pairs(weights, traits, rows, rated.films)
        by_trait.append(weights)

    by_group = []
    for groups, damping in zip(model.groups, (config.series_damping, config.director_damping), strict=True):
        keys, places, counts = np.unique(group_keys(rows, groups[rated.films]), return_inverse=True, return_counts=True)
        stars = (np.bincount(places, residuals) / (counts + damping)).astype(np.float32)
        residuals = residuals - stars[places]
        by_group.append(GroupLeanings(np.append(keys, np.iinfo(np.int64).max), np.append(stars, np.float32(0))))
    return Leanings(by_trait, by_group)


def leanings_for_pairs(
    model: StarsModel, leanings: Leanings, rows: NDArray[np.int32], films: NDArray[np.int32]
) -> Floats:
    stars = np.zeros(len(rows), np.float32)
    for weights, traits in zip(leanings.traits, model.traits, strict=True):
        stars += dot_pairs(weights, traits, rows, films)
    for by_group, groups in zip(leanings.groups, model.groups, strict=True):
        stars += by_group.look_up(group_keys(rows, groups[films]))
    return stars


def leanings_table(model: StarsModel, leanings: Leanings, films: NDArray[np.intp]) -> Floats:
    stars: Floats = np.hstack(leanings.traits) @ np.hstack([traits[films] for traits in model.traits]).T
    for by_group, groups in zip(leanings.groups, model.groups[:, films], strict=True):
        rows, rated_groups = np.divmod(by_group.keys[:-1], 1 << 32)
        order = np.argsort(groups)
        firsts, ends = (np.searchsorted(groups[order], rated_groups, side) for side in ("left", "right"))
        sizes = ends - firsts
        stars[np.repeat(rows, sizes), order[_runs(firsts, sizes)]] += np.repeat(by_group.stars[:-1], sizes)
    return stars


def _runs(firsts: NDArray[np.intp], sizes: NDArray[np.intp]) -> NDArray[np.intp]:
    """Runs of consecutive numbers, end to end."""
    shifts: NDArray[np.intp] = np.repeat(firsts + sizes - np.cumsum(sizes), sizes)
    return np.arange(len(shifts)) + shifts
