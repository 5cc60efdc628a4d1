"""The residual model: explains what the factors miss in one user's ratings by film traits, series and directors.

Factors need many members. This needs only the user's own ratings, so it serves a small site and an unrated film.
"""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import FilmFacts, Floats, Marks, Matrix
from recommender.engine.kernels.regression import solve, sum_products
from recommender.engine.stars.embeddings import Embeddings
from recommender.engine.stars.features import (
    MOST_COUNTRIES,
    MOST_GENRES,
    centred,
    columns,
    indicators,
    log_ages,
    log_counts,
)
from recommender.engine.stars.groups import fit_group_effects
from recommender.engine.stars.model import StarsModel
from recommender.engine.threads import fast_kernel

POPULARITY_SCALE = 0.5
EMBEDDING_SCALE = 1.5
SMALLEST_PENALTY = 10
HALFWAY_RATINGS = 3000  # on a site of this size, the penalty is halfway from the smallest to the configured one


def film_traits(facts: FilmFacts, embeddings: Embeddings, counts: NDArray[np.int64], size: int) -> Floats:
    """Two tables: the principal components of the films' attributes, and of their embeddings."""
    attributes = columns(
        indicators(facts.genres, counts, MOST_GENRES),
        indicators(facts.countries, counts, MOST_COUNTRIES),
        log_ages(facts),
        POPULARITY_SCALE * log_counts(counts),
    )
    tables = attributes, EMBEDDING_SCALE * embeddings.of_films()
    return np.array([_principal_components(table, counts + 1, size) for table in tables])


def _principal_components(table: Floats, weights: NDArray[np.int64], size: int) -> Floats:
    table = np.pad(centred(table, weights), ((0, 0), (0, max(size - table.shape[1], 0))))
    _, axes = np.linalg.eigh((table.T * weights) @ table)
    return columns(table @ axes[:, -size:])


def fit_residual_model(model: StarsModel, rated: Marks, residuals: Floats) -> tuple[list[Floats], Matrix]:
    """Users' weights for each table of traits, and their group effects. Each step fits what the last has left."""
    config, rows = model.config, rated.rows
    penalty = np.eye(config.trait_size, dtype=np.float32) * _trait_penalty(model)
    zeros, ones = np.zeros((len(rated), config.trait_size), np.float32), np.ones(len(rated), np.float32)
    trait_weights = []
    for traits in model.traits:
        sums = sum_products(rated.to_matrix(len(traits), residuals), traits)
        weights = solve(sums, ones, penalty, prior_shifts=zeros, normals=zeros).means
        residuals = residuals - dot_pairs(weights, traits, rows, rated.films)
        trait_weights.append(weights)
    return trait_weights, fit_group_effects(model, rated, residuals)


def _trait_penalty(model: StarsModel) -> float:
    """The larger the site, the more of a taste for genres its factors already explain."""
    share = model.rating_count / (model.rating_count + HALFWAY_RATINGS)
    return SMALLEST_PENALTY + share * (model.config.trait_penalty - SMALLEST_PENALTY)


def dot_pairs(left: Floats, right: Floats, rows: NDArray[np.int32], columns: NDArray[np.int32]) -> Floats:
    """The dot product of `left[row]` and `right[column]` for each pair."""
    dots = np.empty(len(rows), np.float32)
    _dot_pairs(left, right, rows, columns, dots)
    return dots


@fast_kernel
def _dot_pairs(left: Floats, right: Floats, rows: NDArray[np.int32], columns: NDArray[np.int32], dots: Floats) -> None:
    for pair in range(len(rows)):
        row, column, total = np.uint32(rows[pair]), np.uint32(columns[pair]), np.float32(0)
        for i in range(left.shape[1]):
            total += left[row, i] * right[column, i]
        dots[pair] = total
