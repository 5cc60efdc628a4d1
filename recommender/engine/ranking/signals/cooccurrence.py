"""Item neighbours: films that the same people marked, and films that people mark one after the other.

Unlike EASE, this reaches every film that has a mark.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.engine.data import Floats, Marks
from recommender.engine.kernels.history_sums import Csr, sum_neighbours
from recommender.engine.ranking.histories import Films, Histories, View
from recommender.engine.ranking.matrices import arrays, compact, largest_per_row, pair_scores
from recommender.engine.ranking.signals.base import Seeds, Signal, Similarity, Training, normalise, wanted_sums
from recommender.engine.threads import fast_kernel

AUDIENCE, SEQUENCE = Similarity("audience", gain=10), Similarity("sequence", gain=30)
MOST_NEIGHBOURS = 300  # thousands of films choose a famous one, and every list that offers it would read them all
AUDIENCE_CANDIDATE_WEIGHT, SEQUENCE_CANDIDATE_WEIGHT = 0.01, 0.15
FAINTEST_RECENCY = 0.002
SEQUENCE_REASON_WEIGHT = 1.5


@dataclass(frozen=True)
class Cooccurrence(Signal):
    features = (
        AUDIENCE.feature(View.WHOLE, 0.0, 0.05),
        AUDIENCE.feature(View.LAST_8, 0.0, 0.0),
        AUDIENCE.feature(View.OPINION, 0.2, 0.15),
        SEQUENCE.feature(View.WHOLE, 0.0, 0.0),
        SEQUENCE.feature(View.LAST_8, 0.25, 0.4),
        SEQUENCE.feature(View.LAST_2, 0.15, 0.8),
        SEQUENCE.feature(View.SEASON, 0.15, 0.0),
    )

    cosines: sparse.csr_array  # films by their neighbours: the cosine of their audiences
    follows: Floats  # for each entry of `cosines`, how often the row's film is marked soon after the column's
    in_head: NDArray[np.bool_]  # the films that EASE covers too

    @classmethod
    def fit(cls, training: Training) -> Self:
        pairs = training.pairs
        strengths = compact(pairs.cosines + pairs.follows)
        kept = largest_per_row(strengths, strengths.data, MOST_NEIGHBOURS)
        cosines = compact(pairs.cosines.multiply(kept > 0))
        return cls(cosines, kept.data - cosines.data, np.isin(np.arange(kept.shape[0]), pairs.head))

    def compute_features(self, histories: Histories, candidates: Films) -> dict[str, Floats]:
        indptr, indices, cosines = arrays(self.cosines)
        values, wanted = (cosines, self.follows), wanted_sums(self.features, [AUDIENCE, SEQUENCE])
        sums = sum_neighbours(indptr, indices, values, histories.marks, histories.weights, candidates, wanted)
        return normalise(self.features, sums, histories)

    def add_candidate_scores(self, seeds: Seeds, scores: Floats) -> None:
        # To save time, old marks are left to EASE wherever it covers them.
        marks = seeds.marks
        used = np.flatnonzero((seeds.recent > FAINTEST_RECENCY) | ~self.in_head.take(marks.films))
        whole, recent = seeds.whole[used], seeds.recent[used]
        weights = AUDIENCE_CANDIDATE_WEIGHT * (whole + recent), SEQUENCE_CANDIDATE_WEIGHT * recent
        starts = np.searchsorted(used, marks.starts)
        _add_neighbours(arrays(self.cosines), self.follows, starts, marks.films[used], *weights, scores)

    def contributions(self, marks: Marks, films: Films) -> Floats:
        indptr, indices, cosines = arrays(self.cosines)
        by_audience = pair_scores((indptr, indices, cosines), len(self.in_head), marks, films)
        by_sequence = pair_scores((indptr, indices, self.follows), len(self.in_head), marks, films)
        return by_audience + np.float32(SEQUENCE_REASON_WEIGHT) * by_sequence

    def similar_to(self, film: int) -> Floats:
        entries, scores = slice(*self.cosines.indptr[film : film + 2]), np.zeros(len(self.in_head), np.float32)
        scores[self.cosines.indices[entries]] = self.cosines.data[entries] + self.follows[entries]
        return scores


@fast_kernel
def _add_neighbours(
    matrix: Csr,
    follows: Floats,
    starts: NDArray[np.intp],
    films: Films,
    by_audience: Floats,
    by_sequence: Floats,
    scores: Floats,
) -> None:
    indptr, indices, cosines = matrix
    for row in range(len(scores)):
        for mark in range(starts[row], starts[row + 1]):
            audience, sequence = by_audience[mark], by_sequence[mark]
            # Unsigned indices spare a hot loop numba's check for negative ones.
            for entry in range(np.uint64(indptr[films[mark]]), np.uint64(indptr[films[mark] + 1])):
                scores[row, np.uint32(indices[entry])] += audience * cosines[entry] + sequence * follows[entry]
