"""A member's viewings, written as Letterboxd's importer asks for them."""

import html
import re
from collections.abc import Iterator
from typing import Any

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film, Source
from moviesite.exports.files import flag
from moviesite.exports.records import Films, Record, mark_records
from moviesite.files.output import guarded

HEADER = "Title,Year,imdbID,tmdbID,LetterboxdURI,WatchedDate,Rewatch,Rating,Tags,Review\r\n"
MAX_FILE_BYTES = 1_000_000
MARKUP = re.compile(r"<(?=[a-zA-Z/!?])|&(?=[#a-zA-Z])")
# A spreadsheet ends a cell's quotes at an escaped one, and may then start a new cell with any of these signs.
FORMULA_SIGN = re.compile(r"([,;\t\r\n] *)([=+\-@＝＋－＠])")


def for_letterboxd(member: Member) -> str:
    return HEADER + "".join(lines(member))


def letterboxd_parts(member: Member) -> list[str]:
    """The same rows, in as many files as keep each under Letterboxd's limit."""
    parts, size = [[HEADER]], len(HEADER)
    for line in lines(member):
        length = len(line.encode())
        if size + length >= MAX_FILE_BYTES:
            parts.append([HEADER])
            size = len(HEADER)
        parts[-1].append(line)
        size += length
    return ["".join(part) for part in parts]


def lines(member: Member) -> Iterator[str]:
    """Letterboxd makes whatever it imports public and watched, and lists only films."""
    marks = mark_records(member.marks.public().watched().filter(film__kind=Film.Kind.FILM), Films())
    return (",".join(map(cell, row)) + "\r\n" for mark in marks for row in diary_entries(mark))


def diary_entries(mark: Record) -> Iterator[list[Any]]:
    """One for each viewing, with its review, and an undated one for each other review. The last has the rating."""
    tmdb_id, code = (mark["ids"].get(source, [None])[0] for source in (Source.TMDB, Source.LETTERBOXD))
    title = mark["title_en"] or mark["original_title"] or mark["title"]
    film = [title, mark["year"], mark["imdb_id"], tmdb_id, code and f"https://boxd.it/{code}"]
    # Letterboxd splits tags at every comma.
    tags = ", ".join(" ".join(tag.replace(",", " ").split()) for tag in mark["tags"])
    by_viewing = dict.fromkeys(mark["viewings"], "")
    others = []
    for review in (review for review in mark["reviews"] if not review["private"]):
        text = as_html(review["text"])
        if by_viewing.get(review["viewing"]) == "":
            by_viewing[review["viewing"]] = text
        else:
            others.append((None, text))
    entries = [*others, *by_viewing.items()] or [(None, "")]
    for number, (date, text) in enumerate(entries, 1):
        opinion = [mark["rating"], tags] if number == len(entries) else [None, None]
        yield [*film, date, flag(number > len(others) + 1), *opinion, text or None]


def as_html(review: str) -> str:
    """Letterboxd reads a review as HTML, so an entity can stand for a character that the CSV would trip on."""
    text = MARKUP.sub(lambda found: html.escape(found[0]), review).replace("\\", "&#92;")
    before, quote, after = text.partition('"')
    return before + quote + FORMULA_SIGN.sub(lambda found: f"{found[1]}&#{ord(found[2])};", after)


def cell(value: str | float | None) -> str:
    """Letterboxd wants a backslash before a quote, and names no way to escape the backslash, which `csv` would do."""
    if not isinstance(value, str):
        return "" if value is None else str(value)
    before, quote, after = guarded(value).partition('"')
    text = (before + quote + FORMULA_SIGN.sub(r"\1'\2", after)).replace('"', '\\"')
    # A last backslash would escape the closing quote.
    return f'"{text} "' if text.endswith("\\") else f'"{text}"'
