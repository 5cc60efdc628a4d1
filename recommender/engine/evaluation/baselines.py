"""What a site could offer with no recommender: the same films and stars for everyone."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import LIKED_SCORE, Marks, TrainingSet
from recommender.engine.evaluation.metrics import TOP
from recommender.engine.ranking import NO_FILM

POPULAR_DAMPING = 5


def most_liked(data: TrainingSet, histories: Marks, counted: NDArray[np.bool_] | bool = True) -> NDArray[np.int32]:
    """For each row, the films it has not marked that have the most likes among the `counted` marks."""
    likes = np.bincount(data.marks.films[(data.marks.scores >= LIKED_SCORE) & counted], minlength=len(data.facts))
    return first_unmarked(np.argsort(-likes, kind="stable"), histories)


def first_unmarked(order: NDArray[np.intp], histories: Marks) -> NDArray[np.int32]:
    """For each row, the first TOP films of `order` that it has not marked."""
    lists = np.full((len(histories), TOP), NO_FILM, np.int32)
    for row in range(len(histories)):
        own = histories.block(row, row + 1).films
        first = order[: len(own) + TOP]
        films = first[~np.isin(first, own)][:TOP]
        lists[row, : len(films)] = films
    return lists


def mean_stars(data: TrainingSet) -> NDArray[np.float64]:
    """Each film's mean rating, shrunk toward the site's mean."""
    rated, film_count = data.marks.rated(), len(data.facts)
    totals = np.bincount(rated.films, rated.scores, film_count) + POPULAR_DAMPING * rated.scores.mean()
    return np.asarray(totals / (np.bincount(rated.films, minlength=film_count) + POPULAR_DAMPING) / 2, np.float64)


def unmarked(own: Marks, film_count: int) -> NDArray[np.bool_]:
    allowed = np.ones(film_count, np.bool_)
    allowed[own.films] = False
    return allowed
