"""Outside ids as people write them: bare, without their zeros, or inside a link."""

import re

IMDB = re.compile(r"(?:.*imdb\.com/(?:[\w-]+/)?title/)?(?:tt)?([0-9]{1,9})(?:\.0+|[/?].*)?", re.IGNORECASE)
DOUBAN = re.compile(r"(?:.*douban\.com/(?:movie/)?subject/)?([0-9]{1,10})(?:\.0+|[/?].*)?", re.IGNORECASE)


def imdb_id(text: str) -> str | None:
    found = IMDB.fullmatch(text.strip())
    return f"tt{int(found[1]):07d}" if found else None


def douban_id(text: str) -> str | None:
    found = DOUBAN.fullmatch(text.strip())
    return found[1] if found else None
