"""Letterboxd's export: the whole ZIP, or one of its files."""

import datetime
import html
import io
import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.files.tables import clean, csv_rows, find_table
from moviesite.imports.histories import facts, files
from moviesite.imports.histories.reading import Layout, Part, Reading, Row, combined, with_rating, with_wishes
from moviesite.imports.histories.rows import HistoryRow, ListedFilm, ListRow
from moviesite.imports.rows import FilmRow
from moviesite.ratings.incoming import WATCHED, WISH
from moviesite.ratings.models import MAX_REVIEW_LENGTH

HEADERS = {
    "created": ["Date"],
    "title": ["Name"],
    "year": ["Year"],
    "uri": ["Letterboxd URI"],
    "rating": ["Rating"],
    "rewatch": ["Rewatch"],
    "review": ["Review"],
    "tags": ["Tags"],
    "date": ["Watched Date"],
}
LIST_HEADERS = {"created": ["Date"], "title": ["Name"], "tags": ["Tags"], "uri": ["URL"], "note": ["Description"]}
LISTED_HEADERS = {
    "position": ["Position"],
    "title": ["Name"],
    "year": ["Year"],
    "uri": ["URL"],
    "note": ["Description"],
}
FILES = ["watched", "ratings", "watchlist", "diary", "reviews"]
LISTS_FOLDER = "lists"
OTHER_FOLDERS = {"deleted", "orphaned", "likes", LISTS_FOLDER}
ENTRY_FIELDS = {"date", "rewatch", "review"}
MAX_LIST_NAME_LENGTH = 200
LINE_BREAK = re.compile(r"<br\s*/?>\n?|</p>\s*(?=<p>)", re.IGNORECASE)
TAG = re.compile(r"</?(?:i|b|em|strong|a|blockquote|p|u|s|span)(?:\s+[\w-]+\s*=[^<>]*|\s*)>", re.IGNORECASE)
ENTITY = re.compile(r"&#?\w{1,10};")


@dataclass
class FilmRows:
    film: FilmRow
    watched: list[HistoryRow] = field(default_factory=list)
    ratings: list[HistoryRow] = field(default_factory=list)
    wishes: list[HistoryRow] = field(default_factory=list)
    entries: list[HistoryRow] = field(default_factory=list)

    def mark(self) -> HistoryRow:
        if not (self.entries or self.ratings):
            return with_wishes(combined(self.watched), self.wishes) if self.watched else combined(self.wishes)
        row = with_rating(self.entries, self.ratings)
        row = row if row.mark.date else combined([*self.watched, row])
        return with_wishes(row, self.wishes)._replace(film=self.film)


def read_parts(reading: Reading, parts: Iterable[Part]) -> None:
    films: dict[object, FilmRows] = {}
    entries: list[tuple[HistoryRow, datetime.date | None]] = []
    for part in parts:
        if ENTRY_FIELDS & part.table.columns.keys():
            entries += reading.each(part, read_entry)
            continue
        is_rated = "rating" in part.table.columns
        is_wish = not is_rated and "watchlist" in part.table.name.lower()
        for uri, mark in reading.each(part, partial(read_mark, status=WISH if is_wish else WATCHED)):
            rows = films.setdefault(mark.film.ids or uri or mark.film, FilmRows(mark.film))
            (rows.ratings if is_rated else rows.wishes if is_wish else rows.watched).append(mark)

    namesakes = defaultdict(list)
    for rows in films.values():
        namesakes[rows.film._replace(ids=())].append(rows)
    for entry, logged in entries:
        rows = film_of(namesakes[entry.film], logged) or films.setdefault(entry.film, FilmRows(entry.film))
        rows.entries.append(entry)
    reading.rows += [rows.mark() for rows in films.values()]


def film_of(namesakes: list[FilmRows], logged: datetime.date | None) -> FilmRows | None:
    """Logging a film marks it watched that day. An entry that could still be either film is left for the member."""
    seen = [rows for rows in namesakes if rows.watched or rows.ratings]
    that_day = [rows for rows in seen if logged and any(row.mark.date == logged for row in rows.watched)]
    return next((found[0] for found in (namesakes, seen, that_day) if len(found) == 1), None)


def read_film(row: Row) -> FilmRow:
    return facts.film_row(row.cells["title"], row.cells["year"], letterboxd=row.cells["uri"])


def read_mark(row: Row, status: str) -> tuple[str, HistoryRow]:
    return row.cells["uri"], row.mark(read_film(row), status, scale=5, dated_by="created")


def read_entry(row: Row) -> tuple[HistoryRow, datetime.date | None]:
    """A diary entry or a review, and the day that it was logged. Its URI names the entry, not the film."""
    cells, dated_by = row.cells, "date" if row.date("date") else "created"
    film, review = facts.film_row(cells["title"], cells["year"]), without_html(cells["review"])
    tags = cells["tags"].split(",")
    mark = row.mark(film, WATCHED, scale=5, dated_by=dated_by, is_viewing=dated_by == "date", review=review, tags=tags)
    return mark, row.date("created")


def without_html(text: str) -> str:
    return clean(ENTITY.sub(lambda found: html.unescape(found[0]), TAG.sub("", LINE_BREAK.sub("\n", text))))


def unescaped(text: str) -> str:
    """In ordinary CSV a backslash before a quote is just text, so the reading that gives more even rows wins."""
    if '\\"' not in text or sum(map(text.count, ",;\t")) > files.MAX_VALUES:
        return text
    return min(text, text.replace('\\"', '""'), key=uneven_rows)


def uneven_rows(text: str) -> float:
    lines = io.StringIO(text)
    delimiter = max(",;\t", key=text[:1000].partition("\n")[0].count)
    try:
        widths = [len(row) for _line, row in islice(csv_rows(lines, "", delimiter), files.MAX_ROWS)]
    except InputError:
        return math.inf
    return sum(width != widths[0] for width in widths)


def read_list(reading: Reading, part: Part) -> None:
    """The list's own record, then a second table of its films."""
    table = part.table.headed(LIST_HEADERS)
    table.require("title", "note")
    if (record := next(table.rows, None)) is None:
        raise table.empty_error()
    try:
        about = table.cells(record[1])
    except InputError as error:
        raise table.error(record[0], error) from error

    def read(row: Row) -> ListedFilm:
        return ListedFilm(row.place, read_film(row), without_html(row.cells["note"])[:MAX_REVIEW_LENGTH])

    films = reading.each(Part(find_table(table.name, table.rows, LISTED_HEADERS), part.label), read)
    name = (" ".join(about["title"].split()) or part.label)[:MAX_LIST_NAME_LENGTH]
    reading.lists.append(ListRow(name, without_html(about["note"])[:MAX_REVIEW_LENGTH], tuple(films)))


def refuse_list(_reading: Reading, part: Part) -> None:
    message = _("%(file)s is a Letterboxd list, not a history. Upload the whole export, and its lists come with it.")
    raise InputError(message % {"file": part.table.name})


LAYOUT = Layout("Letterboxd", HEADERS, ["created", "title", "uri"], lambda reading, part: read_parts(reading, [part]))
LISTS = [Layout("Letterboxd", headers, list(headers), refuse_list) for headers in (LIST_HEADERS, LISTED_HEADERS)]
