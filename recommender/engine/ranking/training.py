"""Train the ranking model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.blas import one_blas_thread
from recommender.engine.data import DAY, TrainingSet
from recommender.engine.pools import ONE_THREAD, Pool
from recommender.engine.ranking.blend import Blend, default_blend
from recommender.engine.ranking.first_visit import choose_first_visit
from recommender.engine.ranking.learning import fit_blend
from recommender.engine.ranking.rehearsal import rehearse
from recommender.engine.ranking.signals import Signals, fit_signals
from recommender.engine.ranking.tally import tally_marks
from recommender.engine.ranking.weights import LIKING
from recommender.engine.threads import map_blocks

CHANGE_TO_REHEARSE = 1.2
POPULAR_MEMBERS, POPULAR_SECONDS = 3, 14 * DAY
NEVER = 0


@dataclass(frozen=True)
class RankingModel:
    signals: Signals
    returning: Blend
    just_rated: Blend
    rehearsed_marks: int  # how many marks there were when the blends were fitted
    first_visit: NDArray[np.int32]
    popular_until: NDArray[np.int64]  # when each film stops being "popular now", or NEVER

    def blend(self, *, just_rated: bool) -> Blend:
        return self.just_rated if just_rated else self.returning


@one_blas_thread
def train_ranking(data: TrainingSet, *, previous: RankingModel | None = None, pool: Pool = ONE_THREAD) -> RankingModel:
    mark_count = len(data.marks.films)
    if previous and 1 / CHANGE_TO_REHEARSE < mark_count / max(previous.rehearsed_marks, 1) < CHANGE_TO_REHEARSE:
        returning, just_rated, rehearsed_marks = previous.returning, previous.just_rated, previous.rehearsed_marks
    else:
        returning, just_rated = fit_blends(data, pool)
        rehearsed_marks = mark_count
    tally = tally_marks(data, pool)
    signals = fit_signals(data, tally, pool)
    first_visit = choose_first_visit(data, tally, signals)
    return RankingModel(signals, returning, just_rated, rehearsed_marks, first_visit, popular_until(data))


def fit_blends(data: TrainingSet, pool: Pool) -> list[Blend]:
    """The returning blend and the just-rated one."""
    lessons = rehearse(data, pool)

    def fit(which: int, _stop: int) -> Blend:
        return fit_blend(lessons[which], default_blend(just_rated=bool(which)))

    return map_blocks(fit, len(lessons), block=1, workers=pool.workers)


def popular_until(data: TrainingSet) -> NDArray[np.int64]:
    """A film is popular while several of the site's own members have lately marked it without disliking it."""
    own = data.marks.block(0, data.member_count)
    lately = np.flatnonzero((own.moments > data.now - POPULAR_SECONDS) & (own.moments <= data.now))
    lately = lately[LIKING[own.scores[lately]] >= 0.5]
    films, moments = own.films[lately], own.moments[lately]
    moments = moments[np.lexsort((moments, films))]
    counts = np.bincount(films, minlength=len(data.facts))
    popular = counts >= POPULAR_MEMBERS
    until = np.full(len(counts), NEVER, np.int64)
    until[popular] = moments[np.cumsum(counts)[popular] - POPULAR_MEMBERS] + POPULAR_SECONDS
    return until
