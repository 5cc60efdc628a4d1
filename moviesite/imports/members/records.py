"""Rows and marks as an import's records hold them."""

import datetime
import hashlib
from collections.abc import Iterable
from typing import Any

from moviesite.catalog.names import fold
from moviesite.imports.histories.rows import HistoryRow, LeftOut, ListedFilm, Place
from moviesite.imports.models import HistoryImport, ImportedRow, Outcome
from moviesite.imports.rows import FilmRow, Name
from moviesite.ratings.bulk import IncomingMark

Row = HistoryRow | ListedFilm
BY_NAME = "name:"


def digest(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(), digest_size=12).hexdigest()


def film_key(film: FilmRow) -> str:
    return ":".join(film.ids[0]) if film.ids else f"{BY_NAME}{film.year}:{fold(film.names[0])}"


def row_digest(row: Row) -> str:
    """Without its place or the film's other facts, which change from one export to the next."""
    return digest((film_key(row.film), *row[2:]))


def mark_digest(mark: IncomingMark, edited: int | None) -> str:
    return digest((*mark[2:], edited))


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
        field: tuple(map(Name._make, getattr(film, field))) for field in ("genres", "countries", "directors", "cast")
    }
    ids = tuple((source, value) for source, value in film.ids)
    return film._replace(
        title=Name(*film.title), summary=Name(*film.summary), ids=ids, aliases=tuple(film.aliases), **labels
    )


def row_from(record: ImportedRow) -> Row:
    """The row that an ambiguous record holds."""
    place, film, *rest = record.content or []
    if record.imported_list_id:
        return ListedFilm(Place(*place), film_from(film), *rest)
    row: Any = HistoryRow(Place(*place), film_from(film), *rest)
    return HistoryRow._make(
        row._replace(date=date_from(row.date), viewings=dates_from(row.viewings), tags=(*row.tags,))
    )


def mark_from(member_id: int, film_id: int, before: list[Any]) -> tuple[IncomingMark, int | None]:
    *values, edited = before
    mark: Any = IncomingMark(member_id, film_id, *values)
    viewings = dates_from(mark.earlier_viewings)
    return mark._replace(date=date_from(mark.date), tags=(*mark.tags,), earlier_viewings=viewings), edited
