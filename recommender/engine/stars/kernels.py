"""The arithmetic that touches every rating: a Bayesian linear regression for each row, as sums and then a solve."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.kernels import simd as lanes
from recommender.engine.kernels.simd import LANES, TURNS, Floats, add_scaled, full, load, store, zeros
from recommender.engine.threads import fast_kernel, kernel

ZERO, ONE = np.float32(0), np.float32(1)
LOOK_AHEAD = np.uint64(48)  # ratings, about as long as a fetch from memory takes
SMALLEST_PIVOT = np.float32(1e-3)

# A row's sums: the products of its features, then their moments. The last product repeats another, and gives its
# place to the sum of squared targets.
MOMENTS = len(TURNS) * LANES
SQUARES = MOMENTS - 1
SUMS_WIDTH = MOMENTS + LANES
SUMS_VECTORS = SUMS_WIDTH // LANES


def _product_places() -> NDArray[np.uint64]:
    places = np.empty((LANES, LANES), np.uint64)
    for place in reversed(range(MOMENTS)):
        i, j = ((place + steps) % LANES for steps in TURNS[place // LANES])
        places[i, j] = places[j, i] = place
    return places


PRODUCTS = _product_places()


@fast_kernel
def sum_products(
    starts: NDArray[np.int64],
    columns: NDArray[np.int32],
    values: Floats,
    features: Floats,
    offsets: Floats,
    weights: Floats,
    sums: Floats,
) -> None:
    """Each row's `sums` for regressing `values - offsets[column]` on `features[column]`, by `weights[column]`.

    NONE stands for `offsets` of zero, or `weights` of one. The sums of shards add up.
    """
    last = np.uint64(max(len(columns) - 1, 0))
    for row in range(len(starts) - 1):
        products, moments, squares = lanes.zero_triangle(), zeros(), ZERO
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            lanes.prefetch(features, LANES * columns[min(entry + LOOK_AHEAD, last)])
            column = np.uint32(columns[entry])
            feature = weighted = load(features, column)
            target = weighted_target = values[entry] - (offsets[column] if len(offsets) else ZERO)
            if len(weights):
                weighted, weighted_target = full(weights[column]) * feature, weights[column] * target
            products = lanes.add_outer(products, feature, weighted)
            moments = add_scaled(moments, target, weighted)
            squares += weighted_target * target
        for part in range(SUMS_VECTORS - 1):
            store(sums, SUMS_VECTORS * row + part, products[part])
        store(sums, SUMS_VECTORS * (row + 1) - 1, moments)
        sums[row, SQUARES] = squares


@fast_kernel
def solve_rows(
    sums: Floats, row_weights: Floats, precision: Floats, shifts: Floats, normals: Floats, leads: Floats, keep: float
) -> tuple[Floats, Floats, Floats]:
    """Each row's posterior mean, a draw, and the draw's squared error. A row's sums count `row_weights[row]` times.

    The prior has this `precision`, and `shifts` is the precision times each row's prior mean. The draws are made from
    standard `normals`, and their correlation with `leads` is `keep`.
    """
    count = len(sums)
    means, draws = np.empty((count, LANES), np.float32), np.empty((count, LANES), np.float32)
    errors = np.empty(count, np.float32)
    # Sixteen rows are solved at once, one to a lane, so each of these holds one number of them all to a vector.
    solved, jitters, drawn, pivots = SUMS_WIDTH, SUMS_WIDTH + LANES, SUMS_WIDTH + 2 * LANES, SUMS_WIDTH + 3 * LANES
    scalars = pivots + LANES
    work, lower = np.empty((scalars + 1, LANES), np.float32), np.empty((LANES * LANES, LANES), np.float32)
    for first in range(0, count, LANES):
        for lane in range(LANES):
            row = min(first + lane, count - 1)
            for part in range(SUMS_VECTORS):
                store(work, LANES * part + lane, load(sums, SUMS_VECTORS * row + part))
            store(work, solved + lane, load(shifts, row))
            store(work, jitters + lane, load(normals, row))
            store(work, drawn + lane, load(leads, row))
            work[scalars, lane] = row_weights[row]
        for part in range(0, pivots, LANES):
            lanes.transpose(work, part)

        # Cholesky, solving forwards on the way.
        weight = load(work, scalars)
        for j in range(LANES):
            for i in range(j, LANES):
                entry = full(precision[i, j]) + weight * load(work, PRODUCTS[i, j])
                for k in range(j):
                    entry = entry - load(lower, LANES * i + k) * load(lower, LANES * j + k)
                if i == j:
                    store(work, pivots + j, full(ONE) / lanes.root(lanes.larger(entry, full(SMALLEST_PIVOT))))
                store(lower, LANES * i + j, entry * load(work, pivots + j))
            entry = load(work, solved + j) + weight * load(work, MOMENTS + j)
            for k in range(j):
                entry = entry - load(lower, LANES * j + k) * load(work, solved + k)
            store(work, solved + j, entry * load(work, pivots + j))

        error = load(work, SQUARES)
        for i in range(LANES - 1, -1, -1):
            mean, jitter, fit = load(work, solved + i), load(work, jitters + i), zeros() - load(work, MOMENTS + i)
            for j in range(LANES - 1, i, -1):
                mean = mean - load(lower, LANES * j + i) * load(work, solved + j)
                jitter = jitter - load(lower, LANES * j + i) * load(work, jitters + j)
                fit = fit + load(work, PRODUCTS[i, j]) * load(work, drawn + j)
            mean, jitter = mean * load(work, pivots + i), jitter * load(work, pivots + i)
            draw = add_scaled(add_scaled(mean, keep, load(work, drawn + i) - mean), np.sqrt(1 - keep * keep), jitter)
            store(work, solved + i, mean)
            store(work, jitters + i, jitter)
            store(work, drawn + i, draw)
            error = error + draw * (fit + fit + draw * load(work, PRODUCTS[i, i]))

        store(work, scalars, lanes.larger(error, zeros()))
        for part in range(solved, pivots, drawn - solved):
            lanes.transpose(work, part)
        for lane in range(min(LANES, count - first)):
            store(means, first + lane, load(work, solved + lane))
            store(draws, first + lane, load(work, drawn + lane))
            errors[first + lane] = work[scalars, lane]
    return means, draws, errors


@kernel
def normals_for(seed: int, rows: NDArray[np.intp], width: int) -> Floats:
    """Nearly standard normals that depend on `seed` and the row's number alone, whichever shard holds it."""
    normals = np.empty((len(rows), width), np.float32)
    for place in range(len(rows)):
        for lane in range(width):
            # SplitMix64, and the sum of its four quarters.
            bits = np.uint64(seed + rows[place] * width + lane) * np.uint64(0x9E3779B97F4A7C15)
            bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
            bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
            bits ^= bits >> np.uint64(31)
            total = 0
            for shift in range(0, 64, 16):
                total += np.int64(bits >> np.uint64(shift)) & 0xFFFF  # type: ignore[assignment]
            normals[place, lane] = np.float32(total - 2 * 0xFFFF) * np.float32(np.sqrt(3) / 0x10000)
    return normals


@kernel
def multiply(table: Floats, members: Floats, products: Floats) -> None:
    """Write `table @ members.T` for up to LANES members, one to a lane. BLAS is slow on so narrow a product."""
    columns = np.zeros((table.shape[1], LANES), np.float32)
    for lane in range(len(members)):
        for k in range(table.shape[1]):
            columns[k, lane] = members[lane, k]
    last = len(table) - 1
    for first in range(0, len(table), 4):
        rows = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a = b = c = d = zeros()
        for step in range(0, 4 * table.shape[1], LANES):
            lanes.prefetch(table, (first + 32) * table.shape[1] + step)
        for k in range(table.shape[1]):
            column = load(columns, k)
            a, b = add_scaled(a, table[rows[0], k], column), add_scaled(b, table[rows[1], k], column)
            c, d = add_scaled(c, table[rows[2], k], column), add_scaled(d, table[rows[3], k], column)
        store(products, rows[0], a)
        store(products, rows[1], b)
        store(products, rows[2], c)
        store(products, rows[3], d)


@fast_kernel
def dot_pairs(left: Floats, right: Floats, rows: NDArray[np.int32], columns: NDArray[np.int32]) -> Floats:
    """The dot product of `left[row]` and `right[column]` for each pair. The rows must be whole vectors."""
    dots, width = np.empty(len(rows), np.float32), left.shape[1] // LANES
    for pair in range(len(rows)):
        total = zeros()
        for part in range(width):
            total = total + load(left, width * rows[pair] + part) * load(right, width * columns[pair] + part)
        dots[pair] = lanes.total(total)
    return dots
