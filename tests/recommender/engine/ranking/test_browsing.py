import numpy as np
import pytest

from recommender.engine.ranking import first_visit_films, similar_films
from tests.recommender.engine.ranking.sites import TASTES, facts, site, trained


def test_similar_films_share_the_films_audience(town):
    lists = np.array([similar_films(town.ranking, film, 10) for film in range(40)])

    assert (lists % TASTES == np.arange(40)[:, None] % TASTES).mean() > 0.95


def test_director_genre_and_era_stand_in_for_a_film_with_no_ratings():
    catalogue = facts(
        5,
        genres=[(0, "crime"), (2, "crime"), (3, "crime"), (4, "musical")],
        directors=[(0, "To"), (3, "To")],
        years=[2005, 2005, 2005, 2005, 1950],
    )
    model = trained(site({4: 10}, film_facts=catalogue))

    assert similar_films(model.ranking, 0, 10).tolist() == [3, 2, 1]


def test_a_film_that_the_model_lacks_is_refused(town):
    with pytest.raises(IndexError, match="asked for from 9999"):
        similar_films(town.ranking, 9999, 5)


def test_a_first_visit_starts_with_a_widely_seen_film_that_divides_people():
    rows = [{0: 8, 1: 2 + 8 * (member % 2)} for member in range(20)] + [{2: 1}, {2: 10}]

    assert first_visit_films(trained(site(*rows, film_facts=facts(4))).ranking, 4).tolist() == [1, 0, 2, 3]


def test_a_first_visit_does_not_ask_about_a_sequel_next():
    rows = [{0: 8, 1: 8, 2: 8}] * 8 + [{0: 8, 1: 8}] * 2

    assert first_visit_films(trained(site(*rows, film_facts=facts(3, series=[0, 0, 1]))).ranking, 3).tolist() == [
        0,
        2,
        1,
    ]
