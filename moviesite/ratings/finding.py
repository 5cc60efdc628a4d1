"""Search results in the order that readers get them, which needs both the names and the ratings."""

from dataclasses import dataclass

from django.contrib.auth.models import AnonymousUser

from moviesite.accounts.models import Member
from moviesite.catalog.search.query import best_first, films_of, find
from moviesite.db.bulk import batches
from moviesite.ratings.models import Renown

BEST_KNOWN = 2000  # the most popular films, which are preferred when a query has too many matches


@dataclass
class Results:
    films: list[int]
    people: list[int]
    people_first: bool


def results_for(viewer: Member | AnonymousUser, query: str) -> Results:
    """Films by their names and by their people. Among equally close ones, the better known goes first."""
    if not query:
        return Results([], [], people_first=False)
    popularity = Renown.objects.values_list("film", "popularity")
    matches = find(query, dict(popularity.order_by("-popularity")[:BEST_KNOWN]), viewer=viewer)
    films = films_of(matches.people, viewer)
    films |= {film: min(closeness, films.get(film, closeness)) for film, closeness in matches.films.items()}
    ordered = best_first(films, dict(row for batch in batches(films) for row in popularity.filter(film__in=batch)))
    # A name search leads with the person; a title search, with the film.
    return Results(ordered, list(matches.people), people_first=not ordered or ordered[0] not in matches.films)
