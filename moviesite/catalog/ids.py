"""Outside ids as people write them: bare, without their zeros, or inside a link."""

import re
from urllib.parse import unquote

# A bare number under 100 is more likely that site's rating of the film than its id.
ID = r"(?:(?:{prefix})([0-9]{{1,10}})(?:[/?#&].*)?|([0-9]{{3,10}})(?:\.0+)?)"
IMDB = re.compile(ID.format(prefix=r"(?:.*imdb\.com/(?:[\w-]+/)?title/)?tt"), re.IGNORECASE)
# The site's own path, or the app's: `doubanapp/dispatch/movie/1`, `doubanapp/dispatch?uri=/movie/1/`, `movie/1`.
DOUBAN_PATH = r"(?:doubanapp/dispatch/?(?:\?(?:[^&]*&)*uri=/?)?)?(?:(?:movie/)?subject|movie|tv)/"
DOUBAN = re.compile(ID.format(prefix=rf".*douban\.com/{DOUBAN_PATH}"), re.IGNORECASE)


def imdb_id(text: str) -> str | None:
    found = IMDB.fullmatch(text.strip())
    return imdb_id_of(int(found[1] or found[2])) if found else None


def imdb_id_of(number: int) -> str:
    return f"tt{number:07d}"


def douban_id(text: str) -> str | None:
    found = DOUBAN.fullmatch(unquote(text.strip()))
    return str(int(found[1] or found[2])) if found else None
