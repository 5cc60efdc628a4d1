import numpy as np
import pytest

from recommender.engine.data import Marks, TrainingSet
from recommender.engine.ranking import Reason, first_visit_films
from tests.recommender.engine.ranking.sites import (
    FILMS,
    NOW,
    TASTES,
    histories,
    loving,
    of_taste,
    random_facts,
    simulate,
    trained,
)

CLUB_FILM = FILMS


@pytest.fixture(scope="module")
def club():
    """Three of seven members love a film that years-old reference ratings lack."""
    fans = [loving([*of_taste(0, start, start + 5), CLUB_FILM, *of_taste(0, 8, 11)]) for start in range(3)]
    others = [loving(of_taste(taste, 0, 8)) for taste in (0, 1, 2, 3)]
    return trained(TrainingSet(Marks.stack(histories(*fans, *others), simulate(400)), 7, random_facts(FILMS + 1), NOW))


@pytest.mark.parametrize("just_rated", [False, True])
def test_a_clubs_film_reaches_a_member_who_is_like_its_fans_and_nobody_else(club, just_rated):
    result, reasons = club.explain(
        histories(*(loving(of_taste(taste, 0, 8)) for taste in range(TASTES))), just_rated=just_rated
    )

    assert (result.films == CLUB_FILM).any(axis=1).tolist() == [True, False, False, False]
    assert reasons.kinds[result.films == CLUB_FILM] == Reason.MARKS


def test_reference_ratings_give_a_clubs_members_films_that_no_member_has_seen(club):
    films = club.rank(histories(loving(of_taste(1, 0, 8)))).films[0]

    assert np.all(films % TASTES == 1)


def test_a_newcomer_is_asked_about_the_clubs_film_beside_the_famous_ones(club):
    assert CLUB_FILM in first_visit_films(club.ranking, 40)
