"""Content-based similarity: genres, themes, eras, people, countries and series. It reaches unmarked films.

Each film is a sparse vector of traits. Two films are alike, in one kind of trait, by the dot product of their vectors.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.engine.data import UNKNOWN_YEAR, FilmFacts, Floats, Labels, Marks
from recommender.engine.kernels.history_sums import Csr, sum_traits
from recommender.engine.ranking.histories import Films, Histories, View
from recommender.engine.ranking.matrices import arrays, compact, largest_per_row, pair_scores
from recommender.engine.ranking.signals.base import Family, Seeds, Signal, Similarity, Training, normalise, wanted_sums
from recommender.engine.ranking.signals.cold_start import STAND_IN, ColdStart
from recommender.engine.ranking.signals.renown import renown_of
from recommender.engine.rows import rows_of
from recommender.engine.threads import fast_kernel

ERA_YEARS = 6
EXAMPLES_PER_TRAIT = 120
RENOWN_TILT = 0.15  # how far candidates lean to the films that the catalogue thinks most of

Entries = tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]  # films, traits, weights


def label_pairs(labels: Labels | None) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    if labels is None:
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    return rows_of(labels.starts), labels.labels.astype(np.intp)


def unit_length(films: NDArray[np.intp], traits: NDArray[np.intp], weights: NDArray[np.float64]) -> Entries:
    return films, traits, weights / np.sqrt(np.bincount(films, weights**2)[films])


def by_rarity(labels: Labels | None, film_count: int) -> Entries:
    """Weighted by inverse document frequency, as a rare label says more than a common one."""
    films, traits = label_pairs(labels)
    return unit_length(films, traits, np.log1p((film_count + 1) / np.bincount(traits)[traits]))


def genres(facts: FilmFacts) -> Entries:
    return by_rarity(facts.genres, len(facts))


def themes(facts: FilmFacts) -> Entries:
    return by_rarity(facts.themes, len(facts))


def cast(facts: FilmFacts) -> Entries:
    return by_rarity(facts.cast, len(facts))


def eras(facts: FilmFacts) -> Entries:
    """A film belongs partly to the era before its year and partly to the one after, so that eras have no edges."""
    films = np.flatnonzero(facts.years > UNKNOWN_YEAR)
    era, into = np.divmod(facts.years[films].astype(np.intp), ERA_YEARS)
    later = (into + 0.5) / ERA_YEARS
    return unit_length(np.tile(films, 2), np.concatenate([era, era + 1]), np.concatenate([1 - later, later]))


def directors(facts: FilmFacts) -> Entries:
    films, traits = label_pairs(facts.directors)
    return unit_length(films, traits, np.ones(len(films)))


def countries(facts: FilmFacts) -> Entries:
    """The country that most films come from says next to nothing."""
    films, traits = label_pairs(facts.countries)
    rarity = 1 - np.bincount(traits)[traits] / (len(np.unique(films)) + 1)
    return films, traits, rarity / np.sqrt(np.bincount(films)[films])


def series(facts: FilmFacts) -> Entries:
    films = np.flatnonzero(np.bincount(facts.series)[facts.series] > 1)
    return films, np.unique(facts.series[films], return_inverse=True)[1], np.ones(len(films))


class Kind(NamedTuple):
    entries: Callable[[FilmFacts], Entries]
    importance: float  # where one figure of likeness is needed: for candidates and similar films
    as_reason: float  # how good a reason it makes


GENRE = Similarity("genre", gain=5, averaged=True)
ERA = Similarity("era", gain=5, averaged=True)
DIRECTOR = Similarity("director", gain=5)
COUNTRY = Similarity("country", gain=5, averaged=True)
SERIES = Similarity("series", gain=5)
THEME = Similarity("theme", gain=10, averaged=True)
CAST = Similarity("cast", gain=5)
KINDS = {
    GENRE: Kind(genres, importance=1.0, as_reason=0.1),
    ERA: Kind(eras, importance=0.4, as_reason=0.0),
    DIRECTOR: Kind(directors, importance=1.5, as_reason=0.5),
    COUNTRY: Kind(countries, importance=0.7, as_reason=0.1),
    SERIES: Kind(series, importance=1.0, as_reason=1.0),
    THEME: Kind(themes, importance=1.0, as_reason=0.2),
    CAST: Kind(cast, importance=0.5, as_reason=0.2),
}


@dataclass(frozen=True)
class Content(Signal):
    family = Family.CONTENT
    sums = (
        GENRE.feature(View.WHOLE, 0.3, 0.1),
        GENRE.feature(View.LAST_8, 0.2, 0.5),
        GENRE.feature(View.OPINION, 0.2, 0.2),
        ERA.feature(View.WHOLE, 0.0, 0.0),
        ERA.feature(View.LAST_8, 0.3, 0.5),
        ERA.feature(View.SEASON, 0.3, 0.15),
        SERIES.feature(View.LAST_8, 0.15, 0.3),
        SERIES.feature(View.OPINION, 0.2, 0.3),
        DIRECTOR.feature(View.WHOLE, 0.3, 0.3),
        DIRECTOR.feature(View.OPINION, 0.2, 0.2),
        COUNTRY.feature(View.WHOLE, 0.5, 0.5),
        COUNTRY.feature(View.OPINION, 0.2, 0.2),
        THEME.feature(View.WHOLE, 0.5, 0.5),
        THEME.feature(View.OPINION, 0.2, 0.2),
        CAST.feature(View.WHOLE, 0.15, 0.15),
    )
    features = (*sums, STAND_IN)

    traits: sparse.csr_array  # films by traits
    reason_weights: Floats  # for each entry of `traits`, its value times its kind's `as_reason`
    kinds: NDArray[np.int32]  # each trait's place in KINDS
    importance: Floats  # of each trait
    examples: sparse.csr_array  # traits by films, with only each trait's best known films
    cold_start: ColdStart

    @classmethod
    def fit(cls, training: Training) -> Self:
        facts, blocks = training.data.facts, []
        for kind in KINDS.values():
            films, labels, weights = kind.entries(facts)
            blocks.append(sparse.csr_array((weights, (films, labels)), (len(facts), labels.max(initial=-1) + 1)))
        traits = compact(sparse.hstack(blocks))
        kinds = np.repeat(np.arange(len(KINDS), dtype=np.int32), [block.shape[1] for block in blocks])
        importance = np.array([kind.importance for kind in KINDS.values()], np.float32)[kinds]
        as_reason = np.array([kind.as_reason for kind in KINDS.values()], np.float32)[kinds]
        by_trait = compact(traits.T)
        cold_start = ColdStart.fit(training)
        renown = (renown_of(training) + cold_start.coldness * cold_start.promise)[by_trait.indices]
        by_trait.data *= np.exp(RENOWN_TILT * renown)
        examples = largest_per_row(by_trait, training.statistics.fame[by_trait.indices] + renown, EXAMPLES_PER_TRAIT)
        return cls(traits, traits.data * as_reason[traits.indices], kinds, importance, examples, cold_start)

    def compute_features(self, histories: Histories, candidates: Films) -> dict[str, Floats]:
        marks, wanted = histories.marks, wanted_sums(self.sums, list(KINDS))
        sums = sum_traits(arrays(self.traits), self.kinds, len(KINDS), marks, histories.weights, candidates, wanted)
        likenesses = normalise(self.sums, sums, histories)
        return likenesses | {STAND_IN.name: self.cold_start.stand_in(likenesses, candidates)}

    def add_candidate_scores(self, seeds: Seeds, scores: Floats) -> None:
        marks, weights = seeds.marks, seeds.whole + seeds.recent
        traits, examples = arrays(self.traits), arrays(self.examples)
        profile = np.zeros(len(self.importance), np.float32)
        _add_examples(traits, examples, self.importance, marks.starts, marks.films, weights, profile, scores)

    def contributions(self, marks: Marks, films: Films) -> Floats:
        weighted = self.traits.indptr, self.traits.indices, self.reason_weights
        return pair_scores(weighted, len(self.kinds), marks, films, right=arrays(self.traits))

    def similar_to(self, film: int) -> Floats:
        return np.asarray(self.traits @ (self.traits[[film]].toarray()[0] * self.importance))

    def similarities(self, films: NDArray[np.intp]) -> Floats:
        """These films by themselves."""
        traits = self.traits[films]
        return np.asarray((traits.multiply(self.importance) @ traits.T).toarray())


@fast_kernel
def _add_examples(
    traits: Csr,
    examples: Csr,
    importance: Floats,
    starts: NDArray[np.int64],
    films: Films,
    weights: Floats,
    profile: Floats,
    scores: Floats,
) -> None:
    """Sum each history into a profile of traits, and credit the examples of those traits."""
    trait_starts, trait_labels, trait_values = traits
    example_starts, example_films, example_values = examples
    for row in range(len(scores)):
        for mark in range(starts[row], starts[row + 1]):
            for entry in range(np.uint64(trait_starts[films[mark]]), np.uint64(trait_starts[films[mark] + 1])):
                profile[np.uint32(trait_labels[entry])] += weights[mark] * trait_values[entry]
        for trait in range(len(profile)):
            if profile[trait] > 0:
                # The fourth root keeps a long history's genres from burying its directors.
                weight = np.sqrt(np.sqrt(profile[trait])) * importance[trait]
                profile[trait] = 0
                for entry in range(np.uint64(example_starts[trait]), np.uint64(example_starts[trait + 1])):
                    scores[row, np.uint32(example_films[entry])] += weight * example_values[entry]
