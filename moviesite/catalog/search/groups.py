"""Themes and film series, found by name. They are few enough to be compared one by one."""

import re
from functools import lru_cache
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from moviesite.catalog.models import Film, Series, Theme, Viewer
from moviesite.catalog.names import fold_words, is_chinese
from moviesite.catalog.search.segment import WRITTEN
from moviesite.db.prepared import Prepared

# `武侠片` and `heist movies` mean the theme, and `哈利波特系列` the series.
FILLER = re.compile(r"^(?:the|an?) |(?:片|电影|系列|三部曲| (?:film|movie)s?| series| trilogy)+$")
SHORTEST_START, SHORTEST_CHINESE_START = 4, 2


@Prepared
def theme_names() -> QuerySet[Theme, Any]:
    in_use = Film.themes.through.objects.filter(theme=OuterRef("pk"), film__listed=True)
    return Theme.objects.filter(Exists(in_use)).values_list("pk", "name_en", "name_zh")


@Prepared
def series_names() -> QuerySet[Series, Any]:
    return Series.objects.values_list("pk", "name_en", "name_zh")


@lru_cache(maxsize=50_000)
def key_of(name: str) -> str:
    words = " ".join(fold_words(name).split())
    shorter = FILLER.sub("", words)
    # 默片 is a word of its own, whereas 默 is only the start of many titles.
    return (shorter if len(shorter) > 1 else words).replace(" ", "")


def called(query: str, rows: list[Any]) -> dict[int, int]:
    """Closeness by id, best first, of the names that the query is or begins."""
    if not (key := key_of(query)):
        return {}
    found = [(pk, name) for pk, *names in rows for name in map(key_of, names) if name.startswith(key)]
    whole = {pk: WRITTEN.whole for pk, name in found if name == key}
    if len(key) < (SHORTEST_CHINESE_START if is_chinese(key) else SHORTEST_START):
        return whole
    return whole | {pk: WRITTEN.start for pk, _name in found if pk not in whole}


def themes_called(query: str) -> dict[int, int]:
    return called(query, theme_names.rows())


def films_in_groups(query: str, themes: dict[int, int], viewer: Viewer) -> dict[int, int]:
    """A theme's or a series' films follow a film of that very name. Part of a theme's name brings no films."""
    films: dict[int, int] = {}
    if series := called(query, series_names.rows()):
        for film, one in Film.objects.visible_to(viewer).filter(series__in=series).values_list("pk", "series"):
            films[film] = WRITTEN.start if series[one] == WRITTEN.whole else WRITTEN.word
    if meant := [theme for theme, closeness in themes.items() if closeness == WRITTEN.whole]:
        themed = Film.objects.visible_to(viewer).filter(themes__in=meant)
        films |= dict.fromkeys(themed.values_list("pk", flat=True), WRITTEN.start)
    return films
