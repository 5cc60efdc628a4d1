"""EASE (Steck, 2019): regress each of the most marked films on all the others, by one matrix inverse."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from recommender.engine.kernels.bfloat16 import STRIP, add_strip, full_half, store_strip, zero_strip
from recommender.engine.kernels.simd import full, load, store, zeros
from recommender.engine.threads import fast_kernel, kernel

PENALTY = 200.0
OUTSIDE_HEAD = -1
SMALL_HEAD, LARGEST_HEAD = 3000, 8000
HEAD_GROWTH = 0.2  # as a power of the marks: every mark costs a row of the inverse, so the head must grow slowly
TILE = 32

PackedEase = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.uint16], NDArray[np.float32]]


@dataclass(frozen=True)
class Ease:
    """A mark of the film at place i lifts the one at place j by `inverse[i, j] * scales[j]`."""

    head: NDArray[np.int32]
    places: NDArray[np.int32]  # each film's place in `head`, or OUTSIDE_HEAD
    # Symmetric, so that one row serves a mark or a candidate, with a zero diagonal and whole strips of columns.
    # It holds the upper halves of floats, since reading it is what takes the time.
    inverse: NDArray[np.uint16]
    scales: NDArray[np.float32]

    @property
    def packed(self) -> PackedEase:
        return self.head, self.places, self.inverse, self.scales


def head_size(counts: NDArray[np.float32]) -> int:
    """How many of the most marked films EASE covers."""
    size = np.clip(SMALL_HEAD * (counts.sum(dtype=np.float64) / 1e6) ** HEAD_GROWTH, SMALL_HEAD, LARGEST_HEAD)
    return min(int(size), int(np.count_nonzero(counts)))


def solve_ease(head: NDArray[np.int32], gram: NDArray[np.float32], film_count: int) -> Ease:
    """Overwrites `gram`, whose upper triangle holds the head films' weighted co-occurrences."""
    places = np.full(film_count, OUTSIDE_HEAD, np.int32)
    places[head] = np.arange(len(head))
    halves = np.zeros((len(head), len(head) + -len(head) % STRIP), np.uint16)
    if len(head) == 0:
        return Ease(head, places, halves, np.zeros(0, np.float32))
    # On a huge site the penalty must stay above the rounding error of single precision.
    gram[np.diag_indices_from(gram)] += max(PENALTY, 0.01 * gram.diagonal().max())
    factor, failed_at = lapack.spotrf(gram.T, lower=True, overwrite_a=True, clean=False)
    if failed_at:
        raise np.linalg.LinAlgError(f"The films' co-occurrences are not positive definite at place {failed_at}.")
    inverse = lapack.spotri(factor, lower=True, overwrite_c=True)[0].T
    round_and_mirror(inverse.view(np.uint32), halves)
    return Ease(head, places, halves, -1 / inverse.diagonal())


@kernel
def round_and_mirror(bits: NDArray[np.uint32], halves: NDArray[np.uint16]) -> None:
    """Copy the upper halves of the floats above the diagonal to both sides of it."""
    for corner in range(0, len(bits), TILE):
        for row in range(corner, min(corner + TILE, len(bits))):
            for column in range(np.uint64(row + 1), np.uint64(len(bits))):
                halves[row, column] = (bits[row, column] + 0x8000) >> 16
        for row in range(corner, len(bits)):
            for column in range(np.uint64(corner), np.uint64(min(corner + TILE, row))):
                halves[row, column] = halves[column, row]


@fast_kernel
def sum_lifts(
    inverse: NDArray[np.uint16], starts: NDArray[np.int64], places: NDArray[np.uint32], weights: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Each history's weighted sum of the inverse's rows. A strip of columns stays in the cache for all of them."""
    sums, strips = np.empty((len(starts) - 1, inverse.shape[1]), np.float32), inverse.shape[1] // STRIP
    for strip in range(strips):
        for row in range(len(sums)):
            total = zero_strip()
            for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                total = add_strip(total, full(weights[entry]), inverse, places[entry], strip * STRIP)
            store_strip(sums, row * strips + strip, total)
    return sums


@fast_kernel
def lift_candidates(
    ease: PackedEase,
    films: NDArray[np.int32],
    marks: NDArray[np.uint32],
    mark_places: NDArray[np.uint32],
    views: NDArray[np.float32],
    lifts: NDArray[np.float32],
) -> None:
    """Fill each film's row of `lifts` with the sum of these marks' `views`, each times how far it lifts the film."""
    _, places, inverse, scales = ease
    slots, count = np.empty(len(films), np.int32), 0
    for slot in range(len(films)):
        store(lifts, slot, zeros())
        slots[count] = slot
        count += films[slot] >= 0 and places[films[slot]] != OUTSIDE_HEAD
    for odd in range(count % 4):
        slot = slots[odd]
        a, of_a = places[films[slot]], zeros()
        for entry in range(np.uint64(len(marks))):
            of_a = of_a + full_half(inverse, a, mark_places[entry]) * load(views, marks[entry])
        store(lifts, slot, of_a * full(scales[a]))
    # The rest four at a time, so that no sum waits for its last addition.
    for first in range(count % 4, count, 4):
        a, b = places[films[slots[first]]], places[films[slots[first + 1]]]
        c, d = places[films[slots[first + 2]]], places[films[slots[first + 3]]]
        of_a = of_b = of_c = of_d = zeros()
        for entry in range(np.uint64(len(marks))):
            place, view = mark_places[entry], load(views, marks[entry])
            of_a, of_b = of_a + full_half(inverse, a, place) * view, of_b + full_half(inverse, b, place) * view
            of_c, of_d = of_c + full_half(inverse, c, place) * view, of_d + full_half(inverse, d, place) * view
        store(lifts, slots[first], of_a * full(scales[a]))
        store(lifts, slots[first + 1], of_b * full(scales[b]))
        store(lifts, slots[first + 2], of_c * full(scales[c]))
        store(lifts, slots[first + 3], of_d * full(scales[d]))
