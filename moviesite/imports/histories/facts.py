"""What a history says about a film. Only a missing name fails a row: a fact that cannot be read is left out."""

import re
from collections.abc import Iterable
from contextlib import suppress

from django.utils.translation import gettext as _

from moviesite.catalog.models import Source
from moviesite.catalog.names import MAX_NAME_LENGTH
from moviesite.core.errors import InputError
from moviesite.imports.histories.reading import not_a_film
from moviesite.imports.readers.cells import plain, read_year
from moviesite.imports.readers.ids import ID_READERS
from moviesite.imports.readers.kinds import SERIES, is_season
from moviesite.imports.readers.words import MAX_NAMES, read_genre, read_name
from moviesite.imports.rows import FilmRow, Name

# The paths are NeoDB's, which has no single host, and TMDB's.
NOT_A_FILM = re.compile(
    r"//(?:book|music)\.douban\.com/|douban\.com/(?:game|location/drama)/"
    r"|//[^/\s]+/(?:tv/episode|tv/\S+/episode|book|album|game|podcast|performance)/"
)
PERSON_PATH = re.compile(r"(?:https?://[^/\s]+)?/(?:person|people|organization)/[0-9A-Za-z]+")
SERIES_LINK, SEASON_LINK = re.compile(r"//[^/\s]+/tv/"), re.compile(r"//[^/\s]+/tv/(?:\S+/)?season/")
SITES = {"imdb": "imdb.com/", "douban": "douban.com/", "tmdb": "themoviedb.org/"}


def film_row(title: str, year: str, **ids: str) -> FilmRow:
    """Each id is named by its source, and may be a link."""
    known = tuple(
        (source, value) for source, read in ID_READERS.items() if ids.get(source) and (value := read(ids[source]))
    )
    film = FilmRow(Name.of(read_name(title)), year_in(year), known)
    if not any(film.title) and not known:
        raise InputError(_("It has neither a title nor an id."))
    return film


def year_in(cell: str) -> int | None:
    with suppress(InputError):
        return read_year(cell)
    return None


def film_links(text: str) -> dict[str, str]:
    """The links to sites whose ids are kept. A link to anything but a film or a series skips the row."""
    if NOT_A_FILM.search(text):
        raise not_a_film()
    return {source: link for link in text.split() for source, site in SITES.items() if site in link.lower()}


def linked_kind(links: str) -> str:
    return SERIES if SERIES_LINK.search(links) else ""


def with_own_ids(film: FilmRow, links: str) -> FilmRow:
    """IMDb has no ids for seasons. NeoDB gives them their series' id, which would make them all one title."""
    if film.kind == SERIES and (SEASON_LINK.search(links) or any(map(is_season, film.names))):
        return film._replace(ids=tuple(pair for pair in film.ids if pair[0] != Source.IMDB))
    return film


def without_person_paths(text: str) -> str:
    """NeoDB may give the path of a person's page, such as /person/3xK, in place of a name."""
    return PERSON_PATH.sub("", text)


def tidy_names(names: Iterable[str]) -> tuple[str, ...]:
    tidy = (" ".join(name.split()) for name in names if plain(name))
    return tuple(dict.fromkeys(name for name in tidy if len(name) <= MAX_NAME_LENGTH))[:MAX_NAMES]


def labels(names: Iterable[str]) -> tuple[Name, ...]:
    return tuple(map(Name.of, tidy_names(names)))


def genres(names: Iterable[str]) -> tuple[Name, ...]:
    return tuple(map(read_genre, tidy_names(names)))
