"""EASE (Steck, 2019): regress each of the most marked films on all the others, by one matrix inverse."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from recommender.engine.data import Floats, Marks
from recommender.engine.kernels.bfloat16 import widen
from recommender.engine.kernels.dense_sums import add_weighted_rows, pack_symmetric, sum_dense
from recommender.engine.ranking.histories import NO_FILM, Films, Histories, View
from recommender.engine.ranking.signals.base import Seeds, Signal, Similarity, Training, normalise, wanted_sums

EASE = Similarity("ease", gain=200)
REASON_WEIGHT = 20.0
OUTSIDE_HEAD = -1


@dataclass(frozen=True)
class Ease(Signal):
    """A mark of the film at place i in `head` adds `inverse[i, j] * scales[j]` to the score of the one at place j."""

    features = (
        EASE.feature(View.WHOLE, 0.35, 0.4),
        EASE.feature(View.LAST_30, 0.2, 0.2),
        EASE.feature(View.LAST_8, 0.0, 0.0),
        EASE.feature(View.SEASON, 0.25, 0.2),
        EASE.feature(View.OPINION, 0.1, 0.1),
    )

    head: Films  # the films that EASE covers
    places: NDArray[np.int32]  # each film's place in `head`, or OUTSIDE_HEAD
    inverse: NDArray[np.uint16]  # symmetric with a zero diagonal, in bfloat16 because reading it is the main cost
    scales: Floats

    @classmethod
    def fit(cls, training: Training) -> Self:
        head, gram = training.pairs.head, training.pairs.gram
        places = np.full(len(training.data.facts), OUTSIDE_HEAD, np.int32)
        places[head] = np.arange(len(head))
        inverse = invert(gram, training.config.ease_penalty) if len(head) else gram
        return cls(head, places, pack_symmetric(inverse), -np.reciprocal(inverse.diagonal()))

    def compute_features(self, histories: Histories, candidates: Films) -> dict[str, Floats]:
        marks, wanted = histories.marks, wanted_sums(self.features, [EASE])
        sums = sum_dense(self.inverse, self.scales, self.places, marks, histories.weights, candidates, wanted)
        return normalise(self.features, sums, histories)

    def add_candidate_scores(self, seeds: Seeds, scores: Floats) -> None:
        places, weights = self.places.take(seeds.marks.films), seeds.whole + seeds.recent
        used = np.flatnonzero((places != OUTSIDE_HEAD) & (weights > 0))
        starts = np.searchsorted(used, seeds.marks.starts)
        add_weighted_rows(self.inverse, self.scales, self.head, starts, places[used], weights[used], scores)

    def contributions(self, marks: Marks, films: Films) -> Floats | float:
        if len(self.head) == 0:
            return 0.0
        listed, marked = self.places[films], self.places[marks.films, None]
        scales = np.where((films != NO_FILM) & (listed != OUTSIDE_HEAD), REASON_WEIGHT * self.scales[listed], 0)
        lifts = widen(self.inverse[listed.repeat(marks.lengths, axis=0), marked]) * (marked != OUTSIDE_HEAD)
        return np.asarray(lifts * scales.repeat(marks.lengths, axis=0))


def invert(gram: Floats, penalty: float) -> Floats:
    """The upper triangle of the regularised inverse, by Cholesky. It overwrites `gram`, which may be very large."""
    # On a huge site the penalty must stay above the rounding error of single precision.
    gram[np.diag_indices_from(gram)] += max(penalty, 0.01 * gram.diagonal().max())
    factor, failed_at = lapack.spotrf(gram.T, lower=True, overwrite_a=True, clean=False)
    if failed_at:
        raise np.linalg.LinAlgError(f"The films' co-occurrences are not positive definite at place {failed_at}.")
    return np.asarray(lapack.spotri(factor, lower=True, overwrite_c=True)[0].T)
