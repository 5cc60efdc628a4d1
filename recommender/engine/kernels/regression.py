"""Bayesian linear regression for each row of a sparse matrix, in two steps: sum the products, then solve.

A row's sums are the distinct entries of `Z.T @ Z`, where Z has a line for each rating: its features, then its target.
They add up over shards. Only this module knows their order.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Floats, Matrix
from recommender.engine.kernels import simd
from recommender.engine.kernels.simd import LANES, ROTATIONS
from recommender.engine.threads import fast_kernel, subroutine

ABSENT = np.empty(0, np.float32)  # stands for an optional array, since None would compile a kernel again
SIMD_VECTORS = len(ROTATIONS) + 1  # of sums: the features' products with each other, then with the target
SIMD_SQUARES = len(ROTATIONS) * LANES - 1  # This product repeats another, so the squared targets take its place.
PREFETCH_DISTANCE = np.uint64(48)  # ratings, which take about as long as a fetch from memory
ROWS_PER_BATCH = 64
SMALLEST_PIVOT = np.float32(1e-3)  # Rounding could otherwise make one negative.


class Posterior(NamedTuple):
    means: Floats
    draws: Floats
    squared_errors: Floats  # of each row's draw, summed over its ratings


def sum_products(
    ratings: Matrix,
    features: Floats,
    *,
    offsets: Floats = ABSENT,
    weights: Floats = ABSENT,
    rows: slice = slice(None),
) -> Floats:
    """The sums for regressing each row's `rating - offsets[column]` on `features[column]`, by `weights[column]`."""
    start, stop, _ = rows.indices(ratings.shape[0])
    starts, size = ratings.indptr[start : stop + 1].astype(np.int64), features.shape[1]
    sums = np.empty((stop - start, int(_sum_positions(size).max()) + 1), np.float32)
    add_up = _sum_products_simd if size == LANES else _sum_products_plain
    add_up(starts, ratings.indices, ratings.data, features, offsets, weights, sums)
    return sums


def solve(
    sums: Floats,
    noise_precisions: Floats,
    prior_precision: Floats,
    prior_shifts: Floats,
    normals: Floats,
    previous_draws: Floats | None = None,
    overrelaxation: float = 0.0,
) -> Posterior:
    """`prior_shifts` is each row's prior mean times the precision. The draws are made from standard `normals`.

    Their correlation with `previous_draws` is minus `overrelaxation` (Adler, 1981).
    """
    if previous_draws is None:
        previous_draws, overrelaxation = normals, 0.0
    positions, correlation = _sum_positions(len(prior_precision)), np.float32(-overrelaxation)
    posterior = Posterior(np.empty_like(prior_shifts), np.empty_like(prior_shifts), np.empty(len(sums), np.float32))
    size, width = len(prior_precision), min(len(sums), ROWS_PER_BATCH)
    products, vectors = np.empty((sums.shape[1], width), np.float32), np.empty((2, size, width), np.float32)
    outputs = products, vectors, np.empty((size + 1, size, width), np.float32), *posterior
    _solve(
        sums, positions, noise_precisions, prior_precision, prior_shifts, normals, previous_draws, correlation, *outputs
    )
    return posterior


@cache
def _sum_positions(size: int) -> NDArray[np.uint64]:
    """Where each entry of `Z.T @ Z` is among a row's sums, for this many features."""
    positions = np.empty((size + 1, size + 1), np.uint64)
    if size == LANES:
        for position in reversed(range(len(ROTATIONS) * LANES)):
            i, j = ((position + steps) % LANES for steps in ROTATIONS[position // LANES])
            positions[i, j] = positions[j, i] = position
        positions[size, :size] = positions[:size, size] = len(ROTATIONS) * LANES + np.arange(LANES)
        positions[size, size] = SIMD_SQUARES
    else:
        rows, columns = np.tril_indices(size + 1)
        positions[rows, columns] = positions[columns, rows] = np.arange(len(rows))
    return positions


@fast_kernel
def _sum_products_plain(
    starts: NDArray[np.int64],
    columns: NDArray[np.int32],
    values: Floats,
    features: Floats,
    offsets: Floats,
    weights: Floats,
    sums: Floats,
) -> None:
    """For any number of features."""
    size = features.shape[1]
    for row in range(len(starts) - 1):
        for position in range(sums.shape[1]):
            sums[row, position] = 0
        for entry in range(starts[row], starts[row + 1]):
            column = columns[entry]
            target = values[entry] - (offsets[column] if len(offsets) else np.float32(0))
            weight = weights[column] if len(weights) else np.float32(1)
            for i in range(size + 1):
                weighted = weight * (features[column, i] if i < size else target)
                for j in range(min(i + 1, size)):
                    sums[row, np.uint64(i * (i + 1) // 2 + j)] += weighted * features[column, j]
            sums[row, -1] += weight * target * target


@fast_kernel
def _sum_products_simd(
    starts: NDArray[np.int64],
    columns: NDArray[np.int32],
    values: Floats,
    features: Floats,
    offsets: Floats,
    weights: Floats,
    sums: Floats,
) -> None:
    """For features that fill exactly one vector. A row's sums stay in registers until its last rating."""
    last = np.uint64(max(len(columns) - 1, 0))
    for row in range(len(starts) - 1):
        products, moments, squares = simd.zero_triangle(), simd.zeros(), np.float32(0)
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            simd.prefetch(features, LANES * columns[min(entry + PREFETCH_DISTANCE, last)])
            column = np.uint32(columns[entry])
            feature = weighted = simd.load(features, column)
            target = weighted_target = values[entry] - (offsets[column] if len(offsets) else np.float32(0))
            if len(weights):
                weighted, weighted_target = simd.full(weights[column]) * feature, weights[column] * target
            products = simd.add_outer(products, feature, weighted)
            moments = simd.add_scaled(moments, target, weighted)
            squares += weighted_target * target
        for part in range(SIMD_VECTORS - 1):
            simd.store(sums, SIMD_VECTORS * row + part, products[part])
        simd.store(sums, SIMD_VECTORS * (row + 1) - 1, moments)
        sums[row, SIMD_SQUARES] = squares


@fast_kernel
def _solve(
    sums: Floats,
    positions: NDArray[np.uint64],
    noise_precisions: Floats,
    precision: Floats,
    shifts: Floats,
    normals: Floats,
    previous_draws: Floats,
    correlation: np.float32,
    products: Floats,
    vectors: Floats,
    lower: Floats,
    means: Floats,
    draws: Floats,
    errors: Floats,
) -> None:
    """`products`, `vectors` and `lower` hold a batch. Its rows are their last axis, so that the loops vectorise."""
    size, spread = len(precision), np.sqrt(np.float32(1) - correlation * correlation)
    mean, draw = vectors[0], vectors[1]
    for first in range(0, len(sums), ROWS_PER_BATCH):
        rows = slice(first, first + ROWS_PER_BATCH)
        noise = noise_precisions[rows]
        count = len(noise)
        _transpose(sums[rows], products)
        _transpose(shifts[rows], mean)
        _transpose(normals[rows], draw)
        for i in range(size):
            for row in range(count):
                mean[i, row] += noise[row] * products[positions[size, i], row]
            for j in range(i + 1):
                position, prior = positions[i, j], precision[i, j]
                for row in range(count):
                    lower[i, j, row] = prior + noise[row] * products[position, row]
        _cholesky(lower, count)
        _substitute_forwards(lower, mean, count)
        for which in range(len(vectors)):
            _substitute_backwards(lower, vectors[which], count)
        for row in range(count):
            at = np.uint64(first + row)
            for i in range(size):
                means[at, i] = centre = mean[i, row]
                centre += correlation * (previous_draws[at, i] - centre)
                draws[at, i] = draw[i, row] = centre + spread * draw[i, row]
        _sum_squared_errors(products, positions, draw, errors[rows])


@subroutine
def _transpose(table: Floats, result: Floats) -> None:
    for row in range(len(table)):
        for column in range(table.shape[1]):
            result[column, row] = table[row, column]


@subroutine
def _cholesky(lower: Floats, count: int) -> None:
    """In place, with a spare last line as scratch. The diagonal is left as its reciprocal, as it is only divided by."""
    size, total = lower.shape[1], lower[-1, 0]
    for j in range(size):
        for i in range(j, size):
            for row in range(count):
                total[row] = lower[i, j, row]
            for k in range(j):
                for row in range(count):
                    total[row] -= lower[i, k, row] * lower[j, k, row]
            if i == j:
                for row in range(count):
                    lower[j, j, row] = np.float32(1) / np.sqrt(max(total[row], SMALLEST_PIVOT))
            else:
                for row in range(count):
                    lower[i, j, row] = total[row] * lower[j, j, row]


@subroutine
def _substitute_forwards(lower: Floats, values: Floats, count: int) -> None:
    """Solve `lower @ x = values` in place."""
    for i in range(len(values)):
        for j in range(i):
            for row in range(count):
                values[i, row] -= lower[i, j, row] * values[j, row]
        for row in range(count):
            values[i, row] *= lower[i, i, row]


@subroutine
def _substitute_backwards(lower: Floats, values: Floats, count: int) -> None:
    """Solve `lower.T @ x = values` in place."""
    for i in range(len(values) - 1, -1, -1):
        for j in range(i + 1, len(values)):
            for row in range(count):
                values[i, row] -= lower[j, i, row] * values[j, row]
        for row in range(count):
            values[i, row] *= lower[i, i, row]


@subroutine
def _sum_squared_errors(products: Floats, positions: NDArray[np.uint64], weights: Floats, errors: Floats) -> None:
    """`|y - Xw|² = y·y - 2 w·Xy + w·XXw`, which needs only the sums."""
    size = len(weights)
    for row in range(len(errors)):
        errors[row] = products[positions[size, size], row]
    for i in range(size):
        moment = positions[size, i]
        for row in range(len(errors)):
            errors[row] -= np.float32(2) * weights[i, row] * products[moment, row]
        for j in range(i + 1):
            position, times = positions[i, j], np.float32(1 if i == j else 2)
            for row in range(len(errors)):
                errors[row] += times * weights[i, row] * weights[j, row] * products[position, row]
    for row in range(len(errors)):
        errors[row] = max(errors[row], np.float32(0))
