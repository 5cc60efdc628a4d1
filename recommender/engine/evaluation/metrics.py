"""Score a method's answers against the held-out ratings."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import LIKED_SCORE, Marks

TOP = 10
DISCOUNTS = 1 / np.log2(np.arange(TOP) + 2)


@dataclass(frozen=True)
class Answer:
    lists: NDArray[np.int32]  # users by TOP, filled with NO_FILM
    stars: NDArray[np.float64]  # for each held-out rating, or NaN


@dataclass(frozen=True)
class MethodResult:
    """A figure that the held-out ratings cannot give is None."""

    method: str  # auto, auto-just-rated, pearson, cosine, item, popular, replay-auto or replay-liked-lately
    ndcg: float | None  # at TOP, over the members who liked a held-out film
    standard_error: float | None
    rmse: float | None  # in stars, over only the held-out ratings that it predicts
    coverage: float  # the share of held-out ratings that it predicts


def judge(method: str, answer: Answer, truth: Marks) -> MethodResult:
    gains = ndcg(answer.lists, truth)
    errors = (answer.stars - truth.scores / 2)[~np.isnan(answer.stars)]
    return MethodResult(
        method=method,
        ndcg=float(gains.mean()) if len(gains) else None,
        standard_error=standard_error(gains),
        rmse=float(np.sqrt(np.mean(errors**2))) if len(errors) else None,
        coverage=len(errors) / len(truth.films),
    )


def standard_error(values: NDArray[np.float64]) -> float | None:
    return float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else None


def ndcg(lists: NDArray[np.int32], truth: Marks) -> NDArray[np.float64]:
    """For each row of `truth` that has a liked film. Those are the hits."""
    hits = liked(truth)
    found = np.bincount(hits.rows, (lists[hits.rows] == hits.films[:, None]) @ DISCOUNTS, len(hits))
    judged = hits.lengths > 0
    return np.asarray(found[judged] / np.cumsum(DISCOUNTS)[np.minimum(hits.lengths[judged], TOP) - 1], np.float64)


def liked(marks: Marks) -> Marks:
    return marks.where(marks.scores >= LIKED_SCORE)
