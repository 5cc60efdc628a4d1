"""MovieLens and MovieTweetings."""

import io
from collections.abc import Iterator
from operator import itemgetter
from typing import IO

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from moviesite.bulk import batches
from moviesite.catalog.genres import genre_names
from moviesite.catalog.models import Source
from moviesite.errors import InputError
from moviesite.imports.readers.bundle import Bundle
from moviesite.imports.readers.sheet import read_id, read_name
from moviesite.imports.readers.titles import split_names, split_year
from moviesite.imports.rows import DataSet, FilmRow, Name
from moviesite.tables import Table, read_csv, read_whole, text_lines

RATING_FIELDS = ["userId", "movieId", "rating", "timestamp"]
FILM_FIELDS = ["movieId", "title", "genres"]
LINK_FIELDS = ["movieId", "imdbId", "tmdbId"]
NO_GENRES = "(no genres listed)"
IMDB_DIGITS = 7
LARGEST_ID = 10**15
END_OF_2100 = 4_133_980_800

Ids = tuple[tuple[str, str], ...]


def read_data_set(bundle: Bundle, name: str) -> DataSet:
    suffix = next((suffix for suffix in ("csv", "dat") if f"ratings.{suffix}" in bundle), None)
    if suffix is None:
        message = _("%(file)s is not a MovieLens or MovieTweetings set: it has no ratings.csv or ratings.dat.")
        raise InputError(message % {"file": name})
    films_name, ratings_name = f"movies.{suffix}", f"ratings.{suffix}"
    if films_name not in bundle:
        raise InputError(_("%(file)s has no %(part)s.") % {"file": name, "part": films_name})

    film_rows = list(small_table(bundle, films_name, FILM_FIELDS))
    # MovieTweetings is named and shaped like MovieLens 1M, but numbers its films as IMDb does.
    is_tweetings = suffix == "dat" and all(len(cells["movieId"]) >= IMDB_DIGITS for _table, _line, cells in film_rows)
    links = read_links(bundle) if "links.csv" in bundle else {}
    films: dict[int, FilmRow] = {}
    for table, line, cells in film_rows:
        try:
            number = whole(cells["movieId"])
            films[number] = read_film(cells, number, links.get(number, ()), is_tweetings)
        except InputError as error:
            raise table.error(line, error) from error
    with bundle[ratings_name]() as file:
        return read_ratings(open_table(file, ratings_name, RATING_FIELDS), films, is_tweetings)


def open_table(file: IO[bytes], name: str, fields: list[str]) -> Table:
    if name.endswith(".csv"):
        return read_csv(file, name, {field: [field] for field in fields})
    rows = ((line, text.strip().split("::")) for line, text in enumerate(text_lines(file, name), 1) if text.strip())
    return Table(name, fields, {field: at for at, field in enumerate(fields)}, rows)


def small_table(bundle: Bundle, name: str, fields: list[str]) -> Iterator[tuple[Table, int, dict[str, str]]]:
    with bundle[name]() as file:
        table = open_table(io.BytesIO(read_whole(file, name)), name, fields)
    table.require(*fields[:2])
    for line, row in table.rows:
        try:
            yield table, line, table.cells(row)
        except InputError as error:
            raise table.error(line, error) from error


def whole(cell: str) -> int:
    digits = cell.removesuffix(".0")
    if not digits.isdecimal() or len(digits) >= len(str(LARGEST_ID)):
        raise InputError(_("“%(cell)s” is not a whole number.") % {"cell": cell})
    return int(digits)


def read_links(bundle: Bundle) -> dict[int, Ids]:
    links = {}
    for table, line, cells in small_table(bundle, "links.csv", LINK_FIELDS):
        try:
            imdb, tmdb = read_id(Source.IMDB, cells["imdbId"]), cells.get("tmdbId") and str(whole(cells["tmdbId"]))
            ids = (Source.IMDB.value, imdb), (Source.TMDB.value, tmdb)
            links[whole(cells["movieId"])] = tuple((source, value) for source, value in ids if value)
        except InputError as error:
            raise table.error(line, error) from error
    return links


def read_film(cells: dict[str, str], number: int, links: Ids, is_tweetings: bool) -> FilmRow:
    title, year = split_year(read_name(cells["title"]))
    if not title:
        raise InputError(_("The film has no title."))
    listed = [genre for genre in map(read_name, cells.get("genres", "").split("|")) if genre not in ("", NO_GENRES)]
    genres = tuple(Name(*genre_names(genre)) for genre in listed)
    if is_tweetings:
        return FilmRow(Name("", ""), year, ((Source.IMDB.value, f"tt{number:07d}"),), title, genres=genres)
    title, *aliases = split_names(title)
    ids = (*links, (Source.MOVIELENS.value, str(number)))
    return FilmRow(Name.of(title), year, ids, aliases=tuple(aliases), genres=genres)


def read_ratings(table: Table, films: dict[int, FilmRow], is_tweetings: bool) -> DataSet:
    table.require(*RATING_FIELDS[:3])
    numbers = np.array(sorted(films), np.int64)
    low, high = (0, 10) if is_tweetings else (0.5, 5)
    parts = []
    for batch in batches(table.rows, 50_000):
        raters, rated, values, moments = (column(table, batch, field) for field in RATING_FIELDS)
        faults = [
            (
                ~((raters >= 0) & (raters < LARGEST_ID) & (raters == raters.round())),
                _("The rater has no valid number."),
            ),
            (~np.isin(rated, numbers), _("The film is not in the list of films.")),
            (~((values >= low) & (values <= high)), _("The rating is missing, or off the scale.")),
            ((moments < 0) | (moments > END_OF_2100), _("The time is not in Unix seconds.")),
        ]
        for wrong, cause in faults:
            if wrong.any():
                raise table.error(batch[wrong.argmax()][0], cause)
        scores = np.floor(values * 10 / high + 0.5).clip(min=1).astype(np.int8)
        parts.append(
            (raters.astype(np.int64), np.searchsorted(numbers, rated), scores, np.nan_to_num(moments).astype(np.int64))
        )
    if not parts:
        raise InputError(_("%(file)s has no rows under its header.") % {"file": table.name})
    return DataSet([films[number] for number in numbers.tolist()], *map(np.concatenate, zip(*parts, strict=True)))


def column(table: Table, batch: list[tuple[int, list[str]]], field: str) -> NDArray[np.float64]:
    """An empty cell is NaN."""
    if field not in table.columns:
        return np.full(len(batch), np.nan)
    rows = list(map(itemgetter(1), batch))
    try:
        if max(map(len, rows)) <= len(table.header):
            return np.fromiter(map(float, map(itemgetter(table.columns[field]), rows)), np.float64, len(rows))
    except (ValueError, IndexError):
        pass  # Go through it again cell by cell, which reads decimal commas and can name the line.
    return np.array([number(table, line, row, field) for line, row in batch])


def number(table: Table, line: int, row: list[str], field: str) -> float:
    try:
        cell = table.cells(row)[field]
        return float(cell.replace(",", ".") if field == "rating" and cell else cell or "nan")
    except InputError as error:
        raise table.error(line, error) from error
    except ValueError as error:
        raise table.error(line, _("“%(cell)s” is not a number.") % {"cell": cell}) from error
