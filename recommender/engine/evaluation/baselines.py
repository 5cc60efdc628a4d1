"""What a site could offer with no recommender: the same films and stars for everyone."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import LIKED_SCORE, Marks, TrainingSet
from recommender.engine.evaluation.metrics import TOP
from recommender.engine.ranking import NO_FILM

POPULAR_DAMPING = 5


def most_liked(data: TrainingSet, histories: Marks, counted: NDArray[np.bool_] | bool = True) -> NDArray[np.int32]:
    """For each row, the films it has not marked that have the most likes among the `counted` marks."""
    film_count = len(data.facts)
    likes = np.bincount(data.marks.films[(data.marks.scores >= LIKED_SCORE) & counted], minlength=film_count)
    order, lists = np.argsort(-likes, kind="stable"), np.full((len(histories), TOP), NO_FILM, np.int32)
    for row in range(len(histories)):
        films = order[unmarked(histories.block(row, row + 1), film_count)[order]][:TOP]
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
