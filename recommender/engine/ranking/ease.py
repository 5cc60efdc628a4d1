"""EASE (Steck, 2019): regress each of the most marked films on all the others, by one matrix inverse."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from recommender.engine.threads import kernel

PENALTY = 200.0
OUTSIDE_HEAD = -1
SMALL_HEAD, LARGEST_HEAD = 3000, 8000
TILE = 32

PackedEase = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32], NDArray[np.float32]]


@dataclass(frozen=True)
class Ease:
    """A mark of the film at place i lifts the one at place j by `inverse[i, j] * scales[j]`."""

    head: NDArray[np.int32]
    places: NDArray[np.int32]  # each film's place in `head`, or OUTSIDE_HEAD
    inverse: NDArray[np.float32]  # symmetric, so that one row serves a mark or a candidate; its diagonal is zeroed
    scales: NDArray[np.float32]

    @property
    def packed(self) -> PackedEase:
        return self.head, self.places, self.inverse, self.scales


def choose_head(counts: NDArray[np.float32]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The most marked films, and each film's place among them.

    The inverse costs the cube of their number, which therefore grows as the cube root of the marks.
    """
    size = np.clip(SMALL_HEAD * np.cbrt(counts.sum(dtype=np.float64) / 1e6), SMALL_HEAD, LARGEST_HEAD)
    head = np.argsort(-counts, kind="stable")[: min(int(size), np.count_nonzero(counts))].astype(np.int32)
    places = np.full(len(counts), OUTSIDE_HEAD, np.int32)
    places[head] = np.arange(len(head))
    return head, places


def solve_ease(head: NDArray[np.int32], places: NDArray[np.int32], gram: NDArray[np.float32]) -> Ease:
    """Overwrites `gram`, the head films' weighted co-occurrences."""
    if len(head) == 0:
        return Ease(head, places, gram, np.zeros(0, np.float32))
    # On a huge site the penalty must stay above the rounding error of single precision.
    gram[np.diag_indices_from(gram)] += max(PENALTY, 0.01 * gram.diagonal().max())
    factor, failed_at = lapack.spotrf(gram.T, lower=True, overwrite_a=True, clean=False)
    if failed_at:
        raise np.linalg.LinAlgError(f"The films' co-occurrences are not positive definite at place {failed_at}.")
    inverse = lapack.spotri(factor, lower=True, overwrite_c=True)[0].T
    scales = -1 / inverse.diagonal()
    mirror_upper_triangle(inverse)
    np.fill_diagonal(inverse, 0)
    return Ease(head, places, inverse, scales)


@kernel
def mirror_upper_triangle(matrix: NDArray[np.float32]) -> None:
    for corner in range(0, len(matrix), TILE):
        for row in range(corner, len(matrix)):
            for column in range(corner, min(corner + TILE, row)):
                matrix[row, column] = matrix[column, row]
