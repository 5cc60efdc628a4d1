"""Sum a dense, symmetric bfloat16 matrix of film-to-film scores over weighted histories.

The matrix covers only some films. `places` gives each film's row, or a negative number.
"""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Floats, Marks
from recommender.engine.kernels.bfloat16 import STRIP, add_strip, full_half, store_strip, zero_strip
from recommender.engine.kernels.history_sums import Ints, Wanted, gather_weights, room_for_weights
from recommender.engine.kernels.simd import LANES, full, load, store, zeros
from recommender.engine.threads import fast_kernel, kernel

Bfloats = NDArray[np.uint16]
CACHED_ROWS = 32


def pack_symmetric(upper: Floats) -> Bfloats:
    """The symmetric matrix with this upper triangle and a zero diagonal, its rows padded to whole strips."""
    matrix = np.zeros((len(upper), len(upper) + -len(upper) % STRIP), np.uint16)
    _round_and_mirror(upper.view(np.uint32), matrix)
    return matrix


def sum_dense(
    matrix: Bfloats, scales: Floats, places: Ints, marks: Marks, weights: Floats, candidates: Ints, wanted: Wanted
) -> Floats:
    """Like the functions of `history_sums.py`, for one similarity: `matrix` times each candidate's scale."""
    sums = np.zeros((len(wanted), *candidates.shape), np.float32)
    vectors, totals = room_for_weights(marks), np.empty((4, LANES), np.float32)
    scratch = vectors, np.empty((len(vectors), 2), np.int32), np.empty(candidates.shape[1] + 3, np.intp), totals
    _sum_dense(matrix, scales, places, marks.starts, marks.films, weights, candidates, wanted, *scratch, sums)
    return sums


@kernel
def _round_and_mirror(bits: NDArray[np.uint32], matrix: Bfloats) -> None:
    for corner in range(0, len(bits), CACHED_ROWS):
        for row in range(corner, min(corner + CACHED_ROWS, len(bits))):
            for column in range(np.uint64(row + 1), np.uint64(len(bits))):
                matrix[row, column] = (bits[row, column] + 0x8000) >> 16
        for row in range(corner, len(bits)):
            for column in range(np.uint64(corner), np.uint64(min(corner + CACHED_ROWS, row))):
                matrix[row, column] = matrix[column, row]


def add_weighted_rows(
    matrix: Bfloats, scales: Floats, films: Ints, starts: NDArray[np.intp], places: Ints, weights: Floats, out: Floats
) -> None:
    """`out[:, films] += (W @ matrix) * scales`, where W is the CSR matrix of `starts`, `places` and `weights`."""
    sums = np.empty((len(out), matrix.shape[1]), np.float32)
    _add_weighted_rows(matrix, scales, films, starts, places, weights, sums, out)


@fast_kernel
def _add_weighted_rows(
    matrix: Bfloats,
    scales: Floats,
    films: Ints,
    starts: NDArray[np.intp],
    places: Ints,
    weights: Floats,
    sums: Floats,
    out: Floats,
) -> None:
    strips = matrix.shape[1] // STRIP
    # Strips are the outer loop, so that each stays in the cache for all the rows.
    for strip in range(strips):
        for row in range(len(out)):
            total = zero_strip()
            for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                total = add_strip(total, full(weights[entry]), matrix, places[entry], strip * STRIP)
            store_strip(sums, row * strips + strip, total)
    for row in range(len(out)):
        for place in range(len(films)):
            out[row, np.uint32(films[place])] += sums[row, place] * scales[place]


@fast_kernel
def _sum_dense(
    matrix: Bfloats,
    scales: Floats,
    places: Ints,
    starts: NDArray[np.int64],
    films: Ints,
    weights: Floats,
    candidates: Ints,
    wanted: Wanted,
    vectors: Floats,
    covered: Ints,
    slots: NDArray[np.intp],
    totals: Floats,
    sums: Floats,
) -> None:
    """`covered` and `slots` list a row's marks, with their columns, and its candidates that the matrix has."""
    for row in range(len(candidates)):
        gather_weights(weights, starts[row], starts[row + 1], vectors)
        mark_count = slot_count = 0
        for mark in range(starts[row + 1] - starts[row]):
            column = places[films[starts[row] + mark]]
            covered[mark_count, 0], covered[mark_count, 1] = mark, column
            mark_count += column >= 0
        for slot in range(candidates.shape[1]):
            if candidates[row, slot] >= 0 and places[candidates[row, slot]] >= 0:
                # Four candidates at a time, so that no sum waits for its last addition. The last fills a short group.
                for ahead in range(4):
                    slots[slot_count + ahead] = slot
                slot_count += 1
        for first in range(0, slot_count, 4):
            a, b = places[candidates[row, slots[first]]], places[candidates[row, slots[first + 1]]]
            c, d = places[candidates[row, slots[first + 2]]], places[candidates[row, slots[first + 3]]]
            of_a = of_b = of_c = of_d = zeros()
            for entry in range(np.uint64(mark_count)):
                column, vector = covered[entry, 1], load(vectors, covered[entry, 0])
                of_a = of_a + full_half(matrix, a, column) * vector
                of_b = of_b + full_half(matrix, b, column) * vector
                of_c = of_c + full_half(matrix, c, column) * vector
                of_d = of_d + full_half(matrix, d, column) * vector
            store(totals, 0, of_a * full(scales[a]))
            store(totals, 1, of_b * full(scales[b]))
            store(totals, 2, of_c * full(scales[c]))
            store(totals, 3, of_d * full(scales[d]))
            for which in range(4):
                for output in range(len(wanted)):
                    sums[output, row, slots[first + which]] = totals[which, wanted[output, 1]]
