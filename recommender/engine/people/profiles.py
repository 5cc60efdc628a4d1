"""Query profiles: a user's expected view of each comparison film. `docs/method-people.md` explains them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import UNSCORED, Floats, Marks, TrainingSet, starts_of
from recommender.engine.kernels.similarity import Raters, correlate
from recommender.engine.people.config import PeopleConfig
from recommender.engine.stars import FilmBlock, StarsModel, UserFactors
from recommender.engine.stars.embeddings import orthonormal

MARKED_WEIGHT = 0.5
POPULARITY_WEIGHT = 0.02
OWN_RATING_SHARE = 0.5  # of a user's preference for a film that they rated; the rest is the prediction
HISTORY_DAMPING = 3.0
UNSCORED_EVIDENCE = 0.2  # what a wish or a mark without a score counts for, where a rating counts for 1
MEAN_DAMPING = 1.0


@dataclass(frozen=True)
class ComparisonFilms:
    """The most marked films, on which tastes are compared."""

    positions: NDArray[np.uint16]  # of each catalogue film among them, or their number if it is not one of them
    block: FilmBlock
    basis: Floats  # orthonormal embeddings: projecting a history onto them gives the films likely to be watched
    popularity: Floats  # the share of raters who marked each

    @classmethod
    def of(cls, data: TrainingSet, stars: StarsModel, config: PeopleConfig) -> Self:
        film_count, embeddings = len(data.facts), stars.embeddings
        parts = np.split(data.marks.films, [data.marks.starts[data.member_count]])
        by_members, by_others = (np.bincount(part, minlength=film_count) for part in parts)
        # Members' own films come first, so that reference ratings cannot crowd them out.
        films = np.lexsort((-by_others, -by_members))[: config.comparison_films]
        positions = np.full(film_count, len(films), np.uint16)
        positions[films] = np.arange(len(films))
        basis, _ = orthonormal(embeddings.singular_vectors[films] / embeddings.film_scales[films, None])
        popularity = (by_members + by_others)[films] / max(len(data.marks), 1)
        return cls(positions, FilmBlock.of(stars, films), basis, popularity.astype(np.float32))

    def __len__(self) -> int:
        return len(self.popularity)

    def select(self, marks: Marks) -> Marks:
        """Only the marks of these films, with each film's position in place of its number."""
        positions = self.positions.take(marks.films)
        renumbered, keep = replace(marks, films=positions.astype(np.int32)), positions < len(self)
        return renumbered if keep.all() else renumbered.where(keep)

    def select_ratings(self, rated: Marks, site_mean: float) -> Raters:
        # The mean is damped, so that someone who gives only top marks is seen to like those films.
        totals = np.diff(starts_of(rated.scores)[rated.starts]) / 2
        means = (totals + MEAN_DAMPING * site_mean) / (rated.lengths + MEAN_DAMPING)
        kept = self.select(rated)
        return Raters(kept.starts, kept.films.astype(np.uint16), kept.scores.astype(np.uint8), means.astype(np.float32))


@dataclass(frozen=True)
class QueryProfiles:
    weights: Floats  # users by comparison films: how likely they are to watch it
    preferences: Floats  # the same shape: their stars for it, less their weighted mean
    confidences: Floats  # for each user, from 0 for an empty history toward 1

    @classmethod
    def of(cls, histories: Marks, user_factors: UserFactors, films: ComparisonFilms) -> Self:
        marks = films.select(histories)
        rows, rated = marks.rows, marks.scores > UNSCORED
        cells = rows.astype(np.intp) * len(films) + marks.films

        weights = marks.to_matrix(len(films)) @ films.basis @ films.basis.T
        weights.clip(0, 1, out=weights)
        weights += POPULARITY_WEIGHT * films.popularity
        weights.put(cells, MARKED_WEIGHT)

        stars = films.block.score(user_factors)
        predicted = stars.take(cells)
        stars.put(cells, predicted + OWN_RATING_SHARE * (marks.stars - predicted) * rated)
        stars -= (np.vecdot(weights, stars) / (weights.sum(axis=1) + 1e-9))[:, None]

        evidence = np.bincount(rows, np.where(rated, 1, UNSCORED_EVIDENCE), len(marks))
        return cls(weights, stars, (evidence / (evidence + HISTORY_DAMPING)).astype(np.float32))

    def similarities(self, raters: Raters, rows: NDArray[np.int32]) -> Floats:
        """From -1 to 1: these rows of `raters` by the users."""
        return correlate(self.weights, self.preferences, self.confidences, raters, rows)
