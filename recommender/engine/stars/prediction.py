"""Fold-in, which finds a user's factors from their history with the films held fixed, and the stars that follow."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from recommender.engine.data import MAX_STARS, MIN_STARS, Floats, Marks, Matrix
from recommender.engine.kernels.regression import solve, sum_products
from recommender.engine.rows import check_range
from recommender.engine.stars.groups import add_group_effects, group_effects_for_pairs
from recommender.engine.stars.model import StarsModel
from recommender.engine.stars.residuals import dot_pairs, fit_residual_model
from recommender.engine.threads import map_blocks

MEMBERS_PER_BLOCK = 1024


@dataclass(frozen=True)
class UserFactors:
    """All that scoring needs to know of some users, with a row for each history."""

    vectors: Floats  # to multiply by the model's `film_vectors`
    trait_weights: list[Floats]  # to multiply by each table of the model's `traits`
    group_effects: Matrix  # users by groups: stars to add for a series or a director

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: ArrayLike) -> Self:
        """These rows, in this order."""
        rows = np.asarray(rows, np.intp)
        trait_weights = [weights[rows] for weights in self.trait_weights]
        return type(self)(self.vectors[rows], trait_weights, self.group_effects[rows])


@dataclass(frozen=True)
class FilmBlock:
    """Some films, arranged so that one matrix product scores them all for many users."""

    vectors: Floats  # a column for each film: its vector, its traits and its baseline stars
    by_group: Matrix  # groups by these films

    @classmethod
    def of(cls, model: StarsModel, films: NDArray[np.intp]) -> Self:
        vectors = np.hstack([model.film_vectors[films], *model.traits[:, films], model.film_stars[films, None]])
        groups = model.groups[:, films]
        entries = groups.ravel(), np.tile(np.arange(len(films), dtype=np.int32), len(groups))
        by_group = csr_array((np.ones(groups.size, np.float32), entries), shape=(model.group_count, len(films)))
        return cls(vectors.T.copy(), by_group)

    def score(self, users: UserFactors) -> Floats:
        """Stars, users by films."""
        ones = np.ones((len(users), 1), np.float32)
        stars: Floats = np.hstack([users.vectors, *users.trait_weights, ones]) @ self.vectors
        add_group_effects(stars, users.group_effects, self.by_group)
        return stars.clip(MIN_STARS, MAX_STARS, out=stars)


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
    """This takes a few kilobytes of memory for each row, so pass a large site in blocks."""
    film_count = len(model.film_stars)
    check_range("film", histories.films, film_count)
    rated = histories.rated()
    features = model.member_encoder.encode(histories.watched().to_matrix(film_count))
    ratings = rated.to_matrix(film_count, rated.stars - np.float32(model.mean))
    vectors = _solve_under_samples(model, ratings, features) @ model.compression
    explained = model.film_stars.take(rated.films) + dot_pairs(vectors, model.film_vectors, rated.rows, rated.films)
    return UserFactors(vectors, *fit_residual_model(model, rated, rated.stars - explained))


def stars_for_pairs(
    model: StarsModel, user_factors: UserFactors, rows: ArrayLike, films: ArrayLike
) -> NDArray[np.float64]:
    """Stars for each pair of a row of `user_factors` and a film."""
    rows, films = _checked_pairs(model, rows, films, len(user_factors))
    stars = model.film_stars[films] + dot_pairs(user_factors.vectors, model.film_vectors, rows, films)
    for weights, traits in zip(user_factors.trait_weights, model.traits, strict=True):
        stars += dot_pairs(weights, traits, rows, films)
    stars += group_effects_for_pairs(user_factors.group_effects, model.groups, rows, films)
    return stars.clip(MIN_STARS, MAX_STARS).astype(np.float64)


def _solve_under_samples(model: StarsModel, ratings: Matrix, features: Floats) -> Floats:
    """Each user's expected bias and factors under each sample, concatenated."""
    samples, pseudo_ratings = model.samples, model.config.noise_pseudo_ratings
    count, size = len(features), 1 + model.config.factors
    shifts = features @ (samples.member_weights @ samples.member_precisions)
    # Draws serve only to estimate a user's noise. Fixed "normals" give a user the same result in any batch.
    normals = np.tile(np.resize(np.array([1, -1], np.float32), size), (count, 1))
    observations = (np.diff(ratings.indptr) + pseudo_ratings).astype(np.float32)
    noise_precisions = np.full(count, samples.noise_precisions[0])
    means = []
    for sample, site_precision in enumerate(samples.noise_precisions):
        sums = sum_products(ratings, samples.film_factors[sample], offsets=samples.film_biases[sample])
        posterior = solve(sums, noise_precisions, samples.member_precisions[sample], shifts[sample], normals)
        noise_precisions = observations / (posterior.squared_errors + pseudo_ratings / site_precision)
        means.append(posterior.means)
    return np.hstack(means)


def _checked_pairs(
    model: StarsModel, rows: ArrayLike, films: ArrayLike, row_count: int
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    rows, films = np.ascontiguousarray(rows, np.int32), np.ascontiguousarray(films, np.int32)
    if rows.shape != films.shape:
        raise ValueError(f"Pairs need as many rows as films, not {len(rows)} and {len(films)}.")
    check_range("row", rows, row_count)
    check_range("film", films, len(model.film_stars))
    return rows, films
