import csv
import datetime
import io
import json
import re

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from moviesite.accounts.models import Member
from moviesite.catalog.models import Addition, Film
from moviesite.exports import records
from moviesite.exports.formats import FORMATS
from moviesite.imports.own_layout import COLUMNS, VERSION_COLUMN
from moviesite.ratings.incoming import IncomingReview
from moviesite.ratings.models import Vote
from moviesite.ratings.services import set_privacy
from recommender.models import Dismissal
from tests.imports.marks import add_mark, add_review

FIRST, SECOND, THIRD = (datetime.date(year, 3, 4) for year in (2001, 2012, 2023))


@pytest.fixture
def export(run, mei):
    """Mei's JSON as values, or the rows of one of her CSV files."""

    def exported(kind="json"):
        text = run("export_data", "--member", "mei", "--format", kind).out
        if kind == "json":
            return json.loads(text)
        dialect = {"escapechar": "\\", "doublequote": False} if kind == "letterboxd" else {}
        return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff")), **dialect))

    return exported


@pytest.fixture
def mark(mei, film):
    film.aliases.create(name="Fa yeung nin wa")
    for source, value in [("imdb", "tt0118694"), ("douban", "1291557"), ("tmdb", "843"), ("letterboxd", "2a1m")]:
        film.outside_ids.create(source=source, value=value)
    reviews = (
        IncomingReview("Slow", viewing=FIRST, moment=0),
        IncomingReview('雨，\n"面"', spoiler=True, viewing=THIRD, moment=1_677_924_000),
    )
    details = {"viewings": (FIRST, SECOND, THIRD), "reviews": reviews, "tags": ("重看", "Paris, Texas")}
    return add_mark(mei, film, score=9, marked_on=SECOND, moment=1_677_924_000, wish_again=True, **details)


def new_film(title="Heat"):
    return Film.objects.create(title_en=title)


def test_json_holds_every_field_of_a_mark_and_its_film(export, mark):
    assert export()["marks"] == [
        {
            "film_number": 1,
            "title": "In the Mood for Love",
            "year": 2000,
            "kind": "film",
            "imdb_id": "tt0118694",
            "douban_id": "1291557",
            "title_en": "In the Mood for Love",
            "title_zh": "花样年华",
            "original_title": "花樣年華",
            "other_titles": ["Fa yeung nin wa"],
            "ids": {"douban": ["1291557"], "imdb": ["tt0118694"], "letterboxd": ["2a1m"], "tmdb": ["843"]},
            "status": "watched",
            "rating": 4.5,
            "date": "2023-03-04",
            "private": False,
            "comment": '雨，\n"面"',
            "spoiler": True,
            "tags": ["重看", "Paris, Texas"],
            "viewings": ["2001-03-04", "2012-03-04", "2023-03-04"],
            "moment": "2023-03-04T10:00:00Z",
            "wish": True,
            "marked_on": "2012-03-04",
            "reviews": [
                {
                    "text": "Slow",
                    "spoiler": False,
                    "private": False,
                    "viewing": "2001-03-04",
                    "moment": "1970-01-01T00:00:00Z",
                },
                {
                    "text": '雨，\n"面"',
                    "spoiler": True,
                    "private": False,
                    "viewing": "2023-03-04",
                    "moment": "2023-03-04T10:00:00Z",
                },
            ],
        }
    ]


def test_the_day_of_a_wish_is_no_viewing(export, mei, film):
    add_mark(mei, film, status="wish", marked_on=THIRD)

    assert [(mark["date"], mark["viewings"]) for mark in export()["marks"]] == [("2023-03-04", [])]


def test_marks_go_from_the_oldest_to_the_newest(export, mei):
    for number, moment in enumerate([5, None, 0, 5, -1]):
        mei.marks.create(film=new_film(str(number)), moment=moment)

    assert [mark["title"] for mark in export()["marks"]] == ["1", "4", "2", "0", "3"]


def test_json_holds_all_else_that_a_member_has_made(export, mei, omar, film):
    Member.objects.filter(pk=mei.pk).update(display_name="梅", email="mei@example.org", opted_out=True)
    heat, troll = new_film(), Member.objects.create_user("troll")
    film_list = mei.lists.create(name="Rain", description="For wet days", private=True)
    film_list.entries.create(film=film, position=2)
    film_list.entries.create(film=heat, position=1, note="The diner")
    mei.hidden_films.create(film=heat)
    Addition.objects.create(member=mei, film=film)
    mei.follows.create(other=omar)
    mei.blocks.create(other=troll)
    mei.reports.create(member=troll, reason="spam", note="Sells watches")
    Dismissal.objects.create(member=mei, other=omar)
    Vote.objects.create(member=mei, review=add_review(omar, heat, "Loud"))

    data = export()

    assert (data["format"], data["version"]) == ("moviesite", 2)
    assert data["profile"].items() >= {"username": "mei", "display_name": "梅", "email": "mei@example.org"}.items()
    assert data["settings"] == {"language": "", "time_zone": "", "private_by_default": False, "opted_out": True}
    (rain,) = data["lists"]
    assert (rain["name"], rain["description"], rain["private"]) == ("Rain", "For wet days", True)
    assert [(entry["title"], entry["note"]) for entry in rain["films"]] == [("Heat", "The diner"), (film.title, "")]
    assert [(one["film_number"], one["title"]) for one in data["hidden_films"]] == [(1, "Heat")]
    assert [one["title"] for one in data["added_films"]] == [film.title]
    people = {key: [one["member"] for one in data[key]] for key in ("follows", "blocks", "dismissed_people")}
    assert people == {"follows": ["omar"], "blocks": ["troll"], "dismissed_people": ["omar"]}
    assert [(vote["member"], vote["title"]) for vote in data["votes"]] == [("omar", "Heat")]
    assert [(report["member"], report["note"]) for report in data["reports"]] == [("troll", "Sells watches")]


def test_a_review_that_others_also_voted_for_is_listed_once(export, mei, omar, film):
    review = add_review(omar, film, "Slow")
    for voter in (mei, Member.objects.create_user("ana")):
        Vote.objects.create(member=voter, review=review)

    assert len(export()["votes"]) == 1


@pytest.mark.parametrize(
    "withdraw",
    [
        lambda omar, mei: set_privacy(omar, omar.marks.get().film, private=True),
        lambda omar, mei: omar.blocks.create(other=mei),
        lambda omar, mei: Member.objects.filter(pk=omar.pk).update(is_active=False),
    ],
    ids=["private", "blocked", "deactivated"],
)
def test_an_export_says_nothing_of_what_others_keep_to_themselves(run, mei, omar, film, withdraw):
    Vote.objects.create(member=mei, review=add_review(omar, film, "Slow"))
    omar.reports.create(member=mei, reason="spam")
    Dismissal.objects.create(member=omar, other=mei)
    withdraw(omar, mei)

    assert not re.search("omar|Mood|Slow|argon2|md5", run("export_data", "--member", "mei").out)


def test_csv_has_a_column_for_each_key_of_a_mark(export, mark):
    assert {*export()["marks"][0], VERSION_COLUMN} == set(COLUMNS)


def test_csv_has_one_row_for_each_mark(export, mark):
    (row,) = export("csv")

    assert (row["title_zh"], row["rating"], row["comment"]) == ("花样年华", "4.5", '雨，\n"面"')
    assert (row["tags"], row["viewings"]) == ('重看, "Paris, Texas"', "2001-03-04, 2012-03-04, 2023-03-04")
    assert row["ids"] == "douban:1291557, imdb:tt0118694, letterboxd:2a1m, tmdb:843"


@pytest.mark.parametrize("kind", ["csv", "letterboxd"])
@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", "＝1", "\t=1", "a;=1", "a\t=1", "a\r=1"])
def test_no_cell_runs_as_a_formula(run, mei, kind, formula):
    film = Film.objects.create(title_en=formula, title_zh=formula, original_title=formula)
    film.aliases.create(name=formula)
    add_mark(mei, film, review=formula, tags=(formula,))

    text = run("export_data", "--member", "mei", "--format", kind).out

    _header, row = csv.reader(io.StringIO(text, newline=""))
    assert not [cell for cell in row if cell.lstrip().startswith(tuple("=+-@＝"))]
    assert not re.search("[;\t=]", re.sub('"[^"]*"', "", text))


def test_letterboxd_gets_a_row_for_each_viewing_with_its_own_review(export, mark):
    rows = export("letterboxd")

    assert [(row["WatchedDate"], row["Rewatch"], row["Rating"], row["Tags"], row["Review"]) for row in rows] == [
        ("2001-03-04", "false", "", "", "Slow"),
        ("2012-03-04", "true", "", "", ""),
        ("2023-03-04", "true", "4.5", "重看, Paris Texas", '雨，\n"面"'),
    ]
    assert {(row["Title"], row["Year"], row["imdbID"], row["tmdbID"], row["LetterboxdURI"]) for row in rows} == {
        ("In the Mood for Love", "2000", "tt0118694", "843", "https://boxd.it/2a1m")
    }


def test_letterboxd_gets_nothing_private_no_wish_and_no_day_of_rating(export, mei):
    mei.marks.create(film=new_film("Private"), score=8, private=True)
    add_mark(mei, new_film("Wished"), status="wish")
    add_mark(mei, new_film("Rated"), marked_on=FIRST, reviews=(IncomingReview("Secret", private=True),))

    assert [(row["Title"], row["WatchedDate"], row["Review"]) for row in export("letterboxd")] == [("Rated", "", "")]


def test_a_review_stays_text_where_letterboxd_reads_html(export, mei, film):
    add_mark(mei, film, review="<3 the <b> & the &amp;")

    assert export("letterboxd")[0]["Review"] == "<3 the &lt;b> & the &amp;amp;"


@pytest.mark.parametrize("kind", FORMATS)
def test_more_marks_and_lists_cost_no_more_queries(mei, omar, mark, kind, django_assert_num_queries):
    mei.lists.create(name="First").entries.create(film=mark.film, position=1)
    with CaptureQueriesContext(connection) as with_one:
        FORMATS[kind].write(mei)

    for number in range(9):
        film, other = new_film("Sequel"), Member.objects.create_user(f"other{number}")
        film.aliases.create(name=f"Part {number}")
        add_mark(mei, film, tags=("again",))
        mei.lists.create(name="Sequels").entries.create(film=film, position=1)
        mei.hidden_films.create(film=film)
        mei.follows.create(other=other)
        Vote.objects.create(member=mei, review=add_review(other, film, "Worse"))
    with django_assert_num_queries(len(with_one)):
        assert FORMATS[kind].write(mei).count("again") == 9


@pytest.fixture
def several(mei):
    films = [new_film(str(number)) for number in range(5)]
    for film, moment in zip(films, [5, None, 0, 5, -1], strict=True):
        add_mark(mei, film, moment=moment, review=f"On {film.title}")
    for name, listed in [("Long", films[::-1]), ("Empty", []), ("Short", [new_film("Unmarked"), films[0]])]:
        film_list = mei.lists.create(name=name)
        for position, film in enumerate(listed):
            film_list.entries.create(film=film, position=position)
    return films


@pytest.mark.parametrize("kind", FORMATS)
def test_the_size_of_a_batch_changes_nothing_in_a_download(mei, several, kind, monkeypatch):
    monkeypatch.setattr(records, "timestamp", lambda moment: "now")
    whole = FORMATS[kind].write(mei)
    monkeypatch.setattr(records, "ROWS_PER_BATCH", 2)

    assert FORMATS[kind].download(mei).content == whole.encode()


def test_what_is_deleted_during_an_export_moves_no_film_to_another_list(mei, several):
    begun = records.everything(mei)
    mei.marks.filter(film=several[2]).delete()
    mei.lists.get(name="Long").entries.filter(film=several[2]).delete()

    assert [mark["title"] for mark in begun["marks"]] == ["1", "4", "0", "3"]
    lists = [[film["title"] for film in one["films"]] for one in begun["lists"]]
    assert lists == [["4", "3", "1", "0"], [], ["Unmarked", "0"]]


def test_an_unknown_member_is_named(run):
    with pytest.raises(CommandError, match="no member called “nobody”"):
        run("export_data", "--member", "nobody")


def test_the_command_writes_utf_8_whatever_the_terminal_uses(mark, monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n")
    monkeypatch.setattr("sys.stdout", terminal)

    call_command("export_data", member="mei", format="csv")

    terminal.flush()
    assert terminal.buffer.getvalue() == FORMATS["csv"].write(mark.member).encode()
