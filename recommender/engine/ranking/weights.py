"""How much each of a member's marks says about them."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import DAY, UNDATED, UNSCORED
from recommender.engine.threads import fast_kernel

# Indexed by score: unscored first, and a wish, which is -1, last.
LIKING = np.array([0.6, 0, 0, 0, 0.1, 0.33, 0.5, 0.67, 0.83, 1.0, 1.17, 0.5], np.float32)

# A view is one way to weigh a history. OPINION is signed: stars above or below what the film usually gets.
VIEW_COUNT = 6
WHOLE, LAST_30, LAST_8, LAST_2, SEASON, OPINION = range(VIEW_COUNT)
FADE_30, FADE_8, FADE_2 = np.exp(-1 / np.array([30, 8, 2])).tolist()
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
    count = len(scores)
    excess, rated = 0.0, 0
    for mark in range(count):
        if scores[mark] > UNSCORED and mark != without:
            excess += scores[mark] / 2 - usual_stars[films[mark]]
            rated += 1
    generosity = excess / (rated + BIAS_DAMPING)
    latest = latest_moment(moments, without)

    fade_30 = fade_8 = fade_2 = 1.0
    stop = count
    while stop > 0:
        # Marks with one moment have no order, so they share their places' weights equally.
        start, tied = stop, 0
        sum_30 = sum_8 = sum_2 = 0.0
        while start > 0 and moments[start - 1] == moments[stop - 1]:
            start -= 1
            if start != without:
                tied += 1
                sum_30, sum_8, sum_2 = sum_30 + fade_30, sum_8 + fade_8, sum_2 + fade_2
                # Cut to zero early: subnormal floats are slow.
                fade_30 = fade_30 * FADE_30 if fade_30 > 1e-6 else 0.0
                fade_8 = fade_8 * FADE_8 if fade_8 > 1e-6 else 0.0
                fade_2 = fade_2 * FADE_2 if fade_2 > 1e-6 else 0.0
        share = 1 / tied if tied > 1 else 1.0
        season = SEASON_SECONDS / (SEASON_SECONDS + max(latest - moments[start], 0))
        for mark in range(start, stop):
            liking = LIKING[scores[mark]] if mark != without else 0.0
            views[mark, WHOLE] = liking
            views[mark, LAST_30] = liking * sum_30 * share
            views[mark, LAST_8] = liking * sum_8 * share
            views[mark, LAST_2] = liking * sum_2 * share
            views[mark, SEASON] = liking * season
            scored = scores[mark] > UNSCORED and mark != without
            views[mark, OPINION] = scores[mark] / 2 - usual_stars[films[mark]] - generosity if scored else 0.0
        stop = start
