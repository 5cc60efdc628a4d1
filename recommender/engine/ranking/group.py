"""Films for several people to watch together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import WISH, Floats, Marks
from recommender.engine.ranking.candidates import select_candidates
from recommender.engine.ranking.features import compute_features
from recommender.engine.ranking.histories import NO_FILM, Films, weigh
from recommender.engine.ranking.pipeline import check_request, predict_candidates
from recommender.engine.ranking.rerank import spread_series, worth_of_stars
from recommender.engine.ranking.training import RankingModel
from recommender.engine.stars import StarsModel, fold_in_users

LEAST_HAPPY_WEIGHT = 3.0
WISH_BONUS = 1.0


@dataclass(frozen=True)
class GroupPicks:
    films: Films  # best first, with no padding
    predicted: Floats  # rows by films


def group_films(
    ranking: RankingModel,
    stars: StarsModel,
    histories: Marks,
    *,
    limit: int,
    allowed: NDArray[np.bool_] | None = None,
) -> GroupPicks:
    """Films that nobody has watched, by the group's mean interest and the stars of whoever likes each least."""
    check_request(ranking, limit, films=histories.films, allowed=allowed)
    signals = ranking.signals
    unwatched = np.ones(signals.film_count, np.bool_) if allowed is None else allowed.copy()
    unwatched[histories.films[histories.scores != WISH]] = False
    wishes = np.bincount(histories.films[histories.scores == WISH], minlength=signals.film_count)
    weighted = weigh(histories, signals.statistics.usual_stars)
    lists = select_candidates(
        signals, weighted, ranking.config, just_rated=False, at_least=limit, allowed=unwatched, include_wished=True
    )
    films = np.union1d(lists[lists != NO_FILM], np.flatnonzero(unwatched & (wishes > 0))).astype(np.int32)
    candidates = np.tile(films, (len(histories), 1))
    predicted = predict_candidates(stars, fold_in_users(stars, histories), candidates)
    if predicted.size == 0:
        return GroupPicks(films, predicted)
    interest = ranking.returning.score(compute_features(signals, weighted, candidates)).mean(axis=0)
    least = predicted.min(axis=0)
    merits = interest + WISH_BONUS * wishes[films] / len(histories) + LEAST_HAPPY_WEIGHT * least + worth_of_stars(least)
    best = spread_series(films[None], merits[None], signals.series, limit)[0]
    return GroupPicks(films[best], predicted[:, best])
