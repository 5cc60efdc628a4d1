"""Each value of a file that a mark cannot hold is listed with its film."""

import datetime
import json

import pytest

from moviesite.catalog.models import Film
from moviesite.imports.services import import_path
from moviesite.ratings.models import Mark
from tests.imports.files import zipped
from tests.imports.members.results import counts

DAYS = [datetime.date(2000, 1, 1) + datetime.timedelta(day) for day in range(501)]
DIARY = "Date,Name,Year,Letterboxd URI,Rating,Rewatch,Tags,Watched Date"
TOO_MANY = "This film would have 501 viewings, and the limit is 500."


@pytest.mark.parametrize(
    ("row", "value"),
    [
        ("Heat,1995,8,2024-03", "“2024-03”"),
        ("Heat,1995,8,2019", "“2019”"),
        ("Heat,1995,8,last summer", "“last summer”"),
        ("Heat,the nineties,8", "“the nineties”"),
        ("Heat,1995,8,,,,,wish", "“8”"),
        (f"Heat,1995,8,,,{'long' * 20}", "longlong"),
    ],
)
def test_a_cell_of_a_sheet_is_listed_once(bring, row, value):
    job = bring(row, "Up,2009,6,2020-01-01", "Jaws,,0,-,,,,wish")

    [note] = job.result["notes"]
    assert "Heat" in note
    assert value in note
    assert counts(job) == {"added": 3}


def test_a_diary_date_is_listed_though_the_day_of_logging_stands_in(bring):
    assert bring("2024-05-01,Heat,1995,,4,,,2024-03", header=DIARY).result["notes"] == [
        "A cell of “Heat (1995)” was left out: “2024-03” is not a date with a year, month and day."
    ]


def test_a_date_in_json_is_listed(bring):
    entry = {"rated_at": "2019", "rating": 8, "movie": {"title": "Heat", "year": 1995, "ids": {"trakt": 1}}}

    [note] = bring(zipped({"ratings-movies.json": json.dumps([entry])})).result["notes"]

    assert "“Heat (1995)” was left out: “2019”" in note


def test_a_film_with_too_many_viewings_is_refused_and_not_added(bring):
    job = bring(*(f"{day},Heat,1995,,4,,,{day}" for day in DAYS), "2020-01-01,Up,2009,,3,,,2020-01-01", header=DIARY)

    assert job.rows.values_list("title", "reason").get(outcome="failed") == ("Heat (1995)", TOO_MANY)
    assert Film.objects.get().title == "Up"


@pytest.mark.parametrize("stored", [0, 500])
def test_an_operators_table_keeps_to_the_limit_of_viewings(db, tmp_path, stored):
    def load(days):
        path = tmp_path / "table.csv"
        path.write_text("Member,Title,Year,Date\nlena,Up,2009,\n" + "".join(f"lena,Heat,1995,{day}\n" for day in days))
        return import_path(path)

    load(DAYS[:stored])

    assert load(DAYS[stored:]).lines()[-1] == f"Line 3: lena, Heat (1995): {TOO_MANY}"
    assert Mark.objects.filter(viewings__isnull=False).count() == stored


def test_an_operators_partial_date_is_listed_with_its_film(db, tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("Member,Title,Year,Date\nlena,Heat,1995,2024-03\n")

    assert import_path(path).lines()[-1].startswith("Line 2: A cell of “Heat (1995)” was left out: “2024-03”")
