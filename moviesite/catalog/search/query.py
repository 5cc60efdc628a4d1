"""The films and people that a query finds, by an outside id, a name, or two of title, person and year."""

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import itemgetter

import numpy as np
from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, OuterRef, Q, QuerySet
from numpy.typing import NDArray

from moviesite.catalog.models import Film, OutsideId, Viewer
from moviesite.catalog.names import is_chinese
from moviesite.catalog.search.index import Index, current_index
from moviesite.catalog.search.reading import halves_of, outside_ids_in, split_year, title_beside_link
from moviesite.catalog.search.segment import MISTYPED, NO_MATCH, PINYIN, WRITTEN, Closeness, Segment

MAX_QUERY_LENGTH = 200
MAX_RESULTS = 200
MAX_PEOPLE = 6
A_YEAR_OUT, ANOTHER_YEAR = 18, 40
BY_A_PERSON = 2  # a person's films follow films that are called the same
PEOPLE_WITHIN = 10  # of the closest match
MOST_WORDS_WITH_A_PERSON, MOST_CUTS_IN_CHINESE = 4, 20
VISITOR = AnonymousUser()


@dataclass
class Matches:
    """Closeness by id, best first. 0 is the very name or id."""

    films: dict[int, int] = field(default_factory=dict)
    people: dict[int, int] = field(default_factory=dict)


def search_films(query: str) -> dict[int, int]:
    return find(query).films


def find(
    query: str,
    popularity: Callable[[], Mapping[int, float]] = dict,
    *,
    viewer: Viewer = VISITOR,
    with_typos: bool = False,
) -> Matches:
    """Of more matches than are returned, the popular are kept. Typos are a last resort, unless `with_typos`."""
    query = unicodedata.normalize("NFKC", query).strip()[:MAX_QUERY_LENGTH]
    if (ids := outside_ids_in(query)) and (linked := films_with_ids(ids, Film.objects.visible_to(viewer))):
        return Matches(dict.fromkeys(linked, WRITTEN.whole))
    if not (query := title_beside_link(query)):
        return Matches()
    index = current_index().seen_by(viewer)
    closeness = closeness_to(index, query)
    closest = closeness.min(initial=NO_MATCH)
    by_people = by_person_and_year(index, query, viewer) if closest > WRITTEN.whole else {}
    if closest > WRITTEN.word and not by_people:
        by_people = by_title_and_person(index, query, viewer)
    if with_typos or min([closest, *by_people.values()]) >= PINYIN.word:
        closeness = np.minimum(closeness, by_year_first(index, Segment.mistyped, query))
    found = np.flatnonzero((closeness < NO_MATCH) & (index.entries > 0))
    films = index.entries[found]
    popular = popularity_of(films, popularity() if len(films) > MAX_RESULTS else {})
    by_name = best(films, closeness[found], popular, MAX_RESULTS)
    return Matches(closest_of(by_people, by_name), closest_people(index, closeness))


def closest_of(*found: Mapping[int, int]) -> dict[int, int]:
    """Each film at its closest, in the order first given."""
    films: dict[int, int] = {}
    for each in found:
        films |= {film: min(closeness, films.get(film, closeness)) for film, closeness in each.items()}
    return films


def closest_people(index: Index, closeness: Closeness) -> dict[int, int]:
    """Each brings all their films along, so a faint resemblance is not enough."""
    limit = max(int(closeness.min(initial=NO_MATCH)) + PEOPLE_WITHIN, WRITTEN.word)
    found = np.flatnonzero((closeness <= min(limit, NO_MATCH - 1)) & (index.entries < 0))
    found = found[(closeness[found] <= PINYIN.word) | (closeness[found] >= MISTYPED.whole)]
    return best(-index.entries[found], closeness[found], index.credits[found], MAX_PEOPLE)


def people_among(index: Index, closeness: Closeness) -> dict[int, int]:
    return closest_people(index, np.where(index.entries < 0, closeness, np.uint8(NO_MATCH)))


def by_person_and_year(index: Index, query: str, viewer: Viewer) -> dict[int, int]:
    """`nolan 2010`."""
    name, year = split_year(query)
    if not year:
        return {}
    films = films_of(people_among(index, index.closeness(Segment.as_written, name)), viewer)
    of_that_year = index.entries[index.years == year].tolist() if films else []
    return {film: min(films[film], WRITTEN.word) for film in of_that_year if film in films}


def by_title_and_person(index: Index, query: str, viewer: Viewer) -> dict[int, int]:
    """`nolan inception`, `功夫 周星驰 2004` or `周星驰功夫`."""
    readings = halves_of(split_year(query)[0])
    most = MOST_CUTS_IN_CHINESE if is_chinese(query) else MOST_WORDS_WITH_A_PERSON - 1
    films: dict[int, int] = {}
    for reading in readings if len(readings) <= most else ():
        halves = []
        # The longer half is the likelier to match nothing.
        for half in sorted(reading, key=len, reverse=True):
            halves.append(index.closeness(Segment.as_written, half))
            if halves[-1].min(initial=NO_MATCH) == NO_MATCH:
                break
        else:
            for person, title in (halves, halves[::-1]):
                found = np.flatnonzero(title < NO_MATCH)
                found = found[np.isin(index.entries[found], list(films_of(people_among(index, person), viewer)))]
                films = closest_of(films, best(index.entries[found], title[found], index.credits[found], MAX_RESULTS))
    return dict(sorted(films.items(), key=itemgetter(1)))


def films_of(people: Mapping[int, int], viewer: Viewer) -> dict[int, int]:
    """Closeness by film id, for the films that these people directed or acted in."""
    if not people:
        return {}
    shown = Exists(Film.objects.visible_to(viewer).filter(pk=OuterRef("film")))
    directed, acted = (
        relation.through.objects.filter(shown, person__in=people).values_list("film", "person")
        for relation in (Film.directors, Film.cast)
    )
    credits = sorted(directed.union(acted, all=True), key=lambda credit: -people[credit[1]])
    return {film: people[person] + BY_A_PERSON for film, person in credits}


def films_with_ids(ids: list[tuple[str, str]], among: QuerySet[Film]) -> list[int]:
    if not ids:
        return []
    wanted = Q(*(Q(source=source, value=value) for source, value in ids), _connector=Q.OR)
    found = OutsideId.objects.filter(wanted, Exists(among.filter(pk=OuterRef("film"))))
    return list(found.order_by("source").values_list("film", flat=True))


def closeness_to(index: Index, query: str) -> Closeness:
    closeness = index.closeness(Segment.as_typed, query)
    title, year = split_year(query)
    if year:
        # A number may be a year or part of the title, as in `Blade Runner 2049`, so both readings count.
        closeness = np.minimum(closeness, dated(index, index.closeness(Segment.as_typed, title), year))
    for matcher in (Segment.by_two_names, Segment.by_words):
        if closeness.min(initial=NO_MATCH) > WRITTEN.whole:
            closeness = np.minimum(closeness, by_year_first(index, matcher, query))
    return closeness


def by_year_first(index: Index, matcher: Callable[[Segment, str], Closeness], query: str) -> Closeness:
    """For the slower matchers: a number is tried as part of the title only if no film of that year matches."""
    title, year = split_year(query)
    if not year:
        return index.closeness(matcher, query)
    closeness = dated(index, index.closeness(matcher, title), year)
    if (index.years[closeness < NO_MATCH] == year).any():
        return closeness
    return np.minimum(closeness, index.closeness(matcher, query))


def dated(index: Index, by_title: Closeness, year: int) -> Closeness:
    closeness = np.full_like(by_title, NO_MATCH)
    found = np.flatnonzero((by_title < NO_MATCH) & (index.entries > 0))
    penalty = np.array([0, A_YEAR_OUT, ANOTHER_YEAR], np.uint8)[abs(index.years[found] - year).clip(max=2)]
    closeness[found] = by_title[found] + penalty
    return closeness


def popularity_of(films: NDArray[np.int64], popularity: Mapping[int, float]) -> NDArray[np.float32]:
    by_id = np.zeros(max(films.max(initial=0), max(popularity, default=0)) + 1, np.float32)
    by_id[list(popularity)] = list(popularity.values())
    return by_id[films]


def best(
    ids: NDArray[np.int64], closeness: Closeness, popularity: NDArray[np.float32 | np.int32], limit: int
) -> dict[int, int]:
    remote = closeness - np.log2(1 + popularity.astype(np.float32))
    worst_kept = np.partition(remote, limit - 1)[limit - 1] if len(remote) > limit else np.inf
    kept = np.flatnonzero(remote <= worst_kept)
    kept = kept[np.lexsort((ids[kept], remote[kept]))[:limit]]
    return dict(zip(ids[kept].tolist(), closeness[kept].tolist(), strict=True))


def best_first(films: Mapping[int, int], popularity: Mapping[int, float]) -> list[int]:
    ids, closeness = np.array(list(films), np.int64), np.array(list(films.values()), np.uint8)
    return list(best(ids, closeness, popularity_of(ids, popularity), MAX_RESULTS))
