"""What a query holds besides a name: a link, an outside id, or a year."""

import re

from moviesite.catalog.ids import douban_id, imdb_id
from moviesite.catalog.models import Source

YEAR = r"[(\[]?((?:18|19|20)[0-9]{2})年?[)\]]?"
YEAR_LAST, YEAR_FIRST = re.compile(rf"(.+?)(?<![0-9]){YEAR}"), re.compile(rf"{YEAR}(?![0-9])(.+)")
LINK_OR_ID = re.compile(r"(?:imdb|douban)\.com/[!-~]+|\btt[0-9]+|^[0-9]{6,}$", re.IGNORECASE)


def outside_ids_in(text: str) -> list[tuple[str, str]]:
    """A link may come with words around it, as apps share it. A long bare number may be either site's id."""
    found = LINK_OR_ID.search(text)
    readings = [(Source.DOUBAN, douban_id(found[0])), (Source.IMDB, imdb_id(found[0]))] if found else []
    return [(source.value, value) for source, value in readings if value]


def split_year(query: str) -> tuple[str, int | None]:
    if found := YEAR_LAST.fullmatch(query):
        return found[1].strip(), int(found[2])
    if found := YEAR_FIRST.fullmatch(query):
        return found[2].strip(), int(found[1])
    return query, None
