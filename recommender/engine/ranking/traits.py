"""Genres, eras, directors, countries and series as one list of weighted traits per film.

Two films are alike, within a kind of trait, by the dot product of their weights.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.engine.data import UNKNOWN_YEAR, FilmFacts, Labels
from recommender.engine.rows import Rows, places_in_runs, rows_of

KIND_COUNT = 5
GENRE, ERA, DIRECTOR, COUNTRY, SERIES = range(KIND_COUNT)
# How much each kind counts where one figure of likeness is needed.
IMPORTANCE = np.array([1.0, 0.4, 1.5, 0.7, 1.0], np.float32)
ERA_YEARS = 6
EXAMPLES_PER_TRAIT = 120

Entries = tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]  # film, trait, weight


@dataclass(frozen=True)
class Traits:
    of_films: Rows
    examples: Rows  # of each trait, its most marked films
    kinds: NDArray[np.int32]
    series: NDArray[np.int32]

    def likeness(self, film: int) -> NDArray[np.float32]:
        """How much every film's facts resemble this one's."""
        traits, weights = self.of_films.row(film)
        wanted = np.zeros(len(self.kinds), np.float32)
        wanted[traits] = weights * IMPORTANCE[self.kinds[traits]]
        rows = self.of_films
        table = sparse.csr_array(
            (rows.values, rows.columns, rows.starts.astype(np.int32)), shape=(len(self.series), len(self.kinds))
        )
        return np.asarray(table @ wanted, np.float32)


def list_traits(facts: FilmFacts, counts: NDArray[np.float32]) -> Traits:
    parts = [
        genre_entries(facts.genres),
        era_entries(facts.years),
        unit_length(*label_pairs(facts.directors), np.ones(len(facts.directors.labels))),
        country_entries(facts.countries),
        series_entries(facts.series),
    ]
    sizes = [traits.max(initial=-1) + 1 for _, traits, _ in parts]
    kinds = np.repeat(np.arange(KIND_COUNT, dtype=np.int32), sizes)
    films, traits, weights = (np.concatenate(column) for column in zip(*parts, strict=True))
    traits += np.repeat(np.cumsum(sizes) - sizes, [len(part[0]) for part in parts])

    by_film = np.argsort(films, kind="stable")
    by_trait = np.lexsort((-counts[films], traits))
    by_trait = by_trait[places_in_runs(traits[by_trait]) < EXAMPLES_PER_TRAIT]
    return Traits(
        of_films=Rows.from_sorted(films[by_film], traits[by_film], weights[by_film], row_count=len(facts)),
        examples=Rows.from_sorted(traits[by_trait], films[by_trait], weights[by_trait], row_count=len(kinds)),
        kinds=kinds,
        series=facts.series,
    )


def label_pairs(labels: Labels) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    return rows_of(labels.starts), labels.labels.astype(np.intp)


def unit_length(films: NDArray[np.intp], traits: NDArray[np.intp], weights: NDArray[np.float64]) -> Entries:
    return films, traits, weights / np.sqrt(np.bincount(films, weights**2)[films])


def genre_entries(genres: Labels) -> Entries:
    """A rare genre says more than a common one."""
    films, traits = label_pairs(genres)
    return unit_length(films, traits, np.log1p(len(genres.starts) / np.bincount(traits)[traits]))


def country_entries(countries: Labels) -> Entries:
    """The country that most films come from says next to nothing."""
    films, traits = label_pairs(countries)
    rarity = 1 - np.bincount(traits)[traits] / (len(np.unique(films)) + 1)
    return films, traits, rarity / np.sqrt(np.bincount(films)[films])


def era_entries(years: NDArray[np.int16]) -> Entries:
    """A film belongs partly to the era before its year and partly to the one after, so that eras have no edges."""
    films = np.flatnonzero(years > UNKNOWN_YEAR)
    era, into = np.divmod(years[films].astype(np.intp), ERA_YEARS)
    later = (into + 0.5) / ERA_YEARS
    return unit_length(np.tile(films, 2), np.concatenate([era, era + 1]), np.concatenate([1 - later, later]))


def series_entries(series: NDArray[np.int32]) -> Entries:
    films = np.flatnonzero(np.bincount(series)[series] > 1)
    return films, np.unique(series[films], return_inverse=True)[1], np.ones(len(films))
