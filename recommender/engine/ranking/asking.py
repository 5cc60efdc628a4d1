"""The order in which one newcomer is asked about films: spread out, and away from what they have not seen."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Floats

FORGETTING = 0.88
UNSEEN_PENALTY = 0.8
SEQUEL_PENALTY = 1.5
# A "haven't seen" counts from this many films on, so that it leaves the page's other films in place.
ON_THE_PAGE = 10


@dataclass(frozen=True)
class Pool:
    film_ids: NDArray[np.int64]
    merits: Floats
    traits: Floats  # films by regions, decades and genres: the dot product of two rows is the films' likeness
    series: NDArray[np.int64]


def asking_order(pool: Pool, unseen: NDArray[np.bool_]) -> Iterator[int]:
    """Film ids, by greedy selection: each lowers those like it for the next few, or for good if it was not seen."""
    merits, recent = pool.merits.copy(), np.zeros(pool.traits.shape[1], np.float32)
    asked: list[int] = []
    for _ in pool.film_ids:
        if len(asked) >= ON_THE_PAGE and unseen[answered := asked[-ON_THE_PAGE]]:
            merits -= UNSEEN_PENALTY * (pool.traits @ pool.traits[answered])
        best = int(np.argmax(merits - pool.traits @ recent))
        asked.append(best)
        recent = FORGETTING * recent + pool.traits[best]
        merits[pool.series == pool.series[best]] -= SEQUEL_PENALTY
        merits[best] = -np.inf
        yield int(pool.film_ids[best])
