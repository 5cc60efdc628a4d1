"""Titles as MovieLens writes them: `City of Lost Children, The (Cité des enfants perdus, La) (1995)`."""

import html
import re

YEAR = re.compile(r"\s*[(（](18[7-9][0-9]|(?:19|20)[0-9]{2})(?:[-–]\s*(?:[0-9]{4})?)?[)）](?:\s*\(V\))?$")
LAST_BRACKET = re.compile(r"(?<=\S)\s+\(((?:[^()]|\([^()]*\))+)\)$")
ALSO_KNOWN_AS = re.compile(r"^(?:a\.k\.a\.|aka)\s+")
TRAILING_ARTICLE = re.compile(r"(.+), (The|An?|Les?|Las?|Los|L'|El|Il|Der|Die|Das)")


def split_year(text: str) -> tuple[str, int | None]:
    title = " ".join(html.unescape(text).split())
    found = YEAR.search(title)
    return (title[: found.start()], int(found[1])) if found and found.start() else (title, None)


def split_names(title: str) -> list[str]:
    """The title, then its other names."""
    others: list[str] = []
    while found := LAST_BRACKET.search(title):
        others.insert(0, ALSO_KNOWN_AS.sub("", found[1]))
        title = title[: found.start()]
    return [article_first(name.strip()) for name in (title, *others)]


def article_first(name: str) -> str:
    found = TRAILING_ARTICLE.fullmatch(name)
    # In a list of words, Die is English: Eat, Sleep, Die.
    if not found or (found[2] == "Die" and "," in found[1]):
        return name
    return found[2] + found[1] if found[2].endswith("'") else f"{found[2]} {found[1]}"
