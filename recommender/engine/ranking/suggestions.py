"""Films for each member."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Marks
from recommender.engine.ranking.arranging import arrange, dislike_penalties
from recommender.engine.ranking.evidence import gather_evidence
from recommender.engine.ranking.reasons import NAMED, Reason, explain
from recommender.engine.ranking.shortlist import NO_FILM, SHORTLIST, shortlist
from recommender.engine.ranking.standing import FAME
from recommender.engine.ranking.training import RankingModel
from recommender.engine.stars import StarsModel, predict_stars
from recommender.engine.threads import map_blocks

OBSCURITY_STRENGTH = 1.5
ROWS_PER_BLOCK = 64


@dataclass(frozen=True)
class Suggestions:
    """Rows by ranks. Where a row runs out, `films` is NO_FILM and the other arrays mean nothing."""

    films: NDArray[np.int32]
    scores: NDArray[np.float32]  # before likely dislikes and sequels are moved down, so not always in order
    predicted: NDArray[np.float32]
    reasons: NDArray[np.int8]
    because: NDArray[np.int32]  # up to NAMED films of the member's own marks, where the reason is MARKS


def rank_films(
    ranking: RankingModel,
    stars: StarsModel,
    histories: Marks,
    *,
    just_rated: bool,
    limit: int,
    allowed: NDArray[np.bool_] | None = None,
    include_wished: bool = False,
    obscurity: float = 0.0,
    now: int | None = None,
    workers: int = 1,
) -> Suggestions:
    """`obscurity` runs from -1 (popular) to 1 (obscure). `now` judges "popular now", and defaults to training time."""
    signals, blend = ranking.signals, ranking.blend(just_rated=just_rated)
    check_request(ranking, limit, allowed)
    if not -1 <= obscurity <= 1:
        raise ValueError(f"obscurity must be from -1 to 1, not {obscurity}.")
    shape = (len(histories), limit)
    result = Suggestions(
        films=np.full(shape, NO_FILM, np.int32),
        scores=np.zeros(shape, np.float32),
        predicted=np.zeros(shape, np.float32),
        reasons=np.full(shape, Reason.EXPLORE, np.int8),
        because=np.full((*shape, NAMED), NO_FILM, np.int32),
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
        blended = blend.score(gather_evidence(signals, block, candidates))
        scores = blended - np.float32(OBSCURITY_STRENGTH * obscurity) * signals.standing.table[candidates, FAME]
        predicted = predict_candidates(stars, block, candidates)
        slots = arrange(candidates, scores - dislike_penalties(predicted), signals.traits.series, limit)
        best = np.arange(len(block))[:, None], slots
        result.films[start:stop] = candidates[best]
        result.scores[start:stop] = scores[best]
        result.predicted[start:stop] = predicted[best]
        result.reasons[start:stop], result.because[start:stop] = explain(
            ranking, blend, block, candidates[best], blended[best], now=ranking.trained_at if now is None else now
        )

    if signals.film_count:
        map_blocks(rank_block, len(histories), block=ROWS_PER_BLOCK, workers=workers)
    return result


def check_request(ranking: RankingModel, limit: int, allowed: NDArray[np.bool_] | None = None) -> None:
    if limit < 0:
        raise ValueError(f"limit must not be negative, but is {limit}.")
    if allowed is not None and (allowed.shape != (ranking.signals.film_count,) or allowed.dtype != np.bool_):
        raise ValueError(f"allowed must hold one boolean for each of the model's {ranking.signals.film_count} films.")


def predict_candidates(stars: StarsModel, histories: Marks, candidates: NDArray[np.int32]) -> NDArray[np.float32]:
    rows, slots = np.nonzero(candidates != NO_FILM)
    predicted = np.zeros(candidates.shape, np.float32)
    predicted[rows, slots] = predict_stars(stars, histories, rows, candidates[rows, slots])
    return predicted
