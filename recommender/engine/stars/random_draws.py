"""Random draws for the Gibbs sampler."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Floats
from recommender.engine.threads import kernel


def normals_for(seed: int, rows: NDArray[np.intp], width: int) -> Floats:
    """Nearly standard normals that depend on `seed` and the row's number alone, whichever shard holds it."""
    normals = np.empty((len(rows), width), np.float32)
    _fill_normals(seed, rows, normals)
    return normals


@kernel
def _fill_normals(seed: int, rows: NDArray[np.intp], normals: Floats) -> None:
    width = normals.shape[1]
    for index in range(len(rows)):
        for column in range(width):
            # A SplitMix64 hash. The sum of its four 16-bit parts is close to normal.
            bits = np.uint64(seed + rows[index] * width + column) * np.uint64(0x9E3779B97F4A7C15)
            bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
            bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
            bits ^= bits >> np.uint64(31)
            total = 0
            for shift in range(0, 64, 16):
                total += np.int64(bits >> np.uint64(shift)) & 0xFFFF  # type: ignore[assignment]
            normals[index, column] = np.float32(total - 2 * 0xFFFF) * np.float32(np.sqrt(3) / 0x10000)


def nearly_gamma(shapes: Floats, normals: Floats) -> Floats:
    """The Wilson-Hilferty approximation, which is close for the shapes of 5 and more that occur here."""
    variances = 1 / (9 * shapes)
    roots = np.maximum(1 - variances + normals * np.sqrt(variances), 0.1)
    return np.asarray(shapes * roots * roots * roots, np.float32)


def wishart(scale: NDArray[np.floating], degrees: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """By Bartlett's decomposition: importing scipy.stats would cost more than training a small site."""
    size = len(scale)
    triangle = np.tril(rng.standard_normal((size, size)), -1)
    triangle += np.diag(np.sqrt(rng.chisquare(degrees - np.arange(size))))
    root = np.linalg.cholesky(scale) @ triangle
    return np.asarray(root @ root.T, np.float64)
