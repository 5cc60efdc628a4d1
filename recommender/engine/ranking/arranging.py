"""Put scored candidates in the order in which a person would want to read them."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.ranking.shortlist import NO_FILM

CONTENT_STARS = 3.25
PENALTY_PER_STAR = 3.0
# For a series' best film on a list, its second best, and all the others.
SEQUEL_PENALTIES = np.array([0.0, 0.3, 3.0], np.float32)


def dislike_penalties(predicted: NDArray[np.float32]) -> NDArray[np.float32]:
    return PENALTY_PER_STAR * np.maximum(CONTENT_STARS - predicted, 0)


def arrange(
    candidates: NDArray[np.int32], merits: NDArray[np.float32], series: NDArray[np.int32], limit: int
) -> NDArray[np.intp]:
    """Each row's best slots, best first, with sequels spread out and NO_FILM last."""
    merits = np.where(candidates == NO_FILM, np.float32(-np.inf), merits)
    order = np.argsort(-merits, axis=1, kind="stable")
    rows, width = np.arange(len(order))[:, None], order.shape[1]
    # Sorting by series and then by rank puts each series in a run, best first.
    runs, ranks = np.divmod(np.sort(series[candidates[rows, order]].astype(np.int64) * width + np.arange(width)), width)
    penalties = np.zeros_like(merits)
    for earlier, penalty in enumerate(SEQUEL_PENALTIES[1:], 1):
        penalties[:, earlier:][runs[:, earlier:] == runs[:, :-earlier]] = penalty
    merits[rows, order[rows, ranks]] -= penalties
    return np.argsort(-merits, axis=1, kind="stable")[:, :limit]
