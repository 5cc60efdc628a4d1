"""What an import leaves behind, in forms that tests compare."""

from moviesite.imports.films import store_films
from moviesite.imports.models import HistoryImport
from moviesite.imports.rows import FilmRow, Name
from moviesite.ratings.records import tags_of, viewings_of
from tests.imports.files import whole_database, zipped
from tests.imports.histories.samples import comparable
from tests.imports.marks import latest_text, texts_of


def counts(job):
    job.refresh_from_db()
    return {outcome: count for outcome, count in job.result["counts"].items() if count}


def catalogued(title, year=None, **ids):
    row = FilmRow(Name.of(title), year, tuple(ids.items()))
    return store_films([row]).ids[row]


def two_emmas():
    return catalogued("Emma", 1996, imdb="tt0116191"), catalogued("Emma", 1996, imdb="tt0118308")


def tables(*prefixes):
    return {name: rows for name, rows in whole_database().items() if name.startswith(prefixes)}


def whole_marks(member):
    return {
        mark.film.title: (
            *(mark.status, mark.score, mark.date, mark.moment, texts_of(mark), mark.wish_again, mark.private),
            *(tags_of(mark), viewings_of(mark)),
        )
        for mark in member.marks.all()
    }


def marks_as_in_samples(member):
    return comparable(
        {
            "title": mark.film.title_en or mark.film.title_zh,
            "year": mark.film.year,
            "imdb_id": ids.get("imdb"),
            "douban_id": ids.get("douban"),
            "status": mark.status,
            "rating": mark.score and mark.score / 2,
            "date": mark.date and mark.date.isoformat(),
            "private": mark.private,
            "comment": latest_text(mark),
            "tags": tags_of(mark),
        }
        for mark in member.marks.filter(film__kind="film")
        for ids in [dict(mark.film.outside_ids.values_list("source", "value"))]
    )


def letterboxd_list(*titles, name="Rainy days"):
    lines = ["Letterboxd list export v7", "Date,Name,Tags,URL,Description", f"2024-01-01,{name},,,Wet", ""]
    lines += [
        "Position,Name,Year,URL,Description",
        *(f"{at},{title},1996,,Note {at}" for at, title in enumerate(titles)),
    ]
    watched = "Date,Name,Year,Letterboxd URI\n2024-01-01,Up,2009,https://boxd.it/up\n"
    return zipped({"watched.csv": watched.encode(), "lists/rainy.csv": "\n".join([*lines, ""]).encode()})


def latest():
    return HistoryImport.objects.latest("pk").get_absolute_url()
