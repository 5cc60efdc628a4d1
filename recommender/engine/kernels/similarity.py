"""The weighted correlation of query profiles with raters' stars: the innermost loop of the taste matches.

`docs/method-people.md` has the formula. Each SIMD lane holds one user, so one pass over the ratings serves many.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import MAX_SCORE, Floats
from recommender.engine.kernels import simd
from recommender.engine.kernels.simd import LANES, full, load, zeros
from recommender.engine.threads import kernel

UNEXPLAINED_VARIANCE = 0.3  # in squared stars; it makes agreement on faint preferences count for little
OVERLAP_DAMPING = 8.0
# Two vectors of users, so that an addition to one vector's sums need not wait for the one before.
USERS_PER_PASS = 2 * LANES


@dataclass(frozen=True)
class Raters:
    """People's ratings of the comparison films, in CSR layout. The types are narrow, as every query reads them all."""

    starts: NDArray[np.int64]
    films: NDArray[np.uint16]
    scores: NDArray[np.uint8]
    means: Floats  # of each rater's stars

    def __len__(self) -> int:
        return len(self.means)


def correlate(
    weights: Floats, preferences: Floats, confidences: Floats, raters: Raters, rows: NDArray[np.int32]
) -> Floats:
    """From -1 to 1, for these `rows` of the raters by the users. `weights` and `preferences` are users by films."""
    user_count, film_count = weights.shape
    profiles, parts = simd.aligned(film_count, USERS_PER_PASS), []
    for first in range(0, user_count, USERS_PER_PASS):
        users = slice(first, first + USERS_PER_PASS)
        _pack(weights[users].view(np.uint32), preferences[users].view(np.uint32), profiles.view(np.uint32))
        scales = np.resize(confidences[users], (2, LANES))
        part, scratch = np.empty((len(rows), USERS_PER_PASS), np.float32), np.empty((2, MAX_SCORE + 1), np.float32)
        _correlate(profiles, scales, raters.starts, raters.films, raters.scores, raters.means, rows, scratch, part)
        parts.append(np.ascontiguousarray(part[:, : user_count - first]))
    return parts[0] if len(parts) == 1 else np.hstack(parts)


@kernel
def _pack(weights: NDArray[np.uint32], preferences: NDArray[np.uint32], packed: NDArray[np.uint32]) -> None:
    """Round both floats to bfloat16 and put them in one word, which halves what the innermost loop reads."""
    for film in range(len(packed)):
        for user in range(len(weights), USERS_PER_PASS):
            packed[film, user] = 0
        for user in range(len(weights)):
            packed[film, user] = (weights[user, film] + 0x8000) & 0xFFFF0000 | (preferences[user, film] + 0x8000) >> 16


@kernel
def _correlate(
    profiles: Floats,
    confidences: Floats,
    starts: NDArray[np.int64],
    films: NDArray[np.uint16],
    scores: NDArray[np.uint8],
    means: Floats,
    rows: NDArray[np.int32],
    scratch: Floats,
    result: Floats,
) -> None:
    # For each score: its stars less the current rater's mean, and that squared.
    centred, squared = scratch[0], scratch[1]

    def add_rating(sums: Any, profile: Any, score: Any) -> Any:
        overlap, covariance, own_variance, their_variance = sums
        weight, preference = simd.unpack(profile)
        return (
            overlap + weight,
            covariance + weight * preference * full(centred[score]),
            own_variance + weight * preference * preference,
            their_variance + weight * full(squared[score]),
        )

    def damped_correlation(sums: Any, confidence: Any) -> Any:
        overlap, covariance, own_variance, their_variance = sums
        spread = simd.root((own_variance + full(UNEXPLAINED_VARIANCE) * overlap) * their_variance) + full(1e-12)
        damped = covariance * overlap / (spread * (overlap + full(OVERLAP_DAMPING)))
        return confidence * damped + zeros()  # Adding zero turns -0.0 into 0.0.

    for index in range(len(rows)):
        row = rows[index]
        # The processor cannot foresee the jump to the next rater's ratings.
        upcoming = starts[rows[min(index + 1, len(rows) - 1)]]
        for ahead in range(0, 128, 32):
            simd.prefetch(films, upcoming + ahead)
            simd.prefetch(scores, upcoming + ahead)
        for score in range(MAX_SCORE + 1):
            centred[score] = np.float32(score / 2) - means[row]
            squared[score] = centred[score] * centred[score]
        first = second = zeros(), zeros(), zeros(), zeros()
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            first = add_rating(first, load(profiles, 2 * films[entry]), scores[entry])
            second = add_rating(second, load(profiles, 2 * films[entry] + 1), scores[entry])
        simd.store(result, 2 * index, damped_correlation(first, load(confidences, 0)))
        simd.store(result, 2 * index + 1, damped_correlation(second, load(confidences, 1)))
