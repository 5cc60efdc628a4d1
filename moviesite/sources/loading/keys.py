"""How a source's row is known again at the next load, whatever has happened to its film since."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from django.db import transaction

from moviesite.catalog.models import LoadedRow, Source
from moviesite.catalog.names import letters_of
from moviesite.catalog.provenance import id_key
from moviesite.imports.rows import FilmRow

BY_FACTS = "facts:"


def row_key(row: FilmRow) -> str:
    item = dict(row.ids).get(Source.WIKIDATA)
    return id_key(Source.WIKIDATA, item) if item else facts_key(row)


def deleted_among(rows: Mapping[str, FilmRow]) -> set[str]:
    """The keys of the rows whose films an admin has deleted, whichever source added them."""
    deleted = set(LoadedRow.objects.filter(film=None).values_list("key", flat=True))
    if not deleted:
        return set()
    return {key for key, row in rows.items() if deleted & {facts_key(row), *(id_key(*one) for one in row.ids)}}


def facts_key(row: FilmRow) -> str:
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
