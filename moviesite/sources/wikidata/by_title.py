"""Look up films that have no id by title and year. Only a certain match joins."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from moviesite.catalog.models import Film, OutsideId, Source
from moviesite.catalog.names import fold
from moviesite.merging.duplicates import ids_of
from moviesite.ratings.models import Mark
from moviesite.sources.wikidata.client import Client
from moviesite.sources.wikidata.identity import Finding, holders_of, is_doubtful
from moviesite.sources.wikidata.items import ID_PROPERTIES, Item, describe, named
from moviesite.sources.wikidata.models import Answer, TitleLookup
from moviesite.sources.wikidata.naming import name_of


def films_without_ids() -> QuerySet[Film]:
    """A title leaves the site only if someone has marked its film in public."""
    return Film.objects.listed().filter(
        ~Exists(OutsideId.objects.filter(film=OuterRef("pk"), source__in=[*ID_PROPERTIES, Source.WIKIDATA])),
        ~Exists(TitleLookup.objects.filter(film=OuterRef("pk"), due__gt=timezone.now())),
        pk__in=Mark.objects.public().values("film"),
        year__isnull=False,
    )


def titles_of(film: Film) -> set[str]:
    return {film.title_en, film.title_zh, film.original_title} - {""}


def identify_by_title(client: Client, films: list[Film]) -> list[Finding]:
    """Changes nothing. The findings are in the order of the films."""
    years = {(title, film.year) for film in films for title in titles_of(film) if film.year}
    found = named(client, years)
    items = describe(client, set().union(*found.values()))
    holders = holders_of(items)
    ids = ids_of({film.pk for film in films}.union(*holders.values()))

    def judge(film: Film) -> Finding:
        candidates = [items[one] for one in set().union(*(found[title] for title in titles_of(film)))]
        year = film.year or 0
        near = [item for item in candidates if item.kind and item.years & {year - 1, year, year + 1}]
        if len(near) != 1 or not is_certain(film, near[0]):
            return Finding(Answer.UNKNOWN, set())
        [item] = near
        same = holders[item.number] | {film.pk}
        if is_doubtful(item, [ids[one] for one in same]):
            return Finding(Answer.CONFLICT, set())
        return Finding(Answer.FOUND, item.ids, frozenset(same), item)

    return [judge(film) for film in films]


def is_certain(film: Film, item: Item) -> bool:
    if film.year not in item.years or (film.kind_is_certain and item.kind != film.kind):
        return False
    theirs = [name_of(labels) for labels in item.related["directors"].values()]
    ours = list(film.directors.values_list("name_en", "name_zh"))
    compared = [(a, b) for our in ours for their in theirs for a, b in zip(our, their, strict=True) if a and b]
    return not compared or any(fold(our) == fold(their) for our, their in compared)


def remember_titles(film_ids: list[int], days: int) -> None:
    due = timezone.now() + timedelta(days)
    lookups = [
        TitleLookup(film_id=pk, due=due) for pk in Film.objects.filter(pk__in=film_ids).values_list("pk", flat=True)
    ]
    TitleLookup.objects.bulk_create(lookups, update_conflicts=True, unique_fields=["film"], update_fields=["due"])
