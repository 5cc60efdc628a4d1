"""A typed table reads the same for a member and for an operator."""

import datetime

import pytest

from moviesite.core.errors import InputError
from moviesite.imports.readers.sheet import read_sheet
from tests.imports.histories.samples import workbook


def as_operator(text, **options):
    header, *rows = text.splitlines()
    lines = [f"member,{header}", *(f"mei,{row}" for row in rows)]
    return read_sheet("\n".join(lines).encode(), "table.csv", **options)


@pytest.fixture(params=["member", "operator"])
def table(request, read):
    return read if request.param == "member" else as_operator


def statuses(result):
    return {row.film.names[0]: row.mark.status for row in result.rows}


@pytest.mark.parametrize("word", ["Want to see", "watchlist", "Plan to Watch", "to-watch", "未看", "📌 想看", "Unseen"])
def test_everyday_words_for_a_wish(table, word):
    assert statuses(table(f"title,status\nUp,{word}\nRan,Seen\nBig,")) == {
        "Up": "wish",
        "Ran": "watched",
        "Big": "watched",
    }


@pytest.mark.parametrize("word", ["maybe", "seen?", "?", "unknown", "不想看"])
def test_an_unknown_status_is_listed(table, word):
    result = table(f"title,status\nUp,{word}\nRan,看过")

    assert statuses(result) == {"Ran": "watched"}
    assert f"“{word}” is not a known status" in result.failed[0].reason


def test_a_film_that_was_only_begun_is_skipped(read):
    history = read("title,status\nUp,Dropped\nRan,在看\nBig,done")

    assert (statuses(history), [row.title for row in history.skipped]) == ({"Big": "watched"}, ["Up", "Ran"])


@pytest.mark.parametrize(("yes", "no"), [("Yes", "No"), ("TRUE", "FALSE"), ("1", "0"), ("是", "否"), ("✔️", "")])
@pytest.mark.parametrize("header", ["Watched", "Seen?", "Watched,Date", "是否看过"])
def test_a_watched_column_of_yes_and_no(table, header, yes, no):
    assert statuses(table(f"title,{header}\nUp,{yes}\nRan,{no}")) == {"Up": "watched", "Ran": "wish"}


def test_a_column_that_ticks_wishes(table):
    assert statuses(table("title,Want to see\nUp,yes\nRan,")) == {"Up": "wish", "Ran": "watched"}


def test_a_sheet_may_be_named_for_its_status(read):
    sheets = {"Watchlist": [["Title"], ["Up"]], "Seen": [["Title"], ["Ran"]], "Dropped": [["Title"], ["Big"]]}

    assert statuses(read(workbook(sheets))) == {"Up": "wish", "Ran": "watched"}


def test_a_member_is_told_of_unused_columns_and_of_the_rating_of_a_wish(read):
    assert read("title,status,rating,mood\nUp,wish,4/5,glad").notes == [
        "Columns not used: mood.",
        "A cell of “Up” was left out: “4/5” is the rating of a wish, which has none.",
    ]


def test_an_export_whose_header_has_slipped_is_refused(read):
    with pytest.raises(InputError, match="does not fit its cells"):
        read("Date,Name,Year,Letterboxd URI,\n1,2024-03-07,Up,2009,https://boxd.it/a")


def test_a_watched_column_of_dates(table):
    result = table("title,watched\nUp,2024-03-07\nRan,\nBig,not yet\nJaws,2024-03-08\nHer,maybe")

    assert statuses(result) == {"Up": "watched", "Ran": "watched", "Big": "wish", "Jaws": "watched"}
    assert (result.rows[0].mark.date, len(result.failed)) == (datetime.date(2024, 3, 7), 1)


@pytest.mark.parametrize(
    ("cells", "title", "year"),
    [("Heat (1995),", "Heat", 1995), ("Heat (1995),1995", "Heat", 1995), ("《活着》（1994）,", "活着", 1994)],
)
def test_a_year_in_the_title(table, cells, title, year):
    film = table(f"title,year,tmdb_id\n{cells},949").rows[0].film

    assert (film.names, film.year, film.ids) == ([title], year, (("tmdb", "949"),))


def test_a_member_is_told_of_a_cell_that_was_left_out(read):
    history = read("title,year\nHeat,nineties")

    assert history.notes == ["A cell of “Heat” was left out: “nineties” is not a year."]
    assert statuses(history) == {"Heat": "watched"}


@pytest.mark.parametrize(
    "text",
    [
        "title,year\n1,Heat\n2,Up",
        "title,notes\n1292365,活着",
        "title,notes\n1,Heat\n2,Up\n3,Ran",
        "title,notes,\n17,Heat,good\n52,Up,fine",
        "title,notes\n2024-03-07,Heat",
        "title,notes\nAnn,Heat,good\nBo,Up,fine\nCy,Ran,long\nDi,Big,",
    ],
)
def test_a_header_that_does_not_fit_is_refused(table, text):
    with pytest.raises(InputError, match="does not fit its cells"):
        table(text)


def test_films_may_be_named_by_numbers(table):
    assert list(statuses(table("title,year\n1917,2019\n2046,2004\n300,2006"))) == ["1917", "2046", "300"]


def grid(text, **options):
    sheet = read_sheet(text.encode(), "club.csv", **options)
    return sheet, {(row.member, row.film.names[0]): row.mark.score for row in sheet.rows if row.mark}


def test_a_grid_gives_each_members_ratings_without_totals_and_averages():
    sheet, marks = grid(
        "Our club (out of 5)\n#,Film,Date,Ann,Max's rating,Picked by,Avg.,Total,Notes\n"
        "1,Total Recall,2024-03-07,4,3.5,Ann,3.75,7.5,loud\n2,Up,,-,5,Max,5,5\n3,Ran,,,,Ann,#DIV/0!,0\n"
        "4,Big,,great,2\n,Average,,4,3.5"
    )

    assert marks == {("Ann", "Total Recall"): 8, ("Max", "Total Recall"): 7, ("Max", "Up"): 10, ("Max", "Big"): 4}
    assert sheet.rows[0].mark.date == datetime.date(2024, 3, 7)
    assert [row.film.names for row in sheet.rows if not row.mark] == [["Ran"]]
    assert sheet.ignored_columns == ["#", "Picked by", "Avg.", "Total", "Notes"]
    assert sheet.failed == [(6, "Ann: “great” is not a rating."), (7, "It is a total or an average.")]


def test_an_average_is_told_by_its_values_too():
    sheet, marks = grid("片名,小梅,阿强,大家\n活着,9,8,8.5\n一一,10,7,8.5\n英雄,5,7,6\n平均分,8,7.3,7.7", scale=10)

    assert (len(marks), sheet.ignored_columns) == (6, ["大家"])


def test_a_grids_scale_is_never_guessed():
    with pytest.raises(InputError, match=r"^club\.csv, line 3: The file does not say"):
        grid("Our top 10\nFilm,Ann,Bo\nUp,4,5")
    with pytest.raises(InputError, match="out of 5, not 10"):
        grid("满分5分\nFilm,Ann,Bo\nUp,4,5", scale=10)
    assert grid("Movie Title,Ann (/10),Bo (out of 5)\nUp,4,4")[1] == {("Ann", "Up"): 4, ("Bo", "Up"): 8}


def test_a_table_of_films_with_numbers_is_no_grid():
    sheet, marks = grid("Rank,Title,IMDb Rating,vote_average,Oscars,Takings\n1,Up,8.3,7.9,2,735\n2,Ran,8.2,8.1,1,24")

    assert (marks, len(sheet.rows)) == ({}, 2)


def test_columns_of_flags_are_not_members():
    sheet, marks = grid("Title,Comedy,War\nUp,1,0\nRan,0,1", scale=5)

    assert (marks, sheet.ignored_columns) == ({}, ["Comedy", "War"])


def test_a_members_average_is_no_film(read):
    history = read("title,rating (out of 5)\nUp,4\nRan,5\nAverage,4.5")

    assert list(statuses(history)) == ["Up", "Ran"]
    assert "a total or an average" in history.failed[0].reason


def test_an_operators_rating_of_a_wish_is_listed():
    (problem,) = as_operator("title,status,rating (out of 5)\nUp,wish,4\nRan,wish,").cells_left_out

    assert "“Up”" in problem.reason
    assert "the rating of a wish" in problem.reason
