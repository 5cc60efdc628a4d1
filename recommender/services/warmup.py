"""Run each kernel that pages use once, so that none is compiled during a request."""

import numpy as np

from recommender.engine import classic
from recommender.engine.data import Marks
from recommender.engine.people import match_people, match_with
from recommender.engine.ranking import explain, group_films, recommend_films, similar_films
from recommender.services.trained import Trained


def warm_up_classic() -> None:
    marks = Marks.from_columns([0, 0, 0, 1, 1], [0, 1, 2, 0, 1], [2, 6, 9, 3, 8], [0] * 5, row_count=2)
    community, own, others = classic.Community.of(marks, 3), marks.block(1, 2), np.array([True, False])
    for method in classic.Method:
        classic.predict_films(community, own, others, method)


def warm_up_model(trained: Trained) -> None:
    if not len(trained.film_ids):
        return
    ranking, stars, people = trained.model.ranking, trained.model.stars, trained.model.people
    history = Marks.from_columns([0], [0], [8], [trained.moment], row_count=1)
    for just_rated in (False, True):
        films = recommend_films(ranking, stars, history, just_rated=just_rated, limit=1).films
        explain(ranking, history, films, just_rated=just_rated, now=trained.moment)
    similar_films(ranking, 0, 1)
    group_films(ranking, stars, history, limit=1)
    match_people(people, stars, history, np.array([-1]), limit=1, allowed=np.ones(len(trained.people_ids), np.bool_))
    match_with(people, stars, history, history)
