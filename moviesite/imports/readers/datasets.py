"""MovieLens and MovieTweetings: which layout a bundle has, and its films."""

import io
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from django.utils.translation import gettext as _

from moviesite.catalog.genres import genre_names
from moviesite.catalog.ids import imdb_id_of
from moviesite.catalog.models import Source
from moviesite.core.errors import InputError
from moviesite.files.encodings import Encoding
from moviesite.files.tables import Table, read_csv, read_whole, text_lines
from moviesite.imports.readers.bundle import Bundle
from moviesite.imports.readers.ratings import read_ratings, split_rows
from moviesite.imports.readers.titles import split_names, split_year
from moviesite.imports.readers.words import read_name
from moviesite.imports.rows import DataSet, FilmRow, Name

T = TypeVar("T")
Cells = dict[str, str]
Ids = tuple[tuple[str, str], ...]
Films = dict[int, FilmRow | None]
"""By their numbers in the set. None is a placeholder, which is dropped with its ratings."""

FILMS_FILES = {"ratings.csv": "movies.csv", "ratings.dat": "movies.dat", "u.data": "u.item"}
# A file that is not here is CSV with a header.
SEPARATORS = {"ratings.dat": "::", "movies.dat": "::", "u.data": "\t", "u.item": "|"}
FILM_FIELDS = ["movieId", "title", "genres"]
LINK_FIELDS = ["movieId", "imdbId", "tmdbId"]
FLAGGED_GENRES = [
    *("Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary", "Drama", "Fantasy"),
    *("Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi", "Thriller", "War", "Western"),
]
ITEM_FIELDS = ["movieId", "title", "released", "on video", "url", "unknown", *FLAGGED_GENRES]
NO_GENRES = "(no genres listed)"
IMDB_DIGITS = 7
MAX_DIGITS = 15


def read_data_set(bundle: Bundle, name: str, encoding: Encoding | None = None) -> DataSet:
    ratings_name = next((file for file in FILMS_FILES if file in bundle), None)
    if ratings_name is None:
        message = _("%(file)s is not a MovieLens or MovieTweetings set: it has no ratings.csv, ratings.dat or u.data.")
        raise InputError(message % {"file": name})
    films_name = FILMS_FILES[ratings_name]
    if films_name not in bundle:
        raise InputError(_("%(file)s has no %(part)s.") % {"file": name, "part": films_name})

    def part(file: str, fields: list[str], read: Callable[[Cells], T]) -> list[T]:
        return read_part(bundle, file, fields, read, encoding)

    # MovieTweetings is named and shaped like MovieLens 1M, but numbers its films as IMDb does.
    is_tweetings = films_name == "movies.dat" and all(
        part(films_name, FILM_FIELDS, lambda cells: len(cells["movieId"]) >= IMDB_DIGITS)
    )
    films: Films
    if is_tweetings:
        films = dict(part(films_name, FILM_FIELDS, read_tweetings_film))
    elif films_name == "u.item":
        films = dict(part(films_name, ITEM_FIELDS, read_100k_film))
    else:
        links = dict(part("links.csv", LINK_FIELDS, read_link)) if "links.csv" in bundle else {}
        films = dict(part(films_name, FILM_FIELDS, lambda cells: read_movielens_film(cells, links)))
    with bundle[ratings_name]() as file:
        return read_ratings(file, ratings_name, SEPARATORS.get(ratings_name), films, scale=10 if is_tweetings else 5)


def read_part(
    bundle: Bundle, name: str, fields: list[str], read: Callable[[Cells], T], encoding: Encoding | None
) -> list[T]:
    with bundle[name]() as file:
        lines = list(text_lines(io.BytesIO(read_whole(file, name)), name, encoding=encoding))
    if name in SEPARATORS:
        table = Table.without_header(name, fields, split_rows(lines, SEPARATORS[name]))
    else:
        table = read_csv(iter(lines), name, {field: [field] for field in fields})
    table.require(*fields[:2])
    rows = list(table.rows)
    if not rows:
        raise table.empty_error()
    line, last = rows[-1]
    if len(last) < len(table.columns) and not lines[-1].endswith("\n"):
        raise table.error(line, _("The file is cut off."))
    return list(replace(table, rows=iter(rows)).read_each(read))


def whole(cell: str) -> int:
    digits = cell.removesuffix(".0")
    if not digits.isdecimal() or len(digits) > MAX_DIGITS:
        raise InputError(_("“%(cell)s” is not a whole number.") % {"cell": cell})
    return int(digits)


def read_link(cells: Cells) -> tuple[int, Ids]:
    ids = []
    if imdb := cells["imdbId"].removeprefix("tt"):
        ids.append((Source.IMDB.value, imdb_id_of(whole(imdb))))
    if tmdb := cells.get("tmdbId"):
        ids.append((Source.TMDB.value, str(whole(tmdb))))
    return whole(cells["movieId"]), tuple(ids)


def read_movielens_film(cells: Cells, links: dict[int, Ids]) -> tuple[int, FilmRow]:
    number = whole(cells["movieId"])
    ids = (*links.get(number, ()), (Source.MOVIELENS.value, str(number)))
    return number, movielens_film(cells["title"], cells.get("genres", "").split("|"), ids)


def read_100k_film(cells: Cells) -> tuple[int, FilmRow | None]:
    """Its numbers are not those of later sets, so they are not kept. A film listed twice joins itself by name."""
    film = movielens_film(cells["title"], [genre for genre in FLAGGED_GENRES if cells[genre] == "1"], ())
    return whole(cells["movieId"]), None if cells["title"] == "unknown" else film


def read_tweetings_film(cells: Cells) -> tuple[int, FilmRow]:
    number, (title, year) = whole(cells["movieId"]), read_title(cells["title"])
    ids = ((Source.IMDB.value, imdb_id_of(number)),)
    return number, FilmRow(Name("", ""), year, ids, title, genres=read_genres(cells["genres"].split("|")))


def movielens_film(text: str, genres: list[str], ids: Ids) -> FilmRow:
    names, year = read_title(text)
    title, *aliases = split_names(names)
    return FilmRow(Name.of(title), year, ids, aliases=tuple(aliases), genres=read_genres(genres))


def read_title(text: str) -> tuple[str, int | None]:
    title, year = split_year(read_name(text))
    if not title:
        raise InputError(_("The film has no title."))
    return title, year


def read_genres(listed: list[str]) -> tuple[Name, ...]:
    return tuple(Name(*genre_names(genre)) for genre in map(read_name, listed) if genre not in ("", NO_GENRES))
