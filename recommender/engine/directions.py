"""The leading singular vectors of who has seen what. They place members and films by what is watched, not by scores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from recommender.engine.data import WISH, Marks
from recommender.engine.threads import fast_kernel, map_blocks

DIRECTIONS = 32
SPARE_DIRECTIONS = 16
PASSES = 5
FILM_DAMPING = 10
# Each block of members sums into a table of all films, so there are only a few.
MOST_BLOCKS = 8


@dataclass(frozen=True)
class Directions:
    """Of the matrix with `1 / sqrt(member's count * (film's count + FILM_DAMPING))` for each watched film.

    A site too small to have DIRECTIONS of them has zeros for the rest, as has a film that nobody has seen.
    """

    vectors: NDArray[np.float32]  # films by DIRECTIONS, orthonormal columns, strongest first
    strengths: NDArray[np.float32]  # the singular values
    film_scales: NDArray[np.float32]  # 1 / sqrt(film's count + FILM_DAMPING)

    def place_films(self) -> NDArray[np.float32]:
        """Each film as a unit vector."""
        return unit_rows(self.vectors * self.strengths)

    def place_members(self, histories: Marks) -> NDArray[np.float32]:
        """Each row as a unit vector, or zeros if nobody else has seen any of its films."""
        places = np.zeros((len(histories), DIRECTIONS), np.float32)
        seen = watched(histories)
        sum_rows(seen.starts, seen.films, self.film_scales, self.vectors, places)
        return unit_rows(places)


def watched(marks: Marks) -> Marks:
    keep = marks.scores != WISH
    return marks if keep.all() else marks.where(keep)


def unit_rows(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    """A row that is only rounding error stays near zero."""
    lengths: NDArray[np.float32] = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return np.asarray(rows / np.maximum(lengths, np.float32(1e-5))[:, None], np.float32)


@fast_kernel
def sum_rows(
    starts: NDArray[np.int64],
    films: NDArray[np.int32],
    scales: NDArray[np.float32],
    table: NDArray[np.float32],
    sums: NDArray[np.float32],
) -> None:
    """Add to each member's sum the scaled rows of `table` for their films."""
    for member in range(len(starts) - 1):
        for film in films[starts[member] : starts[member + 1]]:
            scale = scales[film]
            for i in range(table.shape[1]):
                sums[member, i] += scale * table[film, i]


@fast_kernel
def spread_rows(
    starts: NDArray[np.int64], films: NDArray[np.int32], sums: NDArray[np.float32], table: NDArray[np.float32]
) -> None:
    """Share each member's sum equally among the rows of `table` for their films."""
    for member in range(len(starts) - 1):
        share = np.float32(1 / (starts[member + 1] - starts[member]))
        for film in films[starts[member] : starts[member + 1]]:
            for i in range(table.shape[1]):
                table[film, i] += share * sums[member, i]


def find_directions(marks: Marks, film_count: int, *, workers: int = 1) -> Directions:
    """By subspace iteration from a seeded start."""
    seen = watched(marks)
    counts = np.bincount(seen.films, minlength=film_count)
    scales = (1 / np.sqrt(counts + FILM_DAMPING)).astype(np.float32)
    basis = np.random.default_rng(0).standard_normal((film_count, DIRECTIONS + SPARE_DIRECTIONS), np.float32)

    def times_gram(start: int, stop: int) -> NDArray[np.float32]:
        starts, product = seen.starts[start : stop + 1], np.zeros_like(basis)
        sums = np.zeros((stop - start, basis.shape[1]), np.float32)
        sum_rows(starts, seen.films, scales, basis, sums)
        spread_rows(starts, seen.films, sums, product)
        return product

    with threadpool_limits(1, "blas"):
        for _ in range(PASSES):
            parts = map_blocks(times_gram, len(seen), block=len(seen) // MOST_BLOCKS + 1, workers=workers)
            basis, squared_strengths = orthonormal(sum(parts, np.zeros_like(basis)) * scales[:, None])
    return Directions(basis[:, :DIRECTIONS].copy(), np.sqrt(squared_strengths[:DIRECTIONS]), scales)


def orthonormal(columns: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Left singular vectors and singular values, with zeros beyond the rank."""
    precise = columns.astype(np.float64)
    squares, turns = np.linalg.eigh(precise.T @ precise)
    values = np.sqrt(squares[::-1].clip(0))
    values[values <= 1e-5 * values[0]] = 0
    inverses = np.divide(1, values, out=np.zeros_like(values), where=values > 0)
    return (precise @ (turns[:, ::-1] * inverses)).astype(np.float32), values.astype(np.float32)
