import itertools

import numpy as np
import pytest
from django.contrib.auth.models import AnonymousUser

from moviesite.accounts.models import Block, Member
from moviesite.catalog.models import Country, Film, Genre, Person
from moviesite.ratings import explore
from moviesite.ratings.explore import Order, Selection, common_tags, decades_in_use
from moviesite.ratings.models import FilmScore, ReferenceScore, Renown, Tag, best_known_first
from moviesite.ratings.services import mark_watched, rate_film, wish_for
from recommender.services.reference import remove_reference_set
from tests.ratings.crowd import add_reference, rate, rated_film

pytestmark = pytest.mark.django_db
VISITOR = AnonymousUser()


def titles(order=Order.POPULAR, viewer=VISITOR, **filters):
    return [Film.objects.get(pk=pk).title_en for pk in Selection(viewer, **filters).film_ids(order, 50)]


def test_each_order_puts_its_own_films_first():
    rated_film("Famous", [7] * 9, year=1990)
    rated_film("Classic", [10] * 8, year=1950)
    rated_film("Gem", [10] * 3, year=1980)
    rated_film("Flop", [2] * 4, year=2001)
    rated_film("Unrated", year=2020)
    rated_film("Undated", year=None)
    rated_film("Mistyped", [5], year=2100)

    assert titles(Order.POPULAR) == ["Famous", "Classic", "Flop", "Gem", "Mistyped", "Unrated", "Undated"]
    assert titles(Order.NEWEST) == ["Unrated", "Flop", "Famous", "Gem", "Classic", "Mistyped", "Undated"]
    assert titles(Order.BEST) == ["Classic", "Gem", "Famous", "Flop"]
    assert titles(Order.GEMS) == ["Gem"]


@pytest.mark.parametrize("few", [0, 1000])
def test_filters_combine_by_either_plan(monkeypatch, few):
    monkeypatch.setattr(explore, "FEW_FILMS", few)
    rng, facts = np.random.default_rng(0), {}
    genre, country, person = (model.objects.create(name_en="One") for model in (Genre, Country, Person))
    for number in range(30):
        has = facts[f"Film {number}"] = rng.random(4) < 0.6
        film = rated_film(f"Film {number}", [8] * (number % 3), year=1999 if has[0] else 2000)
        film.genres.set([genre] if has[1] else [])
        film.countries.set([country] if has[2] else [])
        for role in ([film.directors], [film.cast], [film.directors, film.cast])[rng.integers(3)]:
            role.set([person] if has[3] else [])
    filters = [("decade", 1990), ("genre", genre.pk), ("country", country.pk), ("person", person.pk)]
    for order in (Order.POPULAR, Order.NEWEST):
        everything = titles(order)
        for used in itertools.product([False, True], repeat=4):
            expected = [title for title in everything if facts[title][list(used)].all()]
            assert titles(order, **dict(itertools.compress(filters, used))) == expected


def test_hiding_what_i_have_seen_keeps_my_wishes(mei):
    mark_watched(mei, rated_film("Seen"), private=True)
    wish_for(mei, rated_film("Wished"))
    assert titles(viewer=mei, unseen=True) == ["Wished"]


@pytest.mark.parametrize("few", [0, 1000])
def test_a_tag_is_as_private_as_its_mark(mei, omar, monkeypatch, few):
    monkeypatch.setattr(explore, "FEW_FILMS", few)
    for title, name, private in (("Open", "Noir", False), ("Secret", "noir", True), ("Diary", "ex", True)):
        rate_film(mei, rated_film(title), score=8, private=private).tags.create(name=name, key=Tag.key_for(name))

    assert titles(viewer=mei, tag="NOIR") == ["Open", "Secret"]
    assert (titles(viewer=omar, tag="NOIR"), common_tags(omar, 9)) == (["Open"], ["Noir"])
    Block.objects.create(member=mei, other=omar)
    assert (titles(viewer=omar, tag="noir"), common_tags(omar, 9)) == ([], [])
    Member.objects.filter(pk=mei.pk).update(is_active=False)
    assert (titles(tag="noir"), common_tags(VISITOR, 9)) == ([], [])


def test_reference_ratings_order_a_young_site_until_members_take_over():
    famous, local = rated_film("Famous"), rated_film("Local")
    add_reference({famous: [9] * 500, local: [6] * 50})
    assert titles(Order.POPULAR) == titles(Order.BEST) == ["Famous", "Local"]
    assert list(Film.objects.order_by(best_known_first())) == [famous, local]

    rate(famous, [5] * 5)
    rate(local, [10] * 30)
    assert titles(Order.POPULAR) == titles(Order.BEST) == ["Local", "Famous"]
    assert FilmScore.objects.values_list("count", "mean").get(film=famous) == (5, 5)


def test_one_vote_does_not_lift_a_film_over_its_reference_rival():
    first, second = rated_film("First"), rated_film("Second", [10])
    add_reference({first: [8] * 19 + [9], second: [8] * 20})
    assert titles(Order.BEST) == ["First", "Second"]


def test_the_summary_follows_sets_that_are_added_and_removed(film):
    gone = rated_film("Gone")
    first = add_reference({film: [10, 8], gone: [5]})
    gone.delete()
    second = add_reference({film: [3]})
    assert ReferenceScore.objects.values_list("count", "mean").get() == (3, 7)
    remove_reference_set(second)
    assert ReferenceScore.objects.values_list("count", "mean").get() == (2, 9)
    remove_reference_set(first)
    assert (ReferenceScore.objects.count(), Renown.objects.count()) == (0, 0)


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("years", "decades"), [([], []), ([None], []), ([1870, 1999, 1990, 2000, 2100], [2100, 2000, 1990, 1870])]
)
def test_decades_in_use_run_from_the_newest(years, decades):
    Film.objects.bulk_create(Film(title_en="A film", year=year) for year in years)

    assert decades_in_use() == decades
