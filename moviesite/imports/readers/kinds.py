"""What a file tells of whether a title is a film or a TV series, and of how long it runs."""

import re
from collections.abc import Iterable
from functools import lru_cache

from django.utils.translation import gettext as _

from moviesite.catalog.models import MOST_MINUTES, Film
from moviesite.catalog.names import fold
from moviesite.core.errors import InputError
from moviesite.imports.readers.cells import plain
from moviesite.imports.rows import FilmRow

FILM, SERIES = Film.Kind.FILM.value, Film.Kind.SERIES.value
# `Open Season 2` is a film, so an English season counts only after a colon, a dash or a bracket.
SEASON = re.compile(r"第\s*[\d〇零一二两兩三四五六七八九十百]+\s*季|最[终終]季|[-:–(] ?Season \d+\)?$")
FILM_OF_A_SERIES = re.compile(r"[剧劇][场場]版|[电電]影版")
SERIES_GENRES = {"真人秀", "脱口秀", "综艺", "电视剧", "剧集", "realitytv", "talkshow", "gameshow"}
# IMDb's types follow the language of its site, so they are told by parts of words.
NEITHER = re.compile(r"episod|game|spiel(?!film)|podcast|musicvideo|单集|游戏")
SERIES_TYPE = re.compile(r"serie|season|^(?:tv|show|tvshow)$|剧集|[视续美英日韩国]剧|番剧|综艺")
FILM_TYPE = re.compile(r"film|movie|pelicula|short|电影|短片")
RUNNING_TIME = re.compile(
    r"(?:(\d{1,2}) ?(?:h[a-z]*|小时|:) ?)?(?:(\d{1,5})(?:\.0+)? ?(?:m[a-z]*\.?|分钟?)?)?(?: ?\(.*)?"
)


class NotATitleError(InputError):
    """An episode, a game or the like."""


@lru_cache(maxsize=100)
def kind_of_type(cell: str) -> str:
    """Empty for a type that does not say, such as `Video` or `Drama`."""
    folded = fold(cell)
    if NEITHER.search(folded):
        raise NotATitleError(_("It is not a film (%(type)s).") % {"type": cell})
    return SERIES if SERIES_TYPE.search(folded) else FILM if FILM_TYPE.search(folded) else ""


def is_season(title: str) -> bool:
    return bool(SEASON.search(title)) and not FILM_OF_A_SERIES.search(title)


def has_series_genre(genres: Iterable[str]) -> bool:
    return not SERIES_GENRES.isdisjoint(map(fold, genres))


def with_kind(film: FilmRow, stated: str = "", episodes: str = "") -> FilmRow:
    """A stated kind stands. Without one, a season's title, a genre of television or several episodes make a series."""
    count = re.match(r"[0-9]{1,5}", plain(episodes))
    is_series = (
        any(map(is_season, film.names))
        or has_series_genre(name for genre in film.genres for name in genre)
        or (count and int(count[0]) > 1)
    )
    return film._replace(kind=stated or (SERIES if is_series else ""))


def minutes_in(cell: str) -> int | None:
    """`98`, `98 min`, `98分钟(中国大陆)`, `1h 38m` or `1:38`."""
    found = RUNNING_TIME.fullmatch(plain(cell))
    minutes = 60 * int(found[1] or 0) + int(found[2] or 0) if found else 0
    return minutes if 0 < minutes <= MOST_MINUTES else None
