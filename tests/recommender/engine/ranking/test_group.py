import numpy as np

from recommender.engine.data import WISH
from recommender.engine.ranking import group_films
from tests.recommender.engine.ranking.sites import facts, histories, site, trained


def test_a_group_gets_what_everyone_likes_before_what_most_love_and_one_hates():
    rows = [{0: 10, 1: 2, 2: 10, 3: 8, 4: 2}, {0: 2, 1: 10, 2: 2, 3: 8, 4: 10}] * 20
    model = trained(site(*rows, film_facts=facts(5), step=0))

    picks = group_films(*model, histories({0: 10, 1: 2}, {0: 10, 1: 2}, {0: 2, 1: 10}), limit=5)

    assert picks.films[0] == 3
    assert dict(zip(picks.films.tolist(), picks.may_dislike.tolist(), strict=True)) == {3: 0, 2: 1, 4: 2}


def test_a_group_gets_allowed_films_that_nobody_has_watched_in_a_pair(town, town_data):
    group = town_data.marks.take([0, 4])
    allowed = np.arange(len(town_data.facts)) % 3 == 0

    picks = group_films(*town, group, limit=12, allowed=allowed)

    assert len(picks.films) == 12
    assert allowed[picks.films].all()
    assert not set(picks.films) & set(group.films)
    assert (picks.unseen == 2).all()


def test_a_film_on_someones_wish_list_leads_its_equals():
    model = trained(site(*[{0: 8, 1: 8, 2: 8}] * 4, film_facts=facts(3), step=0))

    assert group_films(*model, histories({0: 8}, {0: 8, 2: WISH}), limit=2).films.tolist() == [2, 1]
