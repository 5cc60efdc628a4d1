"""Small simulated sites with plain tastes: film f belongs to taste f % TASTES, and low columns are the famous ones."""

from typing import NamedTuple

import numpy as np

from recommender.engine.data import DAY, FilmFacts, Labels, Marks, TrainingSet
from recommender.engine.ranking import RankingModel, explain, recommend_films, train_ranking
from recommender.engine.stars import StarsModel, train_stars

NOW = 1_800_000_000
LONG_AGO = NOW - 3000 * DAY
TASTES, FILMS = 4, 400


class Trained(NamedTuple):
    ranking: RankingModel
    stars: StarsModel

    def rank(self, histories, *, limit=10, just_rated=False, **options):
        return recommend_films(self.ranking, self.stars, histories, just_rated=just_rated, limit=limit, **options)

    def explain(self, histories, *, just_rated=False, now=NOW, **options):
        """The suggestions and their reasons."""
        found = self.rank(histories, just_rated=just_rated, **options)
        return found, explain(self.ranking, histories, found.films, just_rated=just_rated, now=now)

    def score(self, history, film, **options):
        allowed = np.arange(self.ranking.signals.film_count) == film
        return self.rank(history, limit=1, allowed=allowed, include_wished=True, **options).scores[0, 0]


def trained(data):
    return Trained(train_ranking(data), train_stars(data))


def facts(count, *, genres=(), directors=(), countries=(), years=None, series=None):
    """Labels are (film, label) pairs."""

    def labels(pairs):
        return Labels.from_pairs([film for film, _ in pairs], [label for _, label in pairs], film_count=count)

    return FilmFacts(
        np.zeros(count, np.int16) if years is None else np.array(years, np.int16),
        labels(genres),
        labels(directors),
        labels(countries),
        np.array(range(count) if series is None else series, np.int32),
    )


def random_facts(count, seed=0):
    """They say nothing of taste."""
    rng = np.random.default_rng(seed)

    def pairs(labels, most):
        return [(film, label) for film in range(count) for label in set(rng.integers(labels, size=rng.integers(most)))]

    years = rng.integers(1950, 2020, count) * (rng.random(count) < 0.9)
    series = rng.integers(count * 3 + 1, size=count)
    return facts(count, genres=pairs(8, 4), directors=pairs(90, 3), countries=pairs(6, 3), years=years, series=series)


def histories(*rows, moment=NOW - 3600, step=60):
    """Each row maps films to scores, oldest first."""
    marks = [(r, *mark, moment + step * n) for r, row in enumerate(rows) for n, mark in enumerate(row.items())]
    return Marks.from_columns(*np.array(marks, np.int64).reshape(-1, 4).T, row_count=len(rows))


def site(*rows, film_facts, **timing):
    return TrainingSet(histories(*rows, **timing), len(rows), film_facts, NOW)


def loving(films):
    return dict.fromkeys(films, 10)


def of_taste(taste, start, stop):
    return range(taste + TASTES * start, taste + TASTES * stop, TASTES)


def simulate(raters, *, until=LONG_AGO, seed=0):
    """Rater r mostly watches and loves taste r % TASTES, in sittings over one year."""
    rng = np.random.default_rng(seed)
    films, columns = np.arange(FILMS), []
    for rater in range(raters):
        appeal = np.where(films % TASTES == rater % TASTES, 12, 1) / (films + 30)
        seen = rng.choice(films, rng.integers(20, 50), replace=False, p=appeal / appeal.sum())
        rng.shuffle(seen)
        scores = np.where(seen % TASTES == rater % TASTES, 8, 3) + rng.integers(3, size=len(seen))
        moments = until - DAY * rng.choice(rng.integers(1, 365, 4), len(seen)) + 60 * np.arange(len(seen))
        columns.append([np.full(len(seen), rater), seen, scores, moments])
    return Marks.from_columns(*np.hstack(columns), row_count=raters)


def untidy(rows, film_count, *, most, seed=0):
    """Random histories with wishes, unscored and undated marks, equal moments and empty rows."""
    rng = np.random.default_rng(seed)
    lengths = rng.integers(min(most, film_count) + 1, size=rows)
    films = np.concatenate([np.zeros(0, int), *(rng.permutation(film_count)[:length] for length in lengths)])
    moments = rng.choice([0, NOW + DAY, *(NOW - rng.integers(90 * DAY, size=12))], len(films))
    scores = rng.integers(-1, 11, len(films))
    return Marks.from_columns(np.repeat(np.arange(rows), lengths), films, scores, moments, row_count=rows)


def untidy_site(rows, film_count, *, most, seed=0):
    marks = untidy(rows, film_count, most=most, seed=seed)
    marks = marks.take(np.flatnonzero(marks.lengths))
    return TrainingSet(marks, len(marks) // (1, 8)[seed % 2], random_facts(film_count, seed), NOW)
