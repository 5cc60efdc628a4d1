import pytest

from moviesite.catalog.models import Film
from moviesite.imports import films
from moviesite.imports.films import store_films
from moviesite.imports.rows import FilmRow, Name

pytestmark = pytest.mark.django_db


def row(title, year=None, **ids):
    return FilmRow(Name.of(title), year, tuple(ids.items()))


def film_of(film_row):
    return store_films([film_row]).ids[film_row]


@pytest.mark.parametrize(
    ("known", "incoming"),
    [
        (row("Léon", 1994, imdb="tt1"), row("这个杀手不太冷", 2020, imdb="tt1")),
        (row("Léon", 1994, imdb="tt1"), row("", imdb="tt1")),
        (row("Léon", 1994, imdb="tt1"), row("LEON", 1994, douban="1")),
        (row("Léon", 1994), row("Léon", 1995)),
        (row("Léon", 1994), row("Léon")),
        (row("Léon"), row("Léon", 1994)),
    ],
)
def test_rows_that_mean_one_film(known, incoming):
    assert film_of(known) == film_of(incoming)


@pytest.mark.parametrize(
    ("known", "incoming"),
    [
        (row("Emma", 1996, imdb="tt1"), row("Emma", 1996, imdb="tt2")),
        (row("Emma", 1996), row("Emma", 1998)),
        (row("Emma", 1996, imdb="tt1", tmdb="7"), row("Emma", 1996, imdb="tt2", tmdb="7")),
        (row("Emma", 1996, movielens="1"), row("Heat", 1996, movielens="1")),
    ],
)
def test_rows_that_mean_two_films_and_find_them_again(known, incoming):
    first = film_of(known), film_of(incoming)

    assert first[0] != first[1]
    assert (film_of(known), film_of(incoming)) == first


def test_a_match_fills_gaps_and_replaces_nothing():
    film_of(row("Léon", 1994, imdb="tt1"))

    film_of(row("这个杀手不太冷", 1995, imdb="tt1"))
    film_of(row("The Professional", imdb="tt1"))

    film = Film.objects.get()
    assert (film.title_en, film.title_zh, film.year) == ("Léon", "这个杀手不太冷", 1994)
    assert film.aliases.get().name == "The Professional"


@pytest.mark.parametrize("batch_size", [1, 100])
def test_a_row_a_year_out_does_not_take_the_film_of_an_exact_row(monkeypatch, batch_size):
    monkeypatch.setattr(films, "FILMS_PER_BATCH", batch_size)
    known = film_of(row("Hero", 2002))
    namesake, exact = row("Hero", 2001, imdb="tt1"), row("Hero", 2002, imdb="tt2")

    ids = store_films([namesake, exact]).ids

    assert ids[exact] == known != ids[namesake]


def test_an_ambiguous_row_is_left_out_or_added_once():
    store_films([row("Emma", 1996, imdb="tt1"), row("Emma", 1996, imdb="tt2")])
    bare = row("Emma", 1996)

    assert len(store_films([bare]).ambiguous[bare]) == 2
    assert [store_films([bare], add_ambiguous=True).added for _ in range(2)] == [1, 0]
