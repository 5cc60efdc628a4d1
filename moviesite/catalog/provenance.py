"""Where each fact of a film came from, so that a weaker source never replaces a stronger one's.

Data sets and members' files only fill gaps, and record nothing: a fact with no record is one of theirs.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping

from django.db import transaction

from moviesite.catalog.models import Authority, Film, LoadedRow, OutsideId, Provenance
from moviesite.db.bulk import insert_rows
from moviesite.db.prepared import with_id

Facts = dict[str, int]  # an `Authority` by fact

TITLES = ["title_zh", "title_en", "original_title"]
PLAIN = [*TITLES, "year", "summary_zh", "summary_en", "minutes", "released", "fame", "regard"]
# The columns of `Film` that hold each fact, which has no value while the first is empty.
COLUMNS = {**{fact: [fact] for fact in PLAIN}, "series": ["series_id"], "kind": ["kind_is_certain", "kind"]}
RELATIONS = ["genres", "countries", "directors", "cast", "themes"]
FACTS = [*COLUMNS, *RELATIONS]
# Other names and outside ids add up, whoever gives them. They are recorded only once an admin has corrected them.
ALIASES, IDS = "aliases", "outside_ids"


def has_value(film: Film, fact: str) -> bool:
    return bool(getattr(film, COLUMNS[fact][0]))


def recorded_facts(film_ids: Iterable[int]) -> defaultdict[int, Facts]:
    return defaultdict(dict, Provenance.objects.filter(film__in=film_ids).values_list("film", "facts"))


def store_facts(facts_by_film: Mapping[int, Facts]) -> None:
    rows = [(film_id, json.dumps(facts, separators=(",", ":"))) for film_id, facts in facts_by_film.items()]
    insert_rows(Provenance, ["film_id", "facts"], rows, replacing_by=["film_id"])


def authorities(film: Film, recorded: Facts) -> Facts:
    """Of every fact."""
    unrecorded = Authority.DATA_SET if film.origin == Film.Origin.SITE else Authority.MEMBER
    return {fact: recorded.get(fact, unrecorded) for fact in FACTS}


def facts_from(film_id: int, source: Authority) -> set[str]:
    recorded = with_id(Provenance, film_id)
    return {fact for fact, authority in recorded.facts.items() if authority == source} if recorded else set()


@transaction.atomic
def record_edits(film_id: int, fields: Iterable[str]) -> None:
    """An admin has set or emptied these fields, and no source may change them again."""
    if edited := [field for field in fields if field in (*FACTS, ALIASES, IDS)]:
        store_facts({film_id: recorded_facts([film_id])[film_id] | dict.fromkeys(edited, Authority.ADMIN)})


def id_key(source: str, value: str) -> str:
    """As `LoadedRow.key`."""
    return f"{source}:{value}"


def record_deletions(film_ids: Iterable[int]) -> None:
    """An admin is deleting these films, and no source may add them again under one of their ids."""
    ids = OutsideId.objects.filter(film__in=film_ids).values_list("source", "value")
    LoadedRow.objects.bulk_create((LoadedRow(key=id_key(*one)) for one in ids), ignore_conflicts=True)
