"""Which films may be duplicates, and which of two should stay."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, groupby
from operator import itemgetter

from django.db.models import Case, Count, F, Value, When
from django.db.models.functions import Replace

from moviesite.catalog.likeness import Certainty, are_different_works, compare
from moviesite.catalog.models import Film, Flag, LoadedRow, NameKey, OutsideId, Source
from moviesite.catalog.names import is_chinese
from moviesite.catalog.titles import DERIVED
from moviesite.db.bulk import batches
from moviesite.imports.candidates import Candidate, load_candidates
from moviesite.imports.matching import COMPARED_LABELS, MOST_NAMESAKES, is_near

Ids = set[tuple[str, str]]
Pair = tuple[int, int]  # the older film first


def flagged_duplicates() -> dict[Pair, int]:
    """How many members have flagged each pair, the most flagged first."""
    flags = Flag.objects.filter(kind=Flag.Kind.DUPLICATE, film__listed=True, other_film__listed=True)
    members = defaultdict(set)
    for film, other, member in flags.exclude(film=F("other_film")).values_list("film", "other_film", "member"):
        members[min(film, other), max(film, other)].add(member)
    return {pair: len(members[pair]) for pair in sorted(members, key=lambda pair: (-len(members[pair]), pair))}


def likely_duplicates() -> list[Pair]:
    """Films that an import would join or ask about, and Chinese and English twins. The surest, then newest, first."""
    twins = set(pairs_by_director())
    pairs = twins.union(pairs_by_name())
    ids = ids_of({film_id for pair in pairs for film_id in pair})
    pairs = {pair for pair in pairs if not conflicts(ids[pair[0]], ids[pair[1]])}
    # A catalogue lists each film once.
    catalogues = catalogues_of({film_id for pair in pairs for film_id in pair})
    pairs = {(first, second) for first, second in pairs if catalogues[first].isdisjoint(catalogues[second])}
    films = load_candidates({film_id for pair in pairs for film_id in pair}, COMPARED_LABELS)
    ranked = (
        (certainty_of(films[first], films[second], share_director=(first, second) in twins), second, first)
        for first, second in pairs
        if first in films and second in films
    )
    return [(first, second) for certainty, second, first in sorted(ranked, reverse=True) if certainty]


def certainty_of(first: Candidate, second: Candidate, *, share_director: bool) -> Certainty:
    ours, theirs = first.describe(), second.describe()
    share_a_script = set(map(is_chinese, first.names)) & set(map(is_chinese, second.names))
    if share_director and not share_a_script and not are_different_works(ours, theirs):
        return Certainty.POSSIBLE
    return max(compare(ours, theirs), compare(theirs, ours))


def pairs_by_name() -> Iterator[Pair]:
    """Films of about one year with some form of a name in common."""
    keys = NameKey.objects.annotate(form=Replace("key", Value(DERIVED), Value("")))
    shared = keys.values("form").annotate(films=Count("*")).filter(films__gt=1).values("form")
    named = keys.filter(form__in=shared, film__listed=True).order_by("form", "film")
    for _form, rows in groupby(named.values_list("form", "film", "film__year"), itemgetter(0)):
        years = {film_id: year for _form, film_id, year in rows}
        if len(years) <= MOST_NAMESAKES:
            for (first, year), (second, other_year) in combinations(years.items(), 2):
                if is_near(year, other_year):
                    yield first, second


def pairs_by_director() -> Iterator[Pair]:
    """Films of one director and year, of which one has no English title and the other no Chinese one."""
    credits = Film.directors.through.objects.filter(film__listed=True, film__year__isnull=False)
    chinese = defaultdict(list)
    for film_id, *director_and_year in credits.filter(film__title_en="").values_list("film", "person", "film__year"):
        chinese[tuple(director_and_year)].append(film_id)
    if not chinese:
        return
    for film_id, *director_and_year in credits.filter(film__title_zh="").values_list("film", "person", "film__year"):
        if len(others := chinese.get(tuple(director_and_year), ())) <= MOST_NAMESAKES:
            yield from ((min(film_id, other), max(film_id, other)) for other in others if other != film_id)


def catalogues_of(film_ids: Iterable[int]) -> defaultdict[int, set[str]]:
    catalogues = defaultdict(set)
    for batch in batches(film_ids):
        for film_id, key in LoadedRow.objects.filter(film__in=batch).values_list("film", "key"):
            catalogues[film_id].add(key.partition(":")[0])
    return catalogues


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
