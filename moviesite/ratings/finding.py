"""Search results in the order that readers get them, which needs both the names and the ratings."""

from dataclasses import dataclass

from django.contrib.auth.models import AnonymousUser

from moviesite.accounts.models import Member
from moviesite.catalog.search.query import best_first, closest_of, films_of, find
from moviesite.catalog.search.segment import NO_MATCH, WRITTEN
from moviesite.db.bulk import batches
from moviesite.ratings.models import Renown

BEST_KNOWN = 2000  # the most popular films, which are preferred when a query has too many matches


@dataclass
class Results:
    films: list[int]
    people: list[int]
    people_first: bool
    has_good_result: bool = False  # rather than none, or only typos, scattered words and films of another year


def results_for(viewer: Member | AnonymousUser, query: str) -> Results:
    """Films by their names and by their people. Among equally close ones, the better known goes first."""
    if not query:
        return Results([], [], people_first=False)
    popularity = Renown.objects.values_list("film", "popularity")
    matches = find(query, dict(popularity.order_by("-popularity")[:BEST_KNOWN]), viewer=viewer)
    films = closest_of(films_of(matches.people, viewer), matches.films)
    ordered = best_first(films, dict(row for batch in batches(films) for row in popularity.filter(film__in=batch)))
    # A name search leads with the person; a title search, with the film.
    people_first = not ordered or ordered[0] not in matches.films
    has_good_result = min(films.values(), default=NO_MATCH) <= WRITTEN.word
    return Results(ordered, list(matches.people), people_first, has_good_result)
