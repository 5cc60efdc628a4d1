"""Which films may be duplicates, and which of two should stay."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations, groupby
from operator import itemgetter

from django.db.models import Case, Count, F, When

from moviesite.catalog.models import Film, NameKey, OutsideId, Source
from moviesite.db.bulk import batches

Ids = set[tuple[str, str]]
# More films than this share only a name like “Untitled”.
MOST_NAMESAKES = 50


def likely_duplicates() -> list[tuple[int, int]]:
    """Films that share a name, are at most a year apart, and have no ids that tell them apart. Newest first."""
    keys = NameKey.objects.filter(film__listed=True)
    shared = keys.values("key").annotate(films=Count("*")).filter(films__gt=1, films__lte=MOST_NAMESAKES)
    named = keys.filter(key__in=shared.values("key")).order_by("key", "film")
    pairs = {
        (first, second)
        for _key, namesakes in groupby(named.values_list("key", "film", "film__year"), itemgetter(0))
        for (_, first, year), (_, second, other_year) in combinations(namesakes, 2)
        if not (year and other_year) or abs(year - other_year) <= 1
    }
    ids = ids_of({film_id for pair in pairs for film_id in pair})
    likely = (pair for pair in pairs if not conflicts(ids[pair[0]], ids[pair[1]]))
    return sorted(likely, key=itemgetter(1, 0), reverse=True)


def ids_of(film_ids: Iterable[int]) -> defaultdict[int, Ids]:
    ids = defaultdict(set)
    for batch in batches(film_ids):
        for film_id, source, value in OutsideId.objects.filter(film__in=batch).values_list("film", "source", "value"):
            ids[film_id].add((source, value))
    return ids


def conflicts(first: Ids, second: Ids) -> set[str]:
    """The sources at which they have different ids. Each MovieLens set numbers its films afresh."""
    ours, theirs, agreed = ({source for source, _value in ids} for ids in (first, second, first & second))
    return (ours & theirs) - agreed - {Source.MOVIELENS}


def best_first(film_ids: Iterable[int]) -> list[Film]:
    """The film with most reference ratings should stay, or else the oldest that no member added."""
    most_rated = F("reference_score__count").desc(nulls_last=True)
    by_a_member = Case(When(origin=Film.Origin.SITE, then=0), default=1)
    return list(Film.objects.filter(pk__in=film_ids).order_by(most_rated, by_a_member, "pk"))
