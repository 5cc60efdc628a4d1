"""Side features of members and films: what is known without their own scores. Prior means are regressions on these."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import UNKNOWN_YEAR, FilmFacts, Floats, Labels, Matrix
from recommender.engine.rows import rows_of
from recommender.engine.stars.embeddings import Embeddings
from recommender.engine.stars.shards import FilmTotals

MOST_GENRES = 28
MOST_COUNTRIES = 12
SMALLEST_SPREAD = 0.05
# A damping is a number of imaginary average observations, which pull a mean of few toward zero.
ATTRIBUTE_DAMPING = 3
HISTORY_DAMPING = 2
GROUP_DAMPING = 5


@dataclass(frozen=True)
class ColumnStats:
    """What a Scaler is fitted to. They add up over shards."""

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
    def fit(cls, stats: ColumnStats) -> Self:
        centre = stats.sums / stats.count
        spread = np.sqrt(np.maximum(stats.squares / stats.count - centre**2, SMALLEST_SPREAD**2))
        return cls(stats.lowest, stats.highest, centre.astype(np.float32), spread.astype(np.float32))

    def apply(self, table: Floats) -> Floats:
        """The first column of the result is the intercept's."""
        scaled = np.ones((len(table), 1 + table.shape[1]), np.float32)
        scaled[:, 1:] = (table.clip(self.lowest, self.highest) - self.centre) / self.spread
        return scaled


@dataclass(frozen=True)
class MemberEncoder:
    """Turns the films that members have watched into their standardised features."""

    embeddings: Embeddings
    film_attributes: Floats
    scaler: Scaler

    def encode(self, watched: Matrix) -> Floats:
        raw = raw_member_features(watched, self.embeddings, self.film_attributes)
        return standardise_members(raw, np.diff(watched.indptr), self.scaler)


def film_attributes(facts: FilmFacts, counts: NDArray[np.int64]) -> Floats:
    """Each film's age, popularity and genres, less the mean over all ratings."""
    return centred(columns(log_ages(facts), log_counts(counts), indicators(facts.genres, counts, MOST_GENRES)), counts)


def raw_member_features(watched: Matrix, embeddings: Embeddings, attributes: Floats) -> Floats:
    """Each member's embedding, how many films they have watched, and those films' mean attributes."""
    counts = np.diff(watched.indptr).astype(np.float32)
    means = watched @ attributes / (counts + ATTRIBUTE_DAMPING)[:, None]
    return columns(embeddings.of_members(watched), np.log1p(counts), means)


def standardise_members(raw: Floats, counts: NDArray[np.int64], scaler: Scaler) -> Floats:
    scaled = scaler.apply(raw)
    # A history of one or two films says less than its features claim.
    scaled[:, 1:] *= (counts / (counts + HISTORY_DAMPING)).astype(np.float32)[:, None]
    return scaled


def film_features(totals: FilmTotals, site_mean: float, embeddings: Embeddings, facts: FilmFacts) -> Floats:
    counts, deviations = totals.raters, totals.stars - site_mean * totals.raters
    usual_activity = totals.rater_activity.sum() / max(counts.sum(), 1)
    age, popularity = centred(columns(log_ages(facts), log_counts(counts)), np.sign(counts)).T
    table = columns(
        embeddings.of_films(),
        indicators(facts.genres, counts, MOST_GENRES),
        indicators(facts.countries, counts, MOST_COUNTRIES),
        *(age, popularity, age * age, age * popularity, popularity * popularity),
        (totals.rater_activity + usual_activity) / (counts + 1),
        *(bias_of_others(group, deviations, counts) for group in film_groups(facts)),
    )
    return Scaler.fit(ColumnStats.of(table[counts > 0])).apply(table)


def bias_of_others(group: NDArray[np.int32], sums: NDArray[np.floating], counts: NDArray[np.int64]) -> Floats:
    """How far above the site's mean the other films of each film's group are rated."""
    weights, biases = counts / (counts + GROUP_DAMPING), sums / (counts + GROUP_DAMPING)
    return columns((np.bincount(group, biases)[group] - biases) / (np.bincount(group, weights)[group] - weights + 1))


def film_groups(facts: FilmFacts) -> NDArray[np.int32]:
    """Two rows: each film's series and its first director. No number is in both.

    A film with no director is alone in its group.
    """
    directors = facts.directors
    director = np.arange(len(facts)) + directors.count
    known = np.diff(directors.starts) > 0
    director[known] = directors.labels[directors.starts[:-1][known]]
    return np.array([facts.series, director + facts.series.max(initial=0) + 1], np.int32)


def indicators(labels: Labels, counts: NDArray[np.int64], most: int) -> Floats:
    """A one-hot column for each of the `most` labels whose films have the most ratings."""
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


def log_counts(counts: NDArray[np.int64]) -> Floats:
    return columns(np.log(counts.clip(1)))


def centred(table: Floats, weights: NDArray[np.integer]) -> Floats:
    return columns(table - weights @ table / max(weights.sum(), 1))


def columns(*parts: NDArray[np.floating]) -> Floats:
    return np.concatenate([part if part.ndim == 2 else part[:, None] for part in parts], axis=1, dtype=np.float32)
