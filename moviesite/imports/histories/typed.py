"""A spreadsheet that a member typed, and Letterboxd's import format, which is one with a known scale."""

import re

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from moviesite.files.tables import Table, plain_name
from moviesite.imports.histories import facts
from moviesite.imports.histories.letterboxd import without_html
from moviesite.imports.histories.reading import Layout, Part, Reading, Row
from moviesite.imports.histories.rows import HistoryRow
from moviesite.imports.readers import kinds, sheet, words
from moviesite.imports.readers.cells import stated_scale
from moviesite.imports.readers.titles import split_year
from moviesite.imports.rows import FilmRow, Name
from moviesite.ratings.records import split_tags

HEADERS = sheet.HEADERS | {
    "tmdb": ["tmdb_id"],
    "letterboxd": ["LetterboxdURI"],
    "rating10": ["Rating10"],
}
FILM_KEYS = sheet.FILM_KEYS | {"tmdb", "letterboxd"}
# Nobody types these names, whereas `Title, Year, Rating` could be anyone's, on any scale.
ONLY_LETTERBOXD = {"letterboxduri", "tmdbid", "imdbid", "rating10", "watcheddate"}
ALSO_LETTERBOXD = {"title", "year", "directors", "rating", "rewatch", "tags", "review", ""}
# A quote after a backslash, where ordinary CSV could not have one.
ESCAPED_QUOTE = re.compile(r'\\"(?:[^",;\t\n]|"(?:[,;\t\n]|$))')


def with_doubled_quotes(text: str) -> str:
    """The import format may write a quote inside a cell after a backslash."""
    header = set(re.findall(r"\w+", text[:1000].partition("\n")[0].lower()))
    is_escaped = (header & ONLY_LETTERBOXD or header <= ALSO_LETTERBOXD) and ESCAPED_QUOTE.search(text)
    return text.replace('\\"', '""') if is_escaped else text


def is_import_format(table: Table) -> bool:
    names = {name.strip().lower() for name in table.header}
    return bool(names & ONLY_LETTERBOXD) or ("rewatch" in names and names <= ALSO_LETTERBOXD)


def read_import_format(reading: Reading, part: Part) -> None:
    def read(row: Row) -> HistoryRow:
        row.cells["review"] = without_html(row.cells["review"])
        if row.cells["rating10"]:
            row.cells["rating"] = row.cells["rating10"]
        return read_mark(row, part, 10 if row.cells["rating10"] else scale)

    header = rating_header(part.table)
    scale = 5 if header.strip().lower() == "rating" else stated_scale(header) or reading.scale
    reading.rows += reading.each(part, read)


def read_spreadsheet(reading: Reading, part: Part) -> None:
    table = part.table
    if "member" in table.columns:
        message = _("The column “%(column)s” was not used: every row was taken as yours.")
        reading.notes.append(message % {"column": table.header[table.columns["member"]]})
    scale = sheet.settle_scale(table, reading.scale)
    # `Rating 10`
    scale = scale or (10 if plain_name(rating_header(table)) == "rating10" else None)
    reading.rows += reading.each(part, lambda row: read_mark(row, part, scale))


def rating_header(table: Table) -> str:
    return table.header[table.columns["rating"]] if "rating" in table.columns else ""


def read_mark(row: Row, part: Part, scale: int | None) -> HistoryRow:
    cells = row.cells
    status = words.read_status(cells["status"]) if cells["status"] else part.status
    tags = split_tags(cells["tags"])
    return row.mark(read_film(row), status, scale=scale, is_viewing=True, review=cells["review"], tags=tags)


def read_film(row: Row) -> FilmRow:
    cells = row.cells
    title, english, chinese, original = (
        words.read_name(cells[field]) for field in ("title", "title_en", "title_zh", "original_title")
    )
    year = cells["year"]
    if not year and (split := split_year(title))[1]:
        title, year = split[0], str(split[1])
    ids = {source: cells[source] for source in ("imdb", "douban", "tmdb", "letterboxd")}
    film = facts.film_row(title or english or chinese or original, year, **ids)
    genres, countries, directors = (
        words.LIST_SEPARATOR.split(cells[field]) for field in ("genres", "countries", "directors")
    )
    film = film._replace(
        title=Name(english or film.title.english, chinese or film.title.chinese),
        original_title=original,
        genres=facts.genres(genres),
        countries=facts.labels(countries),
        directors=facts.labels(directors),
        minutes=kinds.minutes_in(cells["minutes"]),
    )
    return kinds.with_kind(film, kinds.kind_of_type(cells["kind"]), cells["episodes"])


IMPORT_FORMAT = Layout("Letterboxd", HEADERS, [], read_import_format, is_typed=True)
SPREADSHEET = Layout(gettext_lazy("Spreadsheet"), HEADERS, [], read_spreadsheet, is_typed=True)
