"""Each film's sums over the marks, in one pass. All that the ranking says of a film on its own comes from these."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import DAY, LIKED_SCORE, UNDATED, UNSCORED, TrainingSet
from recommender.engine.pools import Pool, Shard
from recommender.engine.ranking.history import PackedMarks, pack
from recommender.engine.ranking.weights import LIKING
from recommender.engine.rows import check_range
from recommender.engine.threads import fast_kernel

TREND_DAYS = (1, 3, 14, 60)
TREND_SPANS = 10  # after so many, a mark has faded away
ACTIVE_DAYS = 30
NEVER_DATED = np.iinfo(np.int64).min
# MEMBERS and MEMBER_FANS leave out reference raters.
# APPETITES sums the log of each rater's number of marks, and DAYS the age of each DATED mark. ACTIVE counts the
# raters who were active lately, each at one film, and the TRENDS come last.
MARKS, MEMBERS, MEMBER_FANS, LIKING_SQUARES, RATINGS, STARS, STAR_SQUARES, APPETITES, DATED, DAYS, ACTIVE = range(11)
TRENDS = ACTIVE + 1


@dataclass(frozen=True)
class Tally:
    sums: NDArray[np.float64]  # MARKS to TRENDS by films
    newest: int  # the latest moment that is not in the future, which ages are counted from


def tally_marks(data: TrainingSet, pool: Pool) -> Tally:
    moments = data.marks.moments
    newest = int(moments.max(where=(moments != UNDATED) & (moments <= data.now), initial=NEVER_DATED))
    newest = data.now if newest == NEVER_DATED else newest
    shards = pool.split(data.marks)
    parts = [pool.start(tally_shard, shard, data.member_count, len(data.facts), newest) for shard in shards]
    return Tally(pool.fetch(pool.total(parts)).T, newest)


def tally_shard(shard: Shard, member_count: int, film_count: int, newest: int) -> NDArray[np.float64]:
    check_range("film", shard.marks.films, film_count)
    sums = np.zeros((film_count, TRENDS + len(TREND_DAYS)))
    add_marks(pack(shard.marks), member_count - shard.first_row, newest, sums)
    return sums


@fast_kernel
def add_marks(marks: PackedMarks, member_rows: int, newest: int, sums: NDArray[np.float64]) -> None:
    starts, films, scores, moments = marks
    for row in range(len(starts) - 1):
        appetite, is_member, was_active = np.log1p(starts[row + 1] - starts[row]), row < member_rows, False
        for mark in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            film, score = np.uint32(films[mark]), scores[mark]
            liking, stars = LIKING[score], max(score, UNSCORED) / 2
            sums[film, MARKS] += 1
            sums[film, MEMBERS] += is_member
            sums[film, MEMBER_FANS] += is_member & (score >= LIKED_SCORE)
            sums[film, LIKING_SQUARES] += liking * liking
            sums[film, RATINGS] += score > UNSCORED
            sums[film, STARS] += stars
            sums[film, STAR_SQUARES] += stars * stars
            sums[film, APPETITES] += appetite
            if moments[mark] == UNDATED or moments[mark] > newest:
                continue
            days = (newest - moments[mark]) / DAY
            sums[film, DATED] += 1
            sums[film, DAYS] += days
            sums[film, ACTIVE] += days < ACTIVE_DAYS and not was_active
            was_active |= days < ACTIVE_DAYS
            for trend, span in enumerate(TREND_DAYS):
                if days < TREND_SPANS * span:
                    sums[film, TRENDS + trend] += liking * np.exp(np.float32(-days / span))
