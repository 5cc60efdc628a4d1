"""Small sites written out by hand. A history maps film columns to scores, oldest first."""

import numpy as np

from recommender.engine.data import FilmFacts, Labels, Marks, TrainingSet
from recommender.engine.stars import FilmBlock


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


def stars_table(model, user_factors, films=None):
    """Every row of `user_factors` by these films or by all, as the taste matches work them out."""
    films = np.arange(len(model.film_stars)) if films is None else np.asarray(films, np.intp)
    return FilmBlock.of(model, films).score(user_factors)
