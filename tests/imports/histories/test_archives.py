"""One bad file in an archive is named, and the rest is imported."""

import json
import random

import pytest

from moviesite.core.errors import InputError
from moviesite.imports.readers.cells import UnstatedError
from tests.imports.files import zipped
from tests.imports.histories.samples import unzipped

WATCHED = "Date,Name,Year,Letterboxd URI\n2024-01-05,Heat,1995,https://boxd.it/h1\n"
ENTRIES = "Date,Name,Year,Letterboxd URI,Rating,Rewatch,Review,Tags,Watched Date\n"
LIST_TOP = "Letterboxd list export v7\nDate,Name,Tags,URL,Description\n2024-01-01,Rain,,,\n\n"
LIST = LIST_TOP + "Position,Name,Year,URL,Description\n1,Heat,1995,https://boxd.it/h1,\n"
DAMAGE = {"empty": "", "zeros": "\0" * 300, "web page": "<html>Sign in</html>", "open quote": ENTRIES + '2024,"Up'}


@pytest.mark.parametrize("path", ["lists/bad.csv", "diary.csv"])
@pytest.mark.parametrize("content", DAMAGE.values(), ids=DAMAGE)
def test_a_bad_part_of_a_letterboxd_export_is_named(read, path, content):
    history = read(zipped({"watched.csv": WATCHED, "lists/rain.csv": LIST, path: content}))

    assert [row.film.names[0] for row in history.rows] == ["Heat"]
    assert [one.name for one in history.lists] == ["Rain"]
    assert [note.partition(" was left out. ")[0] for note in history.notes] == [path]


def test_a_list_that_ends_before_its_films_is_named(read):
    history = read(zipped({"watched.csv": WATCHED, "lists/rain.csv": LIST_TOP}))

    assert (len(history.rows), history.lists) == (1, [])
    assert history.notes == ["lists/rain.csv was left out. It is damaged, or is not a film history."]


def test_a_part_that_cannot_be_unpacked_is_named(read):
    content = bytearray(zipped({"lists/rain.csv": LIST, "watched.csv": WATCHED}))
    content[60] ^= 0xFF

    history = read(bytes(content))

    assert len(history.rows) == 1
    assert history.notes == ["lists/rain.csv was left out. rain.csv is damaged and cannot be unpacked."]


@pytest.mark.parametrize(
    ("name", "path", "content"),
    [
        ("trakt-export.zip", "ratings-shows.json", '[{"rated_at'),
        ("trakt-export.zip", "ratings-shows.json", '{"error": 500}'),
        ("neodb-export.zip", "tv_mark.csv", ""),
    ],
)
def test_a_bad_part_of_another_export_is_named(read, name, path, content):
    sound = {file: data for file, data in unzipped(name).items() if not file.endswith(path)}

    history = read(zipped(sound | {path: content}))

    assert history.rows == read(zipped(sound)).rows != []
    assert any(note.startswith(f"{path} was left out.") for note in history.notes)


def test_a_stray_file_beside_a_table_is_named(read):
    history = read(zipped({"films.csv": "Title,Year\nHeat,1995\n", "settings.json": '{"theme": "dark"}'}))

    assert len(history.rows) == 1
    assert history.notes == ["settings.json was left out. It is damaged, or is not a film history."]


def test_an_archive_with_nothing_sound_is_refused_with_the_cause(read):
    with pytest.raises(InputError, match="quotation marks"):
        read(zipped({"a.json": "{}", "diary.csv": DAMAGE["open quote"]}))


def test_a_question_about_one_part_is_still_asked(read):
    with pytest.raises(UnstatedError):
        read(zipped({"a.csv": WATCHED, "b.csv": "Title,Rating\nUp,4\n"}))


def test_each_review_keeps_its_viewing_and_the_day_of_an_imdb_rating_is_none(run, mei, tmp_path):
    reviews = ENTRIES + "2018-06-02,Heat,1995,,3,,Long.,,2018-06-01\n2024-01-05,Heat,1995,,4,Yes,Grand.,,2024-01-04\n"
    (tmp_path / "letterboxd.zip").write_bytes(zipped({"watched.csv": WATCHED, "reviews.csv": reviews}))
    (tmp_path / "imdb.csv").write_text("Const,Your Rating,Date Rated,Title,Year\ntt0113277,9,2024-02-20,Heat,1995\n")

    for name in ("letterboxd.zip", "imdb.csv"):
        run("import_data", tmp_path / name, "--member", "mei")

    (mark,) = json.loads(run("export_data", "--member", "mei").out)["marks"]
    assert (mark["viewings"], mark["rating"]) == (["2018-06-01", "2024-01-04"], 4.5)
    assert {review["text"]: review["viewing"] for review in mark["reviews"]} == {
        "Long.": "2018-06-01",
        "Grand.": "2024-01-04",
    }


@pytest.mark.parametrize("seed", range(5))
def test_a_list_of_noise_is_named_and_raises_no_question(read, seed):
    noise = bytes(random.Random(seed).choices(range(32, 256), k=200))

    history = read(zipped({"watched.csv": WATCHED, "lists/bad.csv": noise}))

    assert (len(history.rows), len(history.notes)) == (1, 1)
