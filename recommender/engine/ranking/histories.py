"""Weigh members' marks. Each weighting, or view, stresses another part of a history."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import DAY, UNSCORED, Floats, Marks
from recommender.engine.threads import fast_kernel

Films = NDArray[np.int32]
NO_FILM = -1  # pads a row of films


class View(IntEnum):
    WHOLE = 0  # how much the member liked the film
    LAST_30 = 1  # the same, fading over the latest 30 marks
    LAST_8 = 2
    LAST_2 = 3
    SEASON = 4  # the same, fading with the time before the latest mark
    OPINION = 5  # signed: stars above or below what the film and the member would lead one to expect


VIEW_COUNT = len(View)
# A mark's weight as implicit feedback, indexed by its score: unscored comes first, and a wish (-1) last.
LIKING = np.array([0.6, 0, 0, 0, 0.1, 0.33, 0.5, 0.67, 0.83, 1.0, 1.17, 0.5], np.float32)
SEASON_SECONDS = 30 * DAY
BIAS_DAMPING = 10
# The weight of the k-th latest mark in each LAST view. It is cut to zero in the end, as subnormal floats are slow.
RECENT_SPANS, FADED_AFTER = np.array([30, 8, 2]), 14
SPANS_AGO = np.arange(FADED_AFTER * RECENT_SPANS.max() + 1)[:, None] / RECENT_SPANS
FADES = (np.exp(-SPANS_AGO) * (SPANS_AGO < FADED_AFTER)).astype(np.float32)


@dataclass(frozen=True)
class Histories:
    """One row of marks for each member who is asked about, with the marks' weights."""

    marks: Marks
    weights: Floats  # views by marks
    totals: Floats  # views by rows: the sum of absolute weights
    squares: Floats  # views by rows: the sum of squared weights

    def __len__(self) -> int:
        return len(self.marks)


def weigh(marks: Marks, usual_stars: Floats) -> Histories:
    weights = np.empty((VIEW_COUNT, len(marks.films)), np.float32)
    totals, squares = np.zeros((2, VIEW_COUNT, len(marks)), np.float32)
    _weigh(marks.starts, marks.scores, marks.moments, usual_stars.take(marks.films), weights, totals, squares)
    return Histories(marks, weights, totals, squares)


@fast_kernel
def _weigh(
    starts: NDArray[np.int64],
    scores: NDArray[np.int8],
    moments: NDArray[np.int64],
    usual_stars: Floats,
    weights: Floats,
    totals: Floats,
    squares: Floats,
) -> None:
    for row in range(len(starts) - 1):
        first, end = starts[row], starts[row + 1]
        excess, rated = np.float32(0), 0
        for mark in range(np.uint64(first), np.uint64(end)):
            excess += (scores[mark] > UNSCORED) * (scores[mark] * np.float32(0.5) - usual_stars[mark])
            rated += scores[mark] > UNSCORED
        member_bias = np.float32(excess / (rated + BIAS_DAMPING))

        stop = end
        while stop > first:
            # Marks with one timestamp have no order, so they share the weights of their positions equally.
            start, moment = stop, moments[stop - 1]
            last_30 = last_8 = last_2 = np.float32(0)
            while start > first and moments[start - 1] == moment:
                position = min(end - start, len(FADES) - 1)
                last_30 += FADES[position, 0]
                last_8 += FADES[position, 1]
                last_2 += FADES[position, 2]
                start -= 1
            share = np.float32(1) / np.float32(stop - start)
            season = np.float32(SEASON_SECONDS) / np.float32(SEASON_SECONDS + max(moments[end - 1] - moment, 0))
            for mark in range(np.uint64(start), np.uint64(stop)):
                liking = LIKING[scores[mark]]
                opinion = scores[mark] * np.float32(0.5) - usual_stars[mark] - member_bias
                weights[View.WHOLE.value, mark] = liking
                weights[View.LAST_30.value, mark] = liking * last_30 * share
                weights[View.LAST_8.value, mark] = liking * last_8 * share
                weights[View.LAST_2.value, mark] = liking * last_2 * share
                weights[View.SEASON.value, mark] = liking * season
                weights[View.OPINION.value, mark] = opinion * (scores[mark] > UNSCORED)
            stop = start

        for view in range(VIEW_COUNT):
            total = square = np.float32(0)
            for mark in range(np.uint64(first), np.uint64(end)):
                total += abs(weights[view, mark])
                square += weights[view, mark] * weights[view, mark]
            totals[view, row], squares[view, row] = total, square
