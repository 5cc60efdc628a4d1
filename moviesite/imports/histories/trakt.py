"""Trakt's arrays of JSON: ratings, viewings, comments and the watchlist, joined by film, and lists."""

import re
from collections import defaultdict
from collections.abc import Iterable

from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.imports.histories import facts, reviews
from moviesite.imports.histories.documents import fields, listed, text
from moviesite.imports.histories.letterboxd import MAX_LIST_NAME_LENGTH
from moviesite.imports.histories.reading import (
    Reading,
    Row,
    SkippedError,
    combined,
    not_a_film,
    not_finished,
    with_rating,
    with_wishes,
)
from moviesite.imports.histories.rows import HistoryRow, ListedFilm, ListRow, Place
from moviesite.imports.readers.kinds import FILM, SERIES, minutes_in
from moviesite.imports.rows import FilmRow
from moviesite.ratings.incoming import WATCHED, WISH
from moviesite.ratings.models import MAX_REVIEW_LENGTH

FILES = re.compile(
    r"(?:^|/)(?:ratings-|watched-|(?:lists-)?watchlist|(?:ratings|watched)/(?:history|movies|shows|seasons|episodes))"
    r"[^/]*\.json$|(?:^|/)(?:comments-(?:movies|shows|seasons|episodes)|lists-(?:lists|favorites|list-[0-9]+))[^/]*\.json$"
)
LIST_FILE = re.compile(r"lists-(?:list-([0-9]+)|favorites)")
LISTS_FILE = "lists-lists"
SPOILER_TAG = re.compile(r"\[/?spoiler\]")
# The field that dates an entry tells what it is.
KINDS = {"listed_at": "wish", "watched_at": "viewing", "last_watched_at": "viewing", "rated_at": "rating"}
UNKNOWN_DATE = "1970-01-01T00:00:00"


def is_trakt(document: object) -> bool:
    return isinstance(document, list) and any(
        KINDS.keys() & entry.keys() or is_comment(entry) for entry in map(fields, document)
    )


def is_comment(entry: dict[str, object]) -> bool:
    return "comment" in entry and bool(fields(entry.get("movie") or entry.get("show")))


def read_documents(reading: Reading, documents: Iterable[tuple[str, object]]) -> None:
    reading.formats.append("Trakt")
    films: defaultdict[object, defaultdict[str, list[HistoryRow]]] = defaultdict(lambda: defaultdict(list))
    comments, lists = [], []
    for label, entries in documents:
        if (name := label or reading.name).startswith(LISTS_FILE) or LIST_FILE.match(name):
            lists.append((name, entries))
            continue
        if not isinstance(entries, list):
            raise InputError(_("%(file)s is not a list of Trakt entries.") % {"file": label})
        for number, entry in enumerate(map(fields, reading.take(entries)), 1):
            place, subject = Place(label, number), fields(entry.get("movie") or entry.get("show"))
            with reading.setting_aside(place, text(subject.get("title"))):
                if is_comment(entry):
                    comments.append(read_comment(entry, place, reading))
                    continue
                kind, mark = read_entry(entry, place, reading)
                films[dict(mark.film.ids).get("trakt", mark.film)][kind].append(mark)
    for rows in films.values():
        viewings, ratings, wishes = rows["viewing"], rows["rating"], rows["wish"]
        is_seen = viewings or ratings
        reading.rows.append(with_wishes(with_rating(viewings, ratings), wishes) if is_seen else combined(wishes))
    reviews.attach(reading, comments)
    read_lists(reading, lists)


def read_comment(entry: dict[str, object], place: Place, reading: Reading) -> HistoryRow:
    comment = fields(entry["comment"]) or entry
    if comment.get("parent_id"):
        raise SkippedError(_("It is a reply to another comment."))
    words, hidden_parts = SPOILER_TAG.subn("", text(comment.get("comment")))
    cells = defaultdict(str, date=text(comment.get("created_at")))
    row = Row(place, cells, reading.notes, reading.dates, reading.zone).mark(read_film(entry), WATCHED, scale=10)
    return row._replace(mark=row.mark.reviewed(words.strip(), spoiler=bool(comment.get("spoiler") or hidden_parts)))


def read_lists(reading: Reading, documents: list[tuple[str, object]]) -> None:
    """One file names the lists. Each has its films in one file or in several numbered ones."""
    about: dict[str, dict[str, object]] = {"": {"name": _("Favourites on Trakt")}}
    films: defaultdict[str, list[ListedFilm]] = defaultdict(list)
    # Shorter names first, so that page 2 comes before page 10.
    for label, entries in sorted(documents, key=lambda document: (len(document[0]), document[0])):
        found = LIST_FILE.match(label)
        for number, entry in enumerate(map(fields, reading.take(listed(entries))), 1):
            if not found:
                about.setdefault(text(fields(entry.get("ids")).get("trakt")), entry)
                continue
            place, note = Place(label, number), text(entry.get("notes"))[:MAX_REVIEW_LENGTH]
            with reading.setting_aside(place, text(fields(entry.get("movie") or entry.get("show")).get("title"))):
                film = ListedFilm(place, read_film(entry), note)
                films[found[1] or ""].append(film)
    for key, listed_films in films.items():
        name, description = (text(about.get(key, {}).get(field)) for field in ("name", "description"))
        name = (" ".join(name.split()) or listed_films[0].place.part.removesuffix(".json"))[:MAX_LIST_NAME_LENGTH]
        reading.lists.append(ListRow(name, description[:MAX_REVIEW_LENGTH], tuple(listed_films)))


def read_entry(entry: dict[str, object], place: Place, reading: Reading) -> tuple[str, HistoryRow]:
    film = read_film(entry)
    if (dated_by := next((name for name in KINDS if name in entry), None)) is None:
        raise not_finished()
    kind, date = KINDS[dated_by], text(entry[dated_by])
    cells = defaultdict(str, date="" if date.startswith(UNKNOWN_DATE) else date, rating=text(entry.get("rating")))
    status = WISH if kind == "wish" else WATCHED
    return kind, Row(place, cells, reading.notes, reading.dates, reading.zone).mark(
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
