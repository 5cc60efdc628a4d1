"""Simkl, Yamtrack and Criticker."""

from datetime import date

import pytest

from moviesite.imports.readers.cells import UnstatedError

SIMKL = "SIMKL_ID,Title,Type,Year,Watchlist,LastEpWatched,WatchedDate,Rating,Memo,TVDB,TMDB,IMDB\n"
YAMTRACK = "media_id,source,media_type,title,season_number,score,status,notes,end_date,progress,created_at\n"
CRITICKER = "Rating, Film Name, Year, Date Rated, Date Watched, Mini Review, URL, IMDB ID\n"


def summary(history):
    return [
        (film.names[0], film.kind, dict(film.ids), mark.status, mark.score, mark.viewings)
        for _place, film, mark in history.rows
    ]


def titles(left_out):
    return [row.title for row in left_out]


def test_simkl(read):
    history = read(
        SIMKL
        + "1,Up,movie,2009,completed,,05-04-2022 12:00:00,4,Wept,,14160,tt1049413\n"
        + "2,Ran,movie,1985,plan to watch,,25-04-2022 12:00:00,,,,,\n"
        + "3,Dark,tv show,2017,completed,s3e8,01-01-1970 00:00:01,10,,,70523,\n"
        + "4,Monster,anime,2004,completed,e74,,,,,30981,\n"
        + "5,Lost,tv show,2004,dropped,s1e2,,3,,,,\n"
        + "6,Big,movie,1988,lent,,,,,,,\n"
    )

    assert history.format == "Simkl"
    assert summary(history) == [
        ("Up", "film", {"imdb": "tt1049413", "tmdb": "14160"}, "watched", 4, (date(2022, 4, 5),)),
        ("Ran", "film", {}, "wish", None, ()),
        ("Dark", "series", {}, "watched", 10, ()),
        ("Monster", "series", {}, "watched", None, ()),
    ]
    assert (titles(history.skipped), titles(history.failed)) == (["Lost"], ["Big"])
    assert [(review.text, review.private) for review in history.rows[0].mark.reviews] == [("Wept", True)]
    assert any("private reviews" in note for note in history.notes)


def test_simkl_dates_that_read_both_ways_are_asked_about(read):
    with pytest.raises(UnstatedError, match="both ways"):
        read(SIMKL + "1,Up,movie,2009,completed,,05-04-2022 12:00:00,4,,,,\n")


def test_yamtrack(read):
    history = read(
        YAMTRACK
        + "14160,tmdb,movie,Up,,7.5,Completed,Wept,2022-04-05 12:00:00+00:00,1,\n"
        + "11645,tmdb,movie,Ran,,,Planning,,,0,2023-01-02 12:00:00+00:00\n"
        + "9,manual,movie,Holiday,,0.0,Completed,,,1,2023-01-02 12:00:00+00:00\n"
        + "70523,tmdb,tv,Dark,,9,Completed,,,26,\n"
        + "70523,tmdb,season,Dark,2,8,Completed,,,8,\n"
        + "70523,tmdb,episode,Pilot,2,,,,,,\n"
        + "4,igdb,game,Myst,,9,Completed,,,1,\n"
        + "5,tmdb,movie,Big,,,In progress,,,0,\n"
    )

    assert history.format == "Yamtrack"
    assert summary(history) == [
        ("Up", "film", {"tmdb": "14160"}, "watched", 8, (date(2022, 4, 5),)),
        ("Ran", "film", {"tmdb": "11645"}, "wish", None, ()),
        ("Holiday", "film", {}, "watched", 1, ()),
        ("Dark", "series", {}, "watched", 9, ()),
        ("Dark: Season 2", "series", {}, "watched", 8, ()),
    ]
    assert (titles(history.skipped), history.failed) == (["Pilot", "Myst", "Big"], [])
    assert [(review.text, review.private) for review in history.rows[0].mark.reviews] == [("Wept", True)]


def test_criticker(read):
    history = read(
        CRITICKER
        + '85,Up,2009,"Apr 9 2022, 13:22",2022-04-05,Wept,https://www.criticker.com/film/Up/,tt1049413\n'
        + '70,Dark,2017,"Apr 9 2022, 13:22",,,https://www.criticker.com/tv/Dark/,\n'
    )

    assert history.format == "Criticker"
    assert summary(history) == [
        ("Up", "", {"imdb": "tt1049413"}, "watched", 9, (date(2022, 4, 5),)),
        ("Dark", "series", {}, "watched", 7, ()),
    ]
    assert history.rows[1].mark.marked_on == date(2022, 4, 9)
    assert [(review.text, review.private) for review in history.rows[0].mark.reviews] == [("Wept", False)]


def test_criticker_scores_run_from_0_to_100(read):
    history = read(CRITICKER + "".join(f"{score},Up,2009,,,,,\n" for score in (0, 4, 9, 14, 15, 100, 101)))

    assert [row.mark.score for row in history.rows] == [1, 1, 1, 1, 2, 10]
    assert "off the scale of 100" in history.failed[0].reason
