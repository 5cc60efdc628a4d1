"""How each film stands with the raters as a whole: how widely seen, how well liked, how much watched just now."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import DAY, UNKNOWN_YEAR
from recommender.engine.kernels.simd import LANES
from recommender.engine.ranking.tally import ACTIVE, APPETITES, DATED, DAYS, MARKS, RATINGS, STARS, TRENDS, Tally
from recommender.engine.ranking.weights import BIAS_DAMPING

STANDING_COUNT = 10
BIAS, FAME, AGE, CROWD, TREND_1, TREND_3, TREND_14, TREND_60, NOVELTY, BUSTLE = range(STANDING_COUNT)
TIMELY = slice(TREND_1, STANDING_COUNT)  # all zero on a site where nobody has been lately
CROWD_DAMPING = 3
NEUTRAL_STARS = 3.5
HALF_BUSTLE_RATERS = 20
CLUB_AUDIENCE = 5  # reference raters who are taken to stand behind each mark of a club's own film
YEAR = 365.25 * DAY


@dataclass(frozen=True)
class Standing:
    table: NDArray[np.float32]  # films by BIAS to BUSTLE, padded to one vector
    counts: NDArray[np.float32]  # marks, with a club's own films counted as if reference raters could have seen them
    usual_stars: NDArray[np.float32]
    hottest: NDArray[np.int32]  # every film, in the order to offer them when a member's marks say nothing
    newest: int  # the moment that trends fade from


def measure_standing(tally: Tally, years: NDArray[np.int16], ownership: NDArray[np.float32]) -> Standing:
    sums = tally.sums
    counts = sums[MARKS] * (1 + CLUB_AUDIENCE * ownership)
    mean = (sums[STARS].sum() + NEUTRAL_STARS) / (sums[RATINGS].sum() + 1)
    table = np.zeros((len(years), LANES), np.float32)
    table[:, BIAS] = (sums[STARS] - mean * sums[RATINGS]) / (sums[RATINGS] + BIAS_DAMPING)
    table[:, FAME] = np.log1p(counts)

    # Films that only the heaviest raters reach appeal less widely than their counts suggest.
    usual_appetite = sums[APPETITES].sum() / max(sums[MARKS].sum(), 1)
    table[:, CROWD] = (sums[APPETITES] - usual_appetite * sums[MARKS]) / (sums[MARKS] + CROWD_DAMPING)
    table[:, CROWD] *= 1 - ownership  # a club's histories are short because they are new

    known = years != UNKNOWN_YEAR
    ages = np.log1p(np.maximum(1970 + tally.newest / YEAR - years, 0))
    table[:, AGE] = np.where(known, ages, np.median(ages[known]) if known.any() else 0)
    fill_trends(table, sums)

    heat = table[:, TREND_3] + 0.5 * table[:, TREND_14] + 0.25 * table[:, FAME] + table[:, BIAS]
    hottest = np.argsort(-heat, kind="stable").astype(np.int32)
    return Standing(table, counts.astype(np.float32), np.float32(mean) + table[:, BIAS], hottest, tally.newest)


def fill_trends(table: NDArray[np.float32], sums: NDArray[np.float64]) -> None:
    """Trends fade from the newest mark, and count for little when only a few raters make them."""
    active = sums[ACTIVE].sum()
    bustle = active**2 / (active**2 + HALF_BUSTLE_RATERS**2)
    table[:, TREND_1 : TREND_60 + 1] = np.log1p(bustle * sums[TRENDS:].T)
    typical = (sums[DAYS].sum() + 1) / (sums[DATED].sum() + 1)
    table[:, NOVELTY] = bustle * np.log((typical + 1) / ((sums[DAYS] + 0.02 * typical) / (sums[DATED] + 0.02) + 1))
    table[:, BUSTLE] = bustle
