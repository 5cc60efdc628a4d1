"""Rows and marks as an import's records hold them."""

import datetime
import hashlib
from collections.abc import Iterable
from typing import Any

from moviesite.catalog.names import fold
from moviesite.imports.histories.rows import HistoryRow, LeftOut, ListedFilm, Place
from moviesite.imports.models import HistoryImport, ImportedRow, Outcome
from moviesite.imports.rows import FilmRow, Name
from moviesite.ratings.incoming import IncomingMark, IncomingReview

Row = HistoryRow | ListedFilm
BY_NAME = "name:"


def digest(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(), digest_size=12).hexdigest()


def film_key(film: FilmRow) -> str:
    return ":".join(film.ids[0]) if film.ids else f"{BY_NAME}{film.year}:{fold(film.names[0])}"


def row_digest(row: Row) -> str:
    """Without its place or the film's other facts, which change from one export to the next.

    Digests are stored and rows are not, so a change here makes every row that was ever imported look new.
    """
    return digest((film_key(row.film), *(summary(row.mark) if isinstance(row, HistoryRow) else row[2:])))


def summary(mark: IncomingMark) -> tuple[object, ...]:
    *earlier, latest = mark.reviews or [IncomingReview("")]
    dates = mark.viewings or mark.viewed().viewings
    usual = mark.status, mark.score, mark.date, dates, mark.moment, latest.text, latest.spoiler, mark.tags
    rare = [review.text for review in earlier] + ["wish"] * mark.wish_again
    return (*usual, mark.private or None, *rare)


def mark_digest(mark: IncomingMark) -> str:
    """Without the reviews' ids, which a mark does not have until it is stored."""
    reviews = sorted(repr(review[:-1]) for review in mark.reviews)
    return digest((*mark[2:-2], reviews, sorted(mark.tags)))


def left_out(job: HistoryImport, outcome: Outcome, row: LeftOut, **fields: Any) -> ImportedRow:
    part, line = row.place
    return ImportedRow(job=job, outcome=outcome, part=part, line=line, title=row.title, reason=row.reason, **fields)


def date_from(text: str | None) -> datetime.date | None:
    return datetime.date.fromisoformat(text) if text else None


def dates_from(texts: Iterable[str]) -> tuple[datetime.date, ...]:
    return tuple(map(datetime.date.fromisoformat, texts))


def film_from(values: list[Any]) -> FilmRow:
    film = FilmRow(*values)
    labels: dict[str, Any] = {
        field: tuple(map(Name._make, getattr(film, field)))
        for field in ("genres", "countries", "directors", "cast", "themes")
    }
    labels |= {"series": film.series and Name(*film.series), "released": date_from(str(film.released or ""))}
    ids = tuple((source, value) for source, value in film.ids)
    return film._replace(
        title=Name(*film.title), summary=Name(*film.summary), ids=ids, aliases=tuple(film.aliases), **labels
    )


def row_from(record: ImportedRow) -> Row:
    """The row that an ambiguous record holds."""
    place, film, *rest = record.content or []
    if record.imported_list_id:
        return ListedFilm(Place(*place), film_from(film), *rest)
    return HistoryRow(Place(*place), film_from(film), mark_from(*rest))


def mark_from(values: list[Any]) -> IncomingMark:
    mark: Any = IncomingMark(*values)
    reviews: list[Any] = [IncomingReview(*review) for review in mark.reviews]
    return IncomingMark(*values)._replace(
        marked_on=date_from(mark.marked_on),
        viewings=dates_from(mark.viewings),
        reviews=tuple(review._replace(viewing=date_from(review.viewing)) for review in reviews),
        tags=tuple(mark.tags),
    )


def mark_before(record: ImportedRow) -> IncomingMark | None:
    """Of the record's film, which a merge may have changed."""
    return mark_from(record.before)._replace(film_id=record.film_id or 0) if record.before else None
