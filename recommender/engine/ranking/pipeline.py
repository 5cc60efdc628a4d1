"""Run the stages that make each member's list: candidates, features, ranker and rerank."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from recommender.engine.blas import one_blas_thread
from recommender.engine.data import Floats, Marks
from recommender.engine.ranking.candidates import select_candidates
from recommender.engine.ranking.features import compute_features
from recommender.engine.ranking.histories import NO_FILM, Films, Histories, weigh
from recommender.engine.ranking.rerank import rerank
from recommender.engine.ranking.training import RankingModel
from recommender.engine.rows import check_range
from recommender.engine.stars import StarsModel, UserFactors, fold_in_users, stars_for_pairs
from recommender.engine.threads import map_blocks

OBSCURITY_STRENGTH = 1.5
USERS_PER_BLOCK = 256


@dataclass(frozen=True)
class Suggestions:
    """Rows by ranks. Where a row runs out, `films` is NO_FILM and the other arrays mean nothing."""

    films: Films
    scores: Floats  # the ranker's, before reranking, so not in order
    predicted: Floats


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
    """`obscurity` runs from -1 (popular) to 1 (obscure). Pass `user_factors` if they are already computed."""
    check_request(ranking, limit, films=histories.films, allowed=allowed)
    if not -1 <= obscurity <= 1:
        raise ValueError(f"obscurity must be from -1 to 1, not {obscurity}.")
    voices = ranking.voices
    _, leader = voices[0]
    shape = (len(histories), limit)
    result = Suggestions(
        films=np.full(shape, NO_FILM, np.int32),
        scores=np.zeros(shape, np.float32),
        predicted=np.zeros(shape, np.float32),
    )

    def select(voice: RankingModel, weighted: Histories) -> Films:
        return select_candidates(
            voice.signals,
            weighted,
            voice.config,
            just_rated=just_rated,
            at_least=limit,
            allowed=allowed,
            include_wished=include_wished,
            obscurity=obscurity,
        )

    def rank_block(start: int, stop: int) -> None:
        block = histories.block(start, stop)
        weighted = [weigh(block, voice.signals.statistics.usual_stars) for _, voice in voices]
        candidates = unite([select(voice, marks) for (_, voice), marks in zip(voices, weighted, strict=True)])
        scores, features = np.zeros(candidates.shape, np.float32), []
        for (share, voice), marks in zip(voices, weighted, strict=True):
            features.append(compute_features(voice.signals, marks, candidates))
            tilt = np.float32(OBSCURITY_STRENGTH * obscurity) * voice.signals.statistics.fame[candidates]
            scores += np.float32(share) * (voice.ranker(just_rated=just_rated).score(features[-1]) - tilt)
        factors = fold_in_users(stars, block) if user_factors is None else user_factors.take(range(start, stop))
        predicted = heeded = predict_candidates(stars, factors, candidates)
        if own := ranking.own:
            alone = predict_candidates(own.stars, fold_in_users(own.stars, block), candidates)
            heeded = np.float32(own.share) * alone + np.float32(1 - own.share) * predicted
        slots = rerank(leader.signals, leader.film_map, block, candidates, features[0], scores, heeded, limit)
        best = np.arange(len(block))[:, None], slots
        result.films[start:stop] = candidates[best]
        result.scores[start:stop] = scores[best]
        result.predicted[start:stop] = predicted[best]

    if ranking.signals.film_count:
        run_blocks = one_blas_thread(map_blocks) if workers > 1 else map_blocks
        run_blocks(rank_block, len(histories), block=USERS_PER_BLOCK, workers=workers)
    return result


def unite(candidates: list[Films]) -> Films:
    """Each row's films from all these lists, once each and in the form that `select_candidates` gives."""
    if len(candidates) == 1:
        return candidates[0]
    films = np.sort(np.hstack(candidates))
    films[:, 1:][films[:, 1:] == films[:, :-1]] = NO_FILM
    return np.sort(films)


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


def predict_candidates(stars: StarsModel, user_factors: UserFactors, candidates: Films) -> Floats:
    rows, slots = np.nonzero(candidates != NO_FILM)
    predicted = np.zeros(candidates.shape, np.float32)
    predicted[rows, slots] = stars_for_pairs(stars, user_factors, rows, candidates[rows, slots])
    return predicted
