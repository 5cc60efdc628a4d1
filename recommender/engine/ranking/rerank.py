"""Stage 4, rerank: adjust the ranker's order for predicted stars, the member's mix, the club's films and variety."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Floats, Marks
from recommender.engine.ranking.calibration import FilmMap, Tastes, make_room_for_interests, misfit_penalties
from recommender.engine.ranking.features import Features
from recommender.engine.ranking.histories import LIKING, NO_FILM, Films
from recommender.engine.ranking.signals import FittedSignals
from recommender.engine.ranking.signals.fans import FANS_COSINE

ACCEPTABLE_STARS = 3.25
BONUS_PER_STAR, PENALTY_PER_STAR = 0.4, 3.0
FAME_MARGIN, PENALTY_PER_FAME = 0.5, 0.8
MARKS_TO_SHOW_A_NICHE = (2, 6)  # from no evidence to enough
LEAST_FANS_COSINE, CLUB_PLACE = 0.35, 5
# For a series' best film on a list, its second best, and all the others.
SEQUEL_PENALTIES = np.array([0.0, 0.3, 3.0], np.float32)


def rerank(
    signals: FittedSignals,
    film_map: FilmMap,
    histories: Marks,
    candidates: Films,
    features: Features,
    scores: Floats,
    predicted: Floats,
    limit: int,
) -> NDArray[np.intp]:
    """The places in each row of its best candidates, best first."""
    merits = scores + worth_of_stars(predicted) - blockbuster_penalties(signals.statistics.fame, histories, candidates)
    tastes = Tastes.of(film_map, histories)
    merits -= misfit_penalties(film_map, tastes, candidates)
    merits[candidates == NO_FILM] = -np.inf
    promote_club_film(merits, features[FANS_COSINE.name], predicted)
    merits -= sequel_penalties(candidates, merits, signals.series)
    order = best_first(merits)
    make_room_for_interests(film_map, tastes, candidates, merits, order)
    return order[:, :limit]


def worth_of_stars(predicted: Floats) -> Floats:
    """More stars are a little better, and a likely dislike is much worse."""
    shortfall: Floats = np.maximum(ACCEPTABLE_STARS - predicted, 0)
    return BONUS_PER_STAR * predicted - PENALTY_PER_STAR * shortfall


def blockbuster_penalties(fame: Floats, histories: Marks, candidates: Films) -> Floats:
    """Someone who has marked only little-known films did not come for the films that everyone knows."""
    liked = histories.where(LIKING[histories.scores] >= 0.5)
    ceilings = np.full(len(liked), np.inf, np.float32)
    ceilings[liked.lengths > 0] = np.maximum.reduceat(fame[liked.films], liked.starts[:-1][liked.lengths > 0])
    trust = np.interp(liked.lengths, MARKS_TO_SHOW_A_NICHE, (0, 1)).astype(np.float32)
    excess: Floats = np.maximum(fame[candidates] - ceilings[:, None] - FAME_MARGIN, 0)
    return PENALTY_PER_FAME * trust[:, None] * excess


def promote_club_film(merits: Floats, fans_cosines: Floats, predicted: Floats) -> None:
    """Raise the club film whose fans a member most resembles to near the top.

    A ranker fitted on reference ratings has met no such film, so its score for one cannot be relied on.
    """
    cosines = np.where(predicted >= ACCEPTABLE_STARS, fans_cosines, 0)
    rows = np.flatnonzero(cosines.max(axis=1) >= LEAST_FANS_COSINE)
    slots = cosines[rows].argmax(axis=1)
    merits[rows, slots] = np.maximum(merits[rows, slots], np.sort(merits[rows])[:, -min(CLUB_PLACE, merits.shape[1])])


def spread_series(candidates: Films, merits: Floats, series: Films, limit: int) -> NDArray[np.intp]:
    """The places in each row of its best candidates, best first, after a penalty for repeating a series."""
    return best_first(merits - sequel_penalties(candidates, merits, series))[:, :limit]


def sequel_penalties(candidates: Films, merits: Floats, series: Films) -> Floats:
    order = best_first(merits)
    rows, width = np.arange(len(order))[:, None], order.shape[1]
    # Sorting by series and then by rank puts each series in a run, best first.
    runs, ranks = np.divmod(np.sort(series[candidates[rows, order]].astype(np.int64) * width + np.arange(width)), width)
    penalties = np.zeros_like(merits)
    for earlier, penalty in enumerate(SEQUEL_PENALTIES[1:], 1):
        penalties[:, earlier:][runs[:, earlier:] == runs[:, :-earlier]] = penalty
    penalties[rows, order[rows, ranks]] = penalties.copy()
    return penalties


def best_first(merits: Floats) -> NDArray[np.intp]:
    """A stable argsort of each row, largest first. Sorting integers of (value, place) is several times as fast."""
    bits = np.asarray(merits, np.float32).view(np.int32)
    keys = ~(bits ^ (bits >> 31 & 0x7FFF_FFFF))  # integers in the opposite order to the floats
    order: NDArray[np.intp] = np.sort(keys.astype(np.int64) << 32 | np.arange(merits.shape[1])) & 0xFFFF_FFFF
    return order
