import datetime

import pytest
from django.core.management import CommandError

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.ratings.models import Mark
from tests.conftest import EXAMPLES
from tests.imports.files import MARKS, whole_database, workbook_parts, zipped
from tests.imports.marks import latest_text


@pytest.fixture
def import_table(run, tmp_path):
    def import_content(content, *options):
        (tmp_path / "table").write_bytes(content.encode() if isinstance(content, str) else content)
        return run("import_data", tmp_path / "table", *options).err

    return import_content


def marks():
    return {
        (mark.member.username, mark.film.title, mark.score, mark.date, latest_text(mark)) for mark in Mark.objects.all()
    }


def test_a_table_of_marks_joins_members_and_films_and_adds_the_new(import_table, mei, film):
    report = import_table(MARKS)

    assert marks() == {
        ("mei", "In the Mood for Love", 8, datetime.date(2023, 2, 14), "楼梯"),
        ("Zoë_Lin", "Good Bye, Lenin!", 7, datetime.date(2022, 12, 24), "Pickles,\nso many"),
        ("mei", "2046", 8, None, ""),
    }
    assert "Films: 3, of which 2 new.\nMembers: 2, of whom 1 new.\nMarks: 1 added" in report


def test_importing_a_table_twice_changes_nothing(import_table):
    import_table(MARKS)
    before = whole_database()

    assert "0 added, 0 updated, 3 unchanged" in import_table(MARKS)
    assert whole_database() == before


def test_a_workbook_may_hold_numbers_wishes_and_private_marks(import_table):
    rows = [
        ["我们的片单"],
        ["用户", "片名", "评分（满分10分）", "状态", "私密"],
        ["小梅", 2046, 7.5, "看过", "是"],
        ["小梅", "悲情城市", 9, "想看", ""],
    ]

    import_table(zipped(workbook_parts(rows)))

    found = {(mark.film.title, mark.status, mark.score, mark.private) for mark in Mark.objects.all()}
    assert found == {("2046", "watched", 8, True), ("悲情城市", "wish", None, False)}


def test_a_table_of_films_adds_no_member(import_table):
    report = import_table("Title;中文名;Year;Genres;Director;Shelf\nYi Yi;一一;2000;剧情 / Romance;Edward Yang;3\n")

    film = Film.objects.get()
    assert (film.title_en, film.title_zh, film.year, str(film.directors.get())) == (
        "Yi Yi",
        "一一",
        2000,
        "Edward Yang",
    )
    assert sorted(map(str, film.genres.all())) == ["Drama", "Romance"]
    assert "Columns not used: Shelf." in report
    assert not Member.objects.exists()


def test_rows_that_fail_are_listed_and_the_rest_imported(import_table):
    import_table("title,year\nEmma,1996\nEmma,2020\n")

    report = import_table("user,film,stars,date\na,Heat,4,soon\na,Up,great\na,,3\n,Up,3\na,Emma,3\n", "--scale", 5)

    assert marks() == {("a", "Heat", 8, None, "")}
    assert "left out: 1, the first on line 2" in report
    assert "Line 3: “great” is not a rating.\nLine 4: It has neither a title nor an id.\nLine 5: It needs" in report
    assert "Line 6: It could be any of these films: Emma (1996); Emma (2020)." in report


@pytest.mark.parametrize(
    ("other", "options", "month"),
    [("13/1/2024", [], 4), ("1/13/2024", [], 3), ("", ["--dates", "dmy"], 4), ("", ["--dates", "mdy"], 3)],
)
def test_day_or_month_first_is_settled_for_the_whole_file(import_table, other, options, month):
    import_table(f"member,title,date\nmei,Heat,3/4/2024\nmei,Up,{other}\n", *options)

    assert Mark.objects.get(film__title_en="Heat").date.month == month


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("member,title,rating\nmei,Up,★★\nmei,Heat,4\n", [], "line 3: .*--scale"),
        ("member,title,rating (/10)\nmei,Heat,4\n", ["--scale", 5], "is out of 10"),
        ("member,title,date\nmei,Heat,3/4/2024\n", [], "reads both ways"),
        ("title,rating\nHeat,4\n", [], "no “member” column"),
        ("member,rating\nmei,4\n", [], "no “title” column"),
        ("member,title\n", [], "no rows"),
        ("userId,movieId,rating\n1,2,3\n", [], "one part of a MovieLens set"),
        ("movieId,title,genres\n1,Heat (1995),Crime\n", [], "one part of a MovieLens set"),
    ],
)
def test_a_table_that_cannot_be_trusted_changes_nothing(import_table, text, options, cause):
    before = whole_database()

    with pytest.raises(CommandError, match=cause):
        import_table(text, *options)
    assert whole_database() == before


@pytest.mark.parametrize(("name", "options"), [("critics", []), ("letters", ["--scale", 10])])
def test_the_worked_examples_import_whole(run, name, options):
    path = EXAMPLES / f"{name}.csv"

    run("import_data", path, *options)

    assert Mark.objects.rated().count() == len(path.read_bytes().splitlines()) - 1
