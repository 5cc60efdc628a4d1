from itertools import product

import numpy as np
from django.db.models import F

from moviesite.catalog.models import Film
from moviesite.ratings.services import wish_for
from recommender.engine.ranking import Reason
from recommender.services.choices import Filters
from recommender.services.dismissals import hide_film
from recommender.services.users import user_context
from recommender.services.well_liked import well_liked
from tests.conftest import add_films


def test_well_liked_films_are_the_best_of_the_catalogue_that_the_filters_allow(club):
    member, unrated = club.crime_fans[0], add_films("Caper", "Crime", 2010, first_id=300, count=6)
    for film in club.crime[0], club.cartoons[0], club.cartoons[1], unrated[0], unrated[1]:
        wish_for(member, film)
    for film in club.cartoons[1], club.cartoons[2], unrated[2]:
        hide_film(member, film)
    user, listed = user_context(member), {club.cartoons[3].pk, unrated[3].pk}
    best_first = Film.objects.order_by(F("site_score__bayesian_mean").desc(nulls_last=True), "pk")
    film_ids = np.array([film.pk for film in best_first if film.pk not in listed])

    for *chosen, limit in product([None, unrated[0].genres.get().pk], [None, 2010], [False, True], [2, 50]):
        expected = film_ids[Filters(*chosen).allowed(user, film_ids)][:limit].tolist()
        assert list(well_liked(user, Filters(*chosen), limit, listed)) == expected
    assert well_liked(user, Filters(), 50, listed)[unrated[4].pk] == Reason.NEW
