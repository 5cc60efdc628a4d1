"""Other sites' ids, bare or in links."""

import re
from collections.abc import Callable

from moviesite.catalog.ids import douban_id, imdb_id
from moviesite.catalog.models import Source

NUMBER = re.compile(r"(?:.*themoviedb\.org/movie/)?0*([1-9][0-9]{0,11})(?:\.0+|-[a-z].*|[/?#].*)?")
LETTERBOXD_CODE = re.compile(r"(?:.*//)?boxd\.it/([0-9A-Za-z]{1,20})/?", re.IGNORECASE | re.ASCII)


def first_group(pattern: re.Pattern[str]) -> Callable[[str], str | None]:
    return lambda text: found[1] if (found := pattern.fullmatch(text)) else None


ID_READERS = {
    Source.IMDB.value: imdb_id,
    Source.DOUBAN.value: douban_id,
    Source.TMDB.value: first_group(NUMBER),
    Source.TRAKT.value: first_group(NUMBER),
    Source.LETTERBOXD.value: first_group(LETTERBOXD_CODE),
    Source.MOVIELENS.value: first_group(NUMBER),
}
