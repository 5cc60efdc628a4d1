from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.bulk import batches
from moviesite.catalog.models import Film, Person
from moviesite.catalog.search.query import MAX_QUERY_LENGTH, MAX_RESULTS, best_first, films_of, find
from moviesite.pages.cards import cards_by_id
from moviesite.pages.navigation import page_of
from moviesite.ratings.models.derived import Renown

BEST_KNOWN = 2000  # films that keep their place among thousands of matches
SUGGESTED_FILMS, SUGGESTED_PEOPLE = 6, 2


@dataclass
class Results:
    films: list[int]
    people: list[int]
    people_first: bool


@require_safe
def search(request: HttpRequest) -> HttpResponse:
    query = search_query(request)
    results = results_for(query)
    page = page_of(request, results.films)
    context = {
        "query": query,
        "site_query": query,
        "page": page,
        "cards": cards_by_id(request.user, list(page)),
        "people": people_by_id(results.people) if page.number == 1 else [],
        "is_cut_short": len(results.films) == MAX_RESULTS,
    }
    return render(request, "pages/search.html", context)


@require_safe
def suggest(request: HttpRequest) -> HttpResponse:
    """The list under the search box."""
    query = search_query(request)
    results = results_for(query)
    shown = results.films[:SUGGESTED_FILMS]
    context = {
        "query": query,
        "films": sorted(Film.objects.filter(pk__in=shown), key=lambda film: shown.index(film.pk)),
        "people": people_by_id(results.people[:SUGGESTED_PEOPLE]),
        "people_first": results.people_first,
    }
    return render(request, "parts/search_suggestions.html", context)


def search_query(request: HttpRequest) -> str:
    return request.GET.get("q", "").replace("\0", "").strip()[:MAX_QUERY_LENGTH]


def found_films(query: str) -> list[int]:
    return results_for(query).films


def results_for(query: str) -> Results:
    """Films by their names and by their people. Among equally close ones, the better known goes first."""
    if not query:
        return Results([], [], people_first=False)
    popularity = Renown.objects.values_list("film", "popularity")
    matches = find(query, dict(popularity.order_by("-popularity")[:BEST_KNOWN]))
    films = films_of(matches.people)
    films |= {film: min(closeness, films.get(film, closeness)) for film, closeness in matches.films.items()}
    ordered = best_first(films, dict(row for batch in batches(films) for row in popularity.filter(film__in=batch)))
    # A name search leads with the person; a title search, with the film.
    return Results(ordered, list(matches.people), people_first=not ordered or ordered[0] not in matches.films)


def people_by_id(person_ids: list[int]) -> list[Person]:
    return sorted(Person.objects.filter(pk__in=person_ids), key=lambda person: person_ids.index(person.pk))
