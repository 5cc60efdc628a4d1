"""Candidates from the niches of a member's own films, in proportion. A niche is a country, a genre and an era.

Ratings from elsewhere may know nothing of a niche, such as this decade's Chinese comedies. The catalogue does.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.engine.data import DAY, Floats, Labels
from recommender.engine.ranking.histories import Films, Histories
from recommender.engine.ranking.matrices import compact
from recommender.engine.ranking.signals.base import Family, Seeds, Signal, Training
from recommender.engine.rows import places_in_runs, rows_of

FILMS_PER_NICHE = 30
REGARD_PER_FAME = 0.7
NOW_IN_YEARS, ERA_LENGTH = 20, 0.25


def eras_of(training: Training) -> Floats:
    """The logarithm of a film's age, so that ten years count for more lately than long ago. NaN if it is unknown."""
    years, this_year = training.data.facts.years, 1970 + training.statistics.newest / DAY / 365.25
    return np.where(years > 0, np.log1p(np.maximum(this_year - years, 0) / NOW_IN_YEARS), np.nan).astype(np.float32)


def rarest(labels: Labels) -> NDArray[np.int64]:
    """A number for each film's rarest label, or 0 if it has none."""
    ranks = np.argsort(np.argsort(-np.bincount(labels.labels), kind="stable")) + 1
    found = np.zeros(len(labels.starts) - 1, np.int64)
    np.maximum.at(found, rows_of(labels.starts), ranks[labels.labels])
    return found


@dataclass(frozen=True)
class Niches(Signal):
    family = Family.NICHES

    niches: NDArray[np.int32]  # of each film
    best: sparse.csr_array  # niches by films: 1 for the one that the catalogue thinks most of, then 1/2, 1/3...

    @classmethod
    def fit(cls, training: Training) -> Self:
        facts = training.data.facts
        if facts.fame is None or facts.regard is None or not facts.fame.any():
            return cls(np.zeros(len(facts), np.int32), sparse.csr_array(np.zeros((1, len(facts)), np.float32)))
        eras = np.nan_to_num(eras_of(training) // ERA_LENGTH + 1).astype(np.int64)
        keys = (eras * (facts.genres.count + 1) + rarest(facts.genres)) * (facts.countries.count + 1)
        distinct, niches = np.unique(keys + rarest(facts.countries), return_inverse=True)
        films = np.flatnonzero(facts.fame)
        films = films[np.lexsort((-(facts.regard + REGARD_PER_FAME * facts.fame)[films], niches[films]))]
        places = places_in_runs(niches[films])
        films, places = films[places < FILMS_PER_NICHE], places[places < FILMS_PER_NICHE]
        best = sparse.csr_array((1 / (places + 1), (niches[films], films)), (len(distinct), len(facts)))
        return cls(niches.astype(np.int32), compact(best))

    def compute_features(self, histories: Histories, candidates: Films) -> dict[str, Floats]:
        return {}

    def add_candidate_scores(self, seeds: Seeds, scores: Floats) -> None:
        """The highest of these share the places among the niches as D'Hondt's method shares seats among parties."""
        marks, shape = seeds.marks, (len(scores), self.best.shape[0])
        votes = sparse.csr_array((seeds.whole + seeds.recent, self.niches[marks.films], marks.starts), shape)
        scores += (votes @ self.best).toarray()
