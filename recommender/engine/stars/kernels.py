"""The arithmetic that touches every rating."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.lanes import LANES, add_outer, add_scaled, load, store, store_square, zero_square, zeros
from recommender.engine.threads import fast_kernel

Floats = NDArray[np.float32]
ZERO, ONE = np.float32(0), np.float32(1)
SMALLEST_PIVOT = np.float32(1e-3)


@fast_kernel
def regress_rows(
    starts: NDArray[np.int64],
    columns: NDArray[np.int32],
    values: Floats,
    features: Floats,
    offsets: Floats,
    weights: Floats,
    precision: Floats,
    shifts: Floats,
    row_weights: Floats,
    normals: Floats,
    rebound: float,
    means: Floats,
    draws: Floats,
    errors: Floats,
) -> None:
    """A Bayesian linear regression for each row, of `values - offsets[column]` on `features[column]`.

    The prior has this `precision`, and `shifts` is the precision times each row's prior mean. A value's own precision
    is `row_weights[row] * weights[column]`. Writes the posterior `means`, and replaces `draws` by new ones made from
    standard `normals`, whose correlation with the old is `-rebound`. Their squared `errors` are summed by `weights`.
    """
    gram = np.empty((LANES, LANES), np.float32)
    upper = np.empty((LANES, LANES), np.float32)
    work = np.empty((5, LANES), np.float32)
    remainder, solved, inverse_pivots, jitters, fitted = 0, 1, 2, 3, 4
    old_share, new_share = np.float32(-rebound), np.float32(np.sqrt(1 - rebound * rebound))
    for row in range(len(starts) - 1):
        products, moments, squares = zero_square(), zeros(), ZERO
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            column = np.uint32(columns[entry])
            feature, target, weight = load(features, column), values[entry] - offsets[column], weights[column]
            weighted = add_scaled(zeros(), weight, feature)
            products = add_outer(products, feature, weighted)
            moments = add_scaled(moments, target, weighted)
            squares += weight * target * target
        store_square(gram, products)

        for i in range(LANES):
            store(upper, i, add_scaled(load(precision, i), row_weights[row], load(gram, i)))
        store(work, remainder, add_scaled(load(shifts, row), row_weights[row], moments))
        # Cholesky by whole rows, solving forwards on the way. What is left below the diagonal is never read.
        for i in range(LANES):
            inverse = ONE / np.sqrt(max(upper[i, i], SMALLEST_PIVOT))
            pivot_row = add_scaled(zeros(), inverse, load(upper, i))
            store(upper, i, pivot_row)
            for j in range(i + 1, LANES):
                store(upper, j, add_scaled(load(upper, j), -upper[i, j], pivot_row))
            work[inverse_pivots, i] = inverse
            work[solved, i] = work[remainder, i] * inverse
            store(work, remainder, add_scaled(load(work, remainder), -work[solved, i], pivot_row))
        fit = add_scaled(zeros(), -2, moments)
        for i in range(LANES - 1, -1, -1):
            mean, jitter = work[solved, i], normals[row, i]
            for j in range(LANES - 1, i, -1):
                mean -= upper[i, j] * work[solved, j]
                jitter -= upper[i, j] * work[jitters, j]
            means[row, i] = work[solved, i] = mean = mean * work[inverse_pivots, i]
            work[jitters, i] = jitter = jitter * work[inverse_pivots, i]
            draws[row, i] = mean + old_share * (draws[row, i] - mean) + new_share * jitter
            fit = add_scaled(fit, draws[row, i], load(gram, i))
        store(work, fitted, fit)
        for i in range(LANES):
            squares += work[fitted, i] * draws[row, i]
        errors[row] = max(squares, ZERO)


@fast_kernel
def _dot_pairs(left: Floats, right: Floats, rows: NDArray[np.int32], columns: NDArray[np.int32], out: Floats) -> None:
    for pair in range(len(rows)):
        row, column, total = np.uint32(rows[pair]), np.uint32(columns[pair]), ZERO
        for i in range(left.shape[1]):
            total += left[row, i] * right[column, i]
        out[pair] = total


def dot_pairs(left: Floats, right: Floats, rows: NDArray[np.int32], columns: NDArray[np.int32]) -> Floats:
    """The dot product of `left[row]` and `right[column]` for each pair."""
    out = np.empty(len(rows), np.float32)
    _dot_pairs(left, right, rows, columns, out)
    return out
