"""What is known of a member or a film before looking at its own scores. Prior means are regressions on these."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import UNKNOWN_YEAR, FilmFacts, Labels, Marks
from recommender.engine.directions import Directions, sum_rows, watched
from recommender.engine.stars.kernels import Floats

MOST_GENRES = 28
MOST_COUNTRIES = 12
SMALLEST_SPREAD = 0.05
HABIT_DAMPING = 3
HISTORY_DAMPING = 2
GROUP_DAMPING = 5


@dataclass(frozen=True)
class Scaler:
    """Standardises columns, and never goes beyond the range that it was fitted on."""

    lowest: Floats
    highest: Floats
    centre: Floats
    spread: Floats

    @classmethod
    def fit(cls, table: Floats) -> Self:
        if not len(table):
            table = np.zeros((1, table.shape[1]), np.float32)
        centre, spread = table.mean(0, np.float64), np.maximum(table.std(0), SMALLEST_SPREAD)
        return cls(table.min(0), table.max(0), centre.astype(np.float32), spread)

    def apply(self, table: Floats) -> Floats:
        """The first column of the result is the intercept's."""
        scaled = np.ones((len(table), 1 + table.shape[1]), np.float32)
        scaled[:, 1:] = (table.clip(self.lowest, self.highest) - self.centre) / self.spread
        return scaled


@dataclass(frozen=True)
class MemberFacts:
    """A member's place among the directions, how much they have seen, and the ages, fame and genres of those films."""

    habits: Floats  # each film's age, fame and genres, less the mean over all marks
    scaler: Scaler

    @classmethod
    def fit(cls, marks: Marks, directions: Directions, facts: FilmFacts, counts: NDArray[np.int64]) -> Self:
        habits = centred(columns(log_ages(facts), fame(counts), indicators(facts.genres, counts, MOST_GENRES)), counts)
        return cls(habits, Scaler.fit(_describe_members(marks, directions, habits)))

    def describe(self, histories: Marks, directions: Directions) -> Floats:
        scaled = self.scaler.apply(_describe_members(histories, directions, self.habits))
        # A history of one or two films says less than its facts claim.
        counts = watched(histories).lengths
        scaled[:, 1:] *= (counts / (counts + HISTORY_DAMPING))[:, None]
        return scaled


def _describe_members(histories: Marks, directions: Directions, habits: Floats) -> Floats:
    seen = watched(histories)
    sums = np.zeros((len(seen), habits.shape[1]), np.float32)
    sum_rows(seen.starts, seen.films, np.ones(len(habits), np.float32), habits, sums)
    counts = seen.lengths
    return columns(directions.place_members(seen), np.log1p(counts), sums / (counts + HABIT_DAMPING)[:, None])


def describe_films(rated: Marks, values: Floats, directions: Directions, facts: FilmFacts) -> Floats:
    """`values` are the ratings less the site's mean."""
    counts = np.bincount(rated.films, minlength=len(facts))
    sums = np.bincount(rated.films, values, len(facts)).astype(np.float64)
    raters_fame = np.bincount(rated.films, np.log1p(rated.lengths)[rated.rows], len(facts))
    typical_fame = raters_fame.sum() / max(counts.sum(), 1)
    age, known = centred(columns(log_ages(facts), fame(counts)), np.sign(counts)).T
    table = columns(
        directions.place_films(),
        indicators(facts.genres, counts, MOST_GENRES),
        indicators(facts.countries, counts, MOST_COUNTRIES),
        *(age, known, age * age, age * known, known * known),
        (raters_fame + typical_fame) / (counts + 1),
        *(standing_of_others(group, sums, counts) for group in film_groups(facts)),
    )
    return Scaler.fit(table[counts > 0]).apply(table)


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
    films = np.repeat(np.arange(len(counts)), np.diff(labels.starts))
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
