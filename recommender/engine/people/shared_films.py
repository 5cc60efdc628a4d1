"""How many films a user and each of their matches have both rated."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import UNSCORED, Marks
from recommender.engine.rows import NOBODY
from recommender.engine.threads import kernel


def count_shared(
    histories: Marks, starts: NDArray[np.int64], films: NDArray[np.int32], others: NDArray[np.int32], film_count: int
) -> NDArray[np.int32]:
    """`others` has a row for each history, of NOBODY or of rows in the CSR layout that `starts` and `films` make."""
    shared, rated = np.zeros(others.shape, np.int32), np.zeros(film_count, np.uint8)
    _count_shared(histories.starts, histories.films, histories.scores, starts, films, others, rated, shared)
    return shared


@kernel
def _count_shared(
    own_starts: NDArray[np.int64],
    own_films: NDArray[np.int32],
    own_scores: NDArray[np.int8],
    starts: NDArray[np.int64],
    films: NDArray[np.int32],
    others: NDArray[np.int32],
    rated: NDArray[np.uint8],
    shared: NDArray[np.int32],
) -> None:
    for user in range(len(others)):
        for at in range(own_starts[user], own_starts[user + 1]):
            rated[own_films[at]] = own_scores[at] > UNSCORED
        for rank in range(others.shape[1]):
            other, count = others[user, rank], 0
            if other != NOBODY:
                for at in range(np.uint64(starts[other]), np.uint64(starts[other + 1])):
                    count += rated[np.uint32(films[at])]
            shared[user, rank] = count
        for at in range(own_starts[user], own_starts[user + 1]):
            rated[own_films[at]] = 0
