"""Per-film statistics, summed in one pass over the marks. The signals and the later stages share them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import DAY, LIKED_SCORE, UNDATED, UNSCORED, Floats, TrainingSet
from recommender.engine.pools import Pool, Shard
from recommender.engine.ranking.histories import BIAS_DAMPING, LIKING
from recommender.engine.rows import check_range
from recommender.engine.threads import fast_kernel

TREND_DAYS = (1, 3, 14, 60)
TREND_SPANS = 10  # after this many of a trend's spans, a mark's weight in it is negligible
ACTIVE_DAYS = 30
NEUTRAL_STARS = 3.5
OUTNUMBERED = 10  # reference raters per member at which a club's own films get their full boost
CLUB_AUDIENCE = 5  # reference raters who are taken to stand behind each mark of a club's own film

TOTALS = np.dtype(
    [
        ("marks", float),
        ("member_marks", float),  # without reference raters
        ("member_fans", float),
        ("liking_squares", float),
        ("ratings", float),
        ("stars", float),
        ("star_squares", float),
        ("rater_activity", float),  # the log of each rater's number of marks
        ("dated_marks", float),
        ("days", float),  # the age of each dated mark
        ("active_raters", float),  # each rater of the last ACTIVE_DAYS, counted at only one of their films
        ("trends", float, len(TREND_DAYS)),  # liking, with exponential decay
    ]
)
Totals = NDArray[np.void]  # one TOTALS record for each film


@dataclass(frozen=True)
class FilmStatistics:
    # From 0 to 1: how far a film is the club's own, which several members liked and the reference ratings lack.
    ownership: Floats
    counts: Floats  # marks, with a club's own films counted as if reference raters could have seen them
    fame: Floats  # log(1 + counts)
    bias: Floats  # the Bayesian mean of its stars, less the site's mean
    usual_stars: Floats  # that Bayesian mean
    newest: int  # the latest timestamp that is not in the future; ages and trends are measured from it


def measure_films(data: TrainingSet, pool: Pool) -> tuple[Totals, FilmStatistics]:
    moments = data.marks.moments
    dated = (moments != UNDATED) & (moments <= data.now)
    newest = int(moments.max(where=dated, initial=moments.min())) if dated.any() else data.now
    shards = pool.split(data.marks)
    parts = [pool.start(sum_shard, shard, data.member_count, len(data.facts), newest) for shard in shards]
    totals = pool.fetch(pool.total(parts)).view(TOTALS)

    outnumbered = min((len(data.marks) - data.member_count) / max(data.member_count, 1) / OUTNUMBERED, 1)
    member_share = totals["member_marks"] / np.maximum(totals["marks"], 1)
    ownership = (outnumbered * member_share**2 * np.clip((totals["member_fans"] - 1) / 2, 0, 1)).astype(np.float32)
    counts = totals["marks"] * (1 + CLUB_AUDIENCE * ownership)
    mean = (totals["stars"].sum() + NEUTRAL_STARS) / (totals["ratings"].sum() + 1)
    bias = ((totals["stars"] - mean * totals["ratings"]) / (totals["ratings"] + BIAS_DAMPING)).astype(np.float32)
    fame = np.log1p(counts).astype(np.float32)
    return totals, FilmStatistics(ownership, counts.astype(np.float32), fame, bias, np.float32(mean) + bias, newest)


def sum_shard(shard: Shard, member_count: int, film_count: int, newest: int) -> NDArray[np.float64]:
    """The records as plain floats, which a pool can add up."""
    marks, totals = shard.marks, np.zeros(film_count, TOTALS)
    check_range("film", marks.films, film_count)
    _add_marks(marks.starts, marks.films, marks.scores, marks.moments, member_count - shard.first_row, newest, totals)
    return totals.view(np.float64)


@fast_kernel
def _add_marks(
    starts: NDArray[np.int64],
    films: NDArray[np.int32],
    scores: NDArray[np.int8],
    moments: NDArray[np.int64],
    member_rows: int,
    newest: int,
    totals: Totals,
) -> None:
    for row in range(len(starts) - 1):
        activity, is_member, was_active = np.log1p(starts[row + 1] - starts[row]), row < member_rows, False
        for mark in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            film, score = totals[np.uint32(films[mark])], scores[mark]
            liking, stars = LIKING[score], max(score, UNSCORED) / 2
            film["marks"] += 1
            film["member_marks"] += is_member
            film["member_fans"] += is_member & (score >= LIKED_SCORE)
            film["liking_squares"] += liking * liking
            film["ratings"] += score > UNSCORED
            film["stars"] += stars
            film["star_squares"] += stars * stars
            film["rater_activity"] += activity
            if moments[mark] == UNDATED or moments[mark] > newest:
                continue
            days = (newest - moments[mark]) / DAY
            film["dated_marks"] += 1
            film["days"] += days
            film["active_raters"] += days < ACTIVE_DAYS and not was_active
            was_active |= days < ACTIVE_DAYS
            for trend, span in enumerate(TREND_DAYS):
                if days < TREND_SPANS * span:
                    film["trends"][trend] += liking * np.exp(np.float32(-days / span))
