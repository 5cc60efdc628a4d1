"""Put scored candidates in the order in which a person would want to read them."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Marks
from recommender.engine.ranking.weights import LIKING

CONTENT_STARS = 3.25
BONUS_PER_STAR, PENALTY_PER_STAR = 0.4, 3.0
FAME_MARGIN, PENALTY_PER_FAME = 0.5, 0.8
MARKS_TO_SHOW_A_NICHE = (2, 6)  # from no evidence to enough
LIKE_ITS_FANS, CLUB_PLACE = 0.35, 5
# For a series' best film on a list, its second best, and all the others.
SEQUEL_PENALTIES = np.array([0.0, 0.3, 3.0], np.float32)


def worth_of_stars(predicted: NDArray[np.float32]) -> NDArray[np.float32]:
    """More stars are a little better, and a likely dislike is much worse."""
    shortfall: NDArray[np.float32] = np.maximum(CONTENT_STARS - predicted, 0)
    return BONUS_PER_STAR * predicted - PENALTY_PER_STAR * shortfall


def blockbuster_penalties(
    fame: NDArray[np.float32], histories: Marks, candidates: NDArray[np.int32]
) -> NDArray[np.float32]:
    """Someone who has marked only little-known films did not come for the films that everyone knows."""
    liked = histories.where(LIKING[histories.scores] >= 0.5)
    ceilings = np.full(len(liked), np.inf, np.float32)
    ceilings[liked.lengths > 0] = np.maximum.reduceat(fame[liked.films], liked.starts[:-1][liked.lengths > 0])
    trust = np.interp(liked.lengths, MARKS_TO_SHOW_A_NICHE, (0, 1)).astype(np.float32)
    excess: NDArray[np.float32] = np.maximum(fame[candidates] - ceilings[:, None] - FAME_MARGIN, 0)
    return PENALTY_PER_FAME * trust[:, None] * excess


def promote_club_film(
    merits: NDArray[np.float32], fans_cosines: NDArray[np.float32], predicted: NDArray[np.float32]
) -> None:
    """Raise the club film whose fans a member most resembles to near the top.

    A blend fitted on reference ratings has met no such film, so its score for one cannot be relied on.
    """
    cosines = np.where(predicted >= CONTENT_STARS, fans_cosines, 0)
    rows = np.flatnonzero(cosines.max(axis=1) >= LIKE_ITS_FANS)
    slots = cosines[rows].argmax(axis=1)
    merits[rows, slots] = np.maximum(merits[rows, slots], np.sort(merits[rows])[:, -CLUB_PLACE])


def arrange(
    candidates: NDArray[np.int32], merits: NDArray[np.float32], series: NDArray[np.int32], limit: int
) -> NDArray[np.intp]:
    """Each row's best slots, best first, with sequels spread out."""
    merits = merits.copy()
    order = best_first(merits)
    rows, width = np.arange(len(order))[:, None], order.shape[1]
    # Sorting by series and then by rank puts each series in a run, best first.
    runs, ranks = np.divmod(np.sort(series[candidates[rows, order]].astype(np.int64) * width + np.arange(width)), width)
    penalties = np.zeros_like(merits)
    for earlier, penalty in enumerate(SEQUEL_PENALTIES[1:], 1):
        penalties[:, earlier:][runs[:, earlier:] == runs[:, :-earlier]] = penalty
    merits[rows, order[rows, ranks]] -= penalties
    return best_first(merits)[:, :limit]


def best_first(merits: NDArray[np.float32]) -> NDArray[np.intp]:
    """A stable argsort of each row, largest first. Sorting whole numbers that carry their places is far quicker."""
    bits = np.asarray(merits, np.float32).view(np.int32)
    keys = ~(bits ^ (bits >> 31 & 0x7FFF_FFFF))
    order: NDArray[np.intp] = np.sort(keys.astype(np.int64) << 32 | np.arange(merits.shape[1])) & 0xFFFF_FFFF
    return order
