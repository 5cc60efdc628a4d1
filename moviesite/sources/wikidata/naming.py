"""Wikidata's labels as the catalogue would write them."""

import re
from bisect import bisect
from functools import cache

from moviesite.catalog.genres import SPELLINGS, genre_names
from moviesite.catalog.models import MOST_MINUTES, Source
from moviesite.catalog.names import MAX_NAME_LENGTH, fold, fold_words
from moviesite.core.chinese import simplifier
from moviesite.files.output import CONTROL_CHARACTERS
from moviesite.imports.rows import FilmRow, Name
from moviesite.sources.wikidata.items import Item, Labels

# The Wikipedia articles that a film needs for a fame of 2, 3, 4 and 5.
ARTICLES_FOR_FAME = (20, 35, 55, 80)
OTHER_GENRE_WORDS = {
    "animated": "Animation",
    "anime": "Animation",
    "biographical": "Biography",
    "historical": "History",
    "noir": "Film-Noir",
    "romantic": "Romance",
    "sports": "Sport",
}


@cache
def genre_words() -> dict[str, str]:
    """Not a constant, because folding Chinese loads a library that most commands never need."""
    return {fold_words(spelling): english for spelling, english in SPELLINGS.items()} | OTHER_GENRE_WORDS


def film_row(item: Item, own_genres: set[str]) -> FilmRow:
    """`own_genres` has the folded names of the catalogue's genres."""
    names = {
        relation: [name for _entity, labels in named.items() if any(name := name_of(labels))]
        for relation, named in item.related.items()
    }
    original_titles = sorted(filter(None, map(tidy, item.original_titles)))
    aliases = [*original_titles, *(title for _language, title in sorted(item.titles.items())), *sorted(item.aliases)]
    return FilmRow(
        name_of(item.titles),
        item.year,
        tuple(sorted(item.ids - item.contested - item.doubled, key=lambda one: Source.values.index(one[0]))),
        original_titles[0] if len(original_titles) == 1 else "",
        aliases=tuple(dict.fromkeys(filter(None, map(tidy, aliases)))),
        genres=tuple(genre for name in names["genres"] for genre in genres_in(name, own_genres)),
        countries=tuple(names["countries"]),
        directors=tuple(names["directors"]),
        cast=tuple(names["cast"]),
        kind=item.kind,
        # Of several cuts, the shortest is most often the one that was released.
        minutes=min((minutes for minutes in item.minutes if 1 <= minutes <= MOST_MINUTES), default=None),
        released=min((day for day in item.days if day.year == item.year), default=None),
        series=next(iter(names["series"]), None),
        fame=bisect(ARTICLES_FOR_FAME, item.articles) + 1,
    )


def name_of(labels: Labels) -> Name:
    """Plain `zh` may be in either script."""
    either_script = next(filter(None, map(labels.get, ("zh", "zh-hant", "zh-tw", "zh-hk"))), "")
    chinese = labels.get("zh-cn") or labels.get("zh-hans") or simplifier().convert(tidy(either_script))
    return Name(tidy(labels.get("en") or labels.get("mul", "")), tidy(chinese))


def tidy(text: str) -> str:
    return " ".join(CONTROL_CHARACTERS.sub(" ", text).split())[:MAX_NAME_LENGTH]


def genres_in(name: Name, own_genres: set[str]) -> list[Name]:
    """“Romantic comedy film” is two. Wikidata has hundreds more, like “buddy film”, which would swamp Explore."""
    words = f" {fold_words(name.english)} "
    found = [Name(*genre_names(english)) for word, english in genre_words().items() if f" {word} " in words]
    bare = Name(name.english.removesuffix(" film").capitalize(), re.sub("(片|电影)$", "", name.chinese))
    return [*found, bare] if own_genres.intersection(map(fold, filter(None, bare))) else found
