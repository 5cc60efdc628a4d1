"""How much each of a member's marks says about them."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import DAY, UNDATED, UNSCORED
from recommender.engine.kernels.simd import LANES, add_scaled, load, store, zeros
from recommender.engine.threads import fast_kernel

# Indexed by score: unscored first, and a wish, which is -1, last.
LIKING = np.array([0.6, 0, 0, 0, 0.1, 0.33, 0.5, 0.67, 0.83, 1.0, 1.17, 0.5], np.float32)

# A view is one way to weigh a history. OPINION is signed: stars above or below what the film usually gets.
VIEW_COUNT = 6
WHOLE, LAST_30, LAST_8, LAST_2, SEASON, OPINION = range(VIEW_COUNT)
FADED_AFTER = 14  # spans. Cut to zero there, since subnormal floats are slow
RECENT_SPANS = np.array([30, 8, 2])
PLACES = np.arange(FADED_AFTER * RECENT_SPANS.max() + 1)[:, None]
# The weight of the k-th latest mark in the views that go by order. The last row serves all earlier marks.
FADES = np.zeros((len(PLACES), LANES), np.float32)
FADES[:, WHOLE] = 1
FADES[:, LAST_30:SEASON] = np.exp(-PLACES / RECENT_SPANS) * (PLACES < FADED_AFTER * RECENT_SPANS)
UNITS = np.eye(VIEW_COUNT, LANES, dtype=np.float32)
SEASON_SECONDS = 30 * DAY
BIAS_DAMPING = 10
NO_MARK = -1


@fast_kernel
def latest_moment(moments: NDArray[np.int64], without: int) -> int:
    last = len(moments) - 1 - (without == len(moments) - 1)
    return int(moments[last]) if last >= 0 else UNDATED


@fast_kernel
def weigh_history(
    films: NDArray[np.int32],
    scores: NDArray[np.int8],
    moments: NDArray[np.int64],
    usual_stars: NDArray[np.float32],
    without: int,
    views: NDArray[np.float32],
) -> None:
    """Fill `views[mark, view]` for one history, as if the mark at `without` had never been made."""
    excess, rated = np.float32(0), 0
    for mark in range(len(scores)):
        scored = (scores[mark] > UNSCORED) & (mark != without)
        excess += scored * (scores[mark] * np.float32(0.5) - usual_stars[np.uint32(films[mark])])
        rated += scored
    generosity = np.float32(excess / (rated + BIAS_DAMPING))
    latest = latest_moment(moments, without)

    stop, place = len(scores), 0
    while stop > 0:
        # Marks with one moment have no order, so they share their places' weights equally.
        start, tied, fades, moment = stop, 0, zeros(), moments[stop - 1]
        while start > 0 and moments[np.uint64(start - 1)] == moment:
            start -= 1
            if start != without:
                fades = add_scaled(fades, 1, load(FADES, min(place + tied, len(FADES) - 1)))
                tied += 1
        if tied > 1:
            fades = add_scaled(zeros(), 1 / tied, fades)
        season = np.float32(SEASON_SECONDS) / np.float32(SEASON_SECONDS + max(latest - moment, 0))
        fades = add_scaled(fades, season, load(UNITS, SEASON))
        for mark in range(np.uint64(start), np.uint64(stop)):
            opinion = scores[mark] * np.float32(0.5) - usual_stars[np.uint32(films[mark])] - generosity
            view = add_scaled(zeros(), LIKING[scores[mark]], fades)
            store(views, mark, add_scaled(view, opinion * (scores[mark] > UNSCORED), load(UNITS, OPINION)))
        stop, place = start, place + tied
    if without != NO_MARK:
        store(views, without, zeros())
