"""Small sites written out by hand. A history maps film columns to scores, oldest first."""

import numpy as np

from recommender.engine.data import MAX_STARS, MIN_STARS, FilmFacts, Labels, Marks, TrainingSet
from recommender.engine.kernels.simd import LANES
from recommender.engine.stars import Shelf


def histories(*rows):
    marks = [(row, film, score, 0) for row, scores in enumerate(rows) for film, score in scores.items()]
    return Marks.from_columns(*np.array(marks, np.int64).reshape(-1, 4).T, row_count=len(rows))


def site(rows, film_count, *, genres="", directors="", countries="", series=None):
    """Each letter is the label of the film in its position."""
    labels = [
        Labels.from_pairs(range(len(text)), list(text), film_count=film_count)
        for text in (genres, directors, countries)
    ]
    facts = FilmFacts(np.zeros(film_count, np.int16), *labels, np.array(series or range(film_count), np.int32))
    return TrainingSet(histories(*rows), len(rows), facts, now=0)


def stars_table(model, tastes, films=None):
    """Every row of `tastes` by these films or by all, as the taste matches work them out."""
    films = np.arange(len(model.film_stars)) if films is None else np.asarray(films, np.intp)
    shelf, stars = Shelf.of(model, films), np.empty((len(tastes), len(films)), np.float32)
    by_lane = np.empty((len(films), LANES), np.float32)
    for first in range(0, len(tastes), LANES):
        rows = np.arange(first, min(first + LANES, len(tastes)))
        shelf.score(tastes.take(rows), by_lane)
        stars[rows] = by_lane.T[: len(rows)]
    return stars.clip(MIN_STARS, MAX_STARS)
