"""What a query holds besides a name: a link, an outside id, or a year."""

import re

from moviesite.catalog.ids import douban_id, imdb_id
from moviesite.catalog.models import Source
from moviesite.catalog.names import HAN

YEAR = r"[(\[]?((?:18|19|20)[0-9]{2})年?[)\]]?"
YEAR_LAST, YEAR_FIRST = re.compile(rf"(.+?)(?<![0-9]){YEAR}"), re.compile(rf"{YEAR}(?![0-9])(.+)")
# A link ends at a digit or a slash, which leaves out the punctuation after it.
LINK_OR_ID = re.compile(
    r"(?:imdb|douban)\.com/[\w/?&=%#-]*[0-9/]|(?<![a-z0-9])tt[0-9]+|^[0-9]{6,}$", re.IGNORECASE | re.ASCII
)
LINK = re.compile(
    r"[(<\[]?(?:[a-z]+://|(?:[a-z]+\.)*(?:imdb|douban)\.com/|(?<![a-z0-9])tt[0-9]{5})[!-~]*", re.IGNORECASE
)
SITE_NAME = re.compile(r"\(豆瓣\)|[-|] *(?:IMDb|豆瓣(?:电影)?)", re.IGNORECASE)
QUOTED_TITLE = re.compile(r"《(.+?)》")
# Chinese needs no space between two names.
BETWEEN_WORDS = re.compile(rf"\s+|(?<={HAN.pattern})(?=\S)|(?<=\S)(?={HAN.pattern})")


def outside_ids_in(text: str) -> list[tuple[str, str]]:
    """A link may come with words around it, as apps share it. A long bare number may be either site's id."""
    found = LINK_OR_ID.search(text)
    readings = [(Source.DOUBAN, douban_id(found[0])), (Source.IMDB, imdb_id(found[0]))] if found else []
    return [(source.value, value) for source, value in readings if value]


def title_beside_link(text: str) -> str:
    """Apps share a link with its title, which still finds a film whose id the site does not know."""
    words, links = LINK.subn(" ", text)
    if not links:
        return text
    quoted = QUOTED_TITLE.search(words)
    return quoted[1] if quoted else SITE_NAME.sub(" ", words).strip(" ,.:;。")


def halves_of(query: str) -> list[tuple[str, str]]:
    """Each way to read the query as two names."""
    return [(query[: gap.start()], query[gap.end() :]) for gap in BETWEEN_WORDS.finditer(query)]


def split_year(query: str) -> tuple[str, int | None]:
    if found := YEAR_LAST.fullmatch(query):
        return found[1].strip(), int(found[2])
    if found := YEAR_FIRST.fullmatch(query):
        return found[2].strip(), int(found[1])
    return query, None
