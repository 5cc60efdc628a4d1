import csv
import re
from collections import Counter
from importlib.resources import files

import pytest

from moviesite.demo.catalogue import read_demo_films
from moviesite.sources.builtin import read_built_in

FILMS = read_demo_films()
ASIA = {"China", "Hong Kong", "Taiwan", "Japan", "South Korea", "India", "Iran", "Thailand"}


def test_a_title_and_a_year_name_one_row_of_the_built_in_catalogue():
    rows = Counter((row.title.chinese, row.year) for row in read_built_in())

    assert [film.title_zh for film in FILMS if rows[film.title_zh, film.year] != 1] == []


def test_there_are_about_300_films_from_every_decade_and_over_a_third_are_asian():
    assert 280 <= len(FILMS) <= 320
    assert {film.year // 10 * 10 for film in FILMS} == set(range(1920, 2030, 10))
    assert sum(film.row.countries[0].english in ASIA for film in FILMS) >= 115


def test_the_critics_films_are_there_under_the_same_titles_and_years():
    with files("moviesite.demo").joinpath("critics.csv").open(encoding="utf-8") as table:
        wanted = {(row["title"], int(row["year"])) for row in csv.DictReader(table)}

    assert len(wanted) == 6
    assert wanted <= {(film.title_zh, film.year) for film in FILMS}


def test_every_film_is_well_formed():
    for film in FILMS:
        assert re.fullmatch(r".*[一-鿿].*。", film.summary_zh), film
        assert re.fullmatch(r"[^一-鿿\n]+\.", film.summary_en), film
        assert 1 <= len(film.tastes) <= 3, film
        assert 1 <= film.fame <= 5, film
        assert 0.5 <= film.quality <= 5, film


@pytest.mark.parametrize("field", ["title_zh", "summary_zh", "summary_en"])
def test_no_two_films_share(field):
    counts = Counter(getattr(film, field) for film in FILMS)

    assert [value for value, count in counts.items() if value and count > 1] == []


def test_every_taste_has_enough_films_to_fill_a_panel():
    assert min(Counter(taste for film in FILMS for taste in film.tastes).values()) >= 10
