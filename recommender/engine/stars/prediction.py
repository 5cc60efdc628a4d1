"""Fold members in from their histories, and score them against films."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from recommender.engine.data import MAX_STARS, MIN_STARS, Marks
from recommender.engine.kernels.simd import LANES, Floats
from recommender.engine.rows import NONE, check_range
from recommender.engine.stars.groups import GroupIndex
from recommender.engine.stars.kernels import SUMS_WIDTH, dot_pairs, multiply, solve_rows, sum_products
from recommender.engine.stars.leanings import Leanings, fit_leanings, leanings_for_pairs
from recommender.engine.stars.model import StarsModel
from recommender.engine.threads import map_blocks
from recommender.engine.viewings import watched

MEMBERS_PER_BLOCK = 1024


@dataclass(frozen=True)
class UserFactors:
    """All that scoring needs to know of some members, in the order of their histories."""

    vectors: Floats  # members by summary_width
    leanings: Leanings

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: ArrayLike) -> Self:
        """These rows, in this order."""
        rows = np.asarray(rows, np.intp)
        return type(self)(self.vectors[rows], self.leanings.take(rows))


@dataclass(frozen=True)
class Shelf:
    """Some films, arranged for scoring them all for member after member."""

    rows: Floats  # each film's summary, traits and stars
    groups: GroupIndex

    @classmethod
    def of(cls, model: StarsModel, films: NDArray[np.intp]) -> Self:
        rows = np.hstack([model.summaries[films], *model.traits[:, films], model.film_stars[films, None]])
        return cls(rows, GroupIndex.of(model.groups[:, films]))

    def score(self, user_factors: UserFactors, stars: Floats) -> None:
        """Write unclipped `stars`, films by lanes, for up to LANES members."""
        ones = np.ones((len(user_factors), 1), np.float32)
        multiply(self.rows, np.concatenate([user_factors.vectors, *user_factors.leanings.traits, ones], axis=1), stars)
        user_factors.leanings.groups.add_to_table(self.groups, stars)


def predict_stars(
    model: StarsModel, histories: Marks, rows: ArrayLike, films: ArrayLike, *, workers: int = 1
) -> NDArray[np.float64]:
    """Stars for each pair of a row of `histories` and a film. Only the rows that are asked about are folded in."""
    rows, films = _checked_pairs(model, rows, films, len(histories))
    asked, places = np.unique(rows, return_inverse=True)
    order = np.argsort(places, kind="stable")
    places, films, stars = places[order], films[order], np.empty(len(order))

    def predict_block(start: int, stop: int) -> None:
        pairs = slice(*np.searchsorted(places, [start, stop]))
        user_factors = fold_in_users(model, histories.take(asked[start:stop]))
        stars[order[pairs]] = stars_for_pairs(model, user_factors, places[pairs] - start, films[pairs])

    map_blocks(predict_block, len(asked), block=MEMBERS_PER_BLOCK, workers=workers)
    return stars


def fold_in_users(model: StarsModel, histories: Marks) -> UserFactors:
    """It takes a few kilobytes a row, so give it everyone in blocks."""
    check_range("film", histories.films, len(model.film_stars))
    rated, seen = histories.rated(), watched(histories)
    stars = rated.scores * np.float32(0.5)
    facts = model.member_facts.describe(model.directions, seen.starts, seen.films)
    vectors = _solve_under_samples(model, rated, stars - np.float32(model.mean), facts) @ model.summary_basis
    explained = model.film_stars.take(rated.films) + dot_pairs(vectors, model.summaries, rated.rows, rated.films)
    return UserFactors(vectors, fit_leanings(model, rated, stars - explained))


def stars_for_pairs(
    model: StarsModel, user_factors: UserFactors, rows: ArrayLike, films: ArrayLike
) -> NDArray[np.float64]:
    """Stars for each pair of a row of `tastes` and a film."""
    rows, films = _checked_pairs(model, rows, films, len(user_factors))
    stars = model.film_stars[films] + dot_pairs(user_factors.vectors, model.summaries, rows, films)
    stars += leanings_for_pairs(model, user_factors.leanings, rows, films)
    return stars.clip(MIN_STARS, MAX_STARS).astype(np.float64)


def _solve_under_samples(model: StarsModel, rated: Marks, values: Floats, facts: Floats) -> Floats:
    """Each member's expected bias and factors under each sample, end to end."""
    samples, count, pseudo_ratings = model.samples, len(rated), model.config.noise_pseudo_ratings
    shifts = facts @ (samples.member_weights @ samples.member_precisions)
    means, sums = np.empty((count, len(shifts), LANES), np.float32), np.empty((count, SUMS_WIDTH), np.float32)
    # A draw serves only to measure the member's noise. Every member gets the same normals, so rows are independent.
    normals = np.tile(np.array([1, -1], np.float32), (count, LANES // 2))
    evidence = (rated.lengths + pseudo_ratings).astype(np.float32)
    noise_precisions = np.full(count, samples.noise_precisions[0])
    for sample, typical_precision in enumerate(samples.noise_precisions):
        sum_products(rated.starts, rated.films, values, samples.features[sample], samples.offsets[sample], NONE, sums)
        means[:, sample], _, errors = solve_rows(
            sums, noise_precisions, samples.member_precisions[sample], shifts[sample], normals, normals, 0.0
        )
        noise_precisions = evidence / (errors + pseudo_ratings / typical_precision)
    return means.reshape(count, len(shifts) * LANES)


def _checked_pairs(
    model: StarsModel, rows: ArrayLike, films: ArrayLike, row_count: int
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    rows, films = np.ascontiguousarray(rows, np.int32), np.ascontiguousarray(films, np.int32)
    if rows.shape != films.shape:
        raise ValueError(f"Pairs need as many rows as films, not {len(rows)} and {len(films)}.")
    check_range("row", rows, row_count)
    check_range("film", films, len(model.film_stars))
    return rows, films
