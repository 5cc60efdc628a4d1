"""How each film stands with the raters as a whole: how widely seen, how well liked, how much watched just now."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import DAY, UNDATED, UNKNOWN_YEAR, Marks, TrainingSet
from recommender.engine.lanes import LANES
from recommender.engine.ranking.weights import BIAS_DAMPING, LIKING

STANDING_COUNT = 10
BIAS, FAME, AGE, CROWD, TREND_1, TREND_3, TREND_14, TREND_60, NOVELTY, BUSTLE = range(STANDING_COUNT)
TIMELY = slice(TREND_1, STANDING_COUNT)  # all zero on a site where nobody has been lately
TREND_DAYS = (1, 3, 14, 60)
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


def measure_standing(data: TrainingSet, ownership: NDArray[np.float32]) -> Standing:
    marks, film_count = data.marks, len(data.facts)
    counts = np.bincount(marks.films, minlength=film_count) * (1 + CLUB_AUDIENCE * ownership)
    rated = marks.rated()
    mean = (rated.scores.sum() / 2 + NEUTRAL_STARS) / (len(rated.scores) + 1)
    table = np.zeros((film_count, LANES), np.float32)
    table[:, BIAS] = damped_means(rated.films, rated.scores / 2 - mean, film_count, damping=BIAS_DAMPING)
    table[:, FAME] = np.log1p(counts)

    # Films that only the heaviest raters reach appeal less widely than their counts suggest.
    appetites = np.repeat(np.log1p(marks.lengths), marks.lengths)
    table[:, CROWD] = damped_means(
        marks.films, appetites - appetites.sum() / max(len(appetites), 1), film_count, damping=3
    )
    table[:, CROWD] *= 1 - ownership  # a club's histories are short because they are new

    dated = marks.where((marks.moments != UNDATED) & (marks.moments <= data.now))
    newest = int(dated.moments.max()) if len(dated.moments) else data.now
    years = data.facts.years
    known = years != UNKNOWN_YEAR
    ages = np.log1p(np.maximum(1970 + newest / YEAR - years, 0))
    table[:, AGE] = np.where(known, ages, np.median(ages[known]) if known.any() else 0)
    fill_trends(table, dated, newest)

    heat = table[:, TREND_3] + 0.5 * table[:, TREND_14] + 0.25 * table[:, FAME] + table[:, BIAS]
    hottest = np.argsort(-heat, kind="stable").astype(np.int32)
    return Standing(table, counts.astype(np.float32), mean.astype(np.float32) + table[:, BIAS], hottest, newest)


def damped_means(
    films: NDArray[np.int32], values: NDArray[np.floating], film_count: int, *, damping: float
) -> NDArray[np.float64]:
    return np.bincount(films, values, film_count) / (np.bincount(films, minlength=film_count) + damping)


def fill_trends(table: NDArray[np.float32], dated: Marks, newest: int) -> None:
    """Trends fade from the newest mark, and count for little when only a few raters make them."""
    film_count = len(table)
    lately = dated.where(dated.moments > newest - 10 * TREND_DAYS[-1] * DAY)
    days = (newest - lately.moments) / DAY
    active = np.count_nonzero(lately.where(days < 30).lengths)
    bustle = active**2 / (active**2 + HALF_BUSTLE_RATERS**2)
    liking = LIKING[lately.scores]
    for column, span in enumerate(TREND_DAYS, TREND_1):
        table[:, column] = np.log1p(bustle * np.bincount(lately.films, liking * np.exp(-days / span), film_count))
    mean_days = np.bincount(dated.films, (newest - dated.moments) / DAY, film_count)
    marked = np.bincount(dated.films, minlength=film_count)
    typical = (mean_days.sum() + 1) / (marked.sum() + 1)
    table[:, NOVELTY] = bustle * np.log((typical + 1) / ((mean_days + 0.02 * typical) / (marked + 0.02) + 1))
    table[:, BUSTLE] = bustle
