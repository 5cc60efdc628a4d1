"""Train the ranking model: the signals on all marks, and the rankers on temporal holdouts."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recommender.engine.blas import one_blas_thread
from recommender.engine.data import DAY, TrainingSet
from recommender.engine.pools import ONE_THREAD, Pool
from recommender.engine.ranking.calibration import FilmMap
from recommender.engine.ranking.config import RankingConfig
from recommender.engine.ranking.first_visit import choose_first_visit
from recommender.engine.ranking.histories import LIKING, Films
from recommender.engine.ranking.holdout import collect_examples
from recommender.engine.ranking.own_past import own_share
from recommender.engine.ranking.ranker import Ranker, default_ranker, fit_ranker
from recommender.engine.ranking.signals import FittedSignals, feature_names, fit_signals
from recommender.engine.ranking.signals.base import Training
from recommender.engine.ranking.signals.club import CLUB
from recommender.engine.stars import StarsModel, train_stars
from recommender.engine.threads import map_blocks

DEFAULT_CONFIG = RankingConfig()
POPULAR_MEMBERS, POPULAR_SECONDS = 3, 14 * DAY
CLUB_TAKES = 0.9  # the most of a ranker's say that goes to the club signal
# A few raters' examples are many repeats of the same people, so their worth rises from nothing to full over this range.
RATERS_TO_TRUST = (25, 100)
NEVER = 0


@dataclass(frozen=True)
class OwnModels:
    """What a site with reference ratings would have trained without them."""

    share: float  # of the say in a list's order, above 0 and up to 1
    ranking: "RankingModel"
    stars: StarsModel  # only for reranking: the stars that are shown are predicted from all ratings


@dataclass(frozen=True)
class RankingModel:
    config: RankingConfig
    feature_names: tuple[str, ...]  # the inputs that the rankers were fitted on
    signals: FittedSignals
    returning: Ranker  # for a member who comes back to the site
    just_rated: Ranker  # for one in the middle of rating
    ranker_marks: int  # how many marks there were when the rankers were fitted
    first_visit: Films
    film_map: FilmMap
    popular_until: NDArray[np.int64]  # when each film stops being "popular now", or NEVER
    own: OwnModels | None = None

    def __post_init__(self) -> None:
        """This makes a saved model unreadable once the features have changed, so that it is trained anew."""
        if not self.fits_code:
            changed = sorted(set(self.feature_names) ^ set(feature_names())) or "their order"
            raise ValueError(f"The model was trained on other features than the code has. Changed: {changed}.")

    @property
    def fits_code(self) -> bool:
        return self.feature_names == feature_names()

    def ranker(self, *, just_rated: bool) -> Ranker:
        ranker = self.just_rated if just_rated else self.returning
        return ranker.making_room(CLUB, CLUB_TAKES * self.signals.club_share)

    @property
    def voices(self) -> list[tuple[float, "RankingModel"]]:
        """The models that have a say in a list's order, each after its share, the largest first."""
        voices = [(1 - self.own.share, self), (self.own.share, self.own.ranking)] if self.own else [(1.0, self)]
        return sorted((voice for voice in voices if voice[0] > 0), key=lambda voice: -voice[0])


@one_blas_thread
def train_ranking(
    data: TrainingSet,
    *,
    previous: RankingModel | None = None,
    pool: Pool = ONE_THREAD,
    config: RankingConfig = DEFAULT_CONFIG,
) -> RankingModel:
    """Fitting rankers is the slow part, so those of `previous` are kept while they still suit the site."""
    mark_count, own = len(data.marks.films), train_own_models(data, previous.own if previous else None, pool, config)
    if own and own.share == 1:  # These rankers would have no say. The signals still serve the other lists.
        returning, just_rated, mark_count = default_ranker(just_rated=False), default_ranker(just_rated=True), 0
    elif previous and can_keep_rankers(previous, mark_count, config):
        returning, just_rated, mark_count = previous.returning, previous.just_rated, previous.ranker_marks
    else:
        returning, just_rated = fit_rankers(data, config, pool)
    training = Training.prepare(data, config, pool)
    signals = fit_signals(training)
    first_visit, film_map = choose_first_visit(training, signals), FilmMap.fit(training)
    popular = popular_until(data)
    return RankingModel(
        config, feature_names(), signals, returning, just_rated, mark_count, first_visit, film_map, popular, own
    )


def train_own_models(
    data: TrainingSet, previous: OwnModels | None, pool: Pool, config: RankingConfig
) -> OwnModels | None:
    if len(data.marks) == data.member_count or (share := own_share(data)) == 0:
        return None
    alone = replace(data, marks=data.marks.block(0, data.member_count))
    ranking = train_ranking(alone, previous=previous.ranking if previous else None, pool=pool, config=config)
    return OwnModels(share, ranking, train_stars(alone, previous=previous.stars if previous else None, pool=pool))


def can_keep_rankers(previous: RankingModel, mark_count: int, config: RankingConfig) -> bool:
    growth = mark_count / max(previous.ranker_marks, 1)
    return previous.fits_code and previous.config == config and 1 / config.refit_growth < growth < config.refit_growth


def fit_rankers(data: TrainingSet, config: RankingConfig, pool: Pool) -> list[Ranker]:
    """The returning ranker and the just-rated one, each on its own thread."""
    trust = float(np.interp(len(data.marks), RATERS_TO_TRUST, (0, 1)))
    examples = collect_examples(data, config, pool) if trust else ([], [])

    def fit(which: int, _stop: int) -> Ranker:
        return fit_ranker(examples[which], default_ranker(just_rated=bool(which)), config, trust)

    return map_blocks(fit, len(examples), block=1, workers=pool.workers)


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
