"""How a source's row is known again at the next load, whatever has happened to its film since."""

from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction

from moviesite.catalog.models import LoadedRow, Source
from moviesite.catalog.names import letters_of
from moviesite.imports.rows import FilmRow

BY_FACTS = "facts:"


def row_key(row: FilmRow) -> str:
    if item := dict(row.ids).get(Source.WIKIDATA):
        return f"{Source.WIKIDATA}:{item}"
    director = row.directors[0].english or row.directors[0].chinese if row.directors else ""
    facts = (row.title.chinese, row.title.english or row.original_title, str(row.year or ""), director)
    return BY_FACTS + "|".join(map(letters_of, facts))


@transaction.atomic
def follow_corrections(rows: Iterable[FilmRow]) -> None:
    """Given all of a source's rows: a new key that differs from a vanished one in one fact is that row, corrected."""
    keys = set(map(row_key, rows))
    stored = set(LoadedRow.objects.filter(key__startswith=BY_FACTS).values_list("key", flat=True))
    vanished = defaultdict(list)
    for key in stored - keys:
        for rest in without_one_fact(key):
            vanished[rest].append(key)
    for key in sorted(keys - stored) if vanished else ():
        if len(earlier := [old for rest in without_one_fact(key) for old in vanished[rest]]) == 1:
            LoadedRow.objects.filter(key=earlier[0]).update(key=key)


def without_one_fact(key: str) -> list[tuple[str | None, ...]]:
    facts = key.split("|")
    return [(*facts[:place], None, *facts[place + 1 :]) for place in range(len(facts))]
