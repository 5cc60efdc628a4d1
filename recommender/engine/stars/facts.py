"""What is known of a member or a film before looking at its own scores. Prior means are regressions on these."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import UNKNOWN_YEAR, FilmFacts, Labels
from recommender.engine.directions import Directions
from recommender.engine.kernels.simd import Floats, as_vectors
from recommender.engine.rows import rows_of, sum_rows
from recommender.engine.viewings import Viewings

MOST_GENRES = 28
MOST_COUNTRIES = 12
SMALLEST_SPREAD = 0.05
HABIT_DAMPING = 3
HISTORY_DAMPING = 2
GROUP_DAMPING = 5


class FilmTotals(NamedTuple):
    """Each film's sums over its viewings. Those of shards add up."""

    viewers: NDArray[np.int64]
    raters: NDArray[np.int64]
    stars: NDArray[np.float64]  # their sum
    appetites: NDArray[np.float64]  # the sum of the logarithms of how many films each rater has rated


def total_films(shard: Viewings) -> FilmTotals:
    rated = shard.by_film.positive()
    filled, sums = np.flatnonzero(rated.lengths), np.zeros((2, len(rated)))
    appetites = np.log1p(shard.by_member.positive().lengths, dtype=np.float32).take(rated.columns)
    for row, values in zip(sums, (rated.values, appetites), strict=True):
        row[filled] = np.add.reduceat(values, rated.starts[filled])
    return FilmTotals(shard.by_film.lengths, rated.lengths, *sums)


@dataclass(frozen=True)
class Extent:
    """What a Scaler needs to know of a table's columns. Those of shards add up."""

    count: int
    sums: NDArray[np.float64]
    squares: NDArray[np.float64]
    lowest: Floats
    highest: Floats

    @classmethod
    def of(cls, table: Floats) -> Self:
        table = table if len(table) else np.zeros((1, table.shape[1]), np.float32)
        squares = np.einsum("ij,ij->j", table, table, dtype=np.float64)
        return cls(len(table), table.sum(0, np.float64), squares, table.min(0), table.max(0))

    def __add__(self, other: Self) -> Self:
        bounds = np.minimum(self.lowest, other.lowest), np.maximum(self.highest, other.highest)
        return type(self)(self.count + other.count, self.sums + other.sums, self.squares + other.squares, *bounds)


@dataclass(frozen=True)
class Scaler:
    """Standardises columns, and never goes beyond the range that it was fitted on."""

    lowest: Floats
    highest: Floats
    centre: Floats
    spread: Floats

    @classmethod
    def fit(cls, extent: Extent) -> Self:
        centre = extent.sums / extent.count
        spread = np.sqrt(np.maximum(extent.squares / extent.count - centre**2, SMALLEST_SPREAD**2))
        return cls(extent.lowest, extent.highest, centre.astype(np.float32), spread.astype(np.float32))

    def apply(self, table: Floats) -> Floats:
        """The first column of the result is the intercept's."""
        scaled = np.ones((len(table), 1 + table.shape[1]), np.float32)
        scaled[:, 1:] = (table.clip(self.lowest, self.highest) - self.centre) / self.spread
        return scaled


@dataclass(frozen=True)
class Habits:
    """Each film's age, fame and genres, less the mean over all ratings."""

    table: Floats  # padded to whole vectors
    width: int

    @classmethod
    def of(cls, facts: FilmFacts, counts: NDArray[np.int64]) -> Self:
        table = centred(columns(log_ages(facts), fame(counts), indicators(facts.genres, counts, MOST_GENRES)), counts)
        return cls(as_vectors(table), table.shape[1])

    def describe(self, directions: Directions, starts: NDArray[np.int64], films: NDArray[np.int32]) -> Floats:
        """For compressed rows of watched films: their place, their number, and their mean habits."""
        counts = np.diff(starts).astype(np.float32)
        means = sum_rows(starts, films, self.table)[:, : self.width] / (counts + HABIT_DAMPING)[:, None]
        return columns(directions.place_members(starts, films), np.log1p(counts), means)


@dataclass(frozen=True)
class MemberFacts:
    """A member's place among the directions, how much they have seen, and the ages, fame and genres of those films."""

    habits: Habits
    scaler: Scaler

    def describe(self, directions: Directions, starts: NDArray[np.int64], films: NDArray[np.int32]) -> Floats:
        return standardise_members(self.habits.describe(directions, starts, films), np.diff(starts), self.scaler)


def standardise_members(described: Floats, counts: NDArray[np.int64], scaler: Scaler) -> Floats:
    scaled = scaler.apply(described)
    # A history of one or two films says less than its facts claim.
    scaled[:, 1:] *= (counts / (counts + HISTORY_DAMPING)).astype(np.float32)[:, None]
    return scaled


def describe_films(totals: FilmTotals, site_mean: float, directions: Directions, facts: FilmFacts) -> Floats:
    counts, appetites, sums = totals.raters, totals.appetites, totals.stars - site_mean * totals.raters
    usual_appetite = appetites.sum() / max(counts.sum(), 1)
    age, known = centred(columns(log_ages(facts), fame(counts)), np.sign(counts)).T
    table = columns(
        directions.place_films(),
        indicators(facts.genres, counts, MOST_GENRES),
        indicators(facts.countries, counts, MOST_COUNTRIES),
        *(age, known, age * age, age * known, known * known),
        (appetites + usual_appetite) / (counts + 1),
        *(standing_of_others(group, sums, counts) for group in film_groups(facts)),
    )
    return Scaler.fit(Extent.of(table[counts > 0])).apply(table)


def standing_of_others(group: NDArray[np.int32], sums: NDArray[np.floating], counts: NDArray[np.int64]) -> Floats:
    """How far above the site's mean the other films of each film's group are rated."""
    weights, biases = counts / (counts + GROUP_DAMPING), sums / (counts + GROUP_DAMPING)
    return columns((np.bincount(group, biases)[group] - biases) / (np.bincount(group, weights)[group] - weights + 1))


def film_groups(facts: FilmFacts) -> NDArray[np.int32]:
    """Each film's series and first director. A film with no director gets a number of its own."""
    directors = facts.directors
    director = np.arange(len(facts)) + directors.count
    known = np.diff(directors.starts) > 0
    director[known] = directors.labels[directors.starts[:-1][known]]
    return np.array([facts.series, director], np.int32)


def indicators(labels: Labels, counts: NDArray[np.int64], most: int) -> Floats:
    """A column for each of the `most` labels whose films have the most ratings."""
    films = rows_of(labels.starts)
    use = np.bincount(labels.labels, counts[films] + 1, labels.count)
    column = np.argsort(np.argsort(-use, kind="stable"))[labels.labels]
    table = np.zeros((len(counts), min(most, labels.count)), np.float32)
    table[films[column < most], column[column < most]] = 1
    return table


def log_ages(facts: FilmFacts) -> Floats:
    """Counted back from nearly the newest film, so that one mistyped year moves nothing."""
    known = facts.years != UNKNOWN_YEAR
    if not known.any():
        return np.zeros((len(facts), 1), np.float32)
    typical, newest = np.percentile(facts.years[known], [50, 99.5])
    return columns(np.log1p((newest - np.where(known, facts.years, typical)).clip(0, 150)))


def fame(counts: NDArray[np.int64]) -> Floats:
    return columns(np.log(counts.clip(1)))


def centred(table: Floats, weights: NDArray[np.integer]) -> Floats:
    return columns(table - weights @ table / max(weights.sum(), 1))


def columns(*parts: NDArray[np.floating]) -> Floats:
    return np.concatenate([part if part.ndim == 2 else part[:, None] for part in parts], axis=1, dtype=np.float32)
