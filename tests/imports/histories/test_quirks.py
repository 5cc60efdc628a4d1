import datetime
import json

import pytest

from moviesite.core.errors import InputError
from moviesite.imports.readers.cells import DateOrder, Question, UnstatedError
from moviesite.imports.rows import Name
from tests.imports.files import zipped
from tests.imports.histories.samples import sample, unzipped, workbook
from tests.imports.marks import latest_text

DOUFEN = ["标题", "简介", "豆瓣评分", "链接", "创建时间", "我的评分", "标签", "评论"]
LINK = "https://movie.douban.com/subject/1291546/"
WATCHED = "Date,Name,Year,Letterboxd URI\n"
DIARY = "Date,Name,Year,Letterboxd URI,Rating,Rewatch,Review,Tags,Watched Date\n"
IMDB = "Const,Your Rating,Date Rated,Title,Title Type,Release Date\n"


def day(text):
    return datetime.date.fromisoformat(text)


def doufen_row(title="霸王别姬", card="", link=LINK, rating=5):
    return [title, card, "9.6", link, "2021-03-14 00:30:05", rating, "", ""]


def test_a_douban_row_keeps_the_facts_of_its_film_and_its_time_in_beijing(read):
    row = read(sample("douban-doufen.xlsx")).rows[0]

    assert row.film.countries == (Name("", "中国大陆"), Name("", "中国香港"))
    assert row.film.genres == (Name("Drama", "剧情"), Name("Romance", "爱情"), Name("", "同性"))
    assert (row.film.directors, len(row.film.cast)) == ((Name("", "陈凯歌"),), 2)
    assert row.mark.moment == datetime.datetime.fromisoformat("2021-03-14T00:30:05+08:00").timestamp()
    assert row.place == ("看过", 2)


@pytest.mark.parametrize(
    ("card", "year", "countries", "directors"),
    [
        ("中国大陆 / 剧情 / 陈凯歌 / 张国荣", None, ["中国大陆"], ["陈凯歌"]),
        ("1993 / 剧情 / Kaige Chen 李安 / 张国荣", 1993, [], ["Kaige Chen", "李安"]),
        ("1993 / 美国 / 纪录片 / 张国荣 张丰毅", 1993, ["美国"], []),
        ("1993 / 陈凯歌", 1993, [], []),
        (1993, 1993, [], []),
    ],
)
def test_a_douban_card_with_parts_missing_gives_no_wrong_fact(read, card, year, countries, directors):
    film = read(workbook({"看过": [DOUFEN, doufen_row(card=card)]})).rows[0].film

    assert film.year == year
    assert (film.countries, film.directors) == (tuple(map(Name.of, countries)), tuple(map(Name.of, directors)))


def test_a_removed_douban_subject_fails_with_its_link(read):
    assert "subject/99999901" in read(sample("douban-doufen.xlsx")).failed[0].reason


def test_only_a_numbered_season_is_taken_for_tv(read):
    titles = ["老友记 第十季", "辛普森一家 第 12 季", "进击的巨人 最终季", "第一个雨季", "某剧 第二季 剧场版"]

    history = read(workbook({"看过": [DOUFEN, *map(doufen_row, titles)]}))

    assert [row.film.kind for row in history.rows] == ["series"] * 3 + [""] * 2


def test_an_empty_douban_backup_is_named_as_the_tools_fault(read):
    assert "豆伴" in read(workbook({"看过": [DOUFEN], "想看": [DOUFEN, doufen_row()]})).notes[0]
    with pytest.raises(InputError, match="看过 is empty"):
        read(workbook({"看过": [DOUFEN], "读过": [DOUFEN, doufen_row()]}))


def test_neodbs_workbook_has_half_stars_and_other_sites_ids(read):
    film = [
        *doufen_row(link="https://www.themoviedb.org/movie/10997", rating=3.5),
        "https://n.example/movie/a",
        "tt0106332",
    ]
    show = [*doufen_row("Dark"), "https://n.example/tv/season/b", "tt5753856"]

    history = read(workbook({"看过": [[*DOUFEN, "NeoDB链接", "其它ID"], film, show]}))

    assert [(row.mark.score, row.film.ids) for row in history.rows] == [
        (7, (("imdb", "tt0106332"), ("tmdb", "10997"))),
        (10, (("douban", "1291546"),)),
    ]
    assert history.rows[1].film.kind == "series"


def test_a_douban_title_gives_other_names_and_its_place_of_release_is_no_country(read):
    film = read(sample("db-movie-wishlist-20240315.csv")).rows[1].film

    assert (film.names, film.countries) == (["上帝之城", "Cidade de Deus"], ())


def test_a_douban_wish_list_whose_header_fits_its_cells_reads_too(read):
    (row,) = read(f"标题,上映日期,制片国家,条目链接\n霸王别姬,7/26/1993,中国大陆,{LINK}\n").rows

    assert (row.mark.status, row.film.year, row.film.ids) == ("wish", 1993, (("douban", "1291546"),))


@pytest.mark.parametrize("first", ["书名", "单曲/专辑", "游戏名称", "舞台剧名称"])
def test_doubans_other_media_are_refused(read, first):
    with pytest.raises(InputError, match="not films"):
        read(f"{first},个人评分,打分日期,我的短评,条目链接\n活着,5,2019/07/07,,{LINK}\n")


def test_a_letterboxd_export_gives_every_viewing_and_its_lists(read):
    history = read(sample("letterboxd-export.zip"))

    heat, (rainy,) = history.rows[0], history.lists
    assert {row.film.names[0]: row.mark.viewings for row in history.rows}["Heat"] == (
        day("2021-02-01"),
        day("2024-03-08"),
    )
    assert (rainy.name, rainy.description, rainy.private) == (
        "Rainy days",
        "For wet weekends.\nOrder does not matter.",
        True,
    )
    assert [entry.film.ids for entry in rainy.films] == [(("letterboxd", "zzzzzf6"),), heat.film.ids]


def test_a_diary_entry_goes_to_a_namesake_only_when_the_file_shows_which(read):
    watched = WATCHED + "2022-01-02,Emma,1996,https://boxd.it/a\n2022-01-09,Emma,1996,https://boxd.it/A\n"
    diary = DIARY + "2022-01-09,Emma,1996,https://boxd.it/x,3,,,,2022-01-08\n2023-05-05,Emma,1996,,5,,,,\n"

    rows = read(zipped({"watched.csv": watched, "diary.csv": diary})).rows

    assert [(dict(row.film.ids).get("letterboxd"), row.mark.score, row.mark.date) for row in rows] == [
        ("a", None, day("2022-01-02")),
        ("A", 6, day("2022-01-08")),
        (None, 10, day("2023-05-05")),
    ]


def test_a_letterboxd_review_loses_its_tags_and_nothing_else(read):
    review = "<b>I</b> <3 <a href=x>it</a>, R&notes &amp; 1 <b and c> 2<br><blockquote>ok</blockquote>"

    (row,) = read(f'{DIARY}2024-03-10,Heat,1995,,,,"{review}",,\n').rows

    assert latest_text(row.mark) == "I <3 it, R&notes & 1 <b and c> 2\nok"


def test_a_review_that_is_too_long_is_cut_and_the_member_is_told(read):
    history = read(f"{DIARY}2024-03-10,Heat,1995,,4,,{'a' * 10_001},,\n")

    assert (len(latest_text(history.rows[0].mark)), history.rows[0].mark.score) == (10_000, 8)
    assert "Heat" in history.notes[0]


@pytest.mark.parametrize("written", [r'"Say \"hi\", \"Al\""', '"Say ""hi"", ""Al"""'])
def test_the_import_format_may_escape_quotes_either_way(read, written):
    (row,) = read(f"imdbID,Review,Rating\ntt0113277,{written},4\n").rows

    assert (latest_text(row.mark), row.mark.score, row.film.ids) == ('Say "hi", "Al"', 8, (("imdb", "tt0113277"),))


def test_the_import_format_may_have_both_rating_columns(read):
    assert [row.mark.score for row in read("Title,Rating,Rating10\nHeat,4,\nRan,,4\n").rows] == [8, 4]


def test_imdb_keeps_other_names_and_directors_but_no_translated_genre(read):
    film = read(sample("imdb-german.csv")).rows[0].film

    assert (film.names, film.genres) == (["Der Pate", "The Godfather"], (Name("Drama", "剧情"),))
    assert film.directors == (Name("Francis Ford Coppola", ""),)


def test_imdb_skips_by_type_in_any_language(read):
    skipped = ["Épisode", "Video Game", "Podcast Series", "Music Video", "Videospiel"]
    kept = ["TV Special", "Video", "Spielfilm", "Película", "", "Série télévisée"]

    history = read(IMDB + "".join(f"tt0113277,8,,{kind or 'Heat'},{kind},\n" for kind in skipped + kept))

    assert ([row.title for row in history.skipped], len(history.rows)) == (skipped, len(kept))
    assert [row.film.kind for row in history.rows] == ["", "", "film", "film", "", "series"]


@pytest.mark.parametrize(("released", "rated"), [("15/12/1995", "2024-04-03"), ("12/15/1995", "2024-03-04")])
def test_a_release_date_settles_the_order_of_a_files_dates(read, released, rated):
    assert read(f"{IMDB}tt0113277,8,3/4/2024,Heat,Movie,{released}\n").rows[0].mark.date == day(rated)


def test_a_date_that_reads_both_ways_is_asked_about(read):
    content = f"{IMDB}tt0113277,8,3/4/2024,Heat,Movie,\n"

    with pytest.raises(UnstatedError, match="line 2") as raised:
        read(content)

    assert (raised.value.question, raised.value.cell) == (Question.DATES, "3/4/2024")
    assert read(content, dates=DateOrder.DAY_FIRST).rows[0].mark.date == day("2024-04-03")


def test_an_unstated_scale_is_asked_about(read):
    with pytest.raises(UnstatedError) as raised:
        read(sample("sheet-no-scale.csv"))

    assert raised.value.question == Question.SCALE
    assert [row.mark.score for row in read(sample("sheet-no-scale.csv"), scale=10).rows] == [5, 4, 3]


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("3/14/2021 9:05 PM", "2021-03-14T21:05Z"),
        ("Sun Mar 14 00:10:00 2021", "2021-03-14T00:10Z"),
        ("Sunday, 14 March 2021 23:30 -0330", "2021-03-15T03:00Z"),
    ],
)
def test_a_time_of_day_gives_the_moment_and_never_shifts_the_date(read, written, moment):
    (row,) = read(f"Title;Date\nHeat;{written}\n").rows

    assert (row.mark.date, row.mark.moment) == (day("2021-03-14"), datetime.datetime.fromisoformat(moment).timestamp())


def test_a_given_scale_does_not_change_a_format_that_has_its_own(read):
    assert read(sample("imdb-german.csv"), scale=5).rows[0].mark.score == 9


def test_a_movielens_export_without_ratings_is_the_wish_list(read):
    (row,) = read("movie_id,imdb_id,tmdb_id,average_rating,title\n7,12,160,3.1,L'arrivée d'un train (1896)\n").rows

    assert (row.mark.status, row.film.year, row.film.ids[0]) == ("wish", 1896, ("imdb", "tt0000012"))


def test_trakt_joins_its_files_by_its_own_id_in_any_folders(read):
    movie = {"title": "Emma", "year": None, "ids": {"trakt": 5, "imdb": None, "tmdb": None}}
    namesake = movie | {"ids": {"trakt": 6}}
    files = {
        "me/ratings/ratings-movies.json": [{"rated_at": "2024-05-01T23:30:00.000Z", "rating": 7, "movie": movie}],
        "me/watched/watched-movies.json": [{"plays": 1, "last_watched_at": "1970-01-01T00:00:00.000Z", "movie": movie}],
        "me/watched/watched-playback.json": [{"progress": 12, "movie": namesake}],
        "me/lists/watchlist.json": [
            {"listed_at": "2024-06-01T00:00:00.000Z", "movie": one} for one in (movie, namesake)
        ],
        "me/lists/lists-list-1-best.json": "is never read",
    }

    history = read(zipped({path: json.dumps(entries) for path, entries in files.items()}))

    assert [(row.mark.status, row.mark.score, row.mark.date) for row in history.rows] == [
        ("watched", 7, day("2024-05-01")),
        ("wish", None, day("2024-06-01")),
    ]
    assert len(history.skipped) == 1


@pytest.mark.parametrize(
    ("export", "name", "marks", "skipped"),
    [
        ("trakt-export.zip", "watched-history-1.json", 1, 1),
        ("neodb-export.zip", "movie_mark.csv", 3, 0),
        ("neodb-export.zip", "tv_mark.csv", 1, 0),
        ("neodb-export.zip", "book_mark.csv", 0, 1),
    ],
)
def test_one_file_of_an_export_is_recognised_under_any_name(read, export, name, marks, skipped):
    history = read(unzipped(export)[name], "download")

    assert (len(history.rows), len(history.skipped)) == (marks, skipped)


def test_neodb_keeps_the_date_as_written_and_skips_what_is_unfinished(read):
    rows = [f"Heat,,,2023-04-01T01:00:00+08:00,{status},,,\n" for status in ("complete", "progress", "dropped")]

    history = read("title,info,links,timestamp,status,rating,comment,tags\n" + "".join(rows))

    assert [(row.mark.date, row.mark.moment) for row in history.rows] == [(day("2023-04-01"), 1_680_282_000)]
    assert len(history.skipped) == 2


def test_a_member_column_is_not_used_and_the_member_is_told(read):
    history = read('User,Title,Rating (/10),Tags\nomar,Heat (1995),7.5,"crime, long"\n')

    assert [(row.film.year, row.mark.score, row.mark.tags) for row in history.rows] == [(1995, 8, ("crime", "long"))]
    assert "User" in history.notes[0]


def test_an_unreadable_year_date_or_id_does_not_lose_the_mark(read):
    (row,) = read("Title,Year,IMDb,Date,Rating\nHeat,nineties,8.3,last summer,★★★\n").rows

    assert (row.film.year, row.film.ids, row.mark.date, row.mark.score) == (None, (), None, 6)


def test_a_workbook_is_read_from_its_fullest_sheet_and_the_others_are_named(read):
    sheets = {"Cover": [["My films"]], "Ideas": [["Title"], ["Ran"]], "Seen": [["Title", "Year"], ["Heat", 1995]]}

    history = read(workbook(sheets | {"想看": [["片名"], ["一一"]]}))

    assert [(row.film.names, row.mark.status) for row in history.rows] == [(["Heat"], "watched"), (["一一"], "wish")]
    assert "Ideas" in history.notes[0]
