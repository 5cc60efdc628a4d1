"""A member's cosine with the fans of each of the club's own films, which the reference ratings lack.

Three fans among seven members say far more than three among thousands of reference raters, who never had the chance.
"""

import numpy as np
from scipy import sparse

from recommender.engine.data import LIKED_SCORE
from recommender.engine.ranking.histories import LIKING, View
from recommender.engine.ranking.matrices import largest_per_row
from recommender.engine.ranking.signals.base import NeighbourSignal, Similarity, Training

FANS_COSINE = Similarity("fans").feature(View.WHOLE, 8.0, 8.0, positive=True)
LEAST_OWNERSHIP = 0.1
MOST_FILMS, FILMS_PER_PROFILE = 2000, 300
FILMS_PER_BLOCK = 100  # bounds the memory of profiles that are not yet cut to size


class ClubFans(NeighbourSignal):
    features = (FANS_COSINE,)
    candidate_weight = 0.3

    @classmethod
    def fit_matrix(cls, training: Training) -> sparse.csr_array:
        """The row of each of the club's films is the mean history of its fans."""
        data, ownership = training.data, training.statistics.ownership
        film_count = len(data.facts)
        profiles: sparse.csr_array = sparse.csr_array(([], ([], [])), shape=(film_count, film_count))
        owned = np.argsort(-ownership, kind="stable")[:MOST_FILMS]
        owned = owned[ownership[owned] >= LEAST_OWNERSHIP]
        if len(owned) == 0:
            return profiles
        marks = data.marks.block(0, data.member_count)
        liking = LIKING[marks.scores]
        lengths = np.sqrt(np.bincount(marks.rows, liking**2, len(marks)) + 1)
        histories = marks.to_matrix(film_count, liking / lengths[marks.rows])
        for films in np.array_split(owned, len(owned) // FILMS_PER_BLOCK + 1):
            loved = marks.where((marks.scores >= LIKED_SCORE) & np.isin(marks.films, films))
            shares = ownership[loved.films] / training.totals["member_fans"][loved.films]
            means = sparse.csr_array(loved.to_matrix(film_count, shares).T @ histories)
            means = means - sparse.diags_array(means.diagonal()).tocsr()  # a film is no evidence for itself
            profiles = profiles + largest_per_row(means, means.data, FILMS_PER_PROFILE)
        return profiles

    def similar_to(self, film: int) -> float:
        """What a few fans happen to have seen is no list of similar films."""
        return 0.0
