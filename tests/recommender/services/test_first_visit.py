from collections import Counter
from itertools import islice, product

import pytest
from django.utils import translation

from moviesite.accounts.models import Member
from moviesite.catalog.models import Country, Film, Genre
from moviesite.ratings.models import Renown
from moviesite.ratings.services import rate_film
from recommender.services.first_visit import first_visit_films


@pytest.fixture
def catalogue(db):
    """Each film's country, year and genre, by id. American films are a little better known."""
    countries = [Country.objects.create(name_en=name) for name in ("United States", "Hong Kong", "Japan")]
    genres = [Genre.objects.create(name_en=name) for name in ("Crime", "Comedy", "Horror")]
    facts = {}
    for country, year, genre, copy in product(countries, (1965, 1995, 2015), genres, range(2)):
        film = Film.objects.create(title_en=f"{country} {year} {genre} {copy}", year=year, fame=4)
        film.countries.add(country)
        film.genres.add(genre)
        Renown.objects.update_or_create(film=film, defaults={"popularity": 6 if country == countries[0] else 5})
        facts[film.pk] = (country.name_en, year, genre.name_en)
    return facts


def page(size=10, **answers):
    return list(islice(first_visit_films(None, **answers), size))


@pytest.mark.parametrize(("language", "home", "regions"), [("en", "United States", 2), ("zh-hans", "Hong Kong", 3)])
def test_it_starts_from_the_readers_language_and_spreads_out(catalogue, language, home, regions):
    with translation.override(language):
        countries, years, genres = zip(*(catalogue[pk] for pk in page()), strict=True)
    assert countries[0] == Counter(countries).most_common(1)[0][0] == home
    assert [len(set(values)) for values in (countries, years, genres)] == [regions, 3, 3]


def test_the_clubs_own_film_comes_first(catalogue):
    own = Film.objects.create(title_en="Our Own")
    for number in range(8):
        rate_film(Member.objects.create_user(f"member{number}"), own, score=8)
    assert page()[0] == own.pk


def test_it_turns_from_what_was_not_seen_and_leaves_the_page_in_place(catalogue):
    def american(film_ids):
        return {pk for pk in film_ids if catalogue[pk][0] == "United States"}

    first = page()
    passed = american(first)
    after_skips, after_stars = page(20, unseen=passed), page(20, answered=passed)
    assert len(american(after_skips)) < len(american(after_stars))
    assert after_skips[: 10 - len(passed)] == [pk for pk in first if pk not in passed]


def test_recent_films_come_first_and_an_english_reader_gets_fewer_chinese_ones_than_other_foreign_ones(catalogue):
    countries, years, _genres = zip(*(catalogue[pk] for pk in page(20)), strict=True)
    assert years[0] == 2015
    assert countries.count("Hong Kong") < countries.count("Japan")
