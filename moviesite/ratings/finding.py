"""Search results in the order that readers get them, which needs both the names and the ratings."""

from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet

from moviesite.accounts.models import Member
from moviesite.catalog.search.groups import films_in_groups, themes_called
from moviesite.catalog.search.query import Matches, best_first, closest_of, films_of, find
from moviesite.catalog.search.segment import MISTYPED, NO_MATCH, WRITTEN
from moviesite.db.bulk import batches
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import Renown

BEST_KNOWN = 2000  # the most popular films, which are preferred when a query has too many matches
MOST_THEMES = 6


@dataclass
class Results:
    films: list[int]
    people: list[int]
    people_first: bool
    has_good_result: bool = False  # rather than none, or only typos, scattered words and films of another year
    themes: list[int] = field(default_factory=list)


@Prepared
def best_known() -> QuerySet[Renown, Any]:
    return Renown.objects.order_by("-popularity").values_list("film", "popularity")[:BEST_KNOWN]


@Prepared
def popularity_of(film_ids: Any) -> QuerySet[Renown, Any]:
    return Renown.objects.filter(film__in=film_ids).values_list("film", "popularity")


def results_for(viewer: Member | AnonymousUser, query: str) -> Results:
    """Films by their names, people, themes and series. Among equally close ones, the better known goes first."""
    if not query:
        return Results([], [], people_first=False)
    matches = find(query, lambda: dict(best_known.rows()), viewer=viewer)
    themes = themes_called(query)
    if grouped := films_in_groups(query, themes, viewer):
        # `marvel` is no typo for Marcel.
        matches = Matches(
            *(
                {pk: close for pk, close in found.items() if close < MISTYPED.whole}
                for found in (matches.films, matches.people)
            )
        )
    films = closest_of(films_of(matches.people, viewer), grouped, matches.films)
    ordered = best_first(films, dict(row for batch in batches(films) for row in popularity_of.rows(batch)))
    # A name search leads with the person; a title search, with the film.
    people_first = not ordered or ordered[0] not in matches.films
    has_good_result = min(films.values(), default=NO_MATCH) <= WRITTEN.word
    return Results(ordered, list(matches.people), people_first, has_good_result, list(themes)[:MOST_THEMES])
