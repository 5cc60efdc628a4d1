"""Trakt's arrays of JSON: ratings, viewings and the watchlist, joined by film."""

import re
from collections import defaultdict
from collections.abc import Iterable

from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.files.tables import clean
from moviesite.imports.histories import facts
from moviesite.imports.histories.reading import (
    Reading,
    Row,
    combined,
    not_a_film,
    not_finished,
    with_rating,
    with_wishes,
)
from moviesite.imports.histories.rows import HistoryRow, Place
from moviesite.imports.readers.kinds import FILM, SERIES, minutes_in
from moviesite.imports.rows import FilmRow
from moviesite.ratings.incoming import WATCHED, WISH

FILES = re.compile(
    r"(?:^|/)(?:ratings-|watched-|(?:lists-)?watchlist|(?:ratings|watched)/(?:history|movies|shows|seasons|episodes))"
    r"[^/]*\.json$"
)
# The field that dates an entry tells what it is.
KINDS = {"listed_at": "wish", "watched_at": "viewing", "last_watched_at": "viewing", "rated_at": "rating"}
UNKNOWN_DATE = "1970-01-01T00:00:00"


def is_trakt(document: object) -> bool:
    return isinstance(document, list) and any(KINDS.keys() & fields(entry).keys() for entry in document)


def read_documents(reading: Reading, documents: Iterable[tuple[str, object]]) -> None:
    reading.formats.append("Trakt")
    films: defaultdict[object, defaultdict[str, list[HistoryRow]]] = defaultdict(lambda: defaultdict(list))
    for label, entries in documents:
        if not isinstance(entries, list):
            raise InputError(_("%(file)s is not a list of Trakt entries.") % {"file": label})
        for number, entry in enumerate(map(fields, reading.take(entries)), 1):
            place, subject = Place(label, number), fields(entry.get("movie") or entry.get("show"))
            with reading.setting_aside(place, text(subject.get("title"))):
                kind, mark = read_entry(entry, place, reading)
                films[dict(mark.film.ids).get("trakt", mark.film)][kind].append(mark)
    for rows in films.values():
        viewings, ratings, wishes = rows["viewing"], rows["rating"], rows["wish"]
        is_seen = viewings or ratings
        reading.rows.append(with_wishes(with_rating(viewings, ratings), wishes) if is_seen else combined(wishes))


def read_entry(entry: dict[str, object], place: Place, reading: Reading) -> tuple[str, HistoryRow]:
    film = read_film(entry)
    if (dated_by := next((name for name in KINDS if name in entry), None)) is None:
        raise not_finished()
    kind, date = KINDS[dated_by], text(entry[dated_by])
    cells = defaultdict(str, date="" if date.startswith(UNKNOWN_DATE) else date, rating=text(entry.get("rating")))
    status = WISH if kind == "wish" else WATCHED
    return kind, Row(place, cells, reading.dates, reading.zone).mark(
        film, status, scale=10, is_viewing=kind == "viewing"
    )


def read_film(entry: dict[str, object]) -> FilmRow:
    if movie := fields(entry.get("movie")):
        return titled(movie, "imdb", "tmdb", "trakt")._replace(kind=FILM)
    if "episode" in entry or not (show := fields(entry.get("show"))):
        raise not_a_film()
    plays, aired = entry.get("plays"), show.get("aired_episodes")
    if isinstance(plays, int) and isinstance(aired, int) and plays < aired:
        raise not_finished()
    # TMDB and Trakt number shows apart from films, so those ids would name some film.
    series = titled(show, "imdb")._replace(kind=SERIES)
    if number := text(fields(entry.get("season")).get("number")):
        # A season has no year or IMDb id of its own here. The show's year tells namesakes apart.
        name = text(show.get("title")) + (f" ({series.year})" if series.year else "")
        return facts.film_row(f"{name}: Season {number}", "")._replace(kind=SERIES)
    return series


def titled(subject: dict[str, object], *sources: str) -> FilmRow:
    ids = {source: text(fields(subject.get("ids")).get(source)) for source in sources}
    film = facts.film_row(text(subject.get("title")), text(subject.get("year")), **ids)
    return film._replace(minutes=minutes_in(text(subject.get("runtime"))))


def fields(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def text(value: object) -> str:
    # JSON can spell half of a surrogate pair, which no database stores.
    return clean(str(value).encode(errors="ignore").decode()) if isinstance(value, str | int | float) else ""
