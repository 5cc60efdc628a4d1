import json
from importlib import import_module

import pytest
from django.apps import apps

from moviesite.catalog.models import Film
from moviesite.exports.files import as_csv, as_json
from moviesite.exports.letterboxd import for_letterboxd
from moviesite.imports.readers.kinds import minutes_in
from moviesite.imports.readers.sheet import read_sheet
from moviesite.ratings.services import rate_film
from tests.imports.histories.samples import sample

SERIES = {
    "5f0c2a9e-7b1d-4c36-9a52-0d8e6b41f7aa.csv": [("Breaking Bad", 45), ("Chernobyl", 330)],
    "imdb-german.csv": [("Dark", 60), ("Chernobyl", 330)],
    "neodb-export.zip": [("权力的游戏 第一季", None)],
    "trakt-export.zip": [("Breaking Bad", None)],
}
SHEET = """Title,Type,Runtime,集数,类型
Heat,Movie,2h 50m,,
Dark,TV Series,,,
漫长的季节,,,12集,
奔跑吧,,,,真人秀
琅琊榜,,,,电视剧
Open Season 2,,76,1,
Pilot,Episode,,,
"""


@pytest.mark.parametrize("name", SERIES)
def test_a_sample_keeps_its_series_but_no_episode(read, name):
    films = [row.film for row in read(sample(name), name).rows]

    assert [(film.names[0], film.minutes) for film in films if film.kind == "series"] == SERIES[name]


def test_both_kinds_of_typed_sheet_tell_series_and_running_times(read):
    expected = [("film", 170), *[("series", None)] * 4, ("", 76)]
    history, sheet = read(SHEET), read_sheet(SHEET.encode(), "films.csv")

    assert [(row.film.kind, row.film.minutes) for row in history.rows] == expected
    assert [(row.film.kind, row.film.minutes) for row in sheet.rows] == expected
    assert (len(history.skipped), len(sheet.failed)) == (1, 1)


def test_a_trakt_show_and_its_seasons_share_no_id_with_each_other_or_with_a_film(read):
    show = {"title": "Dark", "year": 2017, "ids": {"trakt": 1, "tmdb": 70523, "imdb": "tt5753856"}}
    rated = {"rated_at": "2024-03-07T19:37:27.000Z", "rating": 8, "show": show}

    history = read(json.dumps([rated, *(rated | {"season": {"number": number}} for number in (1, 2))]))

    assert [(row.film.names[0], row.film.ids) for row in history.rows] == [
        ("Dark", (("imdb", "tt5753856"),)),
        ("Dark (2017): Season 1", ()),
        ("Dark (2017): Season 2", ()),
    ]


def test_running_times_are_read_as_people_write_them():
    cells = ["98", "98.0", "98 min", "98分钟(中国大陆)", "1h 38m", "1:38", "1小时38分"]

    assert {minutes_in(cell) for cell in cells} == {98}
    assert {minutes_in(cell) for cell in ("", "0", "long", "99999", "-5")} == {None}


@pytest.mark.parametrize("export", [as_json, as_csv])
def test_an_export_keeps_the_kind_and_letterboxd_gets_only_films(read, mei, film, export):
    for title in (film, Film.objects.create(title_en="Dark", kind="series")):
        rate_film(mei, title, score=8)

    assert [row.film.kind for row in read(export(mei)).rows] == ["", "series"]
    assert [title in for_letterboxd(mei) for title in (film.title_en, "Dark")] == [True, False]


def test_an_older_sites_seasons_become_series(db):
    for title in ("老友记 第十季", "第一个雨季", "某剧 第二季 剧场版"):
        Film.objects.create(title_zh=title)

    import_module("moviesite.imports.migrations.0005_seasons_are_series").mark_seasons(apps, None)

    assert list(Film.objects.order_by("pk").values_list("kind", flat=True)) == ["series", "film", "film"]
