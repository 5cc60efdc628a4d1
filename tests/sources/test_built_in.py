"""The data files agree with themselves. Whether they are true is beyond a test."""

import re
from collections import Counter, defaultdict

import pytest

from moviesite.catalog.genres import CHINESE_NAMES
from moviesite.catalog.models import FIRST_YEAR, LAST_YEAR, Film
from moviesite.catalog.names import MAX_NAME_LENGTH, fold, is_chinese
from moviesite.sources.builtin import read_built_in, read_table
from moviesite.sources.loading.keys import row_key

ID_FORMS = {"imdb": r"tt\d{7,8}", "douban": r"[1-9]\d{5,8}"}


@pytest.fixture(scope="module")
def rows():
    """Reading fails on a country or a theme that is not in its file."""
    return read_built_in()


def repeated(values):
    return [value for value, count in Counter(values).items() if count > 1]


def test_every_row_is_well_formed(rows):
    for row in rows:
        assert all([*row.title, row.genres, row.countries]), row
        assert all(name == name.strip() and len(name) <= MAX_NAME_LENGTH for name in row.names), row
        assert FIRST_YEAR <= row.year <= LAST_YEAR, row
        assert row.minutes is None or 1 <= row.minutes < 1000, row
        assert (row.fame in range(1, 6), row.regard * 2 in range(2, 21)) == (True, True), row
        assert (len(row.cast) <= 3, len(row.themes) <= 6) == (True, True), row
        assert all(genre.english in CHINESE_NAMES for genre in row.genres), row
        assert all(re.fullmatch(ID_FORMS[source], value) for source, value in row.ids), row
        for labels in (row.genres, row.countries, row.directors, row.cast, row.themes, row.aliases):
            assert not repeated(labels), row


def test_no_film_or_id_comes_twice(rows):
    assert repeated(map(row_key, rows)) == []
    assert repeated((fold(row.title.chinese), row.year, row.directors) for row in rows) == []
    assert repeated(one for row in rows for one in row.ids) == []


@pytest.mark.parametrize("name", ["themes.csv", "countries.csv"])
def test_a_vocabulary_has_each_entry_once_in_both_languages(name):
    table = read_table(name)

    for column in table[0]:
        assert all(cells[column] for cells in table)
        assert repeated(fold(cells[column]) for cells in table) == []


def test_each_person_and_series_has_one_name_in_each_language(rows):
    """Chinese names may share a romanisation, as 张译 and 张逸 do, so only transcribed names must agree."""
    people = {name for row in rows for name in (*row.directors, *row.cast)}
    chinese = defaultdict(set)
    for name in people:
        assert all(name), name
        assert not is_chinese(name.english), name
        chinese[fold(name.english)].add(name.chinese)

    assert [names for names in chinese.values() if len(names) > 1 and any("·" in name for name in names)] == []
    assert repeated(name.english for name in {row.series for row in rows if row.series}) == []


def test_migrating_leaves_the_catalogue_empty_and_the_command_gives_each_row_a_film(run, rows):
    assert not Film.objects.exists()

    assert f"Films added: {len(rows)}." in run("load_catalog").err

    assert Film.objects.count() == len(rows)
    assert "Films added: 0. Updated: 0. Twins joined: 0." in run("load_catalog").err


def test_there_are_6000_films_of_which_about_a_quarter_are_recent_and_a_fifth_chinese(rows):
    chinese = sum(row.countries[0].english in ("China", "Hong Kong", "Taiwan") for row in rows)

    assert len(rows) >= 6000
    assert 0.2 <= sum(row.year >= 2018 for row in rows) / len(rows) <= 0.33
    assert 0.16 <= chinese / len(rows) <= 0.27
