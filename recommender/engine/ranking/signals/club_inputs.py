"""What the club signal knows of a film, and of a member and a film, with the default weight of each."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.engine.data import DAY, UNDATED, UNSCORED, YEAR, FilmFacts, Floats, Labels, Marks
from recommender.engine.ranking.histories import LIKING, Films
from recommender.engine.ranking.matrices import compact
from recommender.engine.ranking.signals.renown import fame_and_regard, years_out

FADING_DAYS = (14, 60, 365)
FILM_WEIGHTS = {
    "count": 0.4,
    "count_for_fame": 0.6,  # the count again, where the catalogue gives no fame
    "heat_14": 0.2,
    "heat_60": 0.5,
    "heat_365": 0.5,
    "debut": 1.8,  # the club has only just found it
    "late_count": 0.4,  # members still catch up on it, years after it came out
    "stars": 1.1,
    "director_stars": 0.5,  # of the director's other films
    "age": -0.7,
    "fresh": 0.8,
    "fame": 0.8,
    "regard": 0.4,
    "unmarked": 0.3,
}
PAIR_WEIGHTS = {
    "genres": 1.0,
    "countries": 0.4,
    "themes": 0.5,
    "directors": 0.5,
    "cast": 0.1,
    "series": 0.3,
    "lag_by_age": 0.9,
    "lag_by_count": 0.2,
}
INPUTS = (*FILM_WEIGHTS, *PAIR_WEIGHTS)
KINDS = ("genres", "countries", "themes")
DEFAULT_WEIGHTS = np.array([*FILM_WEIGHTS.values(), *PAIR_WEIGHTS.values()], np.float32)
STARS_DAMPING, DIRECTOR_DAMPING, TASTE_DAMPING, LAG_DAMPING = 2, 4, 10, 3
USUAL_STARS = 4
DEBUT_DAYS = 90
LATE_AGE = np.log1p(2)
OLD_MARK_WEIGHT = 0.05  # what is left of a mark in a member's taste after many years


@dataclass(frozen=True)
class Traits:
    """What the catalogue says of each film."""

    kinds: tuple[sparse.csr_array, ...]  # films by each of KINDS; each film's labels add up to 1
    names: tuple[sparse.csr_array, ...]  # films by directors, cast and series
    years: Floats
    fame: Floats
    regard: Floats
    catalogued: NDArray[np.bool_]  # on the site whether or not anybody marks it

    @classmethod
    def of(cls, facts: FilmFacts) -> Self:
        count = len(facts)
        series = Labels.from_pairs(np.arange(count), facts.series, film_count=count)

        def matrix(labels: Labels | None, *, shared: bool) -> sparse.csr_array:
            labels = labels or Labels.from_pairs([], [], film_count=count)
            sizes = np.diff(labels.starts)
            values = 1 / sizes.repeat(sizes) if shared else np.ones(len(labels.labels))
            return compact(sparse.csr_array((values, labels.labels, labels.starts), (count, labels.count)))

        return cls(
            tuple(matrix(labels, shared=True) for labels in (facts.genres, facts.countries, facts.themes)),
            tuple(matrix(labels, shared=False) for labels in (facts.directors, facts.cast, series)),
            facts.release_years(),
            *fame_and_regard(facts),
            np.zeros(count, np.bool_) if facts.fame is None else facts.fame > 0,
        )

    def ages(self, films: Films | slice, moments: NDArray[np.int64] | int) -> Floats:
        return np.log1p(years_out(self.years[films], moments))


@dataclass(frozen=True)
class Mood:
    """The club at one moment."""

    table: Floats  # films by FILM_WEIGHTS
    tastes: tuple[Floats, ...]  # for each of `Traits.kinds`, each label's share of what the club likes
    usual_age: float  # of a film when a member gets to it

    @classmethod
    def at(cls, moment: int, marks: Marks, traits: Traits) -> Self:
        def total(weights: NDArray[np.floating] | NDArray[np.bool_] | None) -> NDArray[np.float64]:
            return np.bincount(marks.films, weights, len(traits.years)).astype(np.float64)

        liking, rated = LIKING[marks.scores], marks.scores > UNSCORED
        dated = (marks.moments != UNDATED) & (marks.moments <= moment)
        days = np.where(dated, (moment - marks.moments) / DAY, np.inf)
        ages, ages_when_marked = traits.ages(slice(None), moment), traits.ages(marks.films, marks.moments)
        unmarked, count = total(None) == 0, np.log1p(total(liking))
        columns = {"age": ages, "fresh": np.exp(-np.expm1(ages)), "fame": traits.fame, "regard": traits.regard}
        columns |= {"unmarked": unmarked, "count": count, "count_for_fame": count * ~traits.catalogued}
        columns["late_count"] = np.log1p(total(liking * dated * (ages_when_marked > LATE_AGE)))

        # Filling in old films by the dozen is no trend.
        visits = visit_numbers(marks)
        news = liking / np.sqrt(np.bincount(visits)[visits])
        columns |= {f"heat_{span}": np.log1p(total(news * np.exp(-days / span))) for span in FADING_DAYS}
        days_known = np.where(unmarked, np.inf, 0)
        np.maximum.at(days_known, marks.films, days)
        columns["debut"] = np.exp(-days_known / DEBUT_DAYS)

        ratings, stars = total(rated), total(rated * (marks.stars - USUAL_STARS))
        columns["stars"] = stars / (ratings + STARS_DAMPING)
        directors = traits.names[0]
        excess = stars - ratings * stars.sum() / max(ratings.sum(), 1)
        columns["director_stars"] = of_others(directors, excess) / (of_others(directors, ratings) + DIRECTOR_DAMPING)
        table = np.stack([columns[name] for name in FILM_WEIGHTS], axis=1, dtype=np.float32)

        lately = liking * (np.exp(-days * DAY / YEAR) + OLD_MARK_WEIGHT)
        counts = [total(lately) @ kind + 1 for kind in traits.kinds]
        tastes = tuple((count / count.sum()).astype(np.float32) for count in counts)
        return cls(table, tastes, float((lately * dated) @ ages_when_marked / (lately @ dated + 1e-6)))

    def merits(self, weights: Floats) -> Floats:
        """Every film's score for a member of whom nothing is known."""
        return self.table @ weights[: len(FILM_WEIGHTS)]

    def estimates(self, traits: Traits, marks: Marks, weights: Floats) -> Floats:
        """Rows by all films: the score without the inputs of `Traits.names`, which are the slow ones."""
        weight, (lifts, lags) = dict(zip(INPUTS, weights, strict=True)), self.leanings(traits, marks)
        scores: Floats = self.merits(weights) + lags * sum(weight[name] * by for name, by in self.by_lag.items())
        for name, kind, lift in zip(KINDS, traits.kinds, lifts, strict=True):
            scores += (kind @ (weight[name] * lift).T).T
        return scores

    def inputs(self, traits: Traits, marks: Marks, candidates: Films) -> Floats:
        """Rows by candidates by INPUTS."""
        films, places = np.unique(candidates, return_inverse=True)
        pairs = np.arange(len(marks))[:, None], places.reshape(candidates.shape)
        lifts, lags = self.leanings(traits, marks)
        liking = marks.to_matrix(len(self.table), LIKING[marks.scores])
        columns = list(self.table[candidates].transpose(2, 0, 1))
        columns += [(kind[films] @ lift.T).T[pairs] for kind, lift in zip(traits.kinds, lifts, strict=True)]
        columns += [np.log1p((names[films] @ (liking @ names).toarray().T).T[pairs]) for names in traits.names]
        columns += [lags * values[candidates] for values in self.by_lag.values()]
        return np.stack(columns, axis=2, dtype=np.float32)

    def leanings(self, traits: Traits, marks: Marks) -> tuple[list[Floats], Floats]:
        """How each row differs from the club: its log lifts for each of `Traits.kinds`, and its lag.

        Some members see films as they come out, and others catch up on the classics. The latter lag.
        """
        rows = marks.rows
        latest = marks.moments[marks.starts[1:][rows] - 1]
        lately = LIKING[marks.scores] * (np.exp((marks.moments - latest) / YEAR) + OLD_MARK_WEIGHT).astype(np.float32)
        recent, lifts = marks.to_matrix(len(self.table), lately), []
        for kind, usual in zip(traits.kinds, self.tastes, strict=True):
            own = (recent @ kind).toarray()
            lifts.append(np.log((own / usual + TASTE_DAMPING) / (own.sum(axis=1, keepdims=True) + TASTE_DAMPING)))
        dated = lately * (marks.moments != UNDATED)
        excess = dated * (traits.ages(marks.films, marks.moments) - self.usual_age)
        lags = np.bincount(rows, excess, len(marks)) / (np.bincount(rows, dated, len(marks)) + LAG_DAMPING)
        return lifts, lags[:, None].astype(np.float32)

    @property
    def by_lag(self) -> dict[str, Floats]:
        """What a member's lag is multiplied by, for every film."""
        count, age = (self.table[:, INPUTS.index(name)] for name in ("count", "age"))
        return {"lag_by_age": age - np.float32(self.usual_age), "lag_by_count": count}


def of_others(labels: sparse.csr_array, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each film, the sum of `values` over the other films with its labels."""
    return np.asarray(labels @ (values @ labels) - np.diff(labels.indptr) * values)


def visit_numbers(marks: Marks) -> NDArray[np.intp]:
    """The marks that one member made on one day share a number, from 1 up."""
    return np.cumsum((np.diff(marks.rows, prepend=-1) != 0) | (np.diff(marks.moments // DAY, prepend=0) != 0))
