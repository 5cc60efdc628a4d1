"""A club's own films: those that its members love and the reference ratings lack.

Three fans among seven members say far more than three among thousands of reference raters, who never had the chance.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.engine.data import LIKED_SCORE, TrainingSet
from recommender.engine.ranking.tally import MARKS, MEMBER_FANS, MEMBERS, Tally
from recommender.engine.ranking.weights import LIKING
from recommender.engine.rows import Rows
from recommender.engine.selection import pick_largest

DROWNING_RATERS = 10  # reference raters per member at which a club's films need all the help there is
LEAST_OWNERSHIP = 0.1
MOST_FILMS, FILMS_PER_TASTE = 2000, 300


def club_ownership(data: TrainingSet, tally: Tally) -> NDArray[np.float32]:
    """From 0 to 1: how far each film's marks are the members' own, several liked it, and reference raters abound."""
    fans, share = tally.sums[MEMBER_FANS], tally.sums[MEMBERS] / np.maximum(tally.sums[MARKS], 1)
    drowning = min((len(data.marks) - data.member_count) / max(data.member_count, 1) / DROWNING_RATERS, 1)
    ownership: NDArray[np.float64] = drowning * share**2 * np.clip((fans - 1) / 2, 0, 1)
    return ownership.astype(np.float32)


def fans_tastes(data: TrainingSet, ownership: NDArray[np.float32]) -> Rows:
    """For each of the club's films, its fans' mean history. A history's product with it is its cosine with them."""
    film_count = len(data.facts)
    owned = np.sort(np.argsort(-ownership, kind="stable")[:MOST_FILMS])
    owned = owned[ownership[owned] >= LEAST_OWNERSHIP]
    tastes, weights = np.zeros((len(owned), FILMS_PER_TASTE), np.int32), np.zeros((len(owned), FILMS_PER_TASTE))
    if len(owned):
        own, shape = data.marks.block(0, data.member_count), (data.member_count, film_count)
        liking = LIKING[own.scores]
        lengths = np.sqrt(np.bincount(own.rows, liking**2, len(own)) + 1)
        histories = sparse.csr_array((liking / lengths[own.rows], own.films, own.starts), shape=shape)
        loved = own.where(own.scores >= LIKED_SCORE)
        audiences = sparse.csr_array((loved.scores, loved.films, loved.starts), shape=shape).tocsc()
        for row, film in enumerate(owned):
            fans = audiences.indices[audiences.indptr[film] : audiences.indptr[film + 1]]
            taste = (histories[fans].sum(axis=0) / len(fans)).astype(np.float32)
            taste[film] = 0
            found = pick_largest(taste, tastes[row])
            weights[row, :found] = ownership[film] * taste[tastes[row, :found]]
    rows, slots = np.nonzero(weights)
    return Rows.from_sorted(owned[rows], tastes[rows, slots], weights[rows, slots], row_count=film_count)
