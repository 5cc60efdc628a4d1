"""The leading singular vectors of who has seen what. They place members and films by what is watched, not by scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.kernels.simd import Floats, as_vectors
from recommender.engine.pools import Held, Pool
from recommender.engine.rows import sum_rows
from recommender.engine.viewings import Viewings

DIRECTIONS = 32
SPARE_DIRECTIONS = 16
COLD_PASSES = 5
WARM_PASSES = 1
FILM_DAMPING = 10


@dataclass(frozen=True)
class Directions:
    """Of the matrix with `1 / sqrt(member's count * (film's count + FILM_DAMPING))` for each watched film.

    A site too small to have DIRECTIONS of them has zeros for the rest, as has a film that nobody has seen.
    """

    pulls: Floats  # films by DIRECTIONS, strongest first: the vectors times `film_scales`
    strengths: Floats  # the singular values
    film_scales: Floats  # 1 / sqrt(film's count + FILM_DAMPING)

    @property
    def vectors(self) -> Floats:
        """Orthonormal columns."""
        return self.pulls / self.film_scales[:, None]

    def place_films(self) -> Floats:
        """Each film as a unit vector."""
        return unit_rows(self.vectors * self.strengths)

    def place_members(self, starts: NDArray[np.int64], films: NDArray[np.int32]) -> Floats:
        """Each compressed row of watched films as a unit vector, or zeros if nobody else has seen any of them."""
        return unit_rows(sum_rows(starts, films, self.pulls))


def unit_rows(rows: Floats) -> Floats:
    """A row that is only rounding error stays near zero."""
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return np.asarray(rows / np.maximum(lengths, np.float32(1e-5))[:, None], np.float32)


def find_directions(
    shards: Sequence[Held[Viewings]], viewers: NDArray[np.int64], *, previous: Directions | None, pool: Pool
) -> Directions:
    """By subspace iteration from a seeded start, or onward from `previous`. `viewers` counts them for each film."""
    scales = (1 / np.sqrt(viewers + FILM_DAMPING)).astype(np.float32)[:, None]
    basis = np.random.default_rng(0).standard_normal((len(viewers), DIRECTIONS + SPARE_DIRECTIONS), np.float32)
    # Where the last model had directions to spare, the site is small and may have gained some.
    warm = previous is not None and previous.strengths.all()
    if previous is not None and warm:
        # A trace of the seeded start lets a new direction grow, one run after another.
        basis = basis[:, :DIRECTIONS] * np.float32(0.01 / np.sqrt(len(viewers)))
        basis[: len(previous.pulls)] += previous.vectors
    for _ in range(WARM_PASSES if warm else COLD_PASSES):
        scaled = pool.hold(as_vectors(basis * scales))
        product = pool.fetch(pool.total([pool.start(_times_gram, shard, scaled, pool.workers) for shard in shards]))
        basis, squared_strengths = orthonormal(product * scales)
    return Directions(as_vectors(basis[:, :DIRECTIONS] * scales), np.sqrt(squared_strengths[:DIRECTIONS]), scales[:, 0])


def _times_gram(shard: Viewings, basis: Floats, workers: int) -> Floats:
    shares = shard.by_member.sum_rows(basis, workers)
    shares /= shard.by_member.lengths.clip(1).astype(np.float32)[:, None]
    return shard.by_film.sum_rows(shares, workers)


def orthonormal(columns: Floats) -> tuple[Floats, Floats]:
    """Left singular vectors and singular values, with zeros beyond the rank."""
    precise = columns.astype(np.float64)
    squares, turns = np.linalg.eigh(precise.T @ precise)
    values = np.sqrt(squares[::-1].clip(0))
    values[values <= 1e-5 * values[0]] = 0
    inverses = np.divide(1, values, out=np.zeros_like(values), where=values > 0)
    vectors = precise @ (turns[:, ::-1] * inverses)
    # Rounding can flip a sign, and the sampler's chain would then go another way. Any fixed vector settles it.
    signs = np.copysign(1, np.random.default_rng(0).standard_normal(len(vectors)) @ vectors)
    return (vectors * signs).astype(np.float32), values.astype(np.float32)
