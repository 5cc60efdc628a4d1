import shutil

import pytest
from django.utils import translation

from moviesite.catalog.models import Film, Genre
from moviesite.ratings.services import rate_film, remove_mark, wish_for
from recommender.models import Precompute
from recommender.services import prediction
from recommender.services.browsing import similar_films
from recommender.services.choices import Filters
from recommender.services.dismissals import hide_film, unhide_film
from recommender.services.prediction import films_for, stars_for
from recommender.services.trained import current_model, models_folder, stored_model
from recommender.services.training import precompute
from recommender.services.users import user_context


def suggested(member, limit=10, **filters):
    return [pick.film for pick in films_for(user_context(member), limit=limit, filters=Filters(**filters))]


def test_a_newcomers_first_stars_shape_their_films_without_training(club, mei):
    for film in club.cartoons[:3]:
        rate_film(mei, film, score=10)
    assert set(suggested(mei, 5)) <= set(club.cartoons[3:])
    assert Precompute.objects.count() == 1


def test_a_changed_and_a_removed_mark_are_folded_in(club, mei):
    def stars():
        return stars_for(user_context(mei), club.crime[9])

    at_first = stars()
    rate_film(mei, club.crime[0], score=10)
    assert stars() > at_first
    rate_film(mei, club.crime[0], score=1)
    assert stars() < at_first
    remove_mark(mei, club.crime[0])
    assert stars() == at_first


def test_an_unchanged_member_reads_the_stored_panel(club, monkeypatch):
    monkeypatch.setattr(prediction, "recommend_films", None)
    assert len(suggested(club.crime_fans[0])) == 10


def test_a_private_mark_shapes_its_owners_stored_panel(club, mei):
    for film in club.crime[:3]:
        mei.marks.create(film=film, score=10, private=True)
    precompute()
    assert user_context(mei).stored_row(current_model()) is not None
    assert set(suggested(mei, 5)) <= set(club.crime[3:])


def test_rated_hidden_and_wished_films_leave_a_list_that_stays_full(club):
    member = club.crime_fans[0]
    hidden, rated, wished, *_ = suggested(member)
    hide_film(member, hidden)
    assert hidden not in suggested(member)
    rate_film(member, rated, score=9)
    wish_for(member, wished)

    assert len(suggested(member)) == 10
    assert not {hidden, rated, wished} & set(suggested(member, 100))
    assert suggested(member, wished_only=True) == [wished]


def test_a_list_that_is_kept_between_requests_follows_each_hidden_film_and_each_mark(club):
    member = club.crime_fans[0]
    rate_film(member, suggested(member)[0], score=9)
    hidden, rated, *_ = before = suggested(member)

    hide_film(member, hidden)
    assert hidden not in suggested(member)
    unhide_film(member, hidden)
    assert suggested(member) == before
    rate_film(member, rated, score=2)
    assert rated not in suggested(member)


def test_filters_apply_before_the_list_is_cut(club):
    member, animation = club.crime_fans[0], Genre.objects.get(name_en="Animation")
    assert len(set(suggested(member, genre_id=animation.pk)) & set(club.cartoons)) == 10
    assert {film.year // 10 for film in suggested(member, decade=2010)} == {201}


def test_a_reason_names_the_members_own_mark_in_their_language(club, mei):
    rate_film(mei, club.crime[0], score=10)
    assert films_for(user_context(mei), limit=1)[0].reason == "Because you gave 5 stars to AA Heist"
    with translation.override("zh-hans"):
        assert films_for(user_context(mei), limit=1)[0].reason == "因为你给《AA Heist》打了 5 星"


def test_a_deleted_film_leaves_a_list_that_stays_full(club, mei):
    gone = suggested(mei)[0]
    gone.delete()
    assert len(suggested(mei)) == 10


def test_a_film_added_since_training_can_be_rated_and_suggested(club, mei, omar, film):
    rate_film(mei, film, score=10)
    assert stars_for(user_context(omar), film) is None
    assert film not in suggested(mei, 100)
    assert film in suggested(omar, 100)


@pytest.mark.parametrize("damage", [shutil.rmtree, lambda folder: next(folder.glob("*/film_ids.npy")).write_text("x")])
def test_well_liked_films_stand_in_for_a_lost_model(club, mei, damage):
    damage(models_folder())
    assert stored_model() is None
    rate_film(mei, club.crime[0], score=10)

    best = Film.objects.exclude(marks__member=mei).order_by("-site_score__bayesian_mean", "pk")
    assert suggested(mei) == list(best[:10])


def test_facts_stand_in_for_a_film_with_no_ratings(club):
    unrated = Film.objects.create(title_en="A New Cartoon", year=2015)
    unrated.genres.set(club.cartoons[0].genres.all())
    precompute()
    assert set(similar_films(current_model(), unrated, club.crime_fans[0], limit=5)) <= {
        film.pk for film in club.cartoons
    }
