"""Embeddings of members and films from a truncated SVD of who watched what. Scores play no part."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Floats, Matrix
from recommender.engine.pools import Held, Pool
from recommender.engine.stars.shards import Viewings

OVERSAMPLING = 16  # extra vectors in a cold start, which make the wanted ones converge sooner
COLD_PASSES = 5
WARM_PASSES = 1
FILM_DAMPING = 10


@dataclass(frozen=True)
class Embeddings:
    """The SVD of the matrix with `1 / sqrt(member's count * (film's count + FILM_DAMPING))` for each watched film.

    Dimensions beyond a small site's rank are zero, as is a film that nobody has watched.
    """

    projection: Floats  # films by dimensions, strongest first: the singular vectors times `film_scales`
    singular_values: Floats
    film_scales: Floats  # 1 / sqrt(film's count + FILM_DAMPING)

    @property
    def singular_vectors(self) -> Floats:
        return self.projection / self.film_scales[:, None]

    def of_films(self) -> Floats:
        """Unit vectors."""
        return unit_rows(self.singular_vectors * self.singular_values)

    def of_members(self, watched: Matrix) -> Floats:
        """Unit vectors, or zeros for a member who shares no film with the training data."""
        return unit_rows(watched @ self.projection)


def unit_rows(rows: Floats) -> Floats:
    """A row that is only rounding error stays near zero."""
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return np.asarray(rows / np.maximum(lengths, np.float32(1e-5))[:, None], np.float32)


def fit_embeddings(
    shards: Sequence[Held[Viewings]], viewers: NDArray[np.int64], size: int, *, previous: Embeddings | None, pool: Pool
) -> Embeddings:
    """By subspace iteration from a seeded start, or onward from `previous`. `viewers` counts them for each film."""
    scales = (1 / np.sqrt(viewers + FILM_DAMPING)).astype(np.float32)[:, None]
    basis = np.random.default_rng(0).standard_normal((len(viewers), size + OVERSAMPLING), np.float32)
    passes = COLD_PASSES
    # A zero singular value means a site so small that its rank may have grown since, so that one starts cold.
    if previous is not None and previous.singular_values.all():
        # A little noise lets a new singular vector emerge over several warm starts.
        basis = basis[:, :size] * np.float32(0.01 / np.sqrt(len(viewers)))
        basis[: len(previous.projection)] += previous.singular_vectors
        passes = WARM_PASSES
    for _ in range(passes):
        scaled = pool.hold(basis * scales)
        product = pool.fetch(pool.total([pool.start(_times_gram, shard, scaled) for shard in shards]))
        basis, eigenvalues = orthonormal(product * scales)
    return Embeddings(basis[:, :size] * scales, np.sqrt(eigenvalues[:size]), scales[:, 0])


def _times_gram(shard: Viewings, basis: Floats) -> Floats:
    counts = np.diff(shard.watched.indptr).clip(1).astype(np.float32)
    return np.asarray(shard.watched.T @ (shard.watched @ basis / counts[:, None]))


def orthonormal(columns: Floats) -> tuple[Floats, Floats]:
    """Left singular vectors and singular values, with zeros beyond the rank."""
    precise = columns.astype(np.float64)
    squares, rotation = np.linalg.eigh(precise.T @ precise)
    values = np.sqrt(squares[::-1].clip(0))
    values[values <= 1e-5 * values[0]] = 0
    inverses = np.divide(1, values, out=np.zeros_like(values), where=values > 0)
    vectors = precise @ (rotation[:, ::-1] * inverses)
    # Rounding can flip a sign, and the sampler's chain would then go another way. Any fixed vector settles it.
    signs = np.copysign(1, np.random.default_rng(0).standard_normal(len(vectors)) @ vectors)
    return (vectors * signs).astype(np.float32), values.astype(np.float32)
