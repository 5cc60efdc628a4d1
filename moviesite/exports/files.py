"""The text of each kind of export."""

import csv
import html
import io
import json
import re
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film, Source
from moviesite.exports.layout import COLUMNS, VERSION, VERSION_COLUMN, join_cell
from moviesite.exports.records import Films, Record, everything, mark_records
from moviesite.files.output import guarded

BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel reads UTF-8 as the system's code page.
LETTERBOXD_COLUMNS = [
    "Title",
    "Year",
    "imdbID",
    "tmdbID",
    "LetterboxdURI",
    "WatchedDate",
    "Rewatch",
    "Rating",
    "Tags",
    "Review",
]
MARKUP = re.compile(r"<(?=[a-zA-Z/!?])|&(?=[#a-zA-Z])")

encode = json.JSONEncoder(ensure_ascii=False).encode


def as_json(member: Member) -> str:
    parts = (f"{encode(key)}: {one_record_a_line(value)}" for key, value in everything(member).items())
    return "{\n" + ",\n".join(parts) + "\n}\n"


def one_record_a_line(value: Any) -> str:
    """Easier to search than `indent` makes it, and several times as quick."""
    if value and isinstance(value, list):
        return "[\n  " + ",\n  ".join(map(encode, value)) + "\n]"
    return encode(value)


def as_csv(member: Member) -> str:
    marks = map(flattened, mark_records(member.marks.all(), Films()))
    return BYTE_ORDER_MARK + csv_text(COLUMNS, map(itemgetter(*COLUMNS), marks))


def flattened(mark: Record) -> Record:
    return mark | {
        "private": flag(mark["private"]),
        "spoiler": flag(mark["spoiler"]),
        "tags": join_cell(mark["tags"]),
        "viewings": join_cell(mark["viewings"]),
        "other_titles": join_cell(mark["other_titles"]),
        "ids": join_cell(f"{source}:{value}" for source, values in mark["ids"].items() for value in values),
        VERSION_COLUMN: VERSION,
        "wish": flag(mark["wish"]),
        "reviews": encode(mark["reviews"]) if mark["reviews"] else "",
    }


def for_letterboxd(member: Member) -> str:
    """Letterboxd makes whatever it imports public and watched, and lists only films."""
    marks = mark_records(member.marks.public().watched().filter(film__kind=Film.Kind.FILM), Films())
    return csv_text(LETTERBOXD_COLUMNS, (row for mark in marks for row in diary_entries(mark)))


def diary_entries(mark: Record) -> Iterator[list[Any]]:
    """One for each viewing, with its review, and an undated one for each other review. The last has the rating."""
    tmdb_id, code = (mark["ids"].get(source, [None])[0] for source in (Source.TMDB, Source.LETTERBOXD))
    title = mark["title_en"] or mark["original_title"] or mark["title"]
    film = [title, mark["year"], mark["imdb_id"], tmdb_id, code and f"https://boxd.it/{code}"]
    # Letterboxd splits tags at every comma, and reads a review as HTML.
    tags = ", ".join(" ".join(tag.replace(",", " ").split()) for tag in mark["tags"])
    by_viewing = dict.fromkeys(mark["viewings"], "")
    others = []
    for review in (review for review in mark["reviews"] if not review["private"]):
        text = MARKUP.sub(lambda found: html.escape(found[0]), review["text"])
        if by_viewing.get(review["viewing"]) == "":
            by_viewing[review["viewing"]] = text
        else:
            others.append((None, text))
    entries = [*others, *by_viewing.items()] or [(None, "")]
    for number, (date, text) in enumerate(entries, 1):
        opinion = [mark["rating"], tags] if number == len(entries) else [None, None]
        yield [*film, date, flag(number > len(others) + 1), *opinion, text or None]


def flag(value: bool) -> str:
    return "true" if value else "false"


def csv_text(columns: list[str], rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(columns)
    # Some spreadsheets also split cells at a semicolon or a tab outside quotes, which would uncover a formula.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([guarded(cell) if cell and isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()
