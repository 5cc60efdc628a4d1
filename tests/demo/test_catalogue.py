import csv
import re
from collections import Counter
from importlib.resources import files

import pytest

from moviesite.demo.catalogue import Name, read_demo_films

FILMS = read_demo_films()
ASIA = {"China", "Hong Kong", "Taiwan", "Japan", "South Korea", "India", "Iran", "Thailand"}
GENRES = {
    "Action", "Adventure", "Animation", "Biography", "Comedy", "Crime", "Documentary", "Drama", "Family", "Fantasy",
    "Film-Noir", "History", "Horror", "Music", "Musical", "Mystery", "Romance", "Sci-Fi", "Sport", "Thriller", "War",
    "Western", "Wuxia",
}  # fmt: skip
HAN = re.compile(r"[一-鿿]")


def test_a_row_is_read_into_typed_fields():
    film = next(film for film in FILMS if film.title_zh == "花样年华")

    assert (film.title_en, film.original_title) == ("In the Mood for Love", "花樣年華")
    assert (film.year, film.imdb_id) == (2000, "tt0118694")
    assert film.countries == (Name("Hong Kong", "中国香港"),)
    assert film.genres == ("Drama", "Romance")
    assert film.directors == (Name("Wong Kar-wai", "王家卫"),)
    assert film.cast == (Name("Tony Leung Chiu-wai", "梁朝伟"), Name("Maggie Cheung", "张曼玉"))


def test_an_empty_cell_gives_no_names():
    assert next(film for film in FILMS if film.title_zh == "龙猫").cast == ()


def test_there_are_about_300_films_from_every_decade_and_over_a_third_are_asian():
    assert 280 <= len(FILMS) <= 320
    assert {film.year // 10 * 10 for film in FILMS} == set(range(1920, 2030, 10))
    assert sum(film.countries[0].english in ASIA for film in FILMS) >= 115


def test_the_critics_films_are_there_under_the_same_titles_and_years():
    with files("moviesite.demo").joinpath("critics.csv").open(encoding="utf-8") as table:
        wanted = {(row["title"], int(row["year"])) for row in csv.DictReader(table)}

    assert len(wanted) == 6
    assert wanted <= {(film.title_zh, film.year) for film in FILMS}


def test_every_film_is_well_formed():
    for film in FILMS:
        assert all([film.title_zh, film.title_en, film.original_title, film.countries, film.directors, film.genres])
        assert re.fullmatch(r"(tt\d{7,8})?", film.imdb_id), film
        assert set(film.genres) <= GENRES, film
        assert re.fullmatch(r".*[一-鿿].*。", film.summary_zh), film
        assert re.fullmatch(r"[^一-鿿\n]+\.", film.summary_en), film
        assert 1 <= len(film.tastes) <= 3, film
        assert 1 <= film.fame <= 5, film
        assert 0.5 <= film.quality <= 5, film


@pytest.mark.parametrize("field", ["title_zh", "title_en", "imdb_id", "summary_zh", "summary_en"])
def test_no_two_films_share(field):
    counts = Counter(getattr(film, field) for film in FILMS)

    assert [value for value, count in counts.items() if value and count > 1] == []


def test_each_person_and_country_has_one_spelling_in_each_language():
    names = {name for film in FILMS for name in film.countries + film.directors + film.cast}

    assert len({name.english for name in names}) == len({name.chinese for name in names}) == len(names)
    assert [name for name in names if HAN.search(name.english) or not HAN.search(name.chinese)] == []


def test_every_taste_has_enough_films_to_fill_a_panel():
    assert min(Counter(taste for film in FILMS for taste in film.tastes).values()) >= 10
