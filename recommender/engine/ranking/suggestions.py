"""Films for each member."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from recommender.engine.blas import one_blas_thread
from recommender.engine.data import Marks
from recommender.engine.ranking.arranging import arrange, blockbuster_penalties, promote_club_film, worth_of_stars
from recommender.engine.ranking.evidence import gather_evidence
from recommender.engine.ranking.features import FANS_COSINE
from recommender.engine.ranking.shortlist import NO_FILM, SHORTLIST, shortlist
from recommender.engine.ranking.standing import FAME
from recommender.engine.ranking.training import RankingModel
from recommender.engine.rows import check_range
from recommender.engine.stars import StarsModel, UserFactors, fold_in_users, stars_for_pairs
from recommender.engine.threads import map_blocks

OBSCURITY_STRENGTH = 1.5
USERS_PER_BLOCK = 256


@dataclass(frozen=True)
class Suggestions:
    """Rows by ranks. Where a row runs out, `films` is NO_FILM and the other arrays mean nothing."""

    films: NDArray[np.int32]
    scores: NDArray[np.float32]  # before predicted stars, fame and sequels rearrange the list, so not in order
    predicted: NDArray[np.float32]


def recommend_films(
    ranking: RankingModel,
    stars: StarsModel,
    histories: Marks,
    *,
    just_rated: bool,
    limit: int,
    allowed: NDArray[np.bool_] | None = None,
    include_wished: bool = False,
    obscurity: float = 0.0,
    user_factors: UserFactors | None = None,
    workers: int = 1,
) -> Suggestions:
    """`obscurity` runs from -1 (popular) to 1 (obscure). Pass `tastes` if `histories` are folded in already."""
    signals, blend = ranking.signals, ranking.blend(just_rated=just_rated)
    check_request(ranking, limit, films=histories.films, allowed=allowed)
    if not -1 <= obscurity <= 1:
        raise ValueError(f"obscurity must be from -1 to 1, not {obscurity}.")
    fame = signals.standing.table[:, FAME]
    shape = (len(histories), limit)
    result = Suggestions(
        films=np.full(shape, NO_FILM, np.int32),
        scores=np.zeros(shape, np.float32),
        predicted=np.zeros(shape, np.float32),
    )

    def rank_block(start: int, stop: int) -> None:
        block = histories.block(start, stop)
        candidates = shortlist(
            signals,
            block,
            just_rated=just_rated,
            size=max(SHORTLIST, limit),
            allowed=allowed,
            include_wished=include_wished,
            obscurity=obscurity,
        )
        evidence = gather_evidence(signals, block, candidates)
        scores = blend.score(evidence) - np.float32(OBSCURITY_STRENGTH * obscurity) * fame[candidates]
        own_tastes = fold_in_users(stars, block) if user_factors is None else user_factors.take(range(start, stop))
        predicted = predict_candidates(stars, own_tastes, candidates)
        merits = scores + worth_of_stars(predicted) - blockbuster_penalties(fame, block, candidates)
        merits[candidates == NO_FILM] = -np.inf
        promote_club_film(merits, evidence.features[..., FANS_COSINE], predicted)
        slots = arrange(candidates, merits, signals.traits.series, limit)
        best = np.arange(len(block))[:, None], slots
        result.films[start:stop] = candidates[best]
        result.scores[start:stop] = scores[best]
        result.predicted[start:stop] = predicted[best]

    if signals.film_count:
        go_through = one_blas_thread(map_blocks) if workers > 1 else map_blocks
        go_through(rank_block, len(histories), block=USERS_PER_BLOCK, workers=workers)
    return result


def check_request(
    ranking: RankingModel, limit: int, *, films: ArrayLike = (), allowed: NDArray[np.bool_] | None = None
) -> None:
    """The kernels check no bounds, so nothing may reach them unchecked."""
    film_count = ranking.signals.film_count
    check_range("film", np.asarray(films), film_count)
    if limit < 0:
        raise ValueError(f"limit must not be negative, but is {limit}.")
    if allowed is not None and (allowed.shape != (film_count,) or allowed.dtype != np.bool_):
        raise ValueError(f"allowed must hold one boolean for each of the model's {film_count} films.")


def predict_candidates(
    stars: StarsModel, user_factors: UserFactors, candidates: NDArray[np.int32]
) -> NDArray[np.float32]:
    rows, slots = np.nonzero(candidates != NO_FILM)
    predicted = np.zeros(candidates.shape, np.float32)
    predicted[rows, slots] = stars_for_pairs(stars, user_factors, rows, candidates[rows, slots])
    return predicted
